package machine

import (
	"strings"
	"unsafe"
)

// Uncleared returns a large buffer of n words that hold anything, for a caller that writes all of them on
// several threads. make would first clear used memory on one. Only a strings.Builder allocates without that.
func Uncleared[T uint32 | uint64](n int) []T {
	var b strings.Builder
	b.Grow(n * int(unsafe.Sizeof(T(0))))
	b.WriteByte(0) // an empty string need not point at its buffer
	words := unsafe.Slice((*T)(unsafe.Pointer(unsafe.StringData(b.String()))), n)
	AdviseHugePages(words)
	return words
}
