package physical

import (
	"slices"
	"sync"

	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/hashtable"
	"github.com/gsql/gsql/physical/memory"
	"github.com/gsql/gsql/physical/spool"
)

// aggregate groups rows. Each worker fills a table of its own, and the tables
// are then merged, by lookup or a partition at a time. A table that outgrows its memory is
// frozen: it still takes the rows of its groups, and the others are spilled by
// partition, as they came, for the merge to take in. If its states go on growing,
// it is sealed, and takes no rows at all.
type aggregate struct {
	node
	keys  []*expr.Column
	calls []logical.AggregateCall
	// ordered is set when the input is sorted for a function that depends on order.
	ordered bool
}

// aggregation is one run of an aggregate.
type aggregation struct {
	*aggregate
	holding
	account *memory.Account
	tables  []*groupTable
	spilled []*spool.Spool
	x       *driver
	args    [][]expr.Expr // per call: its filter or nil, and then its operands
	store   *spool.Store
	out     consumer

	// total, without keys, takes over the states that outgrow a worker's memory.
	total     *groupTable
	totalLock sync.Mutex
}

const spillPartitions = 64

func (a *aggregate) run(x *driver, out consumer) error {
	filled, err := x.filled(a)
	if err != nil {
		return err
	}
	defer filled.release()
	r := filled.(*aggregation)
	r.x = x
	r.out = picking(x, indexesIn(r.resultColumns(), a.columns), out)
	return r.finish(r.tables, r.spilled)
}

func (a *aggregate) fill(x *driver) (result sinkState, err error) {
	r := &aggregation{aggregate: a, x: x, account: x.state(&a.node).account}
	r.store, r.free = x.newStore(&a.node)
	defer r.releaseUnlessKept(&result)
	for _, m := range a.calls {
		args, err := x.resolve(append([]expr.Expr{m.Filter}, m.Call.Operands...))
		if err != nil {
			return nil, err
		}
		r.args = append(r.args, caseAsFilter(m.Call, args))
	}
	overflow, spilled := r.newOverflow(0)
	fill := r.fillByWorker
	if a.showsPartitions(&x.Config) {
		fill = r.fillByPartition
	}
	if r.tables, err = fill(overflow); err != nil {
		return nil, err
	}
	if r.total != nil {
		r.tables = slices.Insert(r.tables, 0, r.total)
	}
	r.spilled = spilled
	return r, nil
}

func mindsOrder(m logical.AggregateCall) bool { return m.Call.Has(function.OrderSensitive) }

func (r *aggregation) fillByWorker(overflow *exchange) ([]*groupTable, error) {
	tables := newPerWorker(r.x, func() *groupTable { return r.newTable(overflow) })
	take := func(w *worker, b *vector.Batch) error { return tables.of(w).add(w, b) }
	if r.ordered {
		take = inOrder(r.x, func(w *worker, b *vector.Batch) error { return tables.at(0).add(w, b) })
	}
	if err := r.x.pull(&r.node, r.inputs[0], take); err != nil {
		return nil, err
	}
	if len(r.keys) == 0 {
		tables.at(0)
	}
	return tables.made(), nil
}

// caseAsFilter makes sum(CASE WHEN c THEN x END) read only the rows where c holds, as the others give NULL and are skipped.
// args is the call's filter or nil, and then its operands. The functions that combine are those known to skip NULLs.
func caseAsFilter(call *expr.Call, args []expr.Expr) []expr.Expr {
	if len(args) != 2 || args[0] != nil || call.Function.Combine == function.NotCombinable {
		return args
	}
	if choice, ok := args[1].(*expr.Case); ok && len(choice.Parts) == 3 && !expr.IsVolatile(choice) {
		if otherwise, ok := choice.Parts[2].(*expr.Literal); ok && otherwise.Value == nil && !expr.MayFail(choice.Parts[0]) {
			return choice.Parts[:2]
		}
	}
	return args
}

func (a *aggregate) resultColumns() []*expr.Column {
	return append(slices.Clone(a.keys), expr.Map(a.calls, func(m logical.AggregateCall) *expr.Column { return m.Column })...)
}

func (r *aggregation) newOverflow(level int) (*exchange, []*spool.Spool) {
	input := r.inputs[0].base()
	e := r.x.newExchange(&r.node, expr.Types(input.columns), input.indexes(r.keys), spillPartitions)
	e.level = level
	return e, e.intoSpools(r.store)
}

func (r *aggregation) finish(tables []*groupTable, spilled []*spool.Spool) error {
	groups, frozen := 0, false
	for _, t := range tables {
		groups += t.len()
		frozen = frozen || t.overflow != nil
	}
	if len(tables) == 0 {
		return nil
	}
	if !frozen && len(tables) > 1 && len(r.keys) == 1 {
		if done, err := r.finishAscending(tables); done {
			return err
		}
	}
	slices.SortStableFunc(tables, func(a, b *groupTable) int { return b.len() - a.len() })
	merged, limits := groups-tables[0].len(), r.x.Thresholds
	if !frozen && merged > limits.LookedUpGroups && len(r.keys) > 0 && r.paysToLookUp(tables) {
		return r.finishByLookup(tables)
	}
	if frozen || (len(r.keys) > 0 && r.paysToShareMerge(tables, groups)) {
		return r.finishByPartition(tables, spilled, groups, frozen)
	}
	for _, other := range tables[1:] {
		if err := r.x.serial(&r.node, func(*worker) error { return tables[0].absorb(other) }); err != nil {
			return err
		}
	}
	return r.emitRanges(r.appendRanges(nil, tables[0], 0, tables[0].len()))
}

// paysToShareMerge reports whether all workers merge tables in clearly less time than one adds the others to the first.
func (r *aggregation) paysToShareMerge(tables []*groupTable, groups int) bool {
	var bytes int64
	for _, t := range tables {
		bytes += t.stateSize()
	}
	merged, mergedBytes, limits := groups-tables[0].len(), bytes-tables[0].stateSize(), r.x.Thresholds
	hasManyGroups := merged > limits.ParallelMergeGroups && merged*r.x.Workers > 3*groups/2
	// The tables stay until every partition is done, so the states are held twice.
	hasHeavyStates := mergedBytes > limits.FinishedBytes && mergedBytes*int64(r.x.Workers) > 3*bytes/2 && r.x.Memory.IsPlentiful(bytes)
	return merged > limits.SerialMergeGroups || hasManyGroups || hasHeavyStates
}

// groupRange is groups [from, to) of a table.
type groupRange struct {
	table    *groupTable
	from, to int
	only     []uint32 // if not nil, the others have been merged into another table
}

// appendRanges cuts groups [from, to) of a table into ranges that each make a task.
func (r *aggregation) appendRanges(ranges []groupRange, t *groupTable, from, to int) []groupRange {
	stateBytes := max(t.stateSize()/int64(max(t.len(), 1)), 1)
	step := int(max(1, min(int64(chunkBatches*r.x.BatchSize), r.x.Thresholds.FinishedBytes/stateBytes)))
	for ; from < to; from += step {
		ranges = append(ranges, groupRange{table: t, from: from, to: min(from+step, to)})
	}
	return ranges
}

func (r *aggregation) emitRanges(ranges []groupRange) error {
	results := newPerWorker(r.x, r.newResult)
	return r.x.parallel(&r.node, len(ranges), func(w *worker, i int) error {
		own := ranges[i]
		if own.only != nil {
			return own.table.emitListed(w, results.of(w), own.only)
		}
		return own.table.emit(w, results.of(w), own.from, own.to)
	})
}

func (r *aggregation) newResult() *vector.Batch {
	return vector.NewBatch(expr.Types(r.resultColumns()))
}

// dropIfHeavy frees the buffers that large results have left behind.
func dropIfHeavy(result *vector.Batch) {
	for i, column := range result.Columns {
		if column.Size() > vector.HeaviestBatch {
			result.Columns[i] = vector.New(column.Type)
		}
	}
}

// partitionedTable is the groups of a table that fall in each partition.
type partitionedTable struct {
	table         *groupTable
	ends, grouped []uint32
}

func (s partitionedTable) of(partition int) []uint32 {
	if partition == 0 {
		return s.grouped[:s.ends[0]]
	}
	return s.grouped[s.ends[partition-1]:s.ends[partition]]
}

// divide ends a table's input and sorts its groups by partition.
func (t *groupTable) divide(w *worker, level, partitions int) (partitionedTable, error) {
	t.groups.DropIndex()
	targets := t.groups.Partition(level, partitions)
	s := partitionedTable{table: t}
	s.ends, s.grouped = hashtable.GroupBy(nil, nil, targets, vector.Sequence(nil, 0, t.len()), partitions)
	t.meter.Set(t.size() + int64(4*t.len()))
	if t.overflow != nil {
		return s, t.overflow.flush(w)
	}
	return s, nil
}

func (r *aggregation) finishByPartition(tables []*groupTable, spilled []*spool.Spool, groups int, frozen bool) error {
	partitions := min(max(2*r.x.Workers, groups/r.x.Thresholds.PartitionGroups), max(spillPartitions, 2*r.x.Workers))
	if frozen {
		partitions = spillPartitions
	}
	shares := make([]partitionedTable, len(tables))
	err := r.x.parallel(&r.node, len(tables), func(w *worker, i int) (err error) {
		shares[i], err = tables[i].divide(w, 0, partitions)
		return err
	})
	if err != nil {
		return err
	}
	mergers := newPerWorker(r.x, func() *groupTable { return r.newTable(nil) })
	results := newPerWorker(r.x, r.newResult)
	return r.x.parallel(&r.node, partitions, func(w *worker, partition int) error {
		rows := &spool.Spool{}
		if frozen {
			rows = spilled[partition]
		}
		defer mergers.of(w).dropStates()
		defer dropIfHeavy(results.of(w))
		return r.finishPartition(w, mergers.of(w), results.of(w), shares, partition, rows, 1)
	})
}

// finishPartition merges one partition's groups and spilled rows in t. Rows that
// still find no room are split again, at the next level.
func (r *aggregation) finishPartition(
	w *worker, t *groupTable, result *vector.Batch, shares []partitionedTable, partition int, rows *spool.Spool, level int,
) error {
	groups := 0
	for _, s := range shares {
		groups += len(s.of(partition))
	}
	t.reset(max(groups, min(t.len(), int(rows.Rows)))) // partitions are alike
	t.isFinal = true
	for _, s := range shares {
		if err := t.merge(s.table, s.of(partition)); err != nil {
			return err
		}
	}
	var spilled []*spool.Spool
	if rows.Rows > 0 {
		t.spillTo, spilled = r.newOverflow(level)
	}
	var scratch vector.Batch
	for chunk := range rows.Chunks() {
		b, err := rows.Read(chunk, &scratch)
		if err == nil {
			err = t.add(w, b)
		}
		rows.Drop(chunk, chunk+1)
		if err != nil {
			return err
		}
	}
	if t.sealed {
		return r.finishSealed(w, t, result, spilled, level)
	}
	if err := t.emit(w, result, 0, t.len()); err != nil || t.overflow == nil {
		return err
	}
	err := t.overflow.flush(w)
	for i := 0; i < len(spilled) && err == nil; i++ {
		if spilled[i].Rows > 0 {
			err = r.finishPartition(w, t, result, nil, i, spilled[i], level+1)
		}
	}
	return err
}

// finishSealed splits a table's groups as it split the rows that they have yet to take in.
func (r *aggregation) finishSealed(w *worker, t *groupTable, result *vector.Batch, spilled []*spool.Spool, level int) error {
	s, err := t.divide(w, level, len(spilled))
	next := r.newTable(nil)
	defer next.meter.Set(0)
	for i := 0; i < len(spilled) && err == nil; i++ {
		if len(s.of(i)) > 0 || spilled[i].Rows > 0 {
			err = r.finishPartition(w, next, result, []partitionedTable{s}, i, spilled[i], level+1)
		}
	}
	return err
}
