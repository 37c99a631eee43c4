package physical

import (
	"context"
	"errors"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gsql/gsql/internal/base/machine"
	"github.com/gsql/gsql/internal/base/sqlerr"
)

// worker is one thread of a query. Its id indexes the state that operators keep for it.
type worker struct {
	id        int
	x         *driver
	stage     *stage
	task      int
	hasThread bool
	// afterTask, if set, runs when the task has produced all its rows.
	afterTask []func() error
	// failed tells afterTask that the task ended early, with an error.
	failed bool

	charged *operatorState
	since   time.Time
}

// stage is a list of tasks that workers claim in order.
type stage struct {
	next   atomic.Int64
	turn   atomic.Int64 // every task before this one has ended
	failed atomic.Int64 // the earliest task that failed

	lock    sync.Mutex
	changed sync.Cond
	ended   map[int]bool
	err     error
}

// errAbandoned ends a task because an earlier one failed.
var errAbandoned = errors.New("an earlier task failed")

// parallel runs the tasks of an operator on all workers. If several tasks fail, the earliest
// gives the error, so a LIMIT that is reached first hides an error in later rows.
func (x *driver) parallel(n *node, tasks int, run func(w *worker, task int) error) error {
	return x.parallelOn(x.Workers, n, tasks, run)
}

// parallelOn is parallel on no more than that many workers.
func (x *driver) parallelOn(workers int, n *node, tasks int, run func(w *worker, task int) error) error {
	if tasks == 0 {
		return nil
	}
	s := &stage{ended: map[int]bool{}}
	s.changed.L = &s.lock
	s.failed.Store(math.MaxInt64)
	// A worker that waits for a thread gives up once no task is left.
	claiming, stop := context.WithCancel(x.ctx)
	defer stop()
	work := func(w *worker) {
		defer w.releaseThread()
		w.stage = s
		for w.takeThread(claiming) {
			w.task = int(s.next.Add(1) - 1)
			if w.task >= tasks || int64(w.task) > s.failed.Load() {
				stop()
				return
			}
			s.end(w.task, w.runTask(x.state(n), run))
		}
	}
	if min(tasks, workers) > 1 {
		defer x.parallelTime.count()()
	}
	var group sync.WaitGroup
	for _, w := range x.workers[1:max(1, min(tasks, workers))] {
		group.Go(func() {
			machine.GrowStack()
			work(w)
		})
	}
	work(x.workers[0])
	group.Wait()
	if s.err == nil && s.next.Load() < int64(tasks) {
		return x.ctx.Err()
	}
	return s.err
}

// takeThread gets a thread for the next task, after those that wait for one. It reports false if ctx ends first.
func (w *worker) takeThread(ctx context.Context) bool {
	if w.hasThread && w.x.Threads.ShouldYield() {
		w.releaseThread()
	}
	if !w.hasThread {
		w.hasThread = w.x.Threads.Acquire(ctx, &w.x.urgent)
	}
	return w.hasThread
}

func (w *worker) releaseThread() {
	if w.hasThread {
		w.x.Threads.Release()
		w.hasThread = false
	}
}

// resume takes a thread again after a wait. If the query is cancelled the task goes on without, up to its next check.
func (w *worker) resume() { w.takeThread(w.x.ctx) }

// serial runs one piece of an operator's work on a worker.
func (x *driver) serial(n *node, run func(w *worker) error) error {
	return x.parallel(n, 1, func(w *worker, _ int) error { return run(w) })
}

func (w *worker) runTask(n *operatorState, run func(w *worker, task int) error) (err error) {
	defer sqlerr.Recover(&err)
	if w.x.Measure {
		w.chargeTo(n)
		defer w.chargeTo(nil)
	}
	w.afterTask = w.afterTask[:0]
	if err = w.check(); err == nil {
		err = run(w, w.task)
	}
	// Rows that came before a failure are still handed on: a LIMIT may need no more.
	w.failed = err != nil
	for i := 0; i < len(w.afterTask); i++ {
		if afterErr := w.afterTask[i](); afterErr != nil {
			return afterErr
		}
	}
	return err
}

func (s *stage) end(task int, err error) {
	s.lock.Lock()
	defer s.lock.Unlock()
	if err != nil && int64(task) < s.failed.Load() {
		s.failed.Store(int64(task))
		s.err = err
	}
	s.ended[task] = err == nil
	for turn := int(s.turn.Load()); s.ended[turn]; turn++ {
		delete(s.ended, turn)
		s.turn.Add(1)
	}
	s.changed.Broadcast()
}

// check returns an error if the task should stop.
func (w *worker) check() error {
	if w.x.cancelled.Load() {
		return w.x.ctx.Err()
	}
	if w.stage.failed.Load() < int64(w.task) {
		return errAbandoned
	}
	return nil
}

// poll is check for code that returns no error.
func (w *worker) poll() {
	if err := w.check(); err != nil {
		panic(sqlerr.OperationCanceled.New("%w", err))
	}
}

// poll is a worker's poll for code that all workers share. It heeds only cancellation.
func (x *driver) poll() {
	if x.cancelled.Load() {
		panic(sqlerr.OperationCanceled.New("%w", x.ctx.Err()))
	}
}

func (w *worker) hasTurn() bool { return w.stage.turn.Load() == int64(w.task) }

// awaitTurn waits until every earlier task has ended.
func (w *worker) awaitTurn() error { return w.await(w.hasTurn) }

// gate is a point of a pipeline that its tasks pass in order. The stage's lock guards it.
type gate struct {
	stage *stage
	next  int // every task of that stage before this one has passed, or ended
}

// awaitGate waits until every earlier task has passed a gate, or ended.
func (w *worker) awaitGate(g *gate) error {
	s := w.stage
	return w.await(func() bool {
		if g.stage != s {
			*g = gate{stage: s}
		}
		g.next = max(g.next, int(s.turn.Load()))
		for s.ended[g.next] {
			g.next++
		}
		return g.next == w.task
	})
}

// passGate lets the next task through.
func (w *worker) passGate(g *gate) {
	w.stage.lock.Lock()
	defer w.stage.lock.Unlock()
	g.next = w.task + 1
	w.stage.changed.Broadcast()
}

// await waits, without a thread, until ready holds or an earlier task fails. It calls ready under the stage's lock.
func (w *worker) await(ready func() bool) error {
	s := w.stage
	s.lock.Lock()
	if ready() {
		s.lock.Unlock()
		return w.check()
	}
	if w.x.Measure {
		defer w.chargeTo(w.chargeTo(nil))
	}
	w.releaseThread()
	defer w.resume()
	defer s.lock.Unlock()
	for !ready() && s.failed.Load() > int64(w.task) {
		s.changed.Wait()
	}
	return w.check()
}

// chargeTo counts the time from now on for an operator, and returns the one that had it.
func (w *worker) chargeTo(n *operatorState) *operatorState {
	now, previous := time.Now(), w.charged
	if previous != nil {
		previous.workers[w.id].time += now.Sub(w.since)
	}
	w.charged = n
	w.since = now
	return previous
}

// overlapTimer adds up the time during which any of several things runs.
type overlapTimer struct {
	lock    sync.Mutex
	running int
	since   time.Time
	total   time.Duration
}

// count starts one, and returns what ends it.
func (t *overlapTimer) count() (end func()) {
	t.add(1)
	return func() { t.add(-1) }
}

func (t *overlapTimer) add(running int) {
	t.lock.Lock()
	defer t.lock.Unlock()
	now := time.Now()
	if t.running > 0 {
		t.total += now.Sub(t.since)
	}
	t.since = now
	t.running += running
}
