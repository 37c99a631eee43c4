package hashtable

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threshold"
)

func TestStretchesGiveEachKeyOnceAndInOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		tables := make([]*Groups, 2+r.IntN(4))
		for i := range tables {
			tables[i] = NewGroups([]*types.Type{types.BigInt}, threshold.Default())
		}
		var want, got []int64
		key := int64(-20)
		for range 1 + r.IntN(30) {
			batch := vector.New(types.BigInt)
			for range 1 + r.IntN(1<<r.IntN(5)) {
				key += r.Int64N(3)
				vector.Append(batch, key)
				want = append(want, key)
			}
			tables[r.IntN(len(tables))].Assign([]*vector.Vector{batch}, batch.Len)
		}
		for _, s := range Stretches(tables, 1) {
			got = append(got, vector.Values[int64](tables[s.Table].Keys.Columns[0])[s.From+vector.Bit(s.Continues):s.To]...)
		}
		if want = slices.Compact(want); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
