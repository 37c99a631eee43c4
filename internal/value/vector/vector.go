// Package vector holds columns of values and the batches that operators pass on.
//
// Values and offsets are laid out as in Arrow. NULL marks and booleans take a
// byte each, which is faster to gather than a bit.
package vector

import (
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/gsql/gsql/internal/base/machine"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
)

// Vector is a column of Len values. It is flat, or dictionary-encoded when Dict
// is set. Children and dictionaries are always flat.
//
// What lies under a NULL is unspecified but safe to read: offsets never
// decrease and codes are always within the dictionary.
type Vector struct {
	Type *types.Type
	Len  int
	// Nulls is empty when no row is NULL, and otherwise has Len marks. It alone
	// decides, also for a dictionary-encoded vector.
	Nulls []bool
	// Data holds fixed-width values (see Values) or the bytes of strings.
	Data []byte
	// Offsets has Len+1 positions into Data or Children. The first need not be 0.
	Offsets []uint32
	// Children are an array's elements, a map's keys and values, or a struct's
	// fields. A field is NULL wherever its struct is.
	Children []*Vector

	// Row i of an encoded vector is row Codes[i] of Dict.
	Dict  *Vector
	Codes []uint32
	// DictID, when not 0, names the contents of Dict, so that work done per entry
	// can be kept from one batch to the next.
	DictID uint64

	borrowed bool // the buffers belong to another vector
}

// Batch is a set of rows, as columns of equal length.
type Batch struct {
	Columns []*Vector
	Len     int
}

// Fixed is the Go type of any fixed-width value.
type Fixed interface {
	bool | Integer | float32 | float64 | decimal.Int128 | types.Interval | uint8 | uint16 | uint32 | uint64
}

// Integer is the Go type of any value held in a signed integer.
type Integer interface{ int8 | int16 | int32 | int64 }

var lastDictID atomic.Uint64

// NewDictID returns an ID that no other dictionary has.
func NewDictID() uint64 { return lastDictID.Add(1) }

// New returns an empty vector.
func New(t *types.Type) *Vector {
	v := &Vector{Type: t}
	v.Reset()
	return v
}

// Reset makes v empty and flat, and keeps the buffers that it owns.
func (v *Vector) Reset() {
	if v.borrowed {
		*v = Vector{Type: v.Type}
	}
	v.Len = 0
	v.Nulls = v.Nulls[:0]
	v.Data = v.Data[:0]
	v.Dict = nil
	v.Codes = v.Codes[:0]
	v.DictID = 0
	if s := v.Type.Storage(); s == types.StoreBytes || s == types.StoreArray || s == types.StoreMap {
		v.Offsets = append(v.Offsets[:0], 0)
	}
	if v.Children == nil && v.Type.IsNested() {
		for _, t := range v.Type.Children() {
			v.Children = append(v.Children, &Vector{Type: t})
		}
	}
	for _, child := range v.Children {
		child.Reset()
	}
}

// Borrow makes v a read-only view of src's buffers, until v is Reset. It keeps
// v's type, which must be stored like src's.
func (v *Vector) Borrow(src *Vector) {
	t := v.Type
	*v = *src
	v.Type, v.borrowed = t, true
}

// Slice makes v a read-only view of rows [from, to) of src, until v is Reset.
func (v *Vector) Slice(src *Vector, from, to int) {
	*v = *src
	v.Len = to - from
	v.borrowed = true
	if v.HasNulls() {
		v.Nulls = v.Nulls[from:to]
	}
	switch width := v.Type.Width(); {
	case v.Dict != nil:
		v.Codes = v.Codes[from:to]
	case width > 0:
		v.Data = v.Data[from*width : to*width]
	case v.Type.Kind == types.KindStruct:
		fields := make([]*Vector, len(v.Children))
		for i, child := range v.Children {
			fields[i] = new(Vector)
			fields[i].Slice(child, from, to)
		}
		v.Children = fields
	default:
		v.Offsets = v.Offsets[from : to+1]
	}
}

// Values returns the values of a flat, fixed-width vector.
func Values[T Fixed](v *Vector) []T { return Reinterpret[T](v) }

// Reinterpret is Values for generic code that knows T to be fixed-width.
func Reinterpret[T any](v *Vector) []T {
	var value T
	data := v.Data[:v.Len*int(unsafe.Sizeof(value))]
	return unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(data))), v.Len)
}

// Resize gives a flat, fixed-width vector n rows. New rows are not NULL, and
// hold anything until the caller fills them.
func (v *Vector) Resize(n int) {
	v.Data = Resized(v.Data, n*v.Type.Width())
	if v.HasNulls() {
		v.Nulls = Extended(v.Nulls[:min(n, v.Len)], n)
	}
	v.Len = n
}

// Resized returns s with length n. Elements that it gains hold anything.
func Resized[T any](s []T, n int) []T {
	if n > cap(s) {
		return grown(s, n)
	}
	return s[:n]
}

func grown[T any](s []T, n int) []T {
	larger := make([]T, n, max(n, 2*cap(s)))
	machine.AdviseHugePages(larger)
	// One long copy cannot be interrupted, and every thread would wait for it when the collector stops the world.
	const step = 1 << 16
	for from := 0; from < len(s); from += step {
		copyStep(larger[from:], s[from:min(from+step, len(s))])
	}
	return larger
}

//go:noinline
func copyStep[T any](dst, src []T) { copy(dst, src) }

// Extended returns s with at least n elements. Those that it gains are zero.
func Extended[T any](s []T, n int) []T {
	had := len(s)
	if n <= had {
		return s
	}
	reused := n <= cap(s)
	s = Resized(s, n)
	if reused {
		clear(s[had:])
	} else {
		writeEachPage(s[had:])
	}
	return s
}

// writeEachPage is for zeros that will be read before they are written. Such a read of fresh
// memory gets the system's shared page of zeros, and the write then has to stop every core to replace it.
func writeEachPage[T any](zeros []T) {
	const pageSize = 4096
	var zero T
	for i := 0; i < len(zeros); i += max(pageSize/int(max(unsafe.Sizeof(zero), 1)), 1) {
		zeros[i] = zero
	}
}

// HasNulls reports whether any row may be NULL.
func (v *Vector) HasNulls() bool { return len(v.Nulls) != 0 }

// IsNull reports whether row i is NULL.
func (v *Vector) IsNull(i int) bool { return len(v.Nulls) != 0 && v.Nulls[i] }

// SetNull marks the existing row i as NULL.
func (v *Vector) SetNull(i int) {
	v.Nulls = Extended(v.Nulls, v.Len)
	v.Nulls[i] = true
	if v.Type.Kind == types.KindStruct && v.Dict == nil {
		for _, field := range v.Children {
			field.SetNull(i)
		}
	}
}

// MergeNulls marks each row of v, which is no struct, that is NULL in any of the others.
func (v *Vector) MergeNulls(others ...*Vector) {
	for _, other := range others {
		switch {
		case !other.HasNulls():
		case !v.HasNulls():
			v.Nulls = append(v.Nulls, other.Nulls...)
		default:
			SetWhere(v.Nulls, other.Nulls, true)
		}
	}
}

// DropUnusedNulls empties Nulls when no row is NULL, so that later steps take their fast paths.
func (v *Vector) DropUnusedNulls() {
	if !AnyMark(v.Nulls) {
		v.Nulls = v.Nulls[:0]
	}
}

// Bit returns 1 for true and 0 for false, without a branch.
func Bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

// Bytes returns row i of a flat string or binary vector. It points into v.
func (v *Vector) Bytes(i int) []byte { return v.Data[v.Offsets[i]:v.Offsets[i+1]] }

// Text is Bytes as a string. It points into v: clone it to keep it past the batch.
func (v *Vector) Text(i int) string {
	b := v.Bytes(i)
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Span returns the rows of Children that make up row i of a flat array or map vector.
func (v *Vector) Span(i int) (from, to int) { return int(v.Offsets[i]), int(v.Offsets[i+1]) }

// Entry returns the flat vector and the row in it that hold row i of v.
func (v *Vector) Entry(i int) (*Vector, int) {
	if v.Dict != nil {
		return v.Dict, int(v.Codes[i])
	}
	return v, i
}

// Size returns the bytes that v holds on to, without its dictionary.
func (v *Vector) Size() int64 {
	size := int64(cap(v.Nulls) + cap(v.Data) + 4*cap(v.Offsets) + 4*cap(v.Codes))
	for _, child := range v.Children {
		size += child.Size()
	}
	return size
}

// offset narrows a position. It panics with a user's error, which workers recover.
func offset(n int) uint32 {
	if n > math.MaxInt32 {
		panic(errTooLarge)
	}
	return uint32(n)
}

var errTooLarge = sqlerr.ExceedLimitLength.New("One column of one batch of rows needs more than 2 GiB.")
