package dataset

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/value/vector"
)

const (
	// streamRows is how many rows a partition gathers before it gets an open file.
	streamRows = 128 << 10
	// chunkRows is about how many rows a format's writer is given at once.
	chunkRows = 2048
)

// worker routes one worker's rows to their partitions.
//
// Rows wait in memory, so that scattered partitions still make few and large
// files. A partition that grows streams to an open file while there is one to
// spare. When memory runs out, the largest partitions are written and closed.
type worker struct {
	writer     *Writer
	budget     int64
	held       int64
	spareFiles int
	part       string // how the names of its files begin, in a sorted write

	byKey        map[string]*partition
	partitions   []*partition
	touched      []*partition
	key, lastKey []byte
}

// partition is one worker's share of a folder.
type partition struct {
	writer  *Writer
	worker  *worker
	folder  string
	waiting backlog
	file    *file    // nil when none is open
	streams bool     // it holds one of the worker's spare files
	size    int64    // the memory that is counted in worker.held
	rows    []uint32 // of the current batch
}

func (w *worker) write(b *vector.Batch) error {
	stored := len(w.writer.options.Schema)
	data := &vector.Batch{Columns: b.Columns[:stored], Len: b.Len}
	if err := w.route(b.Columns[stored:], b.Len); err != nil {
		return err
	}
	for _, p := range w.touched {
		rows := p.rows
		if len(w.touched) == 1 {
			rows = nil
		}
		if err := w.add(p, data, rows); err != nil {
			return err
		}
		p.rows = p.rows[:0]
		w.account(p)
	}
	if w.held > w.budget && !w.writer.layout.Streams {
		return w.shed(w.budget / 2)
	}
	return nil
}

// route lists the partitions of a batch in touched, each with its rows.
func (w *worker) route(keys []*vector.Vector, n int) error {
	if len(keys) == 0 {
		n = 1
	}
	w.touched = w.touched[:0]
	var p *partition
	for i := range n {
		w.key = w.key[:0]
		for _, column := range keys {
			w.key = vector.AppendKey(w.key, column, i)
		}
		if p == nil || !bytes.Equal(w.key, w.lastKey) {
			p = w.byKey[string(w.key)]
			if p == nil {
				folder, err := w.writer.folderOf(keys, i)
				if err != nil {
					return err
				}
				p = &partition{writer: w.writer, worker: w, folder: folder, streams: w.writer.layout.Streams}
				w.byKey[string(w.key)] = p
				w.partitions = append(w.partitions, p)
			}
			if len(p.rows) == 0 {
				w.touched = append(w.touched, p)
			}
			w.key, w.lastKey = w.lastKey, w.key
		}
		p.rows = append(p.rows, uint32(i))
	}
	return nil
}

// add gives p the listed rows of b, or all of them if rows is nil.
func (w *worker) add(p *partition, b *vector.Batch, rows []uint32) error {
	if p.streams && rows == nil && b.Len >= chunkRows/2 {
		if err := p.flush(); err != nil {
			return err
		}
		return p.write(b)
	}
	p.waiting.add(b, rows)
	if !p.streams && p.waiting.rows >= streamRows && w.spareFiles > 0 {
		p.streams = true
		w.spareFiles--
	}
	if p.streams && p.waiting.rows >= chunkRows {
		return p.flush()
	}
	return nil
}

func (w *worker) account(p *partition) {
	size := 4*int64(cap(p.rows)) + p.waiting.size()
	if p.file != nil {
		size += p.file.Buffered()
	}
	w.held += size - p.size
	p.size = size
}

// shed finishes the largest partitions until no more than that many bytes are held.
func (w *worker) shed(most int64) error {
	slices.SortFunc(w.partitions, func(a, b *partition) int { return cmp.Compare(b.size, a.size) })
	for _, p := range w.partitions {
		if w.held <= most {
			break
		}
		if err := p.finish(); err != nil {
			return err
		}
		w.spareFiles += vector.Bit(p.streams)
		p.streams = w.writer.layout.Streams
		w.account(p)
	}
	return nil
}

// flush writes the rows that wait.
func (p *partition) flush() error { return p.waiting.drain(p.write) }

// write passes rows to the open file, starting and ending files as needed.
func (p *partition) write(b *vector.Batch) (err error) {
	var view *vector.Batch
	for from := 0; from < b.Len; {
		if err := p.writer.ctx.Err(); err != nil {
			return err
		}
		if p.file == nil {
			if p.file, err = p.writer.create(p.folder, p.worker.part, !p.streams); err != nil {
				return err
			}
		}
		n, chunk := min(b.Len-from, 4*chunkRows), b
		if limit := p.writer.maxRecords; limit > 0 {
			n = min(n, limit-p.file.rows)
		}
		if n < b.Len {
			if view == nil {
				view = emptyLike(b)
			}
			view.Slice(b, from, from+n)
			chunk = view
		}
		if err := p.file.Write(chunk); err != nil {
			return err
		}
		from += n
		p.file.rows += n
		if most := p.writer.layout.MaxBytes; p.file.rows == p.writer.maxRecords || most > 0 && p.file.bytes >= most {
			if err := p.closeFile(); err != nil {
				return err
			}
		}
	}
	return nil
}

// finish writes the rows that wait, closes the file and frees the memory.
func (p *partition) finish() error {
	if err := p.flush(); err != nil {
		return err
	}
	p.waiting = backlog{}
	p.rows = nil
	if p.file == nil {
		return nil
	}
	return p.closeFile()
}

func (p *partition) closeFile() error {
	f := p.file
	p.file = nil
	return p.writer.close(f)
}
