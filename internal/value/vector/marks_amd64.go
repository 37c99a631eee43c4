package vector

import "golang.org/x/sys/cpu"

var gathersBits = cpu.X86.HasAVX512F && cpu.X86.HasAVX512BW && cpu.X86.HasBMI2

// gatherBits takes 1 to 4,096 marks, and rows in whole groups of 16.
//
//go:noescape
func gatherBits(dst, src []bool, rows []uint32)

// gatherSomeMarks does the start of GatherMarks, and returns how many rows that was.
func gatherSomeMarks(dst, src []bool, rows []uint32) int {
	const mostMarks, group, fewestRows = 4096, 16, 256
	if !gathersBits || len(src) == 0 || len(src) > mostMarks || len(rows) < fewestRows {
		return 0
	}
	n := len(rows) / group * group
	gatherBits(dst[:n], src, rows[:n])
	return n
}
