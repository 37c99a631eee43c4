package physical

import (
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/spool"
)

// chunkBatches is the batches in one chunk of a spool.
const chunkBatches = 2

// collect runs produce, and keeps what it gives to its consumer in the empty rows, in order if that is asked for.
func (x *driver) collect(rows *spool.Spool, ordered bool, produce func(consumer) error) (*spool.Spool, error) {
	writers := newPerWorker(x, func() *spool.Writer { return rows.NewWriter(chunkBatches * x.BatchSize) })
	keep := func(w *worker, b *vector.Batch) error { return writers.of(w).Write(b) }
	if ordered {
		keep = inOrder(x, func(_ *worker, b *vector.Batch) error { return writers.at(0).Write(b) })
	}
	if err := produce(keep); err != nil {
		rows.Drop(0, rows.Chunks())
		return nil, err
	}
	for _, writer := range writers.made() {
		if err := writer.Flush(); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// eachChunk calls visit for each chunk of a spool, on all workers.
func (x *driver) eachChunk(n *node, rows *spool.Spool, visit consumer) error {
	scratch := newPerWorker(x, func() *vector.Batch { return &vector.Batch{} })
	return x.parallel(n, rows.Chunks(), func(w *worker, chunk int) error {
		b, err := rows.Read(chunk, scratch.of(w))
		if err != nil {
			return err
		}
		return visit(w, b)
	})
}

// drain is eachChunk for the last reading, which frees the chunks.
func (x *driver) drain(n *node, rows *spool.Spool, visit consumer) error {
	return x.eachChunk(n, rows, func(w *worker, b *vector.Batch) error {
		rows.Drop(w.task, w.task+1)
		return visit(w, b)
	})
}

// replay gives out the columns of a spool at the indexes, as n's rows.
func (x *driver) replay(n *node, rows *spool.Spool, indexes []int, out consumer) error {
	emitters := newPerWorker(x, func() *emitter { return newEmitter(x, n.columns, out) })
	return x.eachChunk(n, rows, picking(x, indexes, func(w *worker, b *vector.Batch) error { return emitters.of(w).emit(w, b, 0, b.Len) }))
}
