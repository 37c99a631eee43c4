package spool

import (
	"sync"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threads"
)

// Spool is a list of chunks of rows. Workers add to it at the same time, and
// later read it at the same time.
type Spool struct {
	Types []*types.Type
	// Rows and Bytes are totals. Bytes is what the rows need in memory.
	Rows, Bytes int64

	store  *Store
	lock   sync.Mutex
	chunks []chunk
	data   []int64 // per column, the bytes of Data in all chunks

	expected int           // rows
	whole    *vector.Batch // has room for them, and holds the chunks that fitted
}

type chunk struct {
	held  *vector.Batch // nil if it is on disk
	at    extent
	rows  int
	bytes int64
}

// New returns an empty spool for rows of the types.
func (s *Store) New(columns []*types.Type) *Spool {
	return &Spool{Types: columns, store: s, data: make([]int64, len(columns))}
}

// Add copies in a flat batch that owns its buffers, as one chunk.
func (s *Spool) Add(b *vector.Batch) error { return s.add(b, s.keepCopy) }

// AddRows copies in the listed rows of b, as chunks of up to that many rows.
func (s *Spool) AddRows(b *vector.Batch, rows []uint32, most int) error {
	for len(rows) > 0 {
		n := b.Fitting(rows[:min(most, len(rows))], largestChunk)
		gathered := vector.NewBatch(s.Types)
		gathered.AppendRows(b, rows[:n])
		if err := s.add(gathered, func(own *vector.Batch) *vector.Batch { return own }); err != nil {
			return err
		}
		rows = rows[n:]
	}
	return nil
}

// Take moves the chunks of another spool of the same store to the end of s.
func (s *Spool) Take(other *Spool) {
	s.chunks = append(s.chunks, other.chunks...)
	s.Rows += other.Rows
	s.Bytes += other.Bytes
	for i, bytes := range other.data {
		s.data[i] += bytes
	}
	other.chunks = nil
}

// add makes b a chunk. keep returns a batch with its rows that the spool may hold.
func (s *Spool) add(b *vector.Batch, keep func(*vector.Batch) *vector.Batch) (err error) {
	if b.Len == 0 {
		return nil
	}
	c := chunk{rows: b.Len, bytes: b.Used()}
	if s.store.hasRoom(c.bytes) {
		c.held = keep(b)
		s.store.hold(c.bytes)
	} else if c.at, err = s.store.write(b); err != nil {
		return err
	}
	s.lock.Lock()
	defer s.lock.Unlock()
	s.chunks = append(s.chunks, c)
	s.Rows += int64(c.rows)
	s.Bytes += c.bytes
	for i, column := range b.Columns {
		s.data[i] += int64(len(column.Data))
	}
	return nil
}

// Chunks returns the number of chunks.
func (s *Spool) Chunks() int { return len(s.chunks) }

// Size returns the rows and bytes of a chunk.
func (s *Spool) Size(i int) (rows int, bytes int64) { return s.chunks[i].rows, s.chunks[i].bytes }

// Read returns a chunk, read-only. One on disk is read into scratch, which may start as the zero Batch.
func (s *Spool) Read(i int, scratch *vector.Batch) (*vector.Batch, error) {
	c := s.chunks[i]
	if c.held != nil {
		return c.held, nil
	}
	if scratch.Columns == nil {
		*scratch = *vector.NewBatch(s.Types)
	}
	scratch.Len = c.rows
	return scratch, s.store.read(c.at, scratch)
}

// Drop frees the memory of chunks [from, to), which must not be read again.
func (s *Spool) Drop(from, to int) {
	if from == 0 && s.whole != nil {
		s.whole = nil // the chunks that lie in it keep it for as long as they need it
	}
	for i := from; i < to; i++ {
		if c := &s.chunks[i]; c.held != nil {
			c.held = nil
			s.store.hold(-c.bytes)
		}
	}
}

// MoveTo appends chunks [from, to) to b, and drops them. parallel runs tasks, perhaps at the same time.
func (s *Spool) MoveTo(b *vector.Batch, from, to int, parallel threads.Parallel) (err error) {
	defer s.Drop(from, to)
	if s.store.Spilled() == 0 {
		var tasks []func()
		for i, column := range b.Columns {
			var parts []*vector.Vector
			for _, c := range s.chunks[from:to] {
				parts = append(parts, c.held.Columns[i])
			}
			tasks = append(tasks, column.AppendLater(parts)...)
		}
		// Neighbours go to one worker, so that two do not wait for the same fresh page.
		const together = 64
		parallel((len(tasks)+together-1)/together, func(group int) {
			for _, task := range tasks[group*together : min((group+1)*together, len(tasks))] {
				task()
			}
		})
		for _, c := range s.chunks[from:to] {
			b.Len += c.rows
		}
		return nil
	}
	parallel(1, func(int) {
		var scratch vector.Batch
		var rows *vector.Batch
		for i := from; i < to && err == nil; i++ {
			if rows, err = s.Read(i, &scratch); err == nil {
				b.AppendRange(rows, 0, rows.Len)
			}
		}
	})
	return err
}

// Writer gathers one worker's rows into chunks.
type Writer struct {
	spool  *Spool
	rows   int
	buffer *vector.Batch
}

// largestChunk is the bytes at which a chunk ends, however few its rows.
const largestChunk = 1 << 20

// NewWriter returns a writer of chunks that have about that many rows.
func (s *Spool) NewWriter(rows int) *Writer {
	return &Writer{spool: s, rows: rows, buffer: vector.NewBatch(s.Types)}
}

// Write adds rows.
func (w *Writer) Write(b *vector.Batch) error {
	w.buffer.AppendRange(b, 0, b.Len)
	if w.buffer.Len < w.rows && w.buffer.Used() < largestChunk {
		return nil
	}
	return w.Flush()
}

// Flush ends the chunk.
func (w *Writer) Flush() error {
	defer w.buffer.Reset()
	return w.spool.Add(w.buffer)
}
