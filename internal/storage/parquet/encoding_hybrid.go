package parquet

import (
	"encoding/binary"
	"math"
)

// hybrid decodes the encoding of levels and dictionary codes: runs that either
// repeat one value or hold bit-packed values.
type hybrid struct {
	rest  input
	page  *window // where rest comes from, or nil if it is all there is
	width int

	left   int    // values left in the current run
	value  uint32 // what the run repeats, unless it is packed
	packed []byte // with padding
	next   int    // the index in packed of the next value
	groups int    // of eight values, in the part of a packed run that is not in packed yet
}

// newHybrid returns a decoder of values of width bits. data needs padding.
func newHybrid(data []byte, width int) hybrid {
	require(width <= 32, "a bit width is above 32")
	return hybrid{rest: data, width: width}
}

// newStreamedHybrid is newHybrid for the rest of a page.
func newStreamedHybrid(page *window, width int) hybrid {
	h := newHybrid(page.Ready, width)
	h.page = page
	return h
}

// newBitPacked returns a decoder of the deprecated encoding of levels, which
// packs from the most significant bit, and has no runs.
func newBitPacked(in *window, count, width int) hybrid {
	data := in.Take((count*width + 7) / 8)
	packed := make([]byte, len(data)+padding)
	for bit := range count * width {
		to := bit - bit%width + (width - 1 - bit%width)
		packed[to/8] |= data[bit/8] >> (7 - bit%8) & 1 << (to % 8)
	}
	return hybrid{width: width, left: count, packed: packed}
}

// advance returns how many of the next n values lie in one run.
func (h *hybrid) advance(n int) int {
	for h.left == 0 {
		h.nextRun()
	}
	return min(n, h.left)
}

// nextRun starts a run, or the next piece of a packed run that is not all in memory.
func (h *hybrid) nextRun() {
	const headerAndGroup = binary.MaxVarintLen64 + 32
	if len(h.rest) < headerAndGroup && h.page != nil {
		h.page.Ready = h.rest
		h.page.prepare(headerAndGroup)
		h.rest = h.page.Ready
	}
	if h.groups == 0 {
		var header uint64
		if len(h.rest) > 0 && h.rest[0] < 0x80 {
			header, h.rest = uint64(h.rest[0]), h.rest[1:]
		} else {
			header = h.rest.uvarint()
			require(header <= math.MaxUint32, "a run is too long")
		}
		count := int(header >> 1)
		if header&1 == 0 {
			size := (h.width + 7) / 8
			h.left, h.packed, h.next = count, nil, 0
			h.value = binary.LittleEndian.Uint32(h.rest.Take(size)[:4]) & uint32(uint64(1)<<(8*size)-1)
			return
		}
		if h.width == 0 {
			h.left, h.packed, h.value = 8*count, nil, 0
			return
		}
		h.groups = count
	}
	groups := h.groups
	if groups*h.width > len(h.rest) {
		groups = len(h.rest) / h.width
	}
	size := groups * h.width
	h.left, h.groups = 8*groups, h.groups-groups
	if groups == 0 && h.groups > 0 { // some writers leave out the unused end of the last run
		size, h.left, h.groups = len(h.rest), 8*len(h.rest)/h.width, 0
	}
	h.packed, h.next = h.rest[:size+padding], 0
	h.rest = h.rest[size:]
}

func (h *hybrid) consume(n int) {
	h.left -= n
	h.next += n
}

// More reports whether any run is left.
func (h *hybrid) More() bool { return h.left > 0 || len(h.rest) > 0 }

// Read fills dst and returns its largest value.
func (h *hybrid) Read(dst []uint32) (largest uint32) {
	for len(dst) > 0 {
		if h.left == 0 && h.groups == 0 {
			dst, largest = h.readShortRuns(dst, largest)
		}
		n := h.advance(len(dst))
		if h.packed != nil {
			largest = max(largest, unpack(dst[:n], h.packed, h.next, h.width))
		} else {
			fill(dst, n, h.value)
			largest = max(largest, h.value)
		}
		h.consume(n)
		dst = dst[n:]
	}
	return largest
}

// A repeating run of less than shortRun values has a header of one byte, with none of the bits in otherHeaders.
const shortRun, otherHeaders = 64, 0x81

// readShortRuns fills the start of dst from short repeating runs, as sorted and
// clustered columns have. It returns the rest, which is not empty.
func (h *hybrid) readShortRuns(dst []uint32, largest uint32) ([]uint32, uint32) {
	filled, used, most := expandRuns(dst, h.rest, (h.width+7)/8)
	h.rest = h.rest[used:]
	return dst[filled:], max(largest, most)
}

// expandRunsGo is readShortRuns for values of size bytes.
func expandRunsGo(dst []uint32, in []byte, size int) (filled, used int, largest uint32) {
	mask := uint32(uint64(1)<<(8*size) - 1)
	for ; used+4 < len(in) && in[used]&otherHeaders == 0 && filled+shortRun <= len(dst); used += 1 + size {
		n, value := int(in[used]>>1), binary.LittleEndian.Uint32(in[used+1:])&mask
		fill(dst[filled:], n, value)
		filled += n
		largest = max(largest, value)
	}
	return filled, used, largest
}

// fill sets the first n of dst, and maybe more: short runs are common, and one
// block for all of them spares a branch that cannot be predicted.
func fill(dst []uint32, n int, v uint32) {
	i := 0
	for ; i < n && i+16 <= len(dst); i += 16 {
		b := (*[16]uint32)(dst[i : i+16])
		b[0], b[1], b[2], b[3], b[4], b[5], b[6], b[7] = v, v, v, v, v, v, v, v
		b[8], b[9], b[10], b[11], b[12], b[13], b[14], b[15] = v, v, v, v, v, v, v, v
	}
	for ; i < n; i++ {
		dst[i] = v
	}
}

// SkipRun skips the next n values if they are one run of value.
func (h *hybrid) SkipRun(n int, value uint32) bool {
	if h.advance(n) < n || h.packed != nil || h.value != value {
		return false
	}
	h.consume(n)
	return true
}

// Skip skips n values.
func (h *hybrid) Skip(n int) {
	for n > 0 {
		step := h.advance(n)
		h.consume(step)
		n -= step
	}
}

// Pick passes n values, puts those at the indexes in dst and returns the largest
// of them. The indexes ascend, except that a 0 anywhere stands for any value.
func (h *hybrid) Pick(dst, indexes []uint32, n int) (largest uint32) {
	dst = dst[:len(indexes)]
	width, mask := uint(h.width), uint32(uint64(1)<<h.width-1)
	for i, start := 0, 0; start < n; {
		if h.left == 0 && h.groups == 0 {
			i, start, largest = h.pickShortRuns(dst, indexes, i, start, n, largest)
		}
		count := h.advance(n - start)
		for packed, next := h.packed, h.next; i < len(indexes) && int(indexes[i]) < start+count; i++ {
			value := h.value
			if packed != nil {
				bit := uint(next+max(int(indexes[i])-start, 0)) * width
				value = uint32(binary.LittleEndian.Uint64(packed[bit/8:bit/8+8])>>(bit%8)) & mask
			}
			dst[i] = value
			largest = max(largest, value)
		}
		h.consume(count)
		start += count
	}
	return largest
}

// pickShortRuns continues Pick, from index i and value start, as readShortRuns continues Read. It stops short of n.
func (h *hybrid) pickShortRuns(dst, indexes []uint32, i, start, n int, largest uint32) (_, _ int, _ uint32) {
	in, size := h.rest, (h.width+7)/8
	mask, at := uint32(uint64(1)<<(8*size)-1), 0
	for ; at+4 < len(in) && in[at]&otherHeaders == 0 && start+shortRun <= n; at += 1 + size {
		start += int(in[at] >> 1)
		for ; i < len(indexes) && int(indexes[i]) < start; i++ {
			dst[i] = binary.LittleEndian.Uint32(in[at+1:]) & mask
			largest = max(largest, dst[i])
		}
	}
	h.rest = in[at:]
	return i, start, largest
}

// appendHybrid appends values of width bits in the encoding that hybrid reads.
func appendHybrid[T uint8 | uint32](dst []byte, values []T, width int) []byte {
	// Runs are looked for only at the ends of whole groups, and short ones stay
	// packed, as they would slow the reader down.
	const group, minRun = 8, 32
	packedFrom := 0
	for at := 0; at < len(values); {
		end := at + 1
		for end < len(values) && values[end] == values[at] {
			end++
		}
		if end-at < minRun {
			at += group
			continue
		}
		dst = appendPackedRun(dst, values[packedFrom:at], width)
		dst = appendRun(dst, uint32(values[at]), end-at, width)
		packedFrom, at = end, end
	}
	return appendPackedRun(dst, values[packedFrom:], width)
}

// appendRun appends a run that repeats value.
func appendRun(dst []byte, value uint32, count, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(dst, value)[:len(dst)+(width+7)/8]
}

func appendPackedRun[T uint8 | uint32](dst []byte, values []T, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	groups := (len(values) + 7) / 8
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	return appendPacked(dst, values, width)
}
