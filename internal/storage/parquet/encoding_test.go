package parquet

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func FuzzUnpack(f *testing.F) {
	r := rand.NewChaCha8([32]byte{})
	for width := range uint8(32) {
		data := make([]byte, 300)
		_, _ = r.Read(data)
		f.Add(data, width, width*7)
	}
	f.Fuzz(func(t *testing.T, data []byte, widthSeed, firstSeed uint8) {
		width := 1 + int(widthSeed%32)
		count := len(data) * 8 / width
		first := min(int(firstSeed), count)
		src := slices.Concat(data, make([]byte, padding))
		got, want := make([]uint32, count-first), make([]uint32, count-first)
		if unpack(got, src, first, width) != unpackGo(want, src, first, width) || !slices.Equal(got, want) {
			t.Errorf("width %d from %d: got %v, want %v", width, first, got, want)
		}
	})
}

func FuzzUnpackBits(f *testing.F) {
	f.Add([]byte("more than one word of bits"), true)
	f.Fuzz(func(t *testing.T, data []byte, flipped bool) {
		var flip byte
		if flipped {
			flip = 1
		}
		got, want := padded(nil, 8*len(data)), make([]byte, 8*len(data))
		expandBits(got, slices.Grow(data, padding), flip)
		unpackBitsGo(want, data, flip)
		if !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", got, want)
		}
	})
}

func TestSpread(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for n := range 200 {
		nulls, share := make([]bool, n), r.Float64()
		var src []uint32
		for i := range nulls {
			nulls[i] = r.Float64() < share
			if !nulls[i] {
				src = append(src, r.Uint32())
			}
		}
		got, want := slices.Repeat([]uint32{1}, n), make([]uint32, n)
		spreadOverNulls(got, src, nulls)
		spreadGo(want, src, nulls)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

func TestHybridRoundTrip(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for width := range 33 {
		var values []uint32
		for range 200 {
			value := uint32(r.Uint64N(1 << width))
			values = append(values, slices.Repeat([]uint32{value}, 1+r.IntN(20)/19*r.IntN(100))...)
		}
		h := newHybrid(slices.Grow(appendHybrid(nil, values, width), padding), width)
		for len(values) > 0 {
			got := make([]uint32, 1+r.IntN(min(len(values), 60)))
			want := values[:len(got)]
			values = values[len(got):]
			if r.IntN(3) == 0 {
				h.Skip(len(got))
			} else if h.Read(got) != slices.Max(want) || !slices.Equal(got, want) {
				t.Fatalf("width %d: got %v, want %v", width, got, want)
			}
		}
	}
}

func TestPickAmongShortRuns(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for width := range 33 {
		var values []uint32
		var encoded []byte
		for range 500 {
			run := slices.Repeat([]uint32{uint32(r.Uint64N(1 << width))}, 8*(1+r.IntN(10)))
			if r.IntN(10) == 0 && width > 0 {
				run[0] ^= 1
				encoded = appendPackedRun(encoded, run, width)
			} else {
				run = run[r.IntN(8):]
				encoded = appendRun(encoded, run[0], len(run), width)
			}
			values = append(values, run...)
		}
		h := newHybrid(slices.Grow(encoded, padding), width)
		for len(values) > 0 {
			n := 1 + r.IntN(min(len(values), 900))
			var indexes, want []uint32
			for i := r.IntN(n); i < n; i += 1 + r.IntN(100) {
				indexes = append(indexes, uint32(i))
				want = append(want, values[i])
			}
			if got := make([]uint32, len(want)); h.Pick(got, indexes, n) != slices.Max(want) || !slices.Equal(got, want) {
				t.Fatalf("width %d: got %v, want %v", width, got, want)
			}
			values = values[n:]
		}
	}
}

func TestExpandRunsAgreesWithGo(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 0))
	for range 2000 {
		size, in := r.IntN(5), make([]byte, r.IntN(200))
		for i := range in {
			in[i] = byte(r.Uint32())
			if i%(1+size) == 0 && r.IntN(30) > 0 {
				in[i] &^= otherHeaders
			}
		}
		const guard = 64
		n := r.IntN(900)
		got, want := make([]uint32, n+guard), make([]uint32, n)
		filled, used, largest := expandRuns(got[:n], in, size)
		wantFilled, wantUsed, wantLargest := expandRunsGo(want, in, size)
		if used != wantUsed || largest != wantLargest || !slices.Equal(got[:filled], want[:wantFilled]) || slices.Max(got[n:]) != 0 {
			t.Fatalf("runs of %d bytes in %v were expanded wrongly", size, in)
		}
	}
}

func TestDeprecatedBitPacking(t *testing.T) {
	in := window{Ready: input{0b00000101, 0b00111001, 0b01110111, 0xff}}
	h, got := newBitPacked(&in, 8, 3), make([]uint32, 8)
	h.Read(got)
	if !slices.Equal(got, []uint32{0, 1, 2, 3, 4, 5, 6, 7}) || in.Len() != 1 {
		t.Errorf("got %v, and %d bytes are left", got, in.Len())
	}
}
