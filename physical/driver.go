package physical

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"

	"github.com/gsql/gsql/internal/base/machine"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/spool"
)

// driver runs pipelines one after another, each on all its workers. A pipeline that
// is started early has a driver of its own, which takes only threads that are idle.
type driver struct {
	*Execution
	ctx       context.Context
	cancelled atomic.Bool
	urgent    atomic.Bool // set once the query waits for this driver
	workers   []*worker
	early     map[*pipeline]*earlyRun
	levels    map[int64]*spool.Spool // the last level of each running recursion
	// seedShift is added to the seeds of random functions, so that each level of a recursion draws other values.
	seedShift int64
}

// earlyRun is a breaker that is being filled before it is needed.
type earlyRun struct {
	driver *driver
	cancel context.CancelFunc
	done   chan struct{}
	state  sinkState
	err    error
}

// mostEarly bounds the pipelines that one pipeline starts early.
const mostEarly = 8

func (e *Execution) newDriver(ctx context.Context) *driver {
	x := &driver{Execution: e, ctx: ctx, early: map[*pipeline]*earlyRun{}, levels: map[int64]*spool.Spool{}}
	for id := range e.Workers {
		x.workers = append(x.workers, &worker{id: id, x: x})
	}
	context.AfterFunc(ctx, func() { x.cancelled.Store(true) })
	return x
}

// runPipeline calls run, which runs the pipeline that ends in sink. Meanwhile the pipelines that it will
// need run side by side. The error of such a one counts only if it is needed.
func (x *driver) runPipeline(sink operator, run func() error) (err error) {
	defer sqlerr.Recover(&err)
	x.state(sink.base()).ran.Store(true)
	needs := x.plan.pipelines[sink.base().id].needs
	var bytes float64
	for _, need := range needs[min(1, len(needs)):min(1+mostEarly, len(needs))] {
		bytes += need.bytes
		if x.Workers == 1 || !need.independent || !x.Memory.IsPlentiful(int64(min(bytes, math.MaxInt64/2))) {
			continue
		}
		if s, ok := need.sink.(*subplan); ok {
			x.startSubplan(s)
		} else {
			defer x.endEarly(need, x.startEarly(need))
		}
	}
	return run()
}

func (x *driver) startEarly(p *pipeline) *earlyRun {
	ctx, cancel := context.WithCancel(x.ctx)
	run := &earlyRun{driver: x.newDriver(ctx), cancel: cancel, done: make(chan struct{})}
	x.early[p] = run
	go func() {
		defer close(run.done)
		machine.GrowStack()
		run.state, run.err = run.driver.filled(p.sink.(breaker))
	}()
	return run
}

// endEarly stops a pipeline that was started early, if it was never needed.
func (x *driver) endEarly(p *pipeline, run *earlyRun) {
	run.cancel()
	if x.early[p] != run {
		return
	}
	delete(x.early, p)
	<-run.done
	if run.err == nil {
		run.state.release()
	}
}

// filled returns what a breaker keeps of its input, which the caller releases.
func (x *driver) filled(b breaker) (k sinkState, err error) {
	p := x.plan.pipelines[b.base().id]
	if run := x.early[p]; run != nil {
		delete(x.early, p)
		run.driver.urgent.Store(true)
		<-run.done
		return run.state, run.err
	}
	err = x.runPipeline(b, func() (err error) {
		k, err = b.fill(x)
		return err
	})
	return k, err
}

// pull runs an input of parent, and keeps the measures of both.
func (x *driver) pull(parent *node, input operator, out consumer) error {
	producer, receiver := x.state(input.base()), x.state(parent)
	producer.ran.Store(true)
	if parent.gathers > 0 {
		out = gathering(x, input.base().columns, parent.gathers*x.BatchSize, out)
	}
	return input.run(x, func(w *worker, b *vector.Batch) error {
		if b.Len == 0 {
			return nil
		}
		if err := w.check(); err != nil {
			return err
		}
		producer.workers[w.id].rowsOut += int64(b.Len)
		receiver.workers[w.id].rowsIn += int64(b.Len)
		if x.Measure {
			defer w.chargeTo(w.chargeTo(receiver))
		}
		if isHeavy(b) {
			return inPieces(b, func(piece *vector.Batch, _ int) error { return cmp.Or(out(w, piece), w.check()) })
		}
		return out(w, b)
	})
}

// holding is the part of a sinkState that frees it.
type holding struct{ free func() }

func (h holding) release() { h.free() }

// releaseUnlessKept, when deferred by a fill, frees a state that it does not return.
func (h holding) releaseUnlessKept(result *sinkState) {
	if *result == nil {
		h.free()
	}
}
