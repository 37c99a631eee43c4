package hashtable

import (
	"sort"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// Files are often ordered by an id or a time. While one integer key only rises,
// a group ends where the key changes, and no table is needed.

// assignAscending numbers the groups of a flat key, and reports false if it does not continue the order.
func (g *Groups) assignAscending(key *vector.Vector) bool {
	switch {
	case key.HasNulls() || key.Len == 0:
		return false
	case key.Type.Storage() == types.StoreInt32:
		return assignRuns(g, key, vector.Values[int32](key))
	case key.Type.Storage() == types.StoreInt64:
		return assignRuns(g, key, vector.Values[int64](key))
	}
	return false
}

func assignRuns[T vector.Integer](g *Groups, key *vector.Vector, values []T) bool {
	g.added = vector.Resized(g.added, len(values)+1)
	ids, added, known := g.ids[:len(values)], g.added, g.Keys.Len
	last, n, falls := values[0], 1, 0
	added[0] = 0
	if known > 0 {
		last = vector.Values[T](g.Keys.Columns[0])[known-1]
		n = 0
	}
	for i, value := range values {
		added[n] = uint32(i)
		n += vector.Bit(value != last)
		falls |= vector.Bit(value < last)
		ids[i] = uint32(known + n - 1)
		last = value
	}
	if falls != 0 {
		return false
	}
	g.Keys.AppendRows(&vector.Batch{Columns: []*vector.Vector{key}}, added[:n])
	return true
}

// Index puts the groups into slots, if they have come in order so far.
func (g *Groups) Index() {
	if g.unordered {
		return
	}
	g.unordered = true
	g.reserve(g.Keys.Len)
	part := []*vector.Vector{{}}
	for from := 0; from < g.Keys.Len; from += warmStep {
		part[0].Slice(g.Keys.Columns[0], from, min(from+warmStep, g.Keys.Len))
		hashes := g.hasher.Hash(part, part[0].Len)
		g.slots.warm(hashes)
		for i, hash := range hashes {
			*g.slots.seek(hash) = newSlot(hash, uint32(from+i+1))
		}
	}
}

// IsAscending reports whether the keys so far came in order.
func (g *Groups) IsAscending() bool { return !g.unordered }

// Stretch is groups [From, To) of one table, between whose keys no other table has one.
type Stretch struct {
	Table, From, To int
	// Continues is set if its first key is the last of the stretch before.
	Continues bool
}

// Stretches returns all groups of the tables in the order of their keys. It returns nil if a
// table is not ascending, or once the stretches prove to have fewer than shortest groups on average.
func Stretches(tables []*Groups, shortest int) (stretches []Stretch) {
	left := 0
	for _, g := range tables {
		if g.unordered {
			return nil
		}
		left += g.Keys.Len
	}
	most, next := left/shortest, make([]int, len(tables))
	compare := func(a, aGroup, b, bGroup int) int {
		return vector.Compare(tables[a].Keys.Columns[0], aGroup, tables[b].Keys.Columns[0], bGroup)
	}
	// least returns the table whose next key is the least, leaving one out, or -1.
	least := func(except int) int {
		found := -1
		for i, g := range tables {
			if i != except && next[i] < g.Keys.Len && (found < 0 || compare(i, next[i], found, next[found]) < 0) {
				found = i
			}
		}
		return found
	}
	for table := least(-1); table >= 0; table = least(-1) {
		s := Stretch{Table: table, From: next[table], To: tables[table].Keys.Len}
		if other := least(table); other >= 0 {
			s.To = sort.Search(s.To, func(group int) bool { return compare(table, group, other, next[other]) > 0 })
		}
		if len(stretches) > 0 {
			last := stretches[len(stretches)-1]
			s.Continues = compare(table, s.From, last.Table, last.To-1) == 0
		}
		if len(stretches) == most {
			return nil
		}
		stretches = append(stretches, s)
		next[table] = s.To
	}
	return stretches
}
