// Package bytescan works on texts eight bytes at a time.
package bytescan

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// Words with the lowest or the highest bit of each byte set.
const (
	LowBits  = 0x0101010101010101
	HighBits = 0x8080808080808080
)

// View returns b as a string, valid while b is unchanged.
func View(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Bytes returns the bytes of s, which must only be read.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// ASCIIPrefix returns how many bytes of s come before the first that is not ASCII.
func ASCIIPrefix(s string) int {
	b := Bytes(s)
	word := binary.LittleEndian
	four := func(b []byte) uint64 {
		return word.Uint64(b) | word.Uint64(b[8:]) | word.Uint64(b[16:]) | word.Uint64(b[24:])
	}
	for len(b) > 128 && (four(b[:32])|four(b[32:64])|four(b[64:96])|four(b[96:128]))&HighBits == 0 {
		b = b[128:]
	}
	for len(b) >= 32 && four(b)&HighBits == 0 {
		b = b[32:]
	}
	for len(b) >= 8 && word.Uint64(b)&HighBits == 0 {
		b = b[8:]
	}
	for len(b) > 0 && b[0] < utf8.RuneSelf {
		b = b[1:]
	}
	return len(s) - len(b)
}

// IsASCII reports whether every byte of s is ASCII.
func IsASCII(s string) bool { return ASCIIPrefix(s) == len(s) }

// Index is strings.Index, which slows down to a byte at a time where the first byte of
// part is common. This compares part only where its first and last bytes both fit.
func Index(s, part string) int {
	if len(part) < 2 || len(s) < len(part) {
		return strings.Index(s, part)
	}
	gap := len(part) - 1
	first, last := LowBits*uint64(part[0]), LowBits*uint64(part[gap])
	at := 0
	// Too many misses could take quadratic time.
	for misses := 0; misses <= 4+at/8; misses++ {
		skipped, found := indexPair(Bytes(s[at:]), gap, first, last)
		at += skipped
		if !found {
			break
		}
		if s[at:at+len(part)] == part {
			return at
		}
		at++
	}
	if skipped := strings.Index(s[at:], part); skipped >= 0 {
		return at + skipped
	}
	return -1
}

// indexPair looks for a position with the byte that fills first, and gap bytes later the one that fills last.
// If there is none, it returns how far it looked, which is short of the end.
func indexPair(b []byte, gap int, first, last uint64) (at int, found bool) {
	word := binary.LittleEndian
	for ; at+gap+16 <= len(b); at += 16 {
		heads, tails := (*[16]byte)(b[at:at+16]), (*[16]byte)(b[at+gap:at+gap+16])
		low := zeroBytes(word.Uint64(heads[:]) ^ first | (word.Uint64(tails[:]) ^ last))
		high := zeroBytes(word.Uint64(heads[8:]) ^ first | (word.Uint64(tails[8:]) ^ last))
		if low|high == 0 {
			continue
		}
		if low != 0 {
			return at + bits.TrailingZeros64(low)/8, true
		}
		return at + 8 + bits.TrailingZeros64(high)/8, true
	}
	return at, false
}

// zeroBytes sets the high bit of the lowest byte that is 0, and of none below it.
func zeroBytes(word uint64) uint64 { return (word - LowBits) &^ word & HighBits }

// AppendPositions appends the position of each byte of data, from the one at from on, that is in the set.
func AppendPositions(dst []uint32, data []byte, from int, set *[256]bool) []uint32 {
	// Marking 64 bytes at once leaves one branch that is hard to predict for all of them.
	for ; from+64 <= len(data); from += 64 {
		for marks := mark((*[64]byte)(data[from:]), set); marks != 0; marks &= marks - 1 {
			dst = append(dst, uint32(from+bits.TrailingZeros64(marks)))
		}
	}
	for ; from < len(data); from++ {
		if set[data[from]] {
			dst = append(dst, uint32(from))
		}
	}
	return dst
}

func mark(block *[64]byte, set *[256]bool) (marks uint64) {
	bit := func(b byte) (n uint64) {
		if set[b] {
			n = 1
		}
		return n
	}
	for at := 56; at >= 0; at -= 8 {
		b := (*[8]byte)(block[at:])
		low := bit(b[0]) + 2*bit(b[1]) + 4*(bit(b[2])+2*bit(b[3]))
		high := bit(b[4]) + 2*bit(b[5]) + 4*(bit(b[6])+2*bit(b[7]))
		marks = marks<<8 | high<<4 | low
	}
	return marks
}
