package vector

import "sync"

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
