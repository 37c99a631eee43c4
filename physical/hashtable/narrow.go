package hashtable

import (
	"math"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threshold"
)

// narrowKeys makes digits of a code from the integer keys whose values lie close together, as years,
// flags and small ids do. That holds from one batch to the next, whatever their dictionaries.
type narrowKeys struct {
	spans   []span // by key
	rows    int
	off     bool
	flat    []*vector.Vector
	scratch []vector.Vector
}

func newNarrowKeys(keys int) narrowKeys {
	return narrowKeys{spans: make([]span, keys), flat: make([]*vector.Vector, keys), scratch: make([]vector.Vector, keys)}
}

// span is size values from low on. NULL is the digit after them.
type span struct {
	low  int64
	size uint32
}

// takes reports whether a key may be narrow. One with a small dictionary has a digit already, which is cheaper.
func (k *narrowKeys) takes(key *vector.Vector) bool {
	const smallDictionary = 16
	isSmall := key.DictID != 0 && (key.Dict.Len <= smallDictionary || !k.prefersValues())
	return !k.off && !isSmall && (key.Type.Storage().IsInteger() || key.Type.Kind == types.KindBoolean)
}

// prefersValues holds with several keys, where each new dictionary would empty a large cache.
func (k *narrowKeys) prefersValues() bool { return len(k.spans) > 1 }

// observe widens the spans to a batch. It returns how many codes there are, with others combinations of the other
// keys, or 0 if too many for the rows so far.
func (k *narrowKeys) observe(keys []*vector.Vector, others int, limits *threshold.Set) int {
	k.rows += keys[0].Len
	combinations := others
	for i, key := range keys {
		if !k.takes(key) {
			continue
		}
		k.flat[i] = key.Flat(&k.scratch[i])
		low, high := IntegerRange(k.flat[i])
		k.off = low <= high && !k.spans[i].include(low, high, limits.NarrowCombinations)
		combinations *= int(k.spans[i].size) + 1
		if k.off || combinations > limits.NarrowCombinations {
			k.off = true
			return 0
		}
	}
	// A dictionary lasts for a row group, in which codes must repeat.
	k.off = others > 1 && combinations > limits.CachedCombinations
	if k.off || combinations > k.rows {
		return 0
	}
	return combinations
}

// include reports false if the span would pass most values. It grows with some to spare, so that it changes seldom.
func (s *span) include(low, high int64, most int) bool {
	spare := int64(s.size / 8)
	if s.size > 0 {
		last := s.low + int64(s.size) - 1
		if low >= s.low && high <= last {
			return true
		}
		low, high = min(low, s.low), max(high, last)
	}
	if uint64(high-low) >= uint64(most) || low < math.MinInt64+spare || high > math.MaxInt64-spare {
		return false
	}
	if low < s.low {
		low -= spare
	} else {
		high += spare
	}
	*s = span{low: low, size: uint32(high-low) + 1}
	return true
}

func (k *narrowKeys) appendShape(shape []uint64, keys []*vector.Vector) []uint64 {
	for i, key := range keys {
		if k.takes(key) {
			shape = append(shape, 0, uint64(i), uint64(k.spans[i].low), uint64(k.spans[i].size))
		}
	}
	return shape
}

// addCodes appends the digits of the batch that was observed last.
func (k *narrowKeys) addCodes(codes []uint32, keys []*vector.Vector) {
	for i, key := range keys {
		if !k.takes(key) {
			continue
		}
		switch v := k.flat[i]; v.Type.Storage() {
		case types.StoreInt64:
			addDigits(codes, vector.Values[int64](v), v.Nulls, k.spans[i])
		case types.StoreInt32:
			addDigits(codes, vector.Values[int32](v), v.Nulls, k.spans[i])
		case types.StoreInt16:
			addDigits(codes, vector.Values[int16](v), v.Nulls, k.spans[i])
		default:
			addDigits(codes, vector.Values[int8](v), v.Nulls, k.spans[i])
		}
	}
}

func addDigits[T vector.Integer](codes []uint32, values []T, nulls []bool, s span) {
	values, low, base := values[:len(codes)], uint32(s.low), s.size+1
	if len(nulls) == 0 {
		for i, value := range values {
			codes[i] = codes[i]*base + uint32(value) - low
		}
		return
	}
	for i, value := range values {
		digit := uint32(value) - low
		if nulls[i] {
			digit = s.size
		}
		codes[i] = codes[i]*base + digit
	}
}
