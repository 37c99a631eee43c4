package vector

import (
	"bytes"
	"encoding/binary"
	"unsafe"
)

// Marks are worked on eight at a time, as the bytes of a word.

const eightMarks = 0x0101010101010101

func markBytes(marks []bool) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(marks))), len(marks))
}

// AnyMark reports whether a mark is set.
func AnyMark(marks []bool) bool { return bytes.IndexByte(markBytes(marks), 1) >= 0 }

// CountMarks returns how many marks are set.
func CountMarks(marks []bool) int { return bytes.Count(markBytes(marks), []byte{1}) }

// SetWhere sets dst[i] where marks[i] equals want. marks is empty, or as long as dst.
func SetWhere(dst, marks []bool, want bool) {
	to, from, flip := markBytes(dst)[:len(marks)], markBytes(marks), eightMarks*uint64(Bit(!want))
	i := 0
	for ; i+8 <= len(from); i += 8 {
		word := to[i : i+8 : i+8]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)|(binary.LittleEndian.Uint64(from[i:i+8:i+8])^flip))
	}
	for ; i < len(from); i++ {
		to[i] |= from[i] ^ byte(flip)
	}
}

// ClearWhere clears dst[i], whatever it held, where marks[i] is set. marks is empty, or as long as dst.
func ClearWhere(dst, marks []bool) {
	to, from := markBytes(dst)[:len(marks)], markBytes(marks)
	i := 0
	for ; i+8 <= len(from); i += 8 {
		word := to[i : i+8 : i+8]
		binary.LittleEndian.PutUint64(word, binary.LittleEndian.Uint64(word)&^(binary.LittleEndian.Uint64(from[i:i+8:i+8])*0xff))
	}
	for ; i < len(from); i++ {
		to[i] &^= from[i] * 0xff
	}
}

// Truth stores in dst whether each row of a boolean vector is not NULL and equals want.
func Truth(dst []bool, v *Vector, want bool) []bool {
	dst = Resized(dst[:0], v.Len)
	if v.Dict == nil {
		copy(dst, Values[bool](v))
	} else {
		GatherMarks(dst, Values[bool](v.Dict), v.Codes)
	}
	if !want {
		Invert(dst)
	}
	ClearWhere(dst, v.Nulls)
	return dst
}

// Invert flips every mark.
func Invert(marks []bool) {
	all := markBytes(marks)
	for ; len(all) >= 8; all = all[8:] {
		binary.LittleEndian.PutUint64(all, binary.LittleEndian.Uint64(all)^eightMarks)
	}
	for i := range all {
		all[i] ^= 1
	}
}

// GatherMarks is Gather for marks.
func GatherMarks(dst, src []bool, rows []uint32) {
	done := gatherSomeMarks(dst, src, rows)
	Gather(dst[done:], src, rows[done:])
}
