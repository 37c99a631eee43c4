package snappy

import (
	"math"
	"sync"

	"golang.org/x/sys/cpu"
)

const (
	// shortLength is the most that the branchless path copies.
	shortLength = 16
	// longestCopy is the most that one copy can add.
	longestCopy = 64
)

// tables says what each tag means. A literal counts as a copy from offset 0.
type tables struct {
	offsetMask [256]uint32 // which bits after the tag belong to the offset
	offsetHigh [256]uint32 // the bits of the offset within the tag
	// leastOffset is the offset from which one short move does the tag's work.
	leastOffset [256]uint64
	length      [256]uint64 // wrong for a literal whose length follows the tag
	size        [256]uint64 // in the input; likewise
	// repeat shuffles the last bytes of the output into a copy that overlaps itself, by offset.
	repeat [shortLength + 1][longestCopy]uint8
}

var tagTables = sync.OnceValue(func() *tables {
	t := new(tables)
	for tag := range uint32(256) {
		length, offsetBytes := tag>>2+1, [4]uint32{0, 1, 2, 4}[tag&3]
		if offsetBytes == 1 {
			length, t.offsetHigh[tag] = tag>>2&7+4, tag>>5<<8
		}
		t.offsetMask[tag] = 1<<(8*offsetBytes) - 1
		t.length[tag], t.size[tag], t.leastOffset[tag] = uint64(length), uint64(1+offsetBytes), uint64(length)
		if offsetBytes == 0 {
			t.size[tag], t.leastOffset[tag] = uint64(1+length), 0
		}
		if length > shortLength || offsetBytes == 4 {
			t.leastOffset[tag] = math.MaxUint64
		}
	}
	for offset := 1; offset <= shortLength; offset++ {
		for i := range longestCopy {
			t.repeat[offset][i] = uint8(i % offset)
		}
	}
	return t
})

func accelerated() bool { return cpu.X86.HasAVX2 }

//go:noescape
func decodeTags(dst, tags []byte, start int, t *tables) (end, used int)

// decodeSome continues dst[:start] up to the first tag that is malformed or does
// not fit. It returns where the output ends, which may be a little way into its
// Padding, and how much of tags it used. Both need Padding.
func decodeSome(dst, tags []byte, start int) (end, used int) {
	if !accelerated() {
		return decodeSomeGo(dst, tags, start)
	}
	_, _ = dst[:len(dst)+Padding], tags[:len(tags)+Padding]
	if plansMoves {
		return decodeByMoves(dst, tags, start)
	}
	return decodeTags(dst, tags, start, tagTables())
}
