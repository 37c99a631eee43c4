package numeric

import (
	"math"
	"math/bits"
)

// xorShift is the generator behind Spark's seeded functions: Marsaglia's
// xorshift, drawn from in the way that java.util.Random specifies.
type xorShift struct {
	state    uint64
	spare    float64 // the second of a pair of normal values
	hasSpare bool
}

func newXORShift(seed int64) *xorShift {
	const scalaArraySeed = 0x3c074a61
	low := murmur3(seed, scalaArraySeed)
	return &xorShift{state: uint64(murmur3(seed, low))<<32 | uint64(low)}
}

// murmur3 hashes the big-endian bytes of n.
func murmur3(n int64, h uint32) uint32 {
	for _, word := range [...]uint32{uint32(n >> 32), uint32(n)} {
		h ^= bits.RotateLeft32(bits.ReverseBytes32(word)*0xcc9e2d51, 15) * 0x1b873593
		h = bits.RotateLeft32(h, 13)*5 + 0xe6546b64
	}
	h ^= 8
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	return h ^ h>>16
}

func (x *xorShift) next(size int) uint64 {
	x.state ^= x.state << 21
	x.state ^= x.state >> 35
	x.state ^= x.state << 4
	return x.state & (1<<size - 1)
}

func (x *xorShift) uniform() float64 {
	high := x.next(26)
	return float64(high<<27|x.next(27)) / (1 << 53)
}

// normal uses the polar method.
func (x *xorShift) normal() float64 {
	if x.hasSpare = !x.hasSpare; !x.hasSpare {
		return x.spare
	}
	for {
		u, v := 2*x.uniform()-1, 2*x.uniform()-1
		if s := u*u + v*v; s < 1 && s != 0 {
			factor := math.Sqrt(-2 * math.Log(s) / s)
			x.spare = v * factor
			return u * factor
		}
	}
}
