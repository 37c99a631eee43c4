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
	allFound bool
}

// Find sets first[i] to the first row with the key of row i, or to 0. A NULL
// finds the NULLs that were indexed, so the caller must discard it for `=`.
// isComplete, if set, spares the caller the search for a row that is NULL or has found nothing.
func (f *Finder) Find(first []uint32, ix *Index, keys []*vector.Vector) (isComplete bool) {
	key := keys[0]
	if len(keys) == 1 && key.DictID != 0 && (ix.exact || !key.HasNulls()) && f.entriesReady(ix, key) {
		vector.Gather(first, f.entries, key.Codes)
		isComplete = f.allFound && !key.HasNulls()
	} else {
		f.findRows(first, ix, keys)
	}
	if ix.exact {
		ForgetNulls(first, keys[0])
	}
	return isComplete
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
		f.allFound = !vector.AnyZero(f.entries)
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
	ix.findHashes(first, hashes)
	if !ix.exact || f.hasher.lossy {
		f.verify(first, ix)
	}
}

func (ix *Index) findHashes(first []uint32, hashes []uint64) {
	isLarge := len(ix.regions)*len(ix.regions[0]) > cachedSlots
	var unsettled [warmStep]uint8
	for from, warmed := 0, 0; from < len(hashes); from += warmStep {
		if ahead := min(from+2*warmStep, len(hashes)); isLarge {
			warmRegions(ix.regions, hashes[warmed:ahead])
			warmed = ahead
		}
		part, rows := hashes[from:min(from+warmStep, len(hashes))], first[from:]
		for _, i := range unsettled[:ix.findAtHome(rows, part, &unsettled)] {
			rows[i] = ix.regions[regionOf(part[i], ix.regions)].seek(part[i]).value &^ overflowed
		}
	}
}

// findAtHome tries the first slot of each hash, without a branch. It lists the hashes that may lie further on.
func (ix *Index) findAtHome(first []uint32, hashes []uint64, unsettled *[warmStep]uint8) (n int) {
	first = first[:len(hashes)]
	regions := ix.regions
	for i, hash := range hashes {
		region := regions[regionOf(hash, regions)]
		s := &region[region.home(hash)]
		value := s.value & (overflowed - uint32(vector.Bit(s.hash() == hash))) // either the row or the flag
		first[i] = value
		unsettled[uint8(n)] = uint8(i)
		n += int(value / overflowed)
	}
	return n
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
