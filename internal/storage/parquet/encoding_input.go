package parquet

import (
	"encoding/binary"

	"github.com/gsql/gsql/internal/value/vector"
)

// padding is the capacity that a buffer given to a decoder must have beyond its
// length, so that the decoder may load whole words.
const padding = 64

// padded returns a buffer of n bytes and padding more capacity, reusing buf if
// it is large enough. The contents are lost.
func padded(buf []byte, n int) []byte {
	if cap(buf) < n+padding {
		buf = vector.Resized([]byte(nil), n+n/8+padding)
	}
	return buf[:n]
}

// input is the unread rest of some bytes.
type input []byte

// Take reads n bytes.
func (in *input) Take(n int) []byte {
	require(uint(n) <= uint(len(*in)), cutOff)
	taken := (*in)[:n]
	*in = (*in)[n:]
	return taken
}

// Prefixed reads bytes that follow their 32-bit length.
func (in *input) Prefixed() []byte { return in.Take(int(binary.LittleEndian.Uint32(in.Take(4)))) }

func (in *input) uvarint() uint64 {
	if len(*in) > 0 && (*in)[0] < 0x80 {
		return uint64(in.Take(1)[0])
	}
	n, size := binary.Uvarint(*in)
	require(size >= 0, longNumber)
	require(size > 0, cutOff)
	*in = (*in)[size:]
	return n
}

func (in *input) zigzag() int64 { return unzigzag(in.uvarint()) }

func unzigzag(n uint64) int64 { return int64(n>>1) ^ -int64(n&1) }
