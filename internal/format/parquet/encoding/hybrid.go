package encoding

import (
	"encoding/binary"
	"math"
	"math/bits"
)

// lowBits has the lowest bit of each byte set.
const lowBits = 0x0101010101010101

// Hybrid decodes the encoding of levels and dictionary codes: runs that either
// repeat one value or hold bit-packed values.
type Hybrid struct {
	rest  Input
	width int

	left   int    // values left in the current run
	value  uint32 // what the run repeats, unless it is packed
	packed []byte // with Padding
	next   int    // the index in packed of the next value
}

// NewHybrid returns a decoder of values of width bits. data needs Padding.
func NewHybrid(data []byte, width int) Hybrid {
	Check(width <= 32, "a bit width is above 32")
	return Hybrid{rest: data, width: width}
}

// NewBitPacked returns a decoder of the deprecated encoding of levels, which
// packs from the most significant bit, and has no runs.
func NewBitPacked(in *Input, count, width int) Hybrid {
	data := in.Take((count*width + 7) / 8)
	packed := make([]byte, len(data)+Padding)
	for bit := range count * width {
		to := bit - bit%width + (width - 1 - bit%width)
		packed[to/8] |= data[bit/8] >> (7 - bit%8) & 1 << (to % 8)
	}
	return Hybrid{width: width, left: count, packed: packed}
}

// advance returns how many of the next n values lie in one run.
func (h *Hybrid) advance(n int) int {
	for h.left == 0 {
		header := h.rest.uvarint()
		Check(header <= math.MaxUint32, "a run is too long")
		h.left, h.packed = int(header>>1), nil
		switch {
		case header&1 == 0:
			size := (h.width + 7) / 8
			h.value = binary.LittleEndian.Uint32(h.rest.Take(size)[:4]) & uint32(uint64(1)<<(8*size)-1)
		case h.width == 0:
			h.left, h.value = 8*h.left, 0
		default:
			// Some writers leave out the unused end of the last run.
			run := h.rest.Take(min(h.left*h.width, len(h.rest)))
			if h.left *= 8; len(h.rest) == 0 {
				h.left = len(run) * 8 / h.width
			}
			h.packed, h.next = run[:len(run)+Padding], 0
		}
	}
	return min(n, h.left)
}

func (h *Hybrid) consume(n int) {
	h.left -= n
	h.next += n
}

// More reports whether any run is left.
func (h *Hybrid) More() bool { return h.left > 0 || len(h.rest) > 0 }

// Read fills dst and returns its largest value.
func (h *Hybrid) Read(dst []uint32) (largest uint32) {
	for len(dst) > 0 {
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
func (h *Hybrid) SkipRun(n int, value uint32) bool {
	if h.advance(n) < n || h.packed != nil || h.value != value {
		return false
	}
	h.consume(n)
	return true
}

// Skip skips n values.
func (h *Hybrid) Skip(n int) {
	for n > 0 {
		step := h.advance(n)
		h.consume(step)
		n -= step
	}
}

// ReadBits decodes values of one bit as bytes, each flipped if flip is 1, and
// returns how many ones it decoded. dst needs Padding.
func (h *Hybrid) ReadBits(dst []byte, flip byte) (ones int) {
	for len(dst) > 0 {
		n := h.advance(len(dst))
		if h.packed != nil {
			ones += UnpackBits(dst[:n], h.packed, h.next, flip)
		} else {
			Check(h.value <= 1, "a level is out of range")
			word := lowBits * uint64(byte(h.value)^flip)
			for i := 0; i < n; i += 32 {
				block := dst[i : i+32]
				binary.LittleEndian.PutUint64(block, word)
				binary.LittleEndian.PutUint64(block[8:], word)
				binary.LittleEndian.PutUint64(block[16:], word)
				binary.LittleEndian.PutUint64(block[24:], word)
			}
			ones += n * int(h.value)
		}
		h.consume(n)
		dst = dst[n:]
	}
	return ones
}

// AppendBits appends at most limit values of one bit as bytes: all that there are.
func (h *Hybrid) AppendBits(dst []byte, limit int) []byte {
	for limit > 0 && h.More() {
		n := h.advance(limit)
		dst = append(dst, make([]byte, n+Padding)...)[:len(dst)+n]
		h.ReadBits(dst[len(dst)-n:], 0)
		limit -= n
	}
	return dst
}

// UnpackBits sets each byte of dst to a bit of src, from bit first on and
// flipped if flip is 1, and returns how many of the bits are set. Both need Padding.
func UnpackBits(dst, src []byte, first int, flip byte) (ones int) {
	const step = 56
	flips := lowBits * uint64(flip)
	for done := 0; done < len(dst); done += step {
		bit := first + done
		word := binary.LittleEndian.Uint64(src[bit/8:bit/8+8]) >> (bit % 8)
		word &= 1<<min(step, len(dst)-done) - 1
		ones += bits.OnesCount64(word)
		out := dst[done : done+step]
		for i := 0; i < step; i += 8 {
			// Each byte keeps its own bit of a copy, and the carry moves it to the top.
			spread := (word&0xff*lowBits&0x8040201008040201 + 0x7f*lowBits) >> 7 & lowBits
			binary.LittleEndian.PutUint64(out[i:], spread^flips)
			word >>= 8
		}
	}
	return ones
}

// AppendHybrid appends values of width bits in the encoding that Hybrid reads.
func AppendHybrid[T uint8 | uint32](dst []byte, values []T, width int) []byte {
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
		dst = AppendRun(dst, uint32(values[at]), end-at, width)
		packedFrom, at = end, end
	}
	return appendPackedRun(dst, values[packedFrom:], width)
}

// AppendRun appends a run that repeats value.
func AppendRun(dst []byte, value uint32, count, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(dst, value)[:len(dst)+(width+7)/8]
}

func appendPackedRun[T uint8 | uint32](dst []byte, values []T, width int) []byte {
	if len(values) == 0 {
		return dst
	}
	groups := (len(values) + 7) / 8
	dst = binary.AppendUvarint(dst, uint64(groups)<<1|1)
	return AppendPacked(dst, values, width)
}
