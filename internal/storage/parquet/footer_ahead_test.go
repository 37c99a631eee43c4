package parquet

import (
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

// manyRowGroups returns a list of row groups, as a struct's first field. Some bounds look like the start of a row group.
func manyRowGroups(rng *rand.Rand, groups int) []byte {
	const columns = 5
	var w thriftWriter
	w.Structs(1, groups, func(group int) {
		start := len(w.Bytes)
		w.Structs(1, columns, func(column int) {
			w.Struct(3, func() {
				w.Int64(5, int64(group*columns+column))
				decoy := string(w.Bytes[start:start+likeStart]) + strings.Repeat("\x00", rng.IntN(12))
				w.Struct(12, func() { w.Binary(5, []byte(strings.Repeat(decoy, rng.IntN(20)/19))) })
			})
		})
		w.Int64(3, int64(group))
	})
	w.End()
	return w.Bytes
}

func TestThreadsReadTheRowGroupsThatOneDoes(t *testing.T) {
	const count = 8000
	read := func(footer []byte, threads int) (groups []rowGroup, err error) {
		defer catch(&err)
		reader := newThriftReader(footer)
		reader.Struct(func(int) { groups = readRowGroups(&reader, threads) })
		return groups, nil
	}
	for seed := range uint64(12) {
		rng := rand.New(rand.NewPCG(seed, 0))
		footer := manyRowGroups(rng, count)
		if isDamaged := seed%2 == 1; isDamaged {
			footer[rng.IntN(len(footer))] = byte(rng.Uint32())
		} else if groups, _ := read(footer, 4); len(footer) < 4*leastShare || len(groups) != count || groups[count-1].rows != count-1 {
			t.Fatalf("seed %d: %d bytes gave %d row groups", seed, len(footer), len(groups))
		}
		want, wantErr := read(footer, 1)
		for threads := 2; threads <= 4; threads++ {
			if got, err := read(footer, threads); !reflect.DeepEqual(got, want) || !reflect.DeepEqual(err, wantErr) {
				t.Errorf("seed %d: %d threads gave %d row groups and %v, and one gave %d and %v", seed, threads, len(got), err, len(want), wantErr)
			}
		}
	}
}
