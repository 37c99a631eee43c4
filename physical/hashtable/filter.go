package hashtable

import (
	"slices"

	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threads"
	"github.com/gsql/gsql/physical/threshold"
)

// Filter tells cheaply that a value is not in a set. It may let others through, but never NULL.
type Filter struct {
	// Low and High bound the set if it holds integers.
	Low, High int64
	IsInteger bool
	// Members is how many values the set has at most.
	Members int

	bitmap []uint64 // a bit for each integer of the range, and a clear one after them
	bloom  []uint64 // three bits of one word for each hash
}

// mostBits is the size above which a bitmap would miss the cache too often to pay.
const mostBits = 1 << 27

// NewRangeFilter passes exactly the integers from low to high.
func NewRangeFilter(low, high int64) *Filter { return &Filter{Low: low, High: high, IsInteger: true} }

// NewFilter returns a filter for the values of flat vectors from row 1 on, or nil if they are too many.
func NewFilter(parts []*vector.Vector, workers int, parallel threads.Parallel, limits *threshold.Set) *Filter {
	f := &Filter{IsInteger: parts[0].Type.Storage().IsInteger()}
	blocks := keyBlocks(parts...)
	for _, block := range blocks {
		f.Members += block.Len
	}
	if f.IsInteger {
		f.Low, f.High = keyRange(blocks, parallel)
	}
	switch span := uint64(f.High - f.Low); {
	case f.IsInteger && f.Low > f.High:
		f.Low, f.High = 1, 0
	case f.IsInteger && span < min(mostBits, uint64(limits.BitmapRange+limits.BitmapRangePerValue*f.Members)):
		f.fillBitmap(blocks, workers, parallel)
	case f.Members <= limits.BloomValues:
		f.fillBloom(blocks, workers, parallel)
	case !f.IsInteger:
		return nil
	}
	return f
}

func (f *Filter) fillBitmap(blocks []*vector.Vector, workers int, parallel threads.Parallel) {
	size := uint64(f.High-f.Low) + 1
	bitmap := f.fillWords(int(size/64)+1, blocks, workers, parallel, func(bitmap []uint64, block *vector.Vector) {
		eachInteger(block, func(_ int, values []uint64, nulls []bool) {
			for i, value := range values {
				at := value - uint64(f.Low)
				if len(nulls) == 0 || !nulls[i] {
					bitmap[at/64] |= 1 << (at % 64)
				}
			}
		})
	})
	f.setBitmap(bitmap, countBits(bitmap))
}

// fillWords returns n words with the bits that mark sets for each block. Workers that shared words would fight
// over their cache lines, so each fills a copy, provided that it has a value for each word to pay for that.
func (f *Filter) fillWords(
	n int, blocks []*vector.Vector, workers int, parallel threads.Parallel, mark func(words []uint64, block *vector.Vector),
) []uint64 {
	copies := make([][]uint64, max(1, min(workers, len(blocks), f.Members/n)))
	copies[0] = zeros[uint64](n, parallel)
	parallel(len(copies), func(own int) {
		copies[own] = vector.Extended(copies[own], n)
		for i := own; i < len(blocks); i += len(copies) {
			mark(copies[own], blocks[i])
		}
	})
	if len(copies) == 1 {
		return copies[0]
	}
	parallel((n+blockRows-1)/blockRows, func(part int) {
		from, to := part*blockRows, min((part+1)*blockRows, n)
		all := copies[0][from:to]
		for _, other := range copies[1:] {
			for i, word := range other[from:to] {
				all[i] |= word
			}
		}
	})
	return copies[0]
}

// Filter returns a filter for the keys if the index has a bitmap of them, or they fill their range. Otherwise it returns nil.
func (ix *Index) Filter() *Filter {
	if ix == nil || ix.direct == nil || ix.direct.outside > mostBits {
		return nil
	}
	d := ix.direct
	f := NewRangeFilter(d.lowest, d.lowest+int64(d.outside-1))
	switch {
	case d.keys != nil:
		f.setBitmap(d.keys, len(d.first)-1)
	case slices.Contains(d.first[:d.outside], 0):
		return nil
	default:
		f.Members = int(d.outside)
	}
	return f
}

// setBitmap keeps the bitmap unless its members are the whole range.
func (f *Filter) setBitmap(bitmap []uint64, members int) {
	f.Members = members
	if uint64(f.Members) <= uint64(f.High-f.Low) {
		f.bitmap = bitmap
	}
}

func bloomBits(hash uint64) uint64 { return 1<<(hash>>8&63) | 1<<(hash>>14&63) | 1<<(hash>>20&63) }

func bloomWord(bloom []uint64, hash uint64) *uint64 { return &bloom[(hash>>32)*uint64(len(bloom))>>32] }

func (f *Filter) fillBloom(blocks []*vector.Vector, workers int, parallel threads.Parallel) {
	f.bloom = f.fillWords(f.Members/4+64, blocks, workers, parallel, func(bloom []uint64, block *vector.Vector) {
		var hasher Hasher
		var rows vector.Vector
		for at := 0; at < block.Len; at += buildStep {
			rows.Slice(block, at, min(at+buildStep, block.Len))
			for _, hash := range hasher.Hash([]*vector.Vector{&rows}, rows.Len) {
				*bloomWord(bloom, hash) |= bloomBits(hash)
			}
		}
	})
}

// IsRange reports whether the filter passes every integer from Low to High.
func (f *Filter) IsRange() bool { return f.bitmap == nil && f.bloom == nil }

// Excludes reports whether no integer from low to high passes.
func (f *Filter) Excludes(low, high int64) bool {
	low, high = max(low, f.Low), min(high, f.High)
	if low > high || f.bitmap == nil {
		return low > high
	}
	for _, word := range f.bitmap[(low-f.Low)/64 : (high-f.Low)/64+1] {
		if word != 0 {
			return false
		}
	}
	return true
}
