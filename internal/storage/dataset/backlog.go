package dataset

import (
	"github.com/gsql/gsql/internal/value/vector"
)

// backlog is rows that wait to be written. Full chunks have no spare room, and are never copied again.
type backlog struct {
	chunks []*vector.Batch
	tail   *vector.Batch // nil before the first row
	rows   int
	bytes  int64 // of the chunks
}

func emptyLike(b *vector.Batch) *vector.Batch {
	empty := &vector.Batch{}
	for _, column := range b.Columns {
		empty.Columns = append(empty.Columns, vector.New(column.Type))
	}
	return empty
}

// add copies in the listed rows of b, or all of them if rows is nil.
func (l *backlog) add(b *vector.Batch, rows []uint32) {
	if l.tail == nil {
		l.tail = emptyLike(b)
	}
	if l.tail.Len >= chunkRows/2 {
		full := l.tail.Clone()
		l.chunks = append(l.chunks, full)
		l.bytes += full.Size()
		l.tail.Reset()
	}
	l.rows -= l.tail.Len
	if rows == nil {
		l.tail.AppendRange(b, 0, b.Len)
	} else {
		l.tail.AppendRows(b, rows)
	}
	l.rows += l.tail.Len
}

// take moves the rows of another backlog behind these.
func (l *backlog) take(other *backlog) {
	if other.rows == 0 {
		return
	}
	if l.tail != nil && l.tail.Len > 0 {
		l.chunks = append(l.chunks, l.tail)
		l.bytes += l.tail.Size()
	}
	l.chunks = append(l.chunks, other.chunks...)
	l.tail = other.tail
	l.rows += other.rows
	l.bytes += other.bytes
	*other = backlog{}
}

func (l *backlog) size() int64 {
	if l.tail == nil {
		return 0
	}
	return l.bytes + l.tail.Size()
}

// drain gives all rows to take, in order, and empties the backlog.
func (l *backlog) drain(take func(*vector.Batch) error) error {
	if l.rows == 0 {
		return nil
	}
	l.chunks = append(l.chunks, l.tail)
	batches := l.chunks
	*l = backlog{tail: l.tail}
	defer l.tail.Reset()
	for i, b := range batches {
		batches[i] = nil
		if err := take(b); err != nil {
			return err
		}
	}
	return nil
}
