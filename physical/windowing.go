package physical

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/sorting"
	"github.com/gsql/gsql/physical/spool"
	"github.com/gsql/gsql/physical/window"
)

// windowing computes window functions. Rows are split by their PARTITION BY
// keys into buckets, and each worker sorts and computes a bucket at a time.
type windowing struct {
	node
	from *logical.Window
}

// bucketBatches is the size of a bucket that sorts within the processor's cache.
const bucketBatches = 8

func (op *windowing) run(x *execution, out consumer) error {
	store, free := x.newStore(&op.node)
	defer free()
	spec, err := op.spec(x)
	if err != nil {
		return err
	}
	input := op.inputs[0].base()
	rows, err := x.collect(store, expr.Types(input.columns), func(keep consumer) error { return x.pull(&op.node, op.inputs[0], keep) })
	if err != nil {
		return err
	}
	buckets := []*spool.Spool{rows}
	forMemory := 8 * rows.Bytes * int64(x.Workers) / op.account.Share()
	if n := int(min(max(min(rows.Rows/int64(bucketBatches*x.BatchSize), 256), forMemory), mostPartitions)); n > 1 && len(spec.Partition) > 0 {
		e := x.newExchange(&op.node, rows.Types, spec.Partition, n)
		buckets = e.intoSpools(store)
		if err := x.split(e, rows); err != nil {
			return err
		}
	}
	all := slices.Concat(input.columns, logical.Defined(op.from))
	out = picking(x, (&node{columns: all}).places(op.columns), out)
	workers := newPerWorker(x, func() *windowWorker {
		return &windowWorker{op: op, sorter: sorting.Sorter{Keys: slices.Concat(sorting.Ascending(spec.Partition), spec.Order)}, calculator: window.New(spec),
			emitter: newEmitter(x, all, out), loaded: vector.NewBatch(rows.Types), sorted: vector.NewBatch(rows.Types)}
	})
	return x.parallel(&op.node, len(buckets), func(w *worker, i int) error { return workers.of(w).compute(w, buckets[i]) })
}

func (op *windowing) spec(x *execution) (spec window.Spec, err error) {
	input := op.inputs[0].base()
	spec = window.Spec{Layout: input.layout(), Partition: input.places(op.from.Partition), Order: sortKeys(input, op.from.Order), BatchSize: x.BatchSize}
	resolved := logical.MapExprs(op.from, func(e expr.Expr) expr.Expr {
		values, failure := x.resolve([]expr.Expr{e})
		if failure != nil {
			err = failure
		}
		return values[0]
	})
	spec.Functions = resolved.(*logical.Window).Functions
	return spec, err
}

type windowWorker struct {
	op             *windowing
	sorter         sorting.Sorter
	calculator     *window.Calculator
	emitter        *emitter
	loaded, sorted *vector.Batch
}

func (ww *windowWorker) compute(w *worker, bucket *spool.Spool) error {
	if bucket.Rows == 0 {
		return nil
	}
	size := 2*bucket.Bytes + (sorting.BytesPerRow+window.BytesPerRow)*bucket.Rows
	ww.op.account.Add(size)
	defer ww.op.account.Add(-size)
	ww.loaded.Reset()
	if err := bucket.MoveTo(ww.loaded, 0, bucket.Chunks()); err != nil {
		return err
	}
	ww.sorter.Poll, ww.calculator.Poll = w.poll, w.poll
	ww.sorted.Reset()
	ww.sorted.AppendRows(ww.loaded, ww.sorter.Order(ww.loaded))
	results, err := ww.calculator.Compute(ww.sorted)
	if err != nil {
		return err
	}
	return ww.emitter.emit(w, &vector.Batch{Columns: slices.Concat(ww.sorted.Columns, results)}, 0, ww.sorted.Len)
}
