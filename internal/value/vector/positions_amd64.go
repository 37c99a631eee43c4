package vector

import (
	"math/bits"

	"golang.org/x/sys/cpu"
)

// bitPositions lists, for each byte, the positions of its ones.
var bitPositions = func() (table [256][8]uint8) {
	for pattern := range uint(len(table)) {
		for n, rest := 0, pattern; rest != 0; n, rest = n+1, rest&(rest-1) {
			table[pattern][n] = uint8(bits.TrailingZeros(rest))
		}
	}
	return table
}()

// matchBlocks is matchGo for whole blocks of 32 marks. It may change all of dst up to as many.
//
//go:noescape
func matchBlocks(dst []uint32, marks []bool, want bool, table *[256][8]uint8) (n int)

// matchSome is Matching for the first marks. It returns how many it read, and how many match.
func matchSome(dst []uint32, marks []bool, want bool) (read, n int) {
	read = len(marks) &^ 31
	if read == 0 || !cpu.X86.HasAVX2 {
		return 0, 0
	}
	return read, matchBlocks(dst[:read], marks[:read], want, &bitPositions)
}
