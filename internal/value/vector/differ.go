package vector

import (
	"bytes"
	"encoding/binary"

	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
)

// Differ sets marks[i] where row aRows[i] of a and row bRows[i] of b are not
// equal by Compare, and leaves the other marks alone. Both vectors are flat.
func Differ(marks []bool, a *Vector, aRows []uint32, b *Vector, bRows []uint32) {
	marks, bRows = marks[:len(aRows)], bRows[:len(aRows)]
	switch a.Type.Storage() {
	case types.StoreBool, types.StoreInt8:
		differFixed[int8](marks, a, aRows, b, bRows)
	case types.StoreInt16:
		differFixed[int16](marks, a, aRows, b, bRows)
	case types.StoreInt32:
		differFixed[int32](marks, a, aRows, b, bRows)
	case types.StoreInt64:
		differFixed[int64](marks, a, aRows, b, bRows)
	case types.StoreInt128:
		differFixed[decimal.Int128](marks, a, aRows, b, bRows)
	case types.StoreBytes:
		differBytes(marks, a, aRows, b, bRows)
	case types.StoreStruct:
		differNulls(marks, a, aRows, b, bRows)
		for f, field := range a.Children {
			Differ(marks, field, aRows, b.Children[f], bRows)
		}
	case types.StoreArray:
		differNulls(marks, a, aRows, b, bRows)
		differArrays(marks, a, aRows, b, bRows)
	default:
		for i, row := range aRows {
			marks[i] = marks[i] || Compare(a, int(row), b, int(bRows[i])) != 0
		}
	}
}

func differFixed[T Fixed](marks []bool, a *Vector, aRows []uint32, b *Vector, bRows []uint32) {
	x, y := Values[T](a), Values[T](b)
	if !a.HasNulls() && !b.HasNulls() {
		for i, row := range aRows {
			marks[i] = Bit(marks[i])|Bit(x[row] != y[bRows[i]]) != 0
		}
		return
	}
	for i, row := range aRows {
		aNull, bNull := Bit(a.IsNull(int(row))), Bit(b.IsNull(int(bRows[i])))
		marks[i] = Bit(marks[i])|(aNull^bNull)|(Bit(x[row] != y[bRows[i]])&^aNull) != 0
	}
}

func differNulls(marks []bool, a *Vector, aRows []uint32, b *Vector, bRows []uint32) {
	if !a.HasNulls() && !b.HasNulls() {
		return
	}
	for i, row := range aRows {
		marks[i] = marks[i] || a.IsNull(int(row)) != b.IsNull(int(bRows[i]))
	}
}

// differArrays compares the elements of many arrays at a time. The rows where only one is NULL are marked already.
func differArrays(marks []bool, a *Vector, aRows []uint32, b *Vector, bRows []uint32) {
	const step = 256
	var owners, aElements, bElements [step]uint32
	n := 0
	flush := func() {
		var differ [step]bool
		Differ(differ[:], a.Children[0], aElements[:n], b.Children[0], bElements[:n])
		for k, owner := range owners[:n] {
			marks[owner] = marks[owner] || differ[k]
		}
		n = 0
	}
	for i, row := range aRows {
		if a.IsNull(int(row)) {
			continue
		}
		from, to := a.Span(int(row))
		otherFrom, otherTo := b.Span(int(bRows[i]))
		marks[i] = marks[i] || to-from != otherTo-otherFrom
		for k := 0; k < to-from && !marks[i]; k++ {
			owners[n], aElements[n], bElements[n] = uint32(i), uint32(from+k), uint32(otherFrom+k)
			n++
			if n == step {
				flush()
			}
		}
	}
	flush()
}

// ShortText is the longest string that fits in the two words of TextMasks.
const ShortText = 16

// TextMasks, for each length, keeps just that many bytes of two little-endian words.
var TextMasks = func() (masks [ShortText + 1][2]uint64) {
	for n := range masks {
		masks[n] = [2]uint64{1<<(8*min(n, 8)) - 1, 1<<(8*max(n-8, 0)) - 1}
	}
	return masks
}()

func differBytes(marks []bool, a *Vector, aRows []uint32, b *Vector, bRows []uint32) {
	WarmText(b, bRows)
	hasNulls := a.HasNulls() || b.HasNulls()
	x, y := a.Data, b.Data
	for i, row := range aRows {
		other := bRows[i]
		if hasNulls && (a.IsNull(int(row)) || b.IsNull(int(other))) {
			marks[i] = marks[i] || a.IsNull(int(row)) != b.IsNull(int(other))
			continue
		}
		from, otherFrom := int(a.Offsets[row]), int(b.Offsets[other])
		n, otherN := int(a.Offsets[row+1])-from, int(b.Offsets[other+1])-otherFrom
		if uint(n) > ShortText || from+ShortText > len(x) || otherFrom+ShortText > len(y) {
			marks[i] = marks[i] || !bytes.Equal(x[from:from+n], y[otherFrom:otherFrom+otherN])
			continue
		}
		p := x[from : from+ShortText]
		q := y[otherFrom : otherFrom+ShortText]
		mask := &TextMasks[n]
		low := (binary.LittleEndian.Uint64(p) ^ binary.LittleEndian.Uint64(q)) & mask[0]
		high := (binary.LittleEndian.Uint64(p[8:]) ^ binary.LittleEndian.Uint64(q[8:])) & mask[1]
		marks[i] = low|high|uint64(n^otherN)|uint64(Bit(marks[i])) != 0
	}
}

// Changes marks each row of the flat columns that differs from the row before, and the first.
func Changes(marks []bool, columns []*Vector) {
	if len(marks) == 0 {
		return
	}
	marks[0] = true
	for _, column := range columns {
		switch storage := column.Type.Storage(); {
		case storage == types.StoreInt32 && !column.HasNulls():
			markChanges(marks, Values[int32](column))
		case storage == types.StoreInt64 && !column.HasNulls():
			markChanges(marks, Values[int64](column))
		default:
			markAnyChanges(marks, column)
		}
	}
}

// MayChange marks at least the rows that differ from the row before, and the first. It reports
// false, and leaves the marks of no use, for values that are neither coded nor quick to compare.
func MayChange(marks []bool, v *Vector) bool {
	switch {
	case len(marks) == 0:
		return false
	case v.Dict != nil:
		markChanges(marks, v.Codes)
	case v.Type.Width() == 1:
		markChanges(marks, Values[uint8](v))
	case v.Type.Width() == 4:
		markChanges(marks, Values[uint32](v))
	case v.Type.Width() == 8:
		markChanges(marks, Values[uint64](v))
	case v.Type.Kind == types.KindStruct:
		for _, field := range v.Children {
			if !MayChange(marks, field) {
				return false
			}
		}
	default:
		return false
	}
	if v.HasNulls() {
		markChanges(marks, v.Nulls)
	}
	marks[0] = true
	return true
}

func markChanges[T Fixed](marks []bool, values []T) {
	before := values[0]
	for i, value := range values[:len(marks)] {
		marks[i] = Bit(marks[i])|Bit(value != before) != 0
		before = value
	}
}

func markAnyChanges(marks []bool, column *Vector) {
	const step = 1024
	var here, before [step]uint32
	for from := 1; from < len(marks); from += step {
		n := min(step, len(marks)-from)
		Differ(marks[from:from+n], column, Sequence(here[:], from, n), column, Sequence(before[:], from-1, n))
	}
}
