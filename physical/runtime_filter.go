package physical

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/hashtable"
)

// runtimeFilter carries the keys of a join's build side to the scans under its
// other side. filter is set only while that side runs.
type runtimeFilter struct {
	key    int
	filter *hashtable.Filter
	// rows is the size of the largest scan that takes it.
	rows float64
}

type offeredFilter struct {
	column *expr.Column
	from   *runtimeFilter
}

// offer hands a filter on one of op's columns to each scan where removing a row
// removes only rows of op that the filter would reject.
func offer(op operator, c *expr.Column, f *runtimeFilter) {
	if !slices.Contains(op.base().columns, c) {
		return
	}
	switch op := op.(type) {
	case *scan:
		rows, _ := op.from.Table.Rows()
		op.offered, f.rows = append(op.offered, offeredFilter{column: c, from: f}), max(f.rows, rows)
	case *project:
		if source, ok := op.values[slices.Index(op.columns, c)].(*expr.Column); ok && !slices.ContainsFunc(op.values, expr.IsVolatile) {
			offer(op.inputs[0], source, f)
		}
	case *filter:
		if !slices.ContainsFunc(op.conditions, expr.IsVolatile) {
			offer(op.inputs[0], c, f)
		}
	case *aggregate:
		if slices.Contains(op.keys, c) {
			offer(op.inputs[0], c, f)
		}
	case *windowing:
		if slices.Contains(op.from.Partition, c) {
			offer(op.inputs[0], c, f)
		}
	case *union:
		for i, input := range op.inputs {
			offer(input, op.sources[i][slices.Index(op.columns, c)], f)
		}
	case *join:
		op.offer(c, f)
	}
}

func (j *join) offer(c *expr.Column, f *runtimeFilter) {
	for side := range logical.Side(2) {
		if j.kind.Preserves(side.Other()) || !slices.Contains(j.inputs[side].base().columns, c) {
			continue
		}
		offer(j.inputs[side], c, f)
		// What equals c on the build side can be narrowed too. The other side gets this join's own filter.
		if key := slices.Index(j.keys[side], c); key >= 0 && side != j.build && (j.kind.IsInner() || j.kind == logical.Semi) {
			offer(j.inputs[j.build], j.keys[j.build][key], f)
		}
	}
}
