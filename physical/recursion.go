package physical

import (
	"sync/atomic"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/spool"
)

// recursion gives the rows of its first input, and then runs its second on the
// rows of the level before until a level is empty.
type recursion struct {
	node
	from *logical.Recursion
}

func (r *recursion) run(x *driver, out consumer) error {
	out = picking(x, indexesIn(r.from.Columns, r.columns), out)
	store, free := x.newStore(&r.node)
	defer free()
	defer func(shift int64) { x.seedShift = shift }(x.seedShift)
	var total atomic.Int64
	rows, err := r.runLevel(x, store, r.inputs[0], r.from.Anchor.Columns, &total, out)
	for level := 1; err == nil && rows.Rows > 0; level++ {
		if r.from.MaxLevel >= 0 && level > r.from.MaxLevel {
			return sqlerr.RecursionLevelLimitExceeded.At(r.from.Pos, "`%s` still makes rows after %d levels.", r.from.Name, r.from.MaxLevel).
				Suggest("Raise spark.sql.cteRecursionLevelLimit, or add a condition that ends the recursion.")
		}
		previous := rows
		x.levels[r.from.ID] = previous
		rows, err = r.runLevel(x, store, r.inputs[1], r.from.Step.Columns, &total, out)
		previous.Drop(0, previous.Chunks())
		x.seedShift++
	}
	return err
}

// runLevel gives out the rows of one level, and keeps them for the next.
func (r *recursion) runLevel(
	x *driver, store *spool.Store, input operator, columns []*expr.Column, total *atomic.Int64, out consumer,
) (*spool.Spool, error) {
	return x.collect(store.New(expr.Types(columns)), false, func(keep consumer) error {
		return x.pull(&r.node, input, picking(x, input.base().indexes(columns), func(w *worker, b *vector.Batch) error {
			if rows := total.Add(int64(b.Len)); r.from.MaxRows >= 0 && rows >= r.from.MaxRows {
				return sqlerr.RecursionRowLimitExceeded.At(r.from.Pos, "`%s` has reached the limit of %d rows.", r.from.Name, r.from.MaxRows).
					Suggest("Raise spark.sql.cteRecursionRowLimit, or add a condition that ends the recursion.")
			}
			if err := keep(w, b); err != nil {
				return err
			}
			return out(w, b)
		}))
	})
}

// previousLevel reads the rows that a recursion made last.
type previousLevel struct {
	node
	from *logical.Previous
}

func (p *previousLevel) run(x *driver, out consumer) error {
	return x.replay(&p.node, x.levels[p.from.Recursion], indexesIn(p.from.Columns, p.columns), out)
}
