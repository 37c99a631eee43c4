package vector

import (
	"slices"
	"sync"
)

// Matching stores in dst the positions whose mark equals want.
func Matching(dst []uint32, marks []bool, want bool) []uint32 {
	dst = Resized(dst[:0], len(marks))
	read, n := matchSome(dst, marks, want)
	return dst[:n+matchGo(dst[n:], marks, read, want)]
}

// matchGo is Matching for the marks from a position on. It returns how many match.
func matchGo(dst []uint32, marks []bool, from int, want bool) (n int) {
	for i := from; i < len(marks); i++ {
		dst[n] = uint32(i)
		n += Bit(marks[i] == want)
	}
	return n
}

// firstPositions spares most sequences a loop, as a copy is quicker.
var firstPositions = sync.OnceValue(func() []uint32 { return count(make([]uint32, 4096), 0) })

// Sequence stores in dst the n positions that start at from.
func Sequence(dst []uint32, from, n int) []uint32 {
	dst = Resized(dst[:0], n)
	if first := firstPositions(); from+n <= len(first) {
		copy(dst, first[from:])
		return dst
	}
	return count(dst, from)
}

func count(dst []uint32, from int) []uint32 {
	for i := range dst {
		dst[i] = uint32(from + i)
	}
	return dst
}

// AnyZero reports whether a position is 0. All are below 2^31.
func AnyZero(positions []uint32) bool {
	var borrows uint32
	for ; len(positions) >= 8; positions = positions[8:] {
		p := (*[8]uint32)(positions)
		borrows |= (p[0] - 1) | (p[1] - 1) | (p[2] - 1) | (p[3] - 1) | (p[4] - 1) | (p[5] - 1) | (p[6] - 1) | (p[7] - 1)
	}
	return int32(borrows) < 0 || slices.Contains(positions, 0)
}
