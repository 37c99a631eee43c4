package physical

import (
	"slices"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/threads"
)

// The last digits of a sum of doubles depend on how its rows are split. Spark cuts the rows that
// a program or VALUES holds into even partitions, after it has filtered them.

func (a *aggregate) showsPartitions(c *Config) bool {
	rounds := func(m logical.AggregateCall) bool { return m.Column.Of.IsFloating() }
	return c.LocalPartitions > 1 && slices.ContainsFunc(a.calls, rounds) && !slices.ContainsFunc(a.calls, mindsOrder) &&
		isFewLocalRows(a.inputs[0], c)
}

// isFewLocalRows reports whether an operator gives such rows, and no more than one task takes.
func isFewLocalRows(op operator, c *Config) bool {
	switch op := op.(type) {
	case *project, *filter:
		return isFewLocalRows(op.base().inputs[0], c)
	case *scan:
		return op.from.Table.Format() == "memory" && mostRows(op) <= float64(c.taskRows())
	case *values:
		return op.rows.Len <= c.taskRows()
	}
	return false
}

// fillByPartition gives each of Spark's partitions a table of its own.
func (r *aggregation) fillByPartition(overflow *exchange) (tables []*groupTable, err error) {
	x, columns := r.x, r.inputs[0].base().columns
	kept, err := x.collect(r.store.New(expr.Types(columns)), true, func(keep consumer) error { return x.pull(&r.node, r.inputs[0], keep) })
	if err != nil {
		return nil, err
	}
	rows, err := kept.Whole(0, kept.Chunks(), threads.Inline)
	if err != nil {
		return nil, err
	}
	n := rows.Len - 1
	partitions := max(min(n, x.LocalPartitions), 1)
	err = x.serial(&r.node, func(w *worker) error {
		for i := range partitions {
			tables = append(tables, r.newTable(overflow))
			if err := newEmitter(x, columns, tables[i].add).emit(w, rows, 1+i*n/partitions, 1+(i+1)*n/partitions); err != nil {
				return err
			}
		}
		return nil
	})
	return tables, err
}
