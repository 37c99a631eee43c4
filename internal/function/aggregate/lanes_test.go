package aggregate

import (
	"math/rand/v2"
	"testing"

	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

func TestTotalsOfFewGroupsAreExact(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for round := range 400 {
		groups, n := 1+r.IntN(1<<r.IntN(7)), []int{r.IntN(5000), 1<<countBits - 1, 1 << countBits}[r.IntN(3)]
		// Values sit at both ends of what lanes take, or just beyond.
		edge := []int64{1<<smallBits - 1, -1 << smallBits, 1 << smallBits, -1<<smallBits - 1, 1<<63 - 1, 5}[r.IntN(6)]
		narrowArg, wideArg := vector.New(types.BigInt), vector.New(types.Decimal(38, 0))
		ids, want := make([]uint32, n), make([]total, groups)
		for i := range ids {
			value := edge
			if round%2 == 0 && r.IntN(2) == 0 {
				value = r.Int64N(2000) - 1000
			}
			ids[i] = uint32(r.IntN(groups))
			vector.Append(narrowArg, value)
			vector.Append(wideArg, decimal.FromInt64(value))
			want[ids[i]] = want[ids[i]].plus(totalOf(decimal.FromInt64(value), 1))
		}
		narrow, wide, counts := &narrowTotals[int64]{}, &wideTotals{}, &counter{}
		narrow.Grow(groups)
		wide.Grow(groups)
		counts.Grow(groups)
		for _, err := range []error{
			narrow.Update(ids, []*vector.Vector{narrowArg}, n), wide.Update(ids, []*vector.Vector{wideArg}, n), counts.Update(ids, nil, n),
		} {
			if err != nil {
				t.Fatal(err)
			}
		}
		for g, total := range want {
			if totalOf(narrow.sum(g), narrow.states[g].count) != total || wide.states[g] != total || counts.states[g] != total.count {
				t.Fatalf("group %d of %d is wrong for %d values like %d", g, groups, n, edge)
			}
		}
	}
}
