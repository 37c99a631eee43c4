package arrowconv

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/variant"
	"github.com/gsql/gsql/internal/value/vector"
)

// Record returns b as a record batch of the schema that Schema gave for its
// columns. It shares no memory with b, and its memory is the collector's.
func Record(schema *arrow.Schema, b *vector.Batch) arrow.RecordBatch {
	columns := make([]arrow.Array, len(b.Columns))
	for i, column := range b.Columns {
		columns[i] = array.MakeFromData(arrowData(schema.Field(i).Type, column.Clone()))
	}
	return array.NewRecordBatch(schema, columns, int64(b.Len))
}

// arrowData takes over the buffers of the flat vector v.
func arrowData(t arrow.DataType, v *vector.Vector) arrow.ArrayData {
	if t.ID() == arrow.NULL {
		return array.NewData(t, v.Len, []*memory.Buffer{nil}, nil, v.Len, 0)
	}
	if v.Type.Kind == types.KindVariant {
		v = splitVariants(v)
	}
	buffers := []*memory.Buffer{nil}
	nulls := 0
	if vector.AnyMark(v.Nulls) {
		buffers[0] = bitmap(v.Nulls, false)
		nulls = array.UnknownNullCount
	}
	offsets := memory.NewBufferBytes(arrow.Uint32Traits.CastToBytes(v.Offsets))
	var children []arrow.ArrayData
	switch v.Type.Storage() {
	case types.StoreBool:
		buffers = append(buffers, bitmap(vector.Values[bool](v), true))
	case types.StoreBytes:
		buffers = append(buffers, offsets, memory.NewBufferBytes(v.Data))
	case types.StoreArray:
		buffers = append(buffers, offsets)
		children = members(t, v.Children)
	case types.StoreMap:
		entry := t.(*arrow.MapType).Elem()
		entries := array.NewData(entry, v.Children[0].Len, []*memory.Buffer{nil}, members(entry, v.Children), 0, 0)
		buffers = append(buffers, offsets)
		children = []arrow.ArrayData{entries}
	case types.StoreStruct:
		children = members(t, v.Children)
	case types.StoreInterval:
		children = members(t, splitCalendar(v))
	default:
		buffers = append(buffers, memory.NewBufferBytes(widened(v).Data))
	}
	return array.NewData(t, v.Len, buffers, children, nulls, 0)
}

func members(parent arrow.DataType, children []*vector.Vector) []arrow.ArrayData {
	data := make([]arrow.ArrayData, len(children))
	for i, f := range parent.(arrow.NestedType).Fields() {
		data[i] = arrowData(f.Type, children[i])
	}
	return data
}

// bitmap sets the bit of each mark that equals want.
func bitmap(marks []bool, want bool) *memory.Buffer {
	bits := make([]byte, (len(marks)+7)/8)
	for i, mark := range marks {
		bits[i/8] |= byte(vector.Bit(mark == want)) << (i % 8)
	}
	return memory.NewBufferBytes(bits)
}

// widened returns v, with the values of a narrow decimal in 128 bits.
func widened(v *vector.Vector) *vector.Vector {
	if v.Type.Kind != types.KindDecimal || v.Type.Storage() == types.StoreInt128 {
		return v
	}
	wide := vector.New(types.Decimal(types.MaxPrecision, v.Type.Scale))
	wide.Resize(v.Len)
	values := vector.Values[decimal.Int128](wide)
	for i, n := range vector.Values[int64](v) {
		values[i] = decimal.FromInt64(n)
	}
	return wide
}

func splitCalendar(v *vector.Vector) []*vector.Vector {
	parts := vector.New(calendarParts).Children
	for _, interval := range vector.Values[types.Interval](v) {
		vector.Append(parts[0], interval.Months)
		vector.Append(parts[1], interval.Days)
		vector.Append(parts[2], interval.Micros)
	}
	return parts
}

func splitVariants(v *vector.Vector) *vector.Vector {
	parts := vector.New(variant.Parts)
	variant.SplitAll(parts, v)
	for _, part := range parts.Children {
		part.Nulls = nil // the schema promises none
	}
	return parts
}
