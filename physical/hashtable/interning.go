package hashtable

import (
	"slices"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threshold"
)

// interner gives codes to keys whose dictionaries have too many combinations
// for a codeCache, as those from several joins do, or that are only in part coded.
// The columns that share codes form a part. Each part's distinct values are numbered, and
// the numbers are packed into one word, so strings are compared once per entry and not per row.
type interner struct {
	shape  []int // for each key, the first key of its part
	parts  []*Groups
	packed *Groups
	cache  codeCache // by packed's numbers
	rows   int
	off    bool

	next    []int
	columns []*vector.Vector
	words   *vector.Vector
}

func (in *interner) size() (size int64) {
	for _, part := range in.parts {
		size += part.Size()
	}
	if in.packed != nil {
		size += in.packed.Size() + int64(4*cap(in.cache.groups))
	}
	return size
}

// mayPay reports whether keys repeat enough, or it is too early to tell. A part that has
// nearly a value per group is stored twice, so it needs more repeats, and sooner.
func (in *interner) mayPay(trial int) bool {
	groups := in.packed.Keys.Len
	if slices.ContainsFunc(in.parts, func(part *Groups) bool { return 2*part.Keys.Len > groups }) {
		return 4*in.rows < trial || 4*groups < in.rows
	}
	return in.rows < trial || 5*groups < 4*in.rows
}

// fits works out the parts of the keys, and reports whether they are those that are interned.
func (in *interner) fits(keys []*vector.Vector, limits *threshold.Set) bool {
	in.next = in.next[:0]
	parts, hasCodedText := 0, false
	for i, key := range keys {
		first := slices.IndexFunc(keys[:i], func(other *vector.Vector) bool {
			return key.DictID != 0 && other.DictID != 0 && sameCodes(other, key)
		})
		if first < 0 {
			first = i
			parts++
		}
		in.next = append(in.next, first)
		hasCodedText = hasCodedText || (key.DictID != 0 && key.Type.Width() == 0)
	}
	if in.shape == nil && hasCodedText && parts > 1 && keys[0].Len >= limits.InterningRows {
		in.shape = slices.Clone(in.next)
		in.packed = NewGroups([]*types.Type{types.BigInt}, limits)
		in.words = vector.New(types.BigInt)
		for first := range keys {
			if part := in.part(keys, first); len(part) > 0 {
				in.parts = append(in.parts, NewGroups(typesOf(part), limits))
				in.parts[len(in.parts)-1].interner.off = true
			}
		}
	}
	return slices.Equal(in.shape, in.next)
}

func (in *interner) part(keys []*vector.Vector, first int) []*vector.Vector {
	in.columns = in.columns[:0]
	for i, key := range keys {
		if in.shape[i] == first {
			in.columns = append(in.columns, key)
		}
	}
	return in.columns
}

// codes returns a code per row that is equal just for equal keys, or nil.
func (in *interner) codes(keys []*vector.Vector, n int, limits *threshold.Set) []uint32 {
	if in.off || len(keys) < 2 || !in.fits(keys, limits) {
		return nil
	}
	in.words.Resize(n)
	words := vector.Values[uint64](in.words)
	bits := 63 / len(in.parts)
	parts := in.parts
	clear(words)
	for first := range keys {
		if part := in.part(keys, first); len(part) > 0 {
			for i, id := range parts[0].Assign(part, n) {
				words[i] = words[i]<<(bits&63) | uint64(id)
			}
			in.off = in.off || parts[0].Keys.Len>>bits > 0
			parts = parts[1:]
		}
	}
	if in.off || !in.mayPay(limits.InterningTrial) {
		*in = interner{off: true}
		return nil
	}
	codes := in.packed.Assign([]*vector.Vector{in.words}, n)
	in.rows += n
	in.cache.groups = vector.Extended(in.cache.groups, in.packed.Keys.Len)
	return codes
}
