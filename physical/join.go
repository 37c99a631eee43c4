package physical

import (
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/physical/hashtable"
	"github.com/gsql/gsql/physical/memory"
	"github.com/gsql/gsql/physical/spool"
	"github.com/gsql/gsql/stats"
)

// joinOutcome is what the last run of a join did.
type joinOutcome struct {
	build           logical.Side
	algorithm       optimizer.Algorithm
	swapped, change string
	tasks           taskSizes
	keySample       keySample
	// runtimeFilters has, for each side and key, the filter that is in force while that side runs.
	runtimeFilters [2][]atomic.Pointer[hashtable.Filter]
}

// taskSizes counts the rows in each piece of work of a partitioned join.
type taskSizes struct {
	lock                 sync.Mutex
	partitions           int
	count, rows, largest int
}

func (t *taskSizes) add(rows int) {
	t.lock.Lock()
	defer t.lock.Unlock()
	t.count++
	t.rows += rows
	t.largest = max(t.largest, rows)
}

func (o *joinOutcome) start(j *join, partitions int) {
	o.build = j.build
	o.algorithm = j.Strategy.Algorithm
	o.tasks.partitions = partitions
	for side := range o.runtimeFilters {
		o.runtimeFilters[side] = make([]atomic.Pointer[hashtable.Filter], len(j.nullSafe))
	}
}

func (o *joinOutcome) probe() logical.Side { return o.build.Other() }

func (o *joinOutcome) isPartitioned() bool {
	return o.algorithm == optimizer.ShuffledHash || o.algorithm == optimizer.SortMerge
}

// joining is one run of a join.
type joining struct {
	*join
	*joinOutcome
	holding
	build      logical.Side
	x          *driver
	account    *memory.Account
	store      *spool.Store
	conditions []expr.Expr

	rows         *spool.Spool // of the build side
	buildRows    int64
	buildHasNull atomic.Bool
	table        *joinTable // nil unless one table holds all the rows

	out     consumer
	probers *perWorker[prober]
}

// tableBytes is the memory that a table of these rows takes: the rows, which
// are copied once more, and the index.
func tableBytes(rows, bytes int64) int64 { return bytes + bytes/4 + 32*rows }

// fill collects the build side, and makes a table of it unless it is to be partitioned.
func (j *join) fill(x *driver) (result sinkState, err error) {
	outcome := &x.joins[j.number-1]
	r := &joining{join: j, joinOutcome: outcome, build: outcome.build, x: x, account: x.state(&j.node).account}
	r.store, r.free = x.newStore(&j.node)
	defer r.releaseUnlessKept(&result)
	if r.rows, err = r.collectBuild(); err != nil {
		return nil, err
	}
	fits := tableBytes(r.rows.Rows, r.rows.Bytes) <= r.room()
	r.decide(r.rows, fits)
	if r.rows.Rows == 0 || (fits && !r.isPartitioned()) {
		if r.table, err = r.broadcast(r.rows); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (j *join) run(x *driver, out consumer) error {
	conditions, err := x.resolve(j.residual)
	if err != nil {
		return err
	}
	filled, err := x.filled(j)
	if errors.Is(err, errWrongSide) {
		j.swap(x)
		filled, err = j.fill(x)
	}
	if err != nil {
		return err
	}
	defer filled.release()
	r := filled.(*joining)
	r.x = x
	r.out = out
	r.conditions = conditions
	r.probers = newPerWorker(x, r.newProber)
	switch {
	case r.buildRows == 0 && !j.kind.Preserves(r.probe()):
		return nil
	case r.table == nil:
		return r.partitioned(r.rows)
	}
	tables := []*joinTable{r.table}
	if err := r.pullProbe(tables, func(w *worker, b *vector.Batch) error { return r.probers.of(w).join(w, r.table, b) }); err != nil {
		return err
	}
	return r.emitBuild(tables)
}

// room is the memory for tables.
func (r *joining) room() int64 { return min(r.account.Share(), largestTable) }

func (r *joining) collectBuild() (*spool.Spool, error) {
	side := r.side(r.build)
	keys := side.indexes(r.keys[r.build])
	var seen atomic.Int64
	most := r.mostBuildRows(r.build, r.x.Config)
	rows := r.store.New(expr.Types(side.columns))
	if r.knowsBuildRows() {
		rows.Expect(int(side.estimate.Rows))
	}
	rows, err := r.x.collect(rows, false, func(keep consumer) error {
		return r.pull(r.build, func(w *worker, b *vector.Batch) error {
			if float64(seen.Add(int64(b.Len))) > most && r.swapped == "" {
				return errWrongSide
			}
			if r.Join.NullAware && vector.AnyMark(b.Columns[keys[0]].Nulls) {
				r.buildHasNull.Store(true)
			}
			return keep(w, b)
		})
	})
	if err == nil {
		r.buildRows = rows.Rows
	}
	return rows, err
}

// knowsBuildRows reports whether one large table is to be made of rows whose number no filter will change.
func (r *joining) knowsBuildRows() bool {
	side := r.side(r.build)
	isOneTable := r.Strategy.Provisional || !r.isPartitioned()
	isUnfiltered := r.swapped == "" && r.x.plan.pipelines[r.id].independent && side.estimate.Origin <= stats.Footer
	return isOneTable && isUnfiltered && side.bytes >= float64(r.x.Thresholds.ParallelCopyBytes) && side.estimate.Rows < largestTable
}

// decide settles the algorithm now that the build side's size is known.
func (r *joining) decide(rows *spool.Spool, fits bool) {
	name, other := r.Facts.Inputs[r.build].Name, r.Facts.Inputs[r.probe()]
	size := fmt.Sprintf("%s, %s", units.Count(float64(rows.Rows), "row"), units.Bytes(float64(rows.Bytes)))
	r.algorithm = r.Strategy.Algorithm
	switch {
	case r.Strategy.Provisional && fits:
		r.algorithm = optimizer.BroadcastHash
		r.change = fmt.Sprintf("%s was %s, which fits in memory, so it became one shared hash table and nothing was shuffled.", name, size)
	case r.Strategy.Provisional:
		r.algorithm = optimizer.ShuffledHash
		r.change = fmt.Sprintf("%s was %s, too large for one hash table, so the join ran as a shuffled hash join.", name, size)
	case r.algorithm == optimizer.BroadcastHash && !fits:
		r.algorithm = optimizer.ShuffledHash
		r.change = fmt.Sprintf("%s reached %s, more than the join's %s of memory, so it ran as a shuffled hash join.",
			name, size, units.Bytes(float64(r.room())))
		warning := Warning{Message: "the broadcast of " + r.change, Pos: r.Join.Pos}
		hints := r.Facts.Inputs[r.build].Hints
		if r.Strategy.Hinted {
			warning = Warning{Message: hints[0].Text + " was given up: " + r.change, Pos: hints[0].Pos}
		}
		if tableBytes(int64(other.Rows), int64(other.Bytes)) <= r.room() {
			warning.Message += fmt.Sprintf(" The other side would have fitted: %s.", other)
		}
		r.x.warn(warning)
	}
}

// broadcast makes one table of the whole build side.
func (r *joining) broadcast(rows *spool.Spool) (*joinTable, error) {
	r.x.state(&r.node).exchanged.Add(rows.Bytes)
	return r.newTable(nil, rows, 0, rows.Chunks(), r.onAllWorkers)
}

// onAllWorkers is the threads.Parallel of steps that return no error.
func (r *joining) onAllWorkers(tasks int, run func(task int)) {
	err := r.x.parallel(&r.node, tasks, func(_ *worker, task int) error {
		run(task)
		return nil
	})
	if err != nil {
		panic(sqlerr.Classed(err, sqlerr.OperationCanceled)) // a step that was cut short leaves nothing that the next could use
	}
}

// pullProbe runs the probe side. If tables hold the whole build side, their keys filter its scans.
func (r *joining) pullProbe(tables []*joinTable, take consumer) error {
	planned, inForce := r.filters[r.probe()], r.runtimeFilters[r.probe()]
	defer func() {
		for i := range inForce {
			inForce[i].Store(nil)
		}
	}()
	for _, f := range planned {
		if tables != nil && float64(r.buildRows) < f.rows/2 {
			inForce[f.key].Store(r.keyFilter(tables, f.key))
		}
	}
	return r.pull(r.probe(), take)
}

func (r *joining) keyFilter(tables []*joinTable, key int) *hashtable.Filter {
	if len(tables) == 1 {
		if filter := tables[0].index.Filter(); filter != nil {
			return filter
		}
	}
	keys := expr.Map(tables, func(t *joinTable) *vector.Vector { return t.keys[key] })
	return hashtable.NewFilter(keys, r.x.Workers, r.onAllWorkers, r.x.Thresholds)
}

// pull runs one side. When measuring, it samples the keys of the side that is expected to be larger.
func (r *joining) pull(side logical.Side, take consumer) error {
	larger := r.probe()
	if r.Facts.Inputs[r.build].Rows > r.Facts.Inputs[larger].Rows {
		larger = r.build
	}
	if r.x.Measure && len(r.nullSafe) > 0 && side == larger {
		take = r.keySample.observe(r.side(side).indexes(r.keys[side]), r.x.Zone, take)
	}
	return r.x.pull(&r.node, r.inputs[side], take)
}

// reportsBuild reports whether rows of the build side come out by whether they had a match.
func (r *joining) reportsBuild() bool {
	return r.kind.Preserves(r.build) || (r.kind.IsTest() && r.build == logical.Left)
}

// emitBuild gives the rows of the build side that only the end of the probe side decides.
func (r *joining) emitBuild(tables []*joinTable) error {
	if !r.reportsBuild() {
		return nil
	}
	type piece struct {
		table    *joinTable
		from, to int
	}
	var pieces []piece
	for _, t := range tables {
		for from := 1; from < t.rows.Len; from += r.x.BatchSize {
			pieces = append(pieces, piece{t, from, min(from+r.x.BatchSize, t.rows.Len)})
		}
	}
	return r.x.parallel(&r.node, len(pieces), func(w *worker, i int) error {
		return r.probers.of(w).emitBuild(w, pieces[i].table, pieces[i].from, pieces[i].to)
	})
}
