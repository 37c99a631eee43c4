package parquet

import "golang.org/x/sys/cpu"

// maxVectorWidth is the most bits that lie within four bytes at any shift.
const maxVectorWidth = 25

// unpackGroups unpacks groups of eight values, and returns the largest. It
// loads up to 16 bytes past the last group.
//
//go:noescape
func unpackGroups(dst *uint32, src *byte, groups, width int) uint32

// unpack is unpackGo, with whole groups done by AVX2.
func unpack(dst []uint32, src []byte, first, width int) uint32 {
	head := -first & 7
	groups := (len(dst) - head) / 8
	if groups <= 0 || width > maxVectorWidth || !cpu.X86.HasAVX2 {
		return unpackGo(dst, src, first, width)
	}
	start, tail := (first+head)/8*width, head+8*groups
	_ = src[start+groups*width+15]
	largest := unpackGroups(&dst[head], &src[start], groups, width)
	if 8*groups == len(dst) {
		return largest
	}
	return max(largest, unpackGo(dst[:head], src, first, width), unpackGo(dst[tail:], src, first+tail, width))
}

// spreadGroups spreads groups of eight indexes for as long as src has eight
// values left, and returns how many indexes it filled and values it used.
//
//go:noescape
func spreadGroups(dst, src []uint32, nulls []bool) (filled, used int)

func spread(dst, src []uint32, nulls []bool) {
	var filled, used int
	if cpu.X86.HasAVX2 {
		filled, used = spreadGroups(dst, src, nulls)
	}
	spreadGo(dst[filled:], src[used:], nulls[filled:])
}

// unpackBitWords is unpackBitsGo for a src whose length is a multiple of four.
//
//go:noescape
func unpackBitWords(dst, src []byte, flip byte)

func unpackBits(dst, src []byte, flip byte) {
	if cpu.X86.HasAVX2 {
		unpackBitWords(dst, src, flip)
	} else {
		unpackBitsGo(dst, src, flip)
	}
}

//go:noescape
func expandRunsAVX2(dst []uint32, in []byte, size int) (filled, used int, largest uint32)

func expandRuns(dst []uint32, in []byte, size int) (filled, used int, largest uint32) {
	if cpu.X86.HasAVX2 {
		return expandRunsAVX2(dst, in, size)
	}
	return expandRunsGo(dst, in, size)
}
