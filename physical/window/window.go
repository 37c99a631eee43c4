// Package window computes window functions over rows that are already sorted.
//
// The rows come in chunks, from memory or from disk. Whatever a row needs from other rows
// lies at positions that only move forward, so each need is served by a cursor that holds one chunk.
package window

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/sorting"
)

// Spec is what to compute.
type Spec struct {
	Layout    eval.Layout
	Partition []int
	Order     []sorting.Key
	Functions []logical.WindowFunction
	BatchSize int
	// HeaviestValue is the weight of the largest value that an aggregate may copy into the results of many rows.
	HeaviestValue int64
}

// Keys returns the order that the rows must be in.
func (s Spec) Keys() []sorting.Key { return append(sorting.Ascending(s.Partition), s.Order...) }

// ChunkRows returns the most rows of a chunk: fewer where a large constant is copied into each.
func (s Spec) ChunkRows() int {
	weight := int64(1)
	for _, f := range s.Functions {
		for _, operand := range f.Call.Operands {
			if operand.Type().Width() == 0 && expr.IsConstant(operand) {
				weight += eval.Weight(operand)
			}
		}
	}
	return int(max(1, min(vector.HeaviestBatch/weight, int64(s.BatchSize))))
}

// calculator is one pass over some rows.
type calculator struct {
	Spec
	rows   Rows
	firsts []int // the first row of each chunk, and then the number of rows
	hold   func(bytes int64) error
	held   int64 // by the states of all aggregates

	partitions *runs
	peers      *runs // nil if no function reads them
	peerGroup  int   // of the last row that was located, within its partition
	slice      function.WindowRows
}

// compute computes one function for the calculator's slice.
type compute func(out *vector.Vector) error

// Compute calls emit with the rows, a slice at a time, followed by a column for each function.
// It tells hold the memory that aggregates take. An error from hold ends the work.
func Compute(spec Spec, rows Rows, hold func(bytes int64) error, emit func(*vector.Batch) error) error {
	c := newCalculator(spec, rows, hold)
	functions := expr.Map(spec.Functions, c.newFunction)
	results := vector.NewBatch(expr.Map(spec.Functions, func(f logical.WindowFunction) *types.Type { return f.Column.Of }))
	current, batch := c.newCursor(), &vector.Batch{}
	pace := newPace(results, min(spec.BatchSize, vector.MostRows(spec.HeaviestValue)))
	for first := 0; first < c.len(); first += c.slice.Len {
		if err := current.seek(first); err != nil {
			return err
		}
		if err := c.locate(first, min(first+pace.rows, current.to)); err != nil {
			return err
		}
		results.Reset()
		for i, f := range functions {
			if err := f(results.Columns[i]); err != nil {
				return err
			}
		}
		pace.after(c.slice.Len, results)
		own := current.sliceOf(current.rows.Columns, &c.slice)
		batch.Columns = append(append(batch.Columns[:0], own...), results.Columns...)
		batch.Len = c.slice.Len
		if err := emit(batch); err != nil {
			return err
		}
	}
	return nil
}

func newCalculator(spec Spec, rows Rows, hold func(int64) error) *calculator {
	c := &calculator{Spec: spec, rows: rows, hold: hold, firsts: []int{0}}
	for chunk := range rows.Chunks() {
		size, _ := rows.Size(chunk)
		c.firsts = append(c.firsts, c.firsts[chunk]+size)
	}
	c.partitions = c.newRuns(spec.Partition)
	if slices.ContainsFunc(spec.Functions, readsPeers) {
		c.peers = c.newRuns(expr.Map(spec.Keys(), func(k sorting.Key) int { return k.Index }))
	}
	return c
}

func readsPeers(f logical.WindowFunction) bool {
	hasPeerBound := f.Start.Kind == logical.Peers || f.End.Kind == logical.Peers
	return f.Call.Has(function.ReadsPeers) || (hasPeerBound && f.Call.Function.Frame == function.AnyFrame)
}

func (c *calculator) len() int { return c.firsts[len(c.firsts)-1] }

// locate makes the slice start at a row and end at another or before, and finds where its rows lie.
// A partition that began in an earlier slice has this one to itself.
func (c *calculator) locate(from, to int) error {
	if err := c.partitions.advance(from); err != nil {
		return err
	}
	if c.partitions.from < from {
		to = min(to, c.partitions.to)
	}
	s := &c.slice
	s.First = from
	s.Len = to - from
	for _, numbers := range []*[]int{&s.Partition.Start, &s.Partition.End, &s.Peers.Start, &s.Peers.End, &s.PeerGroups} {
		*numbers = vector.Resized(*numbers, s.Len)
	}
	if err := c.partitions.locate(s.Partition, from); err != nil || c.peers == nil {
		return err
	}
	if err := c.peers.locate(s.Peers, from); err != nil {
		return err
	}
	group := c.peerGroup
	for i, start := range s.Peers.Start {
		group += vector.Bit(start == from+i)
		group &= vector.Bit(s.Partition.Start[i] == from+i) - 1
		s.PeerGroups[i] = group
	}
	c.peerGroup = group
	return nil
}

func (c *calculator) newFunction(f logical.WindowFunction) compute {
	bound, frame := f.Call.Bound, c.newFrame(f)
	if bound.NewAccumulator != nil {
		return c.newAggregator(f, frame)
	}
	kernel, args := bound.NewWindowKernel(), c.newCursor(f.Call.Operands...)
	var values function.WindowValues
	if len(f.Call.Operands) > 0 {
		values = c.newValues(f.Call)
	}
	return func(out *vector.Vector) error {
		if err := args.seek(c.slice.First); err != nil {
			return err
		}
		rows := c.slice
		rows.Args = args.sliceOf(args.values, &rows)
		rows.Values = values
		if f.Call.Function.Frame == function.AnyFrame {
			if err := frame.locate(); err != nil {
				return err
			}
			rows.Frame = frame.Spans
		}
		return kernel(out, &rows)
	}
}

// pace is how many rows to compute at once: few at first if the results may be large, and more while they stay light.
type pace struct{ rows, most int }

func newPace(results *vector.Batch, most int) *pace {
	const first = 4
	if slices.ContainsFunc(results.Columns, func(v *vector.Vector) bool { return v.Type.Width() == 0 }) {
		return &pace{rows: min(first, most), most: most}
	}
	return &pace{rows: most, most: most}
}

func (p *pace) after(rows int, results *vector.Batch) {
	const growth = 8
	fitting := vector.HeaviestBatch * int64(rows) / max(results.Weight(), 1)
	p.rows = int(max(1, min(int64(growth*p.rows), fitting, int64(p.most))))
}
