package hashtable

import (
	"slices"

	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threshold"
)

// codeCache remembers the group of each combination of dictionary codes and integers
// from narrow ranges, so that a key is hashed only on first sight.
type codeCache struct {
	shape, next []uint64 // what the codes mean: in the cache, and in the batch at hand
	groups      []uint32 // by code: the group plus 1, or 0

	narrow          narrowKeys
	parts           []*vector.Vector
	codes, ids      []uint32
	missing, firsts []uint32
	selected        []*vector.Vector
}

// combine returns one code per row, or nil if the keys have no dictionaries or too large ones.
func (c *codeCache) combine(keys []*vector.Vector, n int, limits *threshold.Set) []uint32 {
	c.next, c.parts = c.next[:0], c.parts[:0]
	if slices.ContainsFunc(keys, func(key *vector.Vector) bool { return !c.narrow.takes(key) && !hasCachedDictionary(key, limits) }) {
		return nil
	}
	combinations := 1
	for _, key := range keys {
		if c.narrow.takes(key) {
			continue
		}
		// Columns from one side of a join have the same codes, and count once.
		own := !nullsFollowCodes(key)
		twin := slices.IndexFunc(c.parts, func(part *vector.Vector) bool { return !own && !part.HasNulls() && sameCodes(part, key) })
		if twin < 0 {
			part := key
			if !own && key.HasNulls() {
				part = &vector.Vector{Dict: key.Dict, Codes: key.Codes}
			}
			c.parts = append(c.parts, part)
			combinations *= key.Dict.Len + 1
		}
		c.next = append(c.next, key.DictID, uint64(twin))
		if len(c.parts) > 1 && combinations > limits.CachedCombinations {
			return nil
		}
	}
	hasNarrow := len(c.next) < 2*len(keys)
	if hasNarrow {
		if combinations = c.narrow.observe(keys, combinations, limits); combinations == 0 {
			return nil
		}
		c.next = c.narrow.appendShape(c.next, keys)
	}
	if !slices.Equal(c.shape, c.next) {
		c.shape = append(c.shape[:0], c.next...)
		c.groups = vector.Extended(c.groups[:0], combinations)
	}
	if len(c.parts) == 1 && !hasNarrow && !c.parts[0].HasNulls() {
		return c.parts[0].Codes
	}
	c.codes = vector.Extended(c.codes[:0], n)
	for _, part := range c.parts {
		addCodes(c.codes, part)
	}
	if hasNarrow {
		c.narrow.addCodes(c.codes, keys)
	}
	return c.codes
}

func hasCachedDictionary(key *vector.Vector, limits *threshold.Set) bool {
	return key.DictID != 0 && key.Dict.Len <= limits.CachedCodes
}

func sameCodes(a, b *vector.Vector) bool {
	return a.Dict.Len == b.Dict.Len && (&a.Codes[0] == &b.Codes[0] || slices.Equal(a.Codes, b.Codes))
}

// nullsFollowCodes reports whether the rows that are NULL are just those whose entry is.
func nullsFollowCodes(v *vector.Vector) bool {
	for i, null := range v.Nulls {
		if null && !v.Dict.IsNull(int(v.Codes[i])) {
			return false
		}
	}
	return true
}

// addCodes appends a column as one more digit of the codes. NULL is the digit after the last entry.
func addCodes(codes []uint32, v *vector.Vector) {
	null, own := uint32(v.Dict.Len), v.Codes[:len(codes)]
	if !v.HasNulls() {
		for i, code := range own {
			codes[i] = codes[i]*(null+1) + code
		}
		return
	}
	for i, code := range own {
		if v.Nulls[i] {
			code = null
		}
		codes[i] = codes[i]*(null+1) + code
	}
}

func (c *codeCache) assign(g *Groups, keys []*vector.Vector, codes []uint32) []uint32 {
	c.ids = vector.Resized(c.ids, len(codes))
	ids, groups := c.ids[:len(codes)], c.groups
	if lookUpCodes(ids, groups, codes) {
		return ids
	}
	const claimed = NoGroup // stands in the cache for a code that an earlier row of this batch brings
	c.missing, c.firsts = c.missing[:0], c.firsts[:0]
	for i, id := range ids {
		if id != NoGroup {
			continue
		}
		c.missing = append(c.missing, uint32(i))
		if groups[codes[i]] == 0 {
			groups[codes[i]] = claimed
			c.firsts = append(c.firsts, uint32(i))
		}
	}
	for i, key := range keys {
		if i == len(c.selected) {
			c.selected = append(c.selected, vector.New(key.Type))
		}
		c.selected[i].Select(key, c.firsts)
	}
	for i, id := range g.assignByHash(c.selected, len(c.firsts)) {
		groups[codes[c.firsts[i]]] = id + 1
	}
	for _, row := range c.missing {
		ids[row] = groups[codes[row]] - 1
	}
	return ids
}

// lookUpCodes gives each row its group or NoGroup, and reports whether all have one.
func lookUpCodes(ids, groups, codes []uint32) bool {
	ids = ids[:len(codes)]
	i, seen := 0, uint32(0)
	for ; i+4 <= len(codes); i += 4 {
		four := codes[i : i+4 : i+4]
		a, b, c, d := groups[four[0]]-1, groups[four[1]]-1, groups[four[2]]-1, groups[four[3]]-1
		out := ids[i : i+4 : i+4]
		out[0], out[1], out[2], out[3] = a, b, c, d
		seen |= a | b | c | d
	}
	for ; i < len(codes); i++ {
		ids[i] = groups[codes[i]] - 1
		seen |= ids[i]
	}
	return int32(seen) >= 0
}
