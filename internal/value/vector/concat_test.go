package vector

import (
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/value/types"
)

func TestAppendLaterKeepsTheRowsInAnyOrderOfTasks(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for round := range 200 {
		of, value := types.BigInt, func() any { return r.Int64() }
		if round%2 == 0 {
			of, value = types.String, func() any { return strings.Repeat(string(rune('a'+r.IntN(26))), r.IntN(5)) }
		}
		var want []any
		parts := make([]*Vector, 1+r.IntN(5))
		for i := range parts {
			whole, hasNulls := Of(of, value()), r.IntN(3) == 0
			for range r.IntN(9) {
				next := value()
				if hasNulls && r.IntN(2) == 0 {
					next = nil
				}
				whole.AppendValue(next)
				want = append(want, next)
			}
			parts[i] = new(Vector)
			parts[i].Slice(whole, 1, whole.Len)
		}
		v := parts[0].Clone()
		for _, task := range slices.Backward(v.AppendLater(parts[1:])) {
			task()
		}
		var got []any
		for row := range v.Len {
			got = append(got, v.Value(row))
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}
