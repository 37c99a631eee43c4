package hashtable

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/internal/value/vector/vectortest"
	"github.com/gsql/gsql/physical/threads"
	"github.com/gsql/gsql/physical/threshold"
)

func keyOf(keys []*vector.Vector, row int) string {
	var key []byte
	for _, column := range keys {
		key = vector.AppendKey(key, column, row)
	}
	return string(key)
}

func hasNull(keys []*vector.Vector, row int) bool {
	return slices.ContainsFunc(keys, func(key *vector.Vector) bool { return key.IsNull(row) })
}

func inTurn(tasks int, run func(int)) {
	for task := range tasks {
		run(task)
	}
}

// keySource gives batches of keys in every form: flat, with dictionaries that
// last or change, with codes that columns share, and with NULLs of their own.
type keySource struct {
	*rand.Rand
	dicts []*vector.Vector
	ids   []uint64
	mixed bool
}

func newKeySource(seed uint64, columns int) *keySource {
	s := &keySource{Rand: rand.New(rand.NewPCG(seed, 0))}
	leaves := [][]*types.Type{vectortest.Leaves, {types.Int, types.BigInt}, {types.String, types.Int}}[s.IntN(3)]
	s.dicts = vectortest.Batch(s.Rand, vectortest.Fields(s.Rand, columns, leaves, s.IntN(2)), []int{4, 40, 600}[s.IntN(3)]).Clone().Columns
	for range s.dicts {
		s.ids = append(s.ids, vector.NewDictID())
	}
	s.mixed = s.IntN(2) == 0
	return s
}

func (s *keySource) next(n int) []*vector.Vector {
	keys := make([]*vector.Vector, len(s.dicts))
	var codes []uint32
	for i, dict := range s.dicts {
		if s.IntN(8) == 0 {
			dict = vector.New(dict.Type)
			dict.AppendRows(s.dicts[i], vectortest.Rows(s.Rand, s.dicts[i].Len, s.dicts[i].Len))
			s.dicts[i], s.ids[i] = dict, vector.NewDictID()
		}
		if i%2 == 0 || (s.mixed && s.IntN(2) == 0) {
			codes = vectortest.Rows(s.Rand, n, dict.Len)
		}
		keys[i] = vectortest.Encoded(dict, s.ids[i], codes)
		if s.IntN(4) == 0 {
			keys[i].SetNull(s.IntN(n))
		}
		if s.mixed && s.IntN(3) == 0 {
			keys[i] = keys[i].Clone()
		}
	}
	return keys
}

// checkAssign compares a table with a map from key to group.
func checkAssign(t *testing.T, g *Groups, known map[string]uint32, keys []*vector.Vector) {
	t.Helper()
	for row, id := range g.Assign(keys, keys[0].Len) {
		key := keyOf(keys, row)
		want, ok := known[key]
		switch {
		case !ok && g.Frozen:
			want = NoGroup
		case !ok:
			known[key], want = id, id
		}
		if id != want || (id != NoGroup && keyOf(g.Keys.Columns, int(id)) != key) {
			t.Fatalf("keys %v, row %d: group %d, want %d", typesOf(keys), row, id, want)
		}
	}
	if g.Keys.Len != len(known) {
		t.Fatalf("keys %v: %d groups, want %d", typesOf(keys), g.Keys.Len, len(known))
	}
}

func TestGroupsAgreeWithAMap(t *testing.T) {
	cached, interned := 0, 0
	for seed := range uint64(200) {
		s := newKeySource(seed, 1+int(seed%4))
		g := NewGroups(typesOf(s.dicts), threshold.Default())
		for round := range 2 {
			known := map[string]uint32{}
			for batch := range 10 {
				g.Frozen = batch >= 8
				checkAssign(t, g, known, s.next(1+s.IntN(200)))
				cached, interned = cached+len(g.codes.groups), interned+g.interner.rows
			}
			g.Reset(round * 100)
		}
	}
	if cached == 0 || interned == 0 {
		t.Errorf("a fast path was never taken: %d codes cached, %d rows interned", cached, interned)
	}
}

func TestGroupsOfKeysInRuns(t *testing.T) {
	taken := 0
	for seed := range uint64(200) {
		s := newKeySource(seed, 1+int(seed%4))
		g, known := NewGroups(typesOf(s.dicts), threshold.Lowest()), map[string]uint32{}
		for batch := range 6 {
			var rows []uint32
			for row := range uint32(30) {
				rows = append(rows, slices.Repeat([]uint32{row}, 1+s.IntN(12))...)
			}
			keys := vector.NewBatch(typesOf(s.dicts))
			keys.Select(&vector.Batch{Columns: s.next(30)}, rows)
			if s.IntN(2) == 0 {
				keys = keys.Clone()
			}
			keys.Columns[s.IntN(len(keys.Columns))].SetNull(s.IntN(len(rows))) // it cuts a run, and keeps the value beneath
			g.Frozen = batch >= 4
			checkAssign(t, g, known, keys.Columns)
		}
		taken += len(g.runs.ids)
	}
	if taken == 0 {
		t.Error("no runs were found")
	}
}

func TestViewFindsTheGroupsOfAnotherTable(t *testing.T) {
	check := func(earlier, later []*vector.Vector) {
		g, known := NewGroups(typesOf(earlier), threshold.Default()), map[string]uint32{}
		checkAssign(t, g, known, earlier)
		g.Index()
		other := NewGroups(typesOf(later), threshold.Default())
		other.Assign(later, later[0].Len)
		other.KeepHashes()
		for group, id := range g.View().AssignFrom(other, vector.Sequence(nil, 0, other.Keys.Len)) {
			want, ok := known[keyOf(other.Keys.Columns, group)]
			if !ok {
				want = NoGroup
			}
			if id != want {
				t.Fatalf("keys %v, group %d: found %d, want %d", typesOf(later), group, id, want)
			}
		}
	}
	for seed := range uint64(200) {
		s := newKeySource(seed, 1+int(seed%4))
		check(s.next(1+s.IntN(200)), s.next(1+s.IntN(200)))
	}
	some := [][]uint32{{0}, {1}, {2}, {1, 2}, {2, 1}, {0, 1, 2}}
	for _, keys := range [][]*vector.Vector{colliding(t, 3), nullAndItsWord()} {
		for _, earlier := range some {
			for _, later := range some {
				check(selected(keys, earlier...), selected(keys, later...))
			}
		}
	}
}

func TestGroupsOfRisingKeys(t *testing.T) {
	for _, later := range [][]any{{int64(5), int64(9)}, {int64(2)}, {int64(6), nil}, {int64(7), int64(1), int64(7)}} {
		g, known := NewGroups([]*types.Type{types.BigInt}, threshold.Default()), map[string]uint32{}
		for _, values := range [][]any{{int64(math.MinInt64), int64(1), int64(1), int64(2), int64(5)}, later, {int64(1), int64(9)}} {
			checkAssign(t, g, known, []*vector.Vector{vector.Of(types.BigInt, values...)})
		}
	}
}

// colliding returns n different pairs of integers that have one hash.
func colliding(t *testing.T, n int) []*vector.Vector {
	a, b := vector.New(types.BigInt), vector.New(types.BigInt)
	for i := range uint64(n) {
		vector.Append(a, i+1<<40)
		vector.Append(b, -(mix(i+1<<40)<<27 | mix(i+1<<40)>>37))
	}
	keys := []*vector.Vector{a, b}
	if hashes := new(Hasher).Hash(keys, n); len(slices.Compact(hashes)) != 1 {
		t.Fatal("the keys no longer collide: follow the change to Hash")
	}
	return keys
}

func nullAndItsWord() []*vector.Vector {
	v := vector.Of(types.BigInt, int64(0), nil)
	vector.Append(v, uint64(nullWord))
	return []*vector.Vector{v}
}

func selected(keys []*vector.Vector, rows ...uint32) []*vector.Vector {
	b := vector.NewBatch(typesOf(keys))
	b.AppendRows(&vector.Batch{Columns: keys}, rows)
	for _, column := range b.Columns {
		column.DropUnusedNulls()
	}
	return b.Columns
}

func TestGroupsWithEqualHashes(t *testing.T) {
	for _, keys := range [][]*vector.Vector{colliding(t, 3), nullAndItsWord()} {
		for _, rows := range [][]uint32{{1, 2, 1, 2, 0}, {2, 1, 2, 1, 0}} {
			for frozenAt := range 4 {
				g, known := NewGroups(typesOf(keys), threshold.Default()), map[string]uint32{}
				for i, row := range rows {
					g.Frozen = i > frozenAt
					checkAssign(t, g, known, selected(keys, row, row))
				}
			}
			checkAssign(t, NewGroups(typesOf(keys), threshold.Default()), map[string]uint32{}, selected(keys, rows...))
		}
	}
}

// checkIndex compares the chains that the probes find with a map from key to rows.
func checkIndex(t *testing.T, build []*vector.Vector, nullSafe bool, probes ...[]*vector.Vector) {
	t.Helper()
	want, skip := map[string][]uint32{}, vector.Vector{}
	if !nullSafe {
		skip.MergeNulls(build...)
	}
	for row := 1; row < build[0].Len; row++ {
		want[keyOf(build, row)] = append(want[keyOf(build, row)], uint32(row))
	}
	ix, finder := NewIndex(build, skip.Nulls, 4, inTurn, func() {}, threshold.Default()), Finder{}
	for _, keys := range probes {
		first := make([]uint32, keys[0].Len)
		finder.Find(first, ix, keys)
		for probe, row := range first {
			var got []uint32
			for row != 0 {
				got = append(got, row)
				if ix.Next == nil {
					break
				}
				row = ix.Next[row]
			}
			slices.Sort(got)
			if (nullSafe || !hasNull(keys, probe)) && !slices.Equal(got, want[keyOf(keys, probe)]) {
				t.Fatalf("keys %v, null-safe %v, probe %d: found %v, want %v", typesOf(keys), nullSafe, probe, got, want[keyOf(keys, probe)])
			}
		}
	}
}

func TestIndexAgreesWithAMap(t *testing.T) {
	for seed := range uint64(300) {
		s := newKeySource(seed, 1+int(seed%3))
		build := (&vector.Batch{Columns: s.next(2 + s.IntN(100))}).Clone().Columns
		checkIndex(t, build, s.IntN(2) == 0, s.next(100), s.next(700), s.next(10), build)
	}
}

func TestIndexInRegions(t *testing.T) {
	keys := vector.New(types.BigInt)
	for i := range int64(70000) {
		vector.Append(keys, i%50000*1000003)
	}
	checkIndex(t, []*vector.Vector{keys}, false, []*vector.Vector{keys}, []*vector.Vector{vector.Of(types.BigInt, int64(1), nil)})
}

func TestIndexWithEqualHashes(t *testing.T) {
	// These two texts make one factor of their product zero.
	const zeroing = "\x93\xfd\x59\x66\xb8\xfe\xe8\xd6"
	texts := []*vector.Vector{vector.Of(types.Binary, "", "aaaaaaaa"+zeroing, "bbbbbbbb"+zeroing)}
	for _, keys := range [][]*vector.Vector{colliding(t, 3), nullAndItsWord(), texts} {
		for _, nullSafe := range []bool{false, true} {
			for _, rows := range [][]uint32{{0, 1, 2, 1, 2}, {0, 1}, {0, 2}} {
				checkIndex(t, selected(keys, rows...), nullSafe, keys, selected(keys, 2))
			}
		}
	}
}

func TestFilterPassesEveryMemberAndNoNull(t *testing.T) {
	for seed := range uint64(300) {
		s := newKeySource(seed, 1)
		parts, members := []*vector.Vector{s.next(30)[0].Clone(), s.next(2)[0].Clone()}, map[string]bool{}
		sieve := Sieve{Filter: NewFilter(parts, 2, threads.Inline, threshold.Default())}
		for _, part := range parts {
			for row := 1; row < part.Len; row++ {
				members[keyOf([]*vector.Vector{part}, row)] = !part.IsNull(row)
				if value, ok := vector.AsInt64(part.Value(row)); ok && sieve.Filter.Excludes(value, value) {
					t.Fatalf("seed %d: %d is excluded", seed, value)
				}
			}
		}
		for range 4 {
			keys := s.next(1 + s.IntN(400))
			passing := sieve.Select(nil, keys[0])
			for row := range keys[0].Len {
				if _, passes := slices.BinarySearch(passing, uint32(row)); (passes && keys[0].IsNull(row)) || (!passes && members[keyOf(keys, row)]) {
					t.Fatalf("seed %d: %v passes: %v", seed, keys[0].Value(row), passes)
				}
			}
		}
	}
}

func TestEachLevelSplitsAPartitionAgain(t *testing.T) {
	const partitions = 8
	hashes := make([]uint64, 1<<17)
	for i := range hashes {
		hashes[i] = mix(uint64(i))
	}
	for level := range 3 {
		targets, kept := make([]uint32, len(hashes)), []uint64{}
		Partitions(targets, hashes, level, partitions)
		for i, target := range targets {
			if target == 0 {
				kept = append(kept, hashes[i])
			}
		}
		if share := float64(len(kept)*partitions) / float64(len(hashes)); share < 0.75 || share > 1.25 {
			t.Fatalf("level %d: a partition has %d of %d", level, len(kept), len(hashes))
		}
		hashes = kept
	}
}

func TestFilterOfManyBlocksPassesEveryMember(t *testing.T) {
	const rows = 10 * blockRows
	// The first step gives a bitmap, and the second a Bloom filter.
	for _, step := range []int64{3, 1 << 30} {
		keys := vector.New(types.BigInt)
		for row := range int64(1 + rows) {
			vector.Append(keys, row*7919%rows*step)
		}
		sieve := Sieve{Filter: NewFilter([]*vector.Vector{keys}, 4, threads.Inline, threshold.Default())}
		if passing := len(sieve.Select(nil, keys)); passing != keys.Len || sieve.Filter.Members != rows || sieve.Filter.IsRange() {
			t.Errorf("step %d: %d of %d keys pass a filter of %d members", step, passing, keys.Len, sieve.Filter.Members)
		}
	}
}

func TestNestedHashesFollowTheSeed(t *testing.T) {
	texts := types.StructOf(types.Field{Name: "texts", Type: types.ArrayOf(types.String)})
	keys := []*vector.Vector{vector.Of(texts, []any{[]any{"more than eight bytes", nil}})}
	used, fresh := Hasher{}, Hasher{seed: 1}
	used.Hash(keys, 1)
	used.seed = fresh.seed
	if got, want := used.Hash(keys, 1)[0], fresh.Hash(keys, 1)[0]; got != want {
		t.Errorf("a hasher that had another seed gives %x, and a fresh one %x", got, want)
	}
}
