// Package hashtable finds rows by key, a batch at a time. Its tables are flat
// slices without pointers, which the collector never scans.
package hashtable

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"
	"slices"

	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

const (
	golden   = 0x9e3779b97f4a7c15
	scramble = 0xd6e8feb86659fd93
	nullWord = 0x8f14e45fceea167a
)

// mix is one-to-one, so two keys of one word are equal exactly when their hashes are.
func mix(x uint64) uint64 {
	x *= golden
	return (x ^ x>>32) * scramble
}

var longTextSeeds = [...]maphash.Seed{maphash.MakeSeed(), maphash.MakeSeed(), maphash.MakeSeed()}

// Hasher hashes rows of key columns, equal by vector.Compare to equal values. It belongs to one worker.
type Hasher struct {
	seed uint64
	// lossy is set once keys were hashed that an equal hash does not prove equal. A
	// NULL in a single key does not count: callers deal with that.
	lossy   bool
	packed  []uint64
	excess  []uint64
	columns []hashedColumn
	hashes  []uint64
	words   []uint64
	key     []byte
	members *Hasher // of nested values
}

// hashedColumn remembers the word of each entry of a column's dictionary.
type hashedColumn struct {
	dictID   uint64
	rowsSeen int
	entries  []uint64
	flat     vector.Vector
}

// Hash returns a hash for each of the n rows, valid until the next call.
func (h *Hasher) Hash(keys []*vector.Vector, n int) []uint64 {
	h.hashes = vector.Resized(h.hashes, n)
	h.columns = vector.Extended(h.columns, len(keys))
	hashes, packs := h.hashes, canPack(keys)
	h.lossy = h.lossy || (len(keys) > 1 && !packs)
	for c, key := range keys {
		words := h.wordsOf(key, &h.columns[c])[:len(hashes)]
		if packs {
			h.pack(words, c, len(keys))
		}
		if c == 0 {
			for i, word := range words {
				hashes[i] = mix(word + h.seed)
			}
			continue
		}
		for i, word := range words {
			hashes[i] = chain(hashes[i], word)
		}
	}
	if packs {
		h.usePacked(hashes)
	}
	return hashes
}

// canPack reports whether the keys are few integers, which are often small enough to share one word.
func canPack(keys []*vector.Vector) bool {
	const mostPacked = 3
	isOther := func(key *vector.Vector) bool { return !key.Type.Storage().IsInteger() }
	return len(keys) > 1 && len(keys) <= mostPacked && !slices.ContainsFunc(keys, isOther)
}

func (h *Hasher) pack(words []uint64, column, columns int) {
	if column == 0 {
		h.packed = vector.Extended(h.packed[:0], len(words))
		h.excess = vector.Extended(h.excess[:0], len(words))
	}
	packed := h.packed[:len(words)]
	excess := h.excess[:len(words)]
	width := (64 / columns) & 63
	for i, word := range words {
		packed[i] = packed[i]<<width | word
		excess[i] |= word >> width
	}
}

// usePacked gives the rows whose keys fitted the one-to-one hash of their word.
func (h *Hasher) usePacked(hashes []uint64) {
	packed, excess, lossy := h.packed[:len(hashes)], h.excess[:len(hashes)], false
	for i, word := range packed {
		if excess[i] == 0 {
			hashes[i] = mix(word + h.seed)
		} else {
			lossy = true
		}
	}
	h.lossy = h.lossy || lossy
}

// wordsOf reduces each value to a word, which is the value itself where that fits.
func (h *Hasher) wordsOf(v *vector.Vector, column *hashedColumn) []uint64 {
	if v.Dict == nil && v.Type.Storage() == types.StoreInt64 && !v.HasNulls() {
		return vector.Values[uint64](v)
	}
	h.words = vector.Resized(h.words, v.Len)
	if v.DictID != column.dictID {
		column.dictID = v.DictID
		column.rowsSeen = 0
		column.entries = column.entries[:0]
	}
	const largestKept = 1 << 20
	column.rowsSeen += v.Len
	switch {
	case v.DictID != 0 && v.Type.Width() == 0 && v.Dict.Len <= min(column.rowsSeen, largestKept):
		if len(column.entries) == 0 {
			column.entries = vector.Resized(column.entries, v.Dict.Len)
			h.flatWords(column.entries, v.Dict)
		}
		vector.Gather(h.words, column.entries, v.Codes)
	case v.Dict != nil && v.Type.Storage() == types.StoreBytes:
		vector.WarmText(v.Dict, v.Codes)
		h.textWords(h.words, v.Dict, v.Codes)
	default:
		h.flatWords(h.words, v.Flat(&column.flat))
	}
	for i, null := range v.Nulls {
		if null {
			h.words[i] = nullWord + h.seed // a new seed must part NULL from the value that has its word
		}
	}
	return h.words
}

func (h *Hasher) flatWords(words []uint64, v *vector.Vector) {
	switch v.Type.Storage() {
	case types.StoreBool, types.StoreInt8:
		widen(words, vector.Values[int8](v))
	case types.StoreInt16:
		widen(words, vector.Values[int16](v))
	case types.StoreInt32:
		widen(words, vector.Values[int32](v))
	case types.StoreInt64:
		copy(words, vector.Values[uint64](v))
	case types.StoreFloat32:
		floatWords(words, vector.Values[float32](v))
	case types.StoreFloat64:
		floatWords(words, vector.Values[float64](v))
	case types.StoreInt128, types.StoreInterval:
		h.lossy = true
		for i, value := range vector.Values[decimal.Int128](v) {
			words[i] = value.Lo + mix(uint64(value.Hi)+h.seed)
		}
	case types.StoreBytes:
		h.textWords(words, v, nil)
	case types.StoreStruct, types.StoreArray:
		h.nestedWords(words, v)
	default:
		for i := range words {
			h.key = vector.AppendKey(h.key[:0], v, i)
			words[i] = h.longWord(h.key)
		}
	}
}

func widen[T vector.Integer](words []uint64, values []T) {
	words = words[:len(values)]
	for i, value := range values {
		words[i] = uint64(value)
	}
}

func floatWords[T float32 | float64](words []uint64, values []T) {
	for i, value := range values {
		words[i] = vector.FloatKey(float64(value))
	}
}

func (h *Hasher) longWord(text []byte) uint64 {
	h.lossy = true
	return maphash.Bytes(longTextSeeds[h.seed%uint64(len(longTextSeeds))], text)
}

// textWords is flatWords for the listed rows of text, or for all if rows is nil.
func (h *Hasher) textWords(words []uint64, v *vector.Vector, rows []uint32) {
	data, offsets, seed := v.Data, v.Offsets, mix(h.seed+1)
	var padded [vector.ShortText]byte
	for i := range words {
		row := i
		if rows != nil {
			row = int(rows[i])
		}
		from, n := int(offsets[row]), offsets[row+1]-offsets[row]
		if n > vector.ShortText {
			words[i] = h.longWord(data[from : from+int(n)])
			continue
		}
		text := &padded
		if from+vector.ShortText <= len(data) {
			text = (*[vector.ShortText]byte)(data[from:])
		} else {
			copy(padded[:], data[from:])
		}
		mask := &vector.TextMasks[n]
		head := binary.LittleEndian.Uint64(text[:]) & mask[0]
		// Up to seven bytes fit in a word with their length, and eight if the last cannot be taken for a length.
		if vector.Bit(n < 8)|vector.Bit(n == 8)&vector.Bit(head>>56 >= 8) != 0 {
			words[i] = head | uint64(n&7)<<56
			continue
		}
		high, low := bits.Mul64(head^seed, binary.LittleEndian.Uint64(text[8:])&mask[1]^(scramble+h.seed))
		words[i] = (high ^ low) + uint64(n)*golden
		h.lossy = true
	}
}

// Partitions stores which of n partitions each hash falls in. Each level splits
// in a way of its own, and none follows a table's slots.
func Partitions(targets []uint32, hashes []uint64, level, n int) {
	targets, factor := targets[:len(hashes)], mix(uint64(level)+1)|1
	for i, hash := range hashes {
		targets[i] = uint32((bits.RotateLeft64(hash, 32) * factor >> 32) * uint64(n) >> 32)
	}
}
