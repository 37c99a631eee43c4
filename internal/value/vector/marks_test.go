package vector

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func randomMarks(r *rand.Rand, n int) []bool {
	marks, share := make([]bool, n), r.Float64()*1.2-0.1
	for i := range marks {
		marks[i] = r.Float64() < share
	}
	return marks
}

func TestMarksAgreeWithPlainLoops(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for n := range 300 {
		a, b, want := randomMarks(r, n), randomMarks(r, n), r.IntN(2) == 0
		set, cleared, inverted := slices.Clone(a), slices.Clone(a), slices.Clone(a)
		SetWhere(set, b, want)
		ClearWhere(cleared, b)
		Invert(inverted)
		var positions []uint32
		ones := 0
		for i := range n {
			if set[i] != (a[i] || b[i] == want) || cleared[i] != (a[i] && !b[i]) || inverted[i] == a[i] {
				t.Fatalf("mark %d of %d is wrong", i, n)
			}
			if a[i] == want {
				positions = append(positions, uint32(i))
			}
			ones += Bit(a[i])
		}
		if got := Matching(nil, a, want); !slices.Equal(got, positions) {
			t.Fatalf("%v matches at %v, want %v", a, got, positions)
		}
		if CountMarks(a) != ones || AnyMark(a) != (ones > 0) {
			t.Fatalf("%v has %d marks", a, ones)
		}
		r.Shuffle(len(positions), func(i, j int) { positions[i], positions[j] = positions[j], positions[i] })
		if AnyZero(positions) != slices.Contains(positions, 0) {
			t.Fatalf("AnyZero is wrong about %v", positions)
		}
	}
}

func TestGatherMarksAgreesWithPlainLoop(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for _, size := range []int{1, 63, 64, 65, 1023, 1025, 2049, 3073, 4095, 4096, 4097} {
		for range 10 {
			src, rows := make([]bool, size), make([]uint32, r.IntN(2000))
			for i := range src {
				src[i] = r.IntN(2) == 0
			}
			want := make([]bool, len(rows)+1)
			for i := range rows {
				rows[i] = uint32(r.IntN(size))
				want[i] = src[rows[i]]
			}
			got := make([]bool, len(want))
			GatherMarks(got, src, rows)
			if !slices.Equal(got, want) {
				t.Fatalf("%d rows of %d marks differ", len(rows), size)
			}
		}
	}
}
