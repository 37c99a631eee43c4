package parquet

import "encoding/binary"

// The types of the compact protocol.
const (
	thriftStop = iota
	thriftTrue
	thriftFalse
	thriftByte
	thriftInt16
	thriftInt32
	thriftInt64
	thriftDouble
	thriftBinary
	thriftList
	thriftSet
	thriftMap
	thriftStruct
)

const (
	maxThriftDepth        = 32
	badThrift      damage = "its metadata is malformed"
)

// thriftReader reads the compact protocol without allocating.
type thriftReader struct {
	data []byte
	// At is the number of bytes read. With a field in every third byte, moving a slice instead would show.
	At int
	// pending is the type of the field or element that is next, or thriftStop once it is read.
	pending byte
	depth   int
}

// newThriftReader returns a reader of the struct that data starts with.
func newThriftReader(data []byte) thriftReader {
	return thriftReader{data: data, pending: thriftStruct}
}

func (t *thriftReader) byte() byte {
	require(t.At < len(t.data), cutOff)
	t.At++
	return t.data[t.At-1]
}

func (t *thriftReader) take(n uint64) []byte {
	require(n <= uint64(len(t.data)-t.At), cutOff)
	t.At += int(n)
	return t.data[t.At-int(n) : t.At]
}

func (t *thriftReader) uvarint() uint64 {
	n, size := binary.Uvarint(t.data[t.At:])
	require(size >= 0, longNumber)
	require(size > 0, cutOff)
	t.At += size
	return n
}

func (t *thriftReader) expect(low, high byte) {
	require(t.pending >= low && t.pending <= high, badThrift)
	t.pending = thriftStop
}

func (t *thriftReader) enter(low, high byte) {
	t.expect(low, high)
	t.depth++
	require(t.depth <= maxThriftDepth, badThrift)
}

// Struct calls field with the ID of each field of a struct, and skips those that it does not read.
func (t *thriftReader) Struct(field func(id int)) {
	t.enter(thriftStruct, thriftStruct)
	for id := 0; ; t.skip() {
		header := t.byte()
		if header == thriftStop {
			t.depth--
			return
		}
		id += int(header >> 4)
		if header>>4 == 0 {
			id = int(unzigzag(t.uvarint()))
		}
		t.pending = header & 15
		field(id)
	}
}

// List calls element for each element of a list, and skips those that it does not read.
func (t *thriftReader) List(element func()) {
	t.enter(thriftList, thriftSet)
	header := t.byte()
	size := uint64(header >> 4)
	if size == 15 {
		size = t.uvarint()
	}
	require(size <= uint64(len(t.data)-t.At), cutOff)
	for range size {
		t.pending = max(header&15, thriftByte) // in a list, a boolean takes a byte
		element()
		t.skip()
	}
	t.depth--
}

// Int reads an integer of 16 to 64 bits.
func (t *thriftReader) Int() int64 {
	t.expect(thriftInt16, thriftInt64)
	return unzigzag(t.uvarint())
}

// Bool reads a boolean field.
func (t *thriftReader) Bool() bool {
	value := t.pending == thriftTrue
	t.expect(thriftTrue, thriftFalse)
	return value
}

// Bytes reads a string or binary value. The result points into the input.
func (t *thriftReader) Bytes() []byte {
	t.expect(thriftBinary, thriftBinary)
	return t.take(t.uvarint())
}

// PassTo passes over the struct that is next, whose end is known.
func (t *thriftReader) PassTo(end int) {
	t.expect(thriftStruct, thriftStruct)
	t.At = end
}

// skip passes over the field or element that is next, unless it has been read.
func (t *thriftReader) skip() {
	if t.pending != thriftStop {
		t.skipPending()
	}
}

func (t *thriftReader) skipPending() {
	switch t.pending {
	case thriftTrue, thriftFalse:
	case thriftByte:
		t.byte()
	case thriftInt16, thriftInt32, thriftInt64:
		t.uvarint()
	case thriftDouble:
		t.take(8)
	case thriftBinary:
		t.Bytes()
	case thriftList, thriftSet:
		t.List(func() {})
	case thriftStruct:
		t.Struct(func(int) {})
	default: // Parquet has no maps
		panic(failure{badThrift})
	}
	t.pending = thriftStop
}

// thriftWriter appends a struct in the compact protocol. Field IDs must ascend in steps below 16.
type thriftWriter struct {
	Bytes []byte
	last  int
}

func (w *thriftWriter) field(id int, kind byte) {
	w.Bytes = append(w.Bytes, byte(id-w.last)<<4|kind)
	w.last = id
}

// Int32 writes a field of 32 bits.
func (w *thriftWriter) Int32(id int, value int32) {
	w.field(id, thriftInt32)
	w.integer(int64(value))
}

// Int64 writes a field of 64 bits.
func (w *thriftWriter) Int64(id int, value int64) {
	w.field(id, thriftInt64)
	w.integer(value)
}

// Binary writes a field of bytes or text.
func (w *thriftWriter) Binary(id int, value []byte) {
	w.field(id, thriftBinary)
	w.binary(value)
}

func (w *thriftWriter) integer(value int64) { w.Bytes = binary.AppendVarint(w.Bytes, value) }

func (w *thriftWriter) binary(value []byte) {
	w.Bytes = append(binary.AppendUvarint(w.Bytes, uint64(len(value))), value...)
}

// List starts a field of n elements of a kind, which the caller then writes.
func (w *thriftWriter) List(id int, kind byte, n int) {
	const long = 15
	w.field(id, thriftList)
	w.Bytes = append(w.Bytes, byte(min(n, long))<<4|kind)
	if n >= long {
		w.Bytes = binary.AppendUvarint(w.Bytes, uint64(n))
	}
}

// Structs writes a field of n structs, whose own fields are written by body.
func (w *thriftWriter) Structs(id, n int, body func(i int)) {
	w.List(id, thriftStruct, n)
	for i := range n {
		w.last = 0
		body(i)
		w.End()
	}
	w.last = id
}

// Struct writes a field whose own fields are written by body.
func (w *thriftWriter) Struct(id int, body func()) {
	w.field(id, thriftStruct)
	w.last = 0
	body()
	w.End()
	w.last = id
}

// End closes the struct.
func (w *thriftWriter) End() { w.Bytes = append(w.Bytes, thriftStop) }
