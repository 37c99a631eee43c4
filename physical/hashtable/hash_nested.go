package hashtable

import (
	"math/bits"

	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// chain hashes a word after those that gave hash.
func chain(hash, word uint64) uint64 { return mix(word + bits.RotateLeft64(hash, 27)) }

// nestedWords is flatWords for structs and arrays, whose members are hashed a column at a time.
func (h *Hasher) nestedWords(words []uint64, v *vector.Vector) {
	h.lossy = true
	if h.members == nil {
		h.members = &Hasher{}
	}
	h.members.seed = h.seed // which changes from one index to the next
	for i := range words {
		words[i] = golden + h.seed
	}
	if v.Type.Storage() == types.StoreArray {
		h.members.chainElements(words, v)
		return
	}
	for _, field := range v.Children {
		for i, word := range h.members.wordsOf(field, &hashedColumn{})[:len(words)] {
			words[i] = chain(words[i], word)
		}
	}
}

// chainElements takes some elements at a time, as one array may have millions.
func (h *Hasher) chainElements(words []uint64, arrays *vector.Vector) {
	var some vector.Vector
	row, offsets := 0, arrays.Offsets
	for from, end := int(offsets[0]), int(offsets[len(words)]); from < end; from += buildStep {
		some.Slice(arrays.Children[0], from, min(from+buildStep, end))
		for i, word := range h.wordsOf(&some, &hashedColumn{}) {
			for int(offsets[row+1]) <= from+i {
				row++
			}
			words[row] = chain(words[row], word)
		}
	}
}
