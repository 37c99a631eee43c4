package physical

import (
	"sync"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/spool"
)

// subplan is a scalar subquery, a shared CTE, or the query itself.
type subplan struct {
	node
	index int
	name  string // of a CTE; empty for the others
}

func (s *subplan) run(x *driver, out consumer) error {
	return x.pull(&s.node, s.inputs[0], picking(x, s.inputs[0].base().indexes(s.columns), out))
}

// subplanRun computes a subplan once for all its readers. It has a driver of its own,
// so that it goes on if the reader that started it is stopped.
type subplanRun struct {
	start  sync.Once
	driver *driver
	done   chan struct{}
	err    error
	value  *expr.Literal // of a scalar subquery
	rows   *spool.Spool  // of a CTE
	free   func()
}

func (r *subplanRun) release() {
	if r.free != nil {
		r.free()
	}
}

func (e *Execution) startSubplan(s *subplan) *subplanRun {
	r := e.subplans[s.id]
	r.start.Do(func() {
		r.driver = e.newDriver(e.ctx)
		r.done = make(chan struct{})
		e.drivers.Go(func() {
			defer close(r.done)
			r.err = r.driver.runPipeline(s, func() error { return r.compute(s) })
		})
	})
	return r
}

func (r *subplanRun) compute(s *subplan) (err error) {
	x := r.driver
	if s.name != "" {
		var store *spool.Store
		store, r.free = x.newStore(&s.node)
		r.rows, err = x.collect(store.New(expr.Types(s.columns)), isSorted(s.inputs[0]), func(keep consumer) error { return s.run(x, keep) })
		return err
	}
	r.value = expr.Null(s.columns[0].Of)
	rows := 0
	return s.run(x, inOrder(x, func(_ *worker, b *vector.Batch) error {
		rows += b.Len
		if rows > 1 {
			return tooManyRows()
		}
		r.value.Value = b.Columns[0].Value(0)
		return nil
	}))
}

func tooManyRows() *sqlerr.Error {
	return sqlerr.ScalarSubqueryTooManyRows.New("A subquery that is used as a value gave more than one row.")
}

// awaitSubplan returns a subplan that has been computed.
func (x *driver) awaitSubplan(s *subplan) (*subplanRun, error) {
	r := x.startSubplan(s)
	r.driver.urgent.Store(true)
	select {
	case <-r.done:
		return r, r.err
	case <-x.ctx.Done():
		return nil, x.ctx.Err()
	}
}

// sharedRows reads a CTE that is computed once for all its readers.
type sharedRows struct {
	node
	from     *subplan
	ordinals []int
}

func (r *sharedRows) run(x *driver, out consumer) error {
	computed, err := x.awaitSubplan(r.from)
	if err != nil {
		return err
	}
	return x.replay(&r.node, computed.rows, r.ordinals, out)
}
