package hashtable

import (
	"math"
	"slices"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threshold"
)

// NoGroup is the group of a row whose key a frozen table lacks.
const NoGroup = math.MaxUint32

// Groups numbers distinct keys from 0, in order of appearance. It belongs to one worker.
type Groups struct {
	// Keys has a row for each group.
	Keys *vector.Batch
	// Frozen stops new groups from being made.
	Frozen bool

	limits   *threshold.Set
	slots    slots
	hasher   Hasher
	codes    codeCache
	interner interner
	runs     runs
	// unordered is set once the groups are in slots.
	unordered bool
	// rehashed is set once a slot may have another hash than its key's.
	rehashed bool
	// kept has each group's hash once the input has ended. It is nil for keys of one word, which are as
	// quick to hash again, and for a table that was rehashed.
	kept []uint64

	ids, added, rows, candidates []uint32
	hashes, given                []uint64
	differ                       []bool
	batch                        []*vector.Vector // the keys at hand
	selected                     *vector.Batch
	scratch                      []vector.Vector
}

const fewestSlots = 256

// NewGroups returns an empty table.
func NewGroups(keys []*types.Type, limits *threshold.Set) *Groups {
	return &Groups{
		Keys: vector.NewBatch(keys), slots: newSlots(fewestSlots), limits: limits,
		codes:    codeCache{narrow: newNarrowKeys(len(keys))},
		selected: vector.NewBatch(keys),
		batch:    make([]*vector.Vector, len(keys)), scratch: make([]vector.Vector, len(keys)),
	}
}

// Reset empties the table, and makes room for that many groups.
func (g *Groups) Reset(groups int) {
	g.Keys.Reset()
	g.slots = vector.Extended(g.slots[:0], max(fewestSlots, 2*groups+2))
	g.Frozen = false
	g.codes = codeCache{narrow: newNarrowKeys(len(g.batch))}
	g.interner = interner{}
	g.unordered = groups > 0
	g.rehashed = false
	g.kept = nil
}

// DropIndex frees what only Assign needs.
func (g *Groups) DropIndex() {
	g.KeepHashes()
	g.slots = nil
	g.codes = codeCache{}
	g.interner = interner{}
}

// KeepHashes ends the table's input, and prepares it for being the source of AssignFrom.
func (g *Groups) KeepHashes() {
	if g.hasher.lossy && g.unordered && !g.rehashed && g.slots != nil {
		// The last place takes the free slots.
		g.kept = vector.Resized(g.kept, g.Keys.Len+1)
		for i := range g.slots {
			g.kept[min(g.slots[i].value-1, uint32(g.Keys.Len))] = g.slots[i].hash()
		}
	}
}

// View returns a frozen table that shares the groups of g, which has had Index and changes no more.
func (g *Groups) View() *Groups {
	view := NewGroups(typesOf(g.Keys.Columns), g.limits)
	view.Keys = g.Keys
	view.slots = g.slots
	view.Frozen = true
	view.unordered = true
	view.hasher.lossy = g.hasher.lossy
	view.codes.narrow.off = true // each key is asked for once
	return view
}

// Partition returns which of n partitions each group falls in, as Partitions does for rows. The index must have been dropped.
func (g *Groups) Partition(level, n int) []uint32 {
	targets := vector.Resized([]uint32(nil), g.Keys.Len)
	if g.kept != nil {
		Partitions(targets, g.kept[:g.Keys.Len], level, n)
		return targets
	}
	for from := 0; from < g.Keys.Len; from += buildStep {
		g.selected.Slice(g.Keys, from, min(from+buildStep, g.Keys.Len))
		Partitions(targets[from:], g.hasher.Hash(g.selected.Columns, g.selected.Len), level, n)
	}
	return targets
}

// Size returns the bytes held.
func (g *Groups) Size() int64 {
	// Groups in order count the slots that they would need if the order ended.
	slots := max(cap(g.slots), 2*g.Keys.Len*vector.Bit(!g.unordered && g.slots != nil))
	return int64(slotSize*slots+4*cap(g.codes.groups)+8*cap(g.kept)) + g.Keys.Size() + g.interner.size()
}

// Assign returns the group of each of the n rows, valid until the next call.
func (g *Groups) Assign(keys []*vector.Vector, n int) []uint32 {
	mayAscend := !g.unordered && len(keys) == 1 && keys[0].DictID == 0
	if !mayAscend {
		if codes := g.codes.combine(keys, n, g.limits); codes != nil {
			return g.codes.assign(g, keys, codes)
		}
	}
	if !mayAscend && g.runs.find(keys, n) {
		return g.runs.spread(g.assignByHash(g.runs.keys.Columns, g.runs.keys.Len))
	}
	if g.Frozen {
		g.interner = interner{off: true} // it would grow with every new key
	}
	if codes := g.interner.codes(keys, n, g.limits); codes != nil {
		return g.interner.cache.assign(g, keys, codes)
	}
	return g.assignByHash(keys, n)
}

// AssignFrom is Assign for the listed groups of a table that has had KeepHashes.
func (g *Groups) AssignFrom(other *Groups, groups []uint32) []uint32 {
	g.selected.Select(other.Keys, groups)
	if other.kept == nil {
		return g.Assign(g.selected.Columns, len(groups))
	}
	g.takeKeys(g.selected.Columns, len(groups))
	g.Index()
	g.hasher.lossy = true
	g.given = vector.Resized(g.given, len(groups))
	vector.Gather(g.given, other.kept, groups)
	return g.assignHashed(g.given)
}

func (g *Groups) assignByHash(keys []*vector.Vector, n int) []uint32 {
	g.takeKeys(keys, n)
	if !g.unordered && len(keys) == 1 && !g.Frozen && g.assignAscending(g.batch[0]) {
		return g.ids
	}
	g.Index()
	return g.assignHashed(g.hasher.Hash(g.batch, n))
}

// takeKeys starts on a batch. Text stays in its dictionary, as most of it is only hashed and compared.
func (g *Groups) takeKeys(keys []*vector.Vector, n int) {
	g.ids = vector.Resized(g.ids, n)
	for i, key := range keys {
		g.batch[i] = key
		if key.Dict != nil && (key.Type.Storage() != types.StoreBytes || !nullsFollowCodes(key)) {
			g.batch[i] = key.Flat(&g.scratch[i])
		}
	}
}

func (g *Groups) assignHashed(hashes []uint64) []uint32 {
	exact := !g.hasher.lossy
	for i, key := range g.batch {
		exact = exact && !key.HasNulls() && !g.Keys.Columns[i].HasNulls()
	}
	g.lookUp(g.ids, hashes, nil)
	if exact {
		return g.ids
	}
	// A row that made its group needs no check. One whose key only shares its hash with a group's tries again under the next hash.
	g.differ = vector.Extended(g.differ[:0], len(hashes))
	for _, row := range g.added {
		g.differ[row] = true
	}
	for g.rows = vector.Matching(g.rows, g.differ, false); g.keepMismatches(); {
		g.rehashed = true
		g.hashes = g.hashes[:0]
		g.candidates = vector.Resized(g.candidates, len(g.rows))
		for _, row := range g.rows {
			hashes[row] = mix(hashes[row] + 1)
			g.hashes = append(g.hashes, hashes[row])
		}
		g.lookUp(g.candidates, g.hashes, g.rows)
		for i, row := range g.rows {
			g.ids[row] = g.candidates[i]
		}
	}
	return g.ids
}

// lookUp finds or makes the group of each hash. rows, if not nil, are the rows that the hashes belong to.
func (g *Groups) lookUp(ids []uint32, hashes []uint64, rows []uint32) {
	g.added = g.added[:0]
	if g.Frozen {
		g.slots.find(ids, hashes)
		for i := range ids {
			ids[i]-- // 0 becomes NoGroup
		}
		return
	}
	var unsettled [warmStep]uint8
	for from, warmed := 0, 0; from < len(hashes); from += warmStep {
		part := hashes[from:min(from+warmStep, len(hashes))]
		count := g.Keys.Len + len(g.added)
		g.reserve(count + len(part))
		table, ids := g.slots, ids[from:from+len(part)]
		ahead := min(from+2*warmStep, len(hashes))
		table.warm(hashes[warmed:ahead])
		warmed = ahead
		for _, i := range unsettled[:table.groupsAtHome(ids, part, &unsettled)] {
			hash := part[i]
			s := table.seek(hash)
			if s.value == 0 {
				count++
				*s = newSlot(hash, uint32(count))
				g.added = append(g.added, uint32(from+int(i)))
			}
			ids[i] = s.value - 1
		}
	}
	if rows != nil {
		vector.Gather(g.added, rows, g.added)
	}
	if len(g.added) > 0 {
		g.Keys.AppendRows(&vector.Batch{Columns: g.batch}, g.added)
		for _, key := range g.Keys.Columns {
			dropNegativeZeros(key, key.Len-len(g.added))
		}
	}
}

// dropNegativeZeros makes the group of both zeros show as 0.0, whichever came first.
func dropNegativeZeros(v *vector.Vector, from int) {
	switch v.Type.Kind {
	case types.KindFloat:
		addZero(vector.Values[float32](v)[from:])
	case types.KindDouble:
		addZero(vector.Values[float64](v)[from:])
	case types.KindStruct:
		for _, field := range v.Children {
			dropNegativeZeros(field, from)
		}
	case types.KindArray:
		dropNegativeZeros(v.Children[0], int(v.Offsets[from]))
	default: // It has no signed zero, or is a map, which is no key.
	}
}

func addZero[T float32 | float64](values []T) {
	for i := range values {
		values[i] += 0
	}
}

// reserve keeps a small table sparse, where a collision costs more than the room.
func (g *Groups) reserve(groups int) {
	if 4*groups <= len(g.slots) || (len(g.slots) > cachedSlots && 8*groups <= 5*len(g.slots)) {
		return
	}
	larger := newSlots(max(2*len(g.slots), min(4*len(g.slots), 16*cachedSlots), 2*groups))
	for i := range g.slots {
		if s := &g.slots[i]; s.value != 0 {
			*larger.seek(s.hash()) = *s
		}
	}
	g.slots = larger
}

// keepMismatches narrows rows to those whose key is not their group's, and reports whether there are any.
func (g *Groups) keepMismatches() bool {
	if g.Frozen {
		g.rows = slices.DeleteFunc(g.rows, func(row uint32) bool { return g.ids[row] == NoGroup })
	}
	groups := g.ids
	if len(g.rows) < len(g.ids) {
		g.candidates = vector.Resized(g.candidates, len(g.rows))
		groups = g.candidates
		vector.Gather(groups, g.ids, g.rows)
	}
	g.differ = vector.Extended(g.differ[:0], len(g.rows))
	for i, key := range g.batch {
		rows := g.rows
		if key.Dict != nil {
			g.added = vector.Resized(g.added, len(rows))
			vector.Gather(g.added, key.Codes, rows)
			key, rows = key.Dict, g.added
		}
		vector.Differ(g.differ, key, rows, g.Keys.Columns[i], groups)
	}
	g.added = vector.Matching(g.added, g.differ, true)
	vector.Gather(g.rows, g.rows, g.added)
	g.rows = g.rows[:len(g.added)]
	return len(g.rows) > 0
}
