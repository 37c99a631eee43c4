package encoding

import (
	"encoding/binary"
	"math"
	"slices"
)

// The rarer encodings are rewritten as PLAIN a page at a time, so that one
// decoder does all the skipping and selecting. Each function appends to dst at
// most limit values, and needs Padding on its input.

const badDelta Damage = "its delta encoding is malformed"

// deltas reads DELTA_BINARY_PACKED.
func deltas(in *Input, limit int) []int64 {
	blockSize, miniblocks, count := in.uvarint(), in.uvarint(), in.uvarint()
	Check(blockSize <= math.MaxInt32 && miniblocks > 0 && miniblocks <= blockSize, badDelta)
	Check(blockSize%(8*miniblocks) == 0 && count <= uint64(limit), badDelta)
	perMiniblock := int(blockSize / miniblocks)
	value := in.zigzag()
	if count == 0 {
		return nil
	}
	values := []int64{value}
	for len(values) < int(count) {
		least := in.zigzag()
		for _, width := range in.Take(int(miniblocks)) {
			n := min(perMiniblock, int(count)-len(values))
			if n == 0 {
				break
			}
			Check(width <= 64, badDelta)
			// Some writers leave out the unused end of the last miniblock.
			packed := in.Take(max((n*int(width)+7)/8, min(perMiniblock/8*int(width), len(*in))))
			packed = packed[:len(packed)+Padding]
			mask := uint64(1)<<width - 1
			for i := range n {
				bit := i * int(width)
				delta := binary.LittleEndian.Uint64(packed[bit/8:])>>(bit%8) | uint64(packed[bit/8+8])<<(64-bit%8)
				value += least + int64(delta&mask)
				values = append(values, value)
			}
		}
	}
	return values
}

// AppendDeltaInts rewrites DELTA_BINARY_PACKED integers of 4 or 8 bytes.
func AppendDeltaInts(dst []byte, in Input, limit, width int) []byte {
	for _, value := range deltas(&in, limit) {
		dst = binary.LittleEndian.AppendUint64(dst, uint64(value))[:len(dst)+width]
	}
	return dst
}

// AppendDeltaLengths rewrites DELTA_LENGTH_BYTE_ARRAY.
func AppendDeltaLengths(dst []byte, in Input, limit int) []byte {
	for _, length := range deltas(&in, limit) {
		dst = append(binary.LittleEndian.AppendUint32(dst, uint32(length)), in.Take(int(int32(length)))...)
	}
	return dst
}

// AppendDeltaStrings rewrites DELTA_BYTE_ARRAY. width is that of every value, or 0 if it varies.
func AppendDeltaStrings(dst []byte, in Input, limit, width int) []byte {
	prefixes, suffixes := deltas(&in, limit), deltas(&in, limit)
	Check(len(prefixes) == len(suffixes), badDelta)
	var last []byte
	for i := range prefixes {
		prefix, suffix := int(int32(prefixes[i])), in.Take(int(int32(suffixes[i])))
		length := prefix + len(suffix)
		Check(uint(prefix) <= uint(len(last)) && (width == 0 || width == length), badDelta)
		Check(len(dst)+length <= math.MaxInt32, "one of its pages holds more than 2 GiB")
		if width == 0 {
			dst = binary.LittleEndian.AppendUint32(dst, uint32(length))
		}
		dst = append(append(dst, last[:prefix]...), suffix...)
		last = dst[len(dst)-length:]
	}
	return dst
}

// AppendSplitStreams rewrites BYTE_STREAM_SPLIT values of width bytes.
func AppendSplitStreams(dst []byte, in Input, width int) []byte {
	Check(len(in)%width == 0, CutOff)
	start, count := len(dst), len(in)/width
	dst = slices.Grow(dst, len(in))[:start+len(in)]
	for stream := 0; len(in) > 0; stream++ {
		out := dst[start+stream:]
		for i, b := range in.Take(count) {
			out[i*width] = b
		}
	}
	return dst
}
