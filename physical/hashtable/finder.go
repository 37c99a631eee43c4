package hashtable

import (
	"github.com/gsql/gsql/internal/value/vector"
)

// Finder looks keys up in an Index. It belongs to one worker.
type Finder struct {
	hasher     Hasher
	rows, hits []uint32
	differ     []bool
	flat       []*vector.Vector
	scratch    []vector.Vector

	// The first row for each entry of one dictionary in one index.
	index    *Index
	dictID   uint64
	rowsSeen int
	entries  []uint32
}

// Find sets first[i] to the first row with the key of row i, or to 0. A NULL
// finds the NULLs that were indexed, so the caller must discard it for `=`.
func (f *Finder) Find(first []uint32, ix *Index, keys []*vector.Vector) {
	key := keys[0]
	if len(keys) == 1 && key.DictID != 0 && (ix.exact || !key.HasNulls()) && f.entriesReady(ix, key) {
		vector.Gather(first, f.entries, key.Codes)
	} else {
		f.findRows(first, ix, keys)
	}
	if ix.exact {
		ForgetNulls(first, keys[0])
	}
}

// ForgetNulls makes the rows where key is NULL find nothing.
func ForgetNulls(first []uint32, key *vector.Vector) {
	if !vector.AnyMark(key.Nulls) {
		return
	}
	for i, null := range key.Nulls {
		first[i] &= uint32(vector.Bit(null)) - 1
	}
}

// entriesReady looks up a whole dictionary once enough rows have come by to pay for it.
func (f *Finder) entriesReady(ix *Index, key *vector.Vector) bool {
	if f.index != ix || f.dictID != key.DictID {
		f.index = ix
		f.dictID = key.DictID
		f.rowsSeen = 0
		f.entries = f.entries[:0]
	}
	f.rowsSeen += key.Len
	if len(f.entries) == 0 && key.Dict.Len <= min(f.rowsSeen, ix.limits.CachedCombinations) {
		f.entries = vector.Resized(f.entries, key.Dict.Len)
		f.findRows(f.entries, ix, []*vector.Vector{key.Dict})
	}
	return len(f.entries) > 0
}

func (f *Finder) findRows(first []uint32, ix *Index, keys []*vector.Vector) {
	f.flat = vector.Resized(f.flat, len(keys))
	f.scratch = vector.Extended(f.scratch, len(keys))
	for i, key := range keys {
		f.flat[i] = key.Flat(&f.scratch[i])
	}
	if ix.direct != nil {
		ix.direct.find(first, f.flat[0])
		return
	}
	f.hasher.seed = ix.seed
	hashes := f.hasher.Hash(f.flat, len(first))
	if len(ix.regions) == 1 {
		ix.regions[0].find(first, hashes)
	} else {
		ix.findInRegions(first, hashes)
	}
	if !ix.exact || f.hasher.lossy {
		f.verify(first, ix)
	}
}

func (ix *Index) findInRegions(first []uint32, hashes []uint64) {
	for from := 0; from < len(hashes); from += warmStep {
		part := hashes[from:min(from+warmStep, len(hashes))]
		warmRegions(ix.regions, part)
		for i, hash := range part {
			first[from+i] = ix.regions[ix.regionOf(hash)].seek(hash).value
		}
	}
}

func (f *Finder) verify(first []uint32, ix *Index) {
	f.rows = Found(f.rows, first, true)
	f.hits = vector.Resized(f.hits, len(f.rows))
	f.differ = vector.Extended(f.differ[:0], len(f.rows))
	vector.Gather(f.hits, first, f.rows)
	for i, key := range f.flat {
		vector.Differ(f.differ, key, f.rows, ix.keys[i], f.hits)
	}
	for i, differs := range f.differ {
		if differs {
			first[f.rows[i]] = 0
		}
	}
}

// Found stores in dst the positions that found a row, or those that did not.
func Found(dst, first []uint32, found bool) []uint32 {
	dst = vector.Resized(dst[:0], len(first))
	n := 0
	for i, row := range first {
		dst[n] = uint32(i)
		n += vector.Bit((row != 0) == found)
	}
	return dst[:n]
}
