package physical

import (
	"cmp"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/physical/hashtable"
	"github.com/gsql/gsql/physical/memory"
)

// groupTable is one worker's groups, with the state of every function for each.
type groupTable struct {
	*aggregation
	groups *hashtable.Groups // nil without keys: there is then just group 0
	states []function.Accumulator
	feeds  []*feed
	meter  memory.Meter
	// add takes in a batch of the aggregate's input.
	add consumer

	spillTo  *exchange
	overflow *sender // set once the table is frozen
	// A frozen table is sealed when its states outgrow stateRoom, as lists do. All rows are then spilled.
	stateRoom int64
	sealed    bool
	// isFinal is set if the table merges a partition, so that no other has its groups.
	isFinal bool
	trial   growthTrial

	keyIndexes     []int
	keyColumns     []*vector.Vector
	known          *vector.Batch
	rows, narrowed []uint32
}

// feed computes the arguments of the calls that have one filter, or none.
type feed struct {
	condition expr.Expr
	filter    *eval.Predicate
	calls     []int
	args      []expr.Expr
	program   *eval.Program
	repeats   *repeatFilter // nil unless the calls ignore a repeat of their one argument
}

// largestTable keeps a table's offsets and group numbers within 32 bits.
const largestTable = 1 << 31

func (r *aggregation) newTable(spillTo *exchange) *groupTable {
	input := r.inputs[0].base()
	t := &groupTable{aggregation: r, spillTo: spillTo, meter: memory.Meter{Account: r.account}, keyIndexes: input.indexes(r.keys)}
	t.known = vector.NewBatch(expr.Types(input.columns))
	if len(r.keys) > 0 {
		t.groups = hashtable.NewGroups(expr.Types(r.keys), r.x.Thresholds)
	}
	t.reset(0)
	layout, feeds := input.layout(), map[string]*feed{}
	for i, args := range r.args {
		key := ""
		if args[0] != nil {
			key = expr.Key(args[0])
		}
		var repeats *repeatFilter
		if column := blindToRepeats(r.calls[i].Call, args[1:]); column != nil {
			key += expr.Key(column)
			repeats = &repeatFilter{index: layout[column]}
		}
		if feeds[key] == nil {
			feeds[key] = &feed{condition: args[0], repeats: repeats}
			t.feeds = append(t.feeds, feeds[key])
		}
		feeds[key].calls = append(feeds[key].calls, i)
		feeds[key].args = append(feeds[key].args, args[1:]...)
	}
	scale := &eval.Scale{}
	for _, f := range t.feeds {
		f.program = eval.Compile(layout, f.args...)
		if f.condition != nil {
			f.filter = eval.CompilePredicate(layout, expr.Conjuncts(f.condition)...)
			scale.Include(&f.filter.Scale)
		}
		scale.Include(&f.program.Scale)
	}
	t.add = paced(scale, t.addPiece)
	return t
}

// reset empties the table, and makes room for that many groups.
func (t *groupTable) reset(groups int) {
	t.overflow = nil
	t.sealed = false
	for _, f := range t.feeds {
		f.repeats.forget()
	}
	if t.groups != nil {
		t.groups.Reset(groups)
	}
	t.states = t.newStates(t.len())
}

func (r *aggregation) newStates(groups int) []function.Accumulator {
	return expr.Map(r.calls, func(m logical.AggregateCall) function.Accumulator {
		state := m.Call.Bound.NewAccumulator()
		state.Grow(groups)
		return state
	})
}

func (t *groupTable) len() int {
	if t.groups == nil {
		return 1
	}
	return t.groups.Keys.Len
}

func (t *groupTable) grow() {
	for _, state := range t.states {
		state.Grow(t.len())
	}
}

func (t *groupTable) size() int64 {
	if t.groups == nil {
		return t.stateSize()
	}
	return t.groups.Size() + t.stateSize()
}

func (t *groupTable) stateSize() (size int64) {
	for _, state := range t.states {
		size += state.Size()
	}
	return size
}

func (t *groupTable) addPiece(w *worker, b *vector.Batch) (err error) {
	if t.sealed {
		return t.overflow.send(w, b, nil)
	}
	var ids []uint32
	if t.groups != nil {
		t.keyColumns = b.Pick(t.keyColumns, t.keyIndexes)
		ids = t.groups.Assign(t.keyColumns, b.Len)
		if t.overflow != nil {
			b, ids, err = t.spillUnknown(w, b, ids)
			if err != nil || b.Len == 0 {
				return err
			}
		}
		t.grow()
		t.trial.rows += b.Len
	}
	for _, f := range t.feeds {
		if err := t.update(f, b, ids); err != nil {
			return err
		}
	}
	return cmp.Or(t.checkMemory(w), w.check())
}

// checkMemory counts the table's memory, and makes it stop growing if that is too much.
func (t *groupTable) checkMemory(w *worker) error {
	size := t.size()
	t.meter.Set(size)
	room := min(t.account.Share()/int64(t.x.Workers), largestTable)
	isFull := 2*size > room // The next growth may double the table, and the merge needs room as well.
	switch {
	case t.groups == nil:
		if isFull && size > vector.HeaviestBatch {
			return t.moveToTotal()
		}
	case t.overflow == nil:
		newShare := t.trial.newShare(t.len(), t.x.Thresholds.CachedGroups)
		if isFull || t.isBetterPartitioned(newShare) {
			t.groups.Frozen = true
			t.overflow = t.spillTo.newSender()
			t.stateRoom = t.stateSize() + room/8
			t.sealed = newShare > 0.9 // too few rows would find their group to pay for looking
		}
	case t.stateSize() <= t.stateRoom:
	case t.len() > 1 || !t.isFinal:
		t.sealed = true
	default:
		// One group cannot be split. Such groups take turns, so that each has all the memory.
		if !w.hasTurn() {
			if err := w.awaitTurn(); err != nil {
				return err
			}
		}
		return t.x.checkState(size)
	}
	return nil
}

// growthTrial measures how fast a table gains groups.
type growthTrial struct{ rows, groupsBefore int }

// newShare returns the share of the latest rows that made a group, each time that the table has gained half of
// cached groups beyond those. At other times it returns 0.
func (g *growthTrial) newShare(groups, cached int) float64 {
	gained, rows := groups-g.groupsBefore, g.rows
	if 2*gained < cached {
		return 0
	}
	*g = growthTrial{groupsBefore: groups}
	if groups < cached {
		return 0
	}
	return float64(gained) / float64(rows)
}

// isBetterPartitioned reports whether a table that has outgrown the processor's cache would merge so few rows
// that it is cheaper to keep them as they are, and to group one partition at a time.
func (t *groupTable) isBetterPartitioned(newShare float64) bool {
	const mostRowsPerGroup, fewestTablefuls = 4, 32
	if t.isFinal || newShare < 0.5 || t.groups.IsAscending() {
		return false
	}
	input, workers := t.inputs[0].base(), float64(t.x.Workers)
	rows := max(input.estimate.Rows, workers*float64(t.len())) // an estimate may prove too low
	expectedGroups := float64(t.len()) / max(1-newShare, 1e-3)
	isLarge := rows >= float64(fewestTablefuls*t.x.Thresholds.CachedGroups)
	return isLarge && input.bytes < float64(t.account.Share()/2) && rows/workers < mostRowsPerGroup*expectedGroups
}

// moveToTotal empties a table without keys into the one that the workers share, so that no value is held by several.
func (t *groupTable) moveToTotal() error {
	t.totalLock.Lock()
	defer t.totalLock.Unlock()
	if t.total == nil {
		t.total = t.newTable(nil)
	}
	if err := t.total.absorb(t); err != nil {
		return err
	}
	t.reset(0)
	return t.x.checkState(t.total.size())
}

// checkState fails if the state of one group, or of one window frame, has outgrown the memory.
func (c *Config) checkState(size int64) error {
	if most := c.Memory.Unspillable(); size > most {
		return sqlerr.AggregateOutOfMemory.New("The values of one group need more than %s of memory, and a group cannot spill.",
			units.Bytes(float64(most))).Suggest("Raise --memory-limit, or use percentile_approx in place of an exact percentile.")
	}
	return nil
}

// spillUnknown sends on the rows that have no group, and returns the others.
func (t *groupTable) spillUnknown(w *worker, b *vector.Batch, ids []uint32) (*vector.Batch, []uint32, error) {
	t.rows = vector.Resized(t.rows, len(ids))
	t.narrowed = vector.Resized(t.narrowed, len(ids))
	known, unknown := 0, 0
	for i, id := range ids {
		t.rows[known] = uint32(i)
		t.narrowed[unknown] = uint32(i)
		ids[known] = id
		known += vector.Bit(id != hashtable.NoGroup)
		unknown += vector.Bit(id == hashtable.NoGroup)
	}
	if unknown == 0 {
		return b, ids, nil
	}
	t.known.Select(b, t.rows[:known])
	return t.known, ids[:known], t.overflow.send(w, b, t.narrowed[:unknown])
}

func (t *groupTable) update(f *feed, b *vector.Batch, ids []uint32) (err error) {
	var rows []uint32
	if f.filter != nil {
		rows, err = f.filter.Select(b)
		if err != nil || len(rows) == 0 {
			return err
		}
	}
	if f.repeats != nil {
		rows = f.repeats.remove(b, rows, ids)
	}
	n := b.Len
	if rows != nil {
		n = len(rows)
		if n == 0 {
			return nil
		}
		if ids != nil {
			t.narrowed = vector.Resized(t.narrowed, n)
			vector.Gather(t.narrowed, ids, rows)
			ids = t.narrowed
		}
	}
	args, err := f.program.RunFlat(b, rows)
	for i := 0; i < len(f.calls) && err == nil; i++ {
		call := t.calls[f.calls[i]].Call
		err = sqlerr.WithPos(t.states[f.calls[i]].Update(ids, args[:len(call.Operands)], n), call.Pos)
		args = args[len(call.Operands):]
	}
	return err
}

// merge takes in the listed groups of another table.
func (t *groupTable) merge(other *groupTable, groups []uint32) error {
	for ; len(groups) > 0; groups = groups[min(len(groups), t.x.BatchSize):] {
		from, to := groups[:min(len(groups), t.x.BatchSize)], []uint32{0}
		if t.groups != nil {
			to = t.groups.AssignFrom(other.groups, from)
			t.grow()
		}
		if err := t.mergeStates(other, from, to); err != nil {
			return err
		}
	}
	t.meter.Set(t.size())
	return nil
}

// mergeStates adds the states of groups of another table to those of this one's.
func (t *groupTable) mergeStates(other *groupTable, from, to []uint32) error {
	for i, state := range t.states {
		if err := state.Merge(other.states[i], from, to); err != nil {
			return sqlerr.WithPos(err, t.calls[i].Call.Pos)
		}
	}
	return nil
}

// absorb takes in all groups of another table, and frees their states.
func (t *groupTable) absorb(other *groupTable) error {
	defer other.dropStates()
	if other.groups != nil {
		other.groups.DropIndex()
	}
	return t.merge(other, vector.Sequence(nil, 0, other.len()))
}

// dropStates frees the states. The table must be reset before it takes rows again.
func (t *groupTable) dropStates() {
	t.states = nil
	t.meter.Set(t.size())
}

// emit hands on groups [from, to), using result as the batch.
func (t *groupTable) emit(w *worker, result *vector.Batch, from, to int) error {
	for ; from < to; from += result.Len {
		result.Len = min(t.x.BatchSize, to-from)
		for i := range t.keys {
			result.Columns[i].Slice(t.groups.Keys.Columns[i], from, from+result.Len)
		}
		if err := t.emitStates(w, result, from); err != nil {
			return err
		}
	}
	return nil
}

// emitListed is emit for the listed groups. Their states are first gathered, as results come only in ranges.
func (t *groupTable) emitListed(w *worker, result *vector.Batch, groups []uint32) error {
	for some := range slices.Chunk(groups, t.x.BatchSize) {
		result.Len = len(some)
		for i := range t.keys {
			result.Columns[i].Select(t.groups.Keys.Columns[i], some)
		}
		gathered := groupTable{aggregation: t.aggregation, states: t.newStates(len(some))}
		if err := gathered.mergeStates(t, some, vector.Sequence(nil, 0, len(some))); err != nil {
			return err
		}
		if err := gathered.emitStates(w, result, 0); err != nil {
			return err
		}
	}
	return nil
}

// emitStates hands on a result that has its keys, with the results of the groups from one on.
func (t *groupTable) emitStates(w *worker, result *vector.Batch, from int) error {
	for i, state := range t.states {
		column := result.Columns[len(t.keys)+i]
		column.Reset()
		if err := state.Finish(column, from, from+result.Len); err != nil {
			return sqlerr.WithPos(err, t.calls[i].Call.Pos)
		}
	}
	return t.out(w, result)
}
