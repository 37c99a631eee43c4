package hashtable

import (
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// Sieve applies a Filter. It belongs to one worker.
type Sieve struct {
	Filter *Filter
	hasher Hasher
	flat   vector.Vector
	marks  []bool

	dictID   uint64
	verdicts []bool
}

// Select stores in dst the positions of v that may be in the set.
func (s *Sieve) Select(dst []uint32, v *vector.Vector) []uint32 {
	s.marks = vector.Resized(s.marks[:0], v.Len)
	if v.DictID == 0 || (v.DictID != s.dictID && v.Dict.Len > 2*v.Len) {
		s.mark(s.marks, v.Flat(&s.flat))
	} else {
		if s.dictID != v.DictID {
			s.dictID = v.DictID
			s.verdicts = vector.Resized(s.verdicts[:0], v.Dict.Len)
			s.mark(s.verdicts, v.Dict)
		}
		vector.GatherMarks(s.marks, s.verdicts, v.Codes)
	}
	vector.ClearWhere(s.marks, v.Nulls)
	return vector.Matching(dst, s.marks, true)
}

// mark stores whether each value of a flat vector may be in the set.
func (s *Sieve) mark(marks []bool, v *vector.Vector) {
	f := s.Filter
	if bloom := f.bloom; bloom != nil {
		for i, hash := range s.hasher.Hash([]*vector.Vector{v}, v.Len)[:len(marks)] {
			marks[i] = bloomBits(hash)&^*bloomWord(bloom, hash) == 0
		}
		return
	}
	switch v.Type.Storage() {
	case types.StoreInt8:
		markIntegers(marks, f, vector.Values[int8](v))
	case types.StoreInt16:
		markIntegers(marks, f, vector.Values[int16](v))
	case types.StoreInt32:
		markIntegers(marks, f, vector.Values[int32](v))
	default:
		markIntegers(marks, f, vector.Values[int64](v))
	}
}

func markIntegers[T vector.Integer](marks []bool, f *Filter, values []T) {
	low, span, bitmap := f.Low, uint64(f.High-f.Low), f.bitmap
	marks = marks[:len(values)]
	switch {
	case f.Low > f.High:
		clear(marks)
	case bitmap == nil:
		for i, value := range values {
			marks[i] = uint64(int64(value)-low) <= span
		}
	case isRangeTestSteady(values, low, span):
		markInBitmap(marks, values, low, bitmap)
	default:
		for i, value := range values {
			at := clamp(uint64(int64(value)-low), span+1)
			marks[i] = bitmap[at/64]&(1<<(at%64)) != 0
		}
	}
}

// isRangeTestSteady guesses from the first values whether a branch on the range would be predicted.
func isRangeTestSteady[T vector.Integer](values []T, low int64, span uint64) bool {
	const sample = 32
	inside, first := 0, values[:min(sample, len(values))]
	for _, value := range first {
		inside += vector.Bit(uint64(int64(value)-low) <= span)
	}
	return inside == 0 || inside == len(first)
}

// markInBitmap lets the check of the bitmap's bounds stand for that of the range, which halves the instructions.
func markInBitmap[T vector.Integer](marks []bool, values []T, low int64, bitmap []uint64) {
	has := func(value T) bool {
		at := uint64(int64(value) - low)
		return at/64 < uint64(len(bitmap)) && bitmap[at/64]&(1<<(at%64)) != 0
	}
	marks = marks[:len(values)]
	i := 0
	for ; i+4 <= len(values); i += 4 {
		v, m := values[i:i+4:i+4], marks[i:i+4:i+4]
		m[0] = has(v[0])
		m[1] = has(v[1])
		m[2] = has(v[2])
		m[3] = has(v[3])
	}
	for ; i < len(values); i++ {
		marks[i] = has(values[i])
	}
}
