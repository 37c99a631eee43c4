package spool

import (
	"slices"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threads"
)

// Expect says how many rows will come. If they fit in memory, their chunks are then laid side by side, so that Whole need not copy them.
func (s *Spool) Expect(rows int) {
	if !slices.ContainsFunc(s.Types, (*types.Type).IsNested) {
		s.expected = rows
	}
}

// Whole drops chunks [from, to) and returns their rows as one batch, after a first row that means nothing.
func (s *Spool) Whole(from, to int, parallel threads.Parallel) (*vector.Batch, error) {
	if whole := s.whole; whole != nil && to-from == len(s.chunks) && int64(whole.Len) == 1+s.Rows {
		s.Drop(from, to)
		return whole, nil
	}
	rows, bytes := 0, int64(0)
	for _, c := range s.chunks[from:to] {
		rows += c.rows
		bytes += c.bytes
	}
	share := float64(bytes) / float64(max(s.Bytes, 1))
	b := s.reserve(rows, func(column int) int { return int(share * float64(s.data[column])) }, parallel)
	return b, s.MoveTo(b, from, to, parallel)
}

// reserve returns a batch of one row with room for more, of which text gives the bytes in a column of strings.
// Used memory has to be cleared first, so each column is a task.
func (s *Spool) reserve(rows int, text func(column int) int, parallel threads.Parallel) *vector.Batch {
	b := vector.NewBatch(s.Types)
	b.Len = 1
	parallel(len(b.Columns), func(i int) {
		column := b.Columns[i]
		if width := column.Type.Width(); width > 0 {
			column.Reserve(1+rows, (1+rows)*width)
		} else {
			column.Reserve(1+rows, text(i)+min(text(i), 256))
		}
		column.AppendNull()
		if !column.Type.IsNested() {
			column.Nulls = column.Nulls[:0] // so that it does not slow down the other rows
		}
	})
	return b
}

// keepCopy returns a copy of a flat batch, which lies in whole if that has room.
func (s *Spool) keepCopy(b *vector.Batch) *vector.Batch {
	kept, tasks := s.claim(b)
	if kept == nil {
		return b.Clone()
	}
	for _, task := range tasks {
		task()
	}
	return kept
}

// claim returns the next rows of whole, and the tasks that fill them from b. It returns nil if there is no room.
func (s *Spool) claim(b *vector.Batch) (claimed *vector.Batch, tasks []func()) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if s.whole == nil && s.expected > 0 {
		s.reserveWhole(b)
	}
	if s.whole == nil || s.whole.Len+b.Len > 1+s.expected {
		return nil, nil
	}
	for i, column := range s.whole.Columns {
		if len(column.Data)+len(b.Columns[i].Data) > cap(column.Data) {
			return nil, nil
		}
	}
	for i, column := range s.whole.Columns {
		tasks = append(tasks, column.AppendLater(b.Columns[i:i+1])...)
	}
	claimed = vector.NewBatch(s.Types)
	claimed.Slice(s.whole, s.whole.Len, s.whole.Len+b.Len)
	s.whole.Len += b.Len
	return claimed, tasks
}

// reserveWhole judges the size of all rows by the first. No buffer may move later, while workers write to it.
func (s *Spool) reserveWhole(first *vector.Batch) {
	const textSlack = 1.5
	scale := textSlack * float64(s.expected) / float64(first.Len)
	if bytes := scale * float64(first.Used()); bytes > largestWhole || !s.store.hasRoom(int64(2*bytes)) {
		s.expected = 0
		return
	}
	s.whole = s.reserve(s.expected, func(column int) int { return int(scale * float64(len(first.Columns[column].Data))) }, threads.Inline)
	for _, column := range s.whole.Columns {
		column.Nulls = slices.Grow(column.Nulls, 1+s.expected)
	}
}

// largestWhole keeps offsets within 31 bits.
const largestWhole = 1 << 30
