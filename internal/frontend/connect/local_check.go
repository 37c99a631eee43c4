package connect

import (
	"encoding/binary"
	"math"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/types"
)

func badStream() *sqlerr.Error { return invalid("Local data is not a valid Arrow stream.") }

// streamCheck holds the counts in an Arrow stream against its size. arrow-go allocates for a count before it
// reads what is counted, so one wrong byte could end the server for lack of memory. An offset out of range panics.
type streamCheck struct {
	// What the stream may yet claim: fields, properties and buffers, and the values of all columns.
	items, values uint64
}

// The places of members in their tables, from Arrow's Message.fbs and Schema.fbs.
const (
	messageKind, messageHeader, messageBodySize, messageProperties = 1, 2, 3, 4
	schemaFields, schemaProperties                                 = 1, 2
	fieldChildren, fieldProperties                                 = 5, 6
	batchLength, batchNodes, batchCompression, batchVariadicCounts = 0, 1, 3, 4
	dictionaryData                                                 = 1
)

func checkStream(stream []byte) {
	const schema, dictionary, batch = 1, 2, 3
	const valuesPerByte, freeValues = 64, 1 << 24 // a column of NULLs takes no bytes
	c := &streamCheck{items: uint64(len(stream)), values: valuesPerByte*uint64(len(stream)) + freeValues}
	for len(stream) > 0 {
		size := binary.LittleEndian.Uint32(stream)
		if stream = stream[4:]; size == math.MaxUint32 { // a marker before the size
			size, stream = binary.LittleEndian.Uint32(stream), stream[4:]
		}
		if size == 0 {
			return
		}
		rest := stream[size:]
		message := flatTable{flatbuffers.Table{Bytes: stream[:size:size]}}.at(0)
		c.list(message, messageProperties)
		switch header := message.at(message.member(messageHeader)); message.GetByteSlot(slot(messageKind), 0) {
		case schema:
			c.fields(header, schemaFields, schemaProperties, 0)
		case dictionary:
			c.batch(header.at(header.member(dictionaryData)))
		case batch:
			c.batch(header)
		}
		stream = rest[message.GetInt64Slot(slot(messageBodySize), 0):]
	}
}

// checkColumns holds lengths and offsets against the buffers.
func checkColumns(fields []types.Field, rows arrow.RecordBatch) {
	for i, f := range fields {
		// arrow-go's check refuses every array of the null type that its reader makes.
		if !f.Type.Contains(types.KindNull) && array.ValidateFull(rows.Column(i)) != nil || int64(rows.Column(i).Len()) != rows.NumRows() {
			panic(badStream())
		}
	}
}

func spend(budget *uint64, count uint64) {
	if count > *budget {
		panic(badStream())
	}
	*budget -= count
}

// list returns where the items of a member start, and how many they are.
func (c *streamCheck) list(t flatTable, member int) (start, count flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(slot(member)))
	if offset == 0 {
		return 0, 0
	}
	count = flatbuffers.UOffsetT(t.VectorLen(offset))
	spend(&c.items, uint64(count))
	return t.Vector(offset), count
}

func (c *streamCheck) fields(parent flatTable, children, properties, depth int) {
	const deepest = 1000 // offsets may also lead in a circle
	if depth > deepest {
		panic(badStream())
	}
	c.list(parent, properties)
	start, count := c.list(parent, children)
	for i := range count {
		c.fields(parent.at(start+i*flatbuffers.SizeUOffsetT), fieldChildren, fieldProperties, depth+1)
	}
}

func (c *streamCheck) batch(t flatTable) {
	const nodeSize = 16 // a length and a count of NULLs
	if t.Offset(slot(batchCompression)) != 0 {
		panic(sqlerr.Unsupported("local data in a compressed Arrow stream"))
	}
	spend(&c.values, t.GetUint64Slot(slot(batchLength), 0))
	start, count := c.list(t, batchNodes)
	for i := range count {
		spend(&c.values, t.GetUint64(start+i*nodeSize))
	}
	start, count = c.list(t, batchVariadicCounts)
	for i := range count {
		spend(&c.items, t.GetUint64(start+i*flatbuffers.SizeUint64))
	}
}

type flatTable struct{ flatbuffers.Table }

func slot(member int) flatbuffers.VOffsetT {
	return flatbuffers.VOffsetT((flatbuffers.VtableMetadataFields + member) * flatbuffers.SizeVOffsetT)
}

// member returns the position of one that must be there.
func (t flatTable) member(member int) flatbuffers.UOffsetT {
	offset := t.Offset(slot(member))
	if offset == 0 {
		panic(badStream())
	}
	return t.Pos + flatbuffers.UOffsetT(offset)
}

// at returns the table that the offset at a position leads to.
func (t flatTable) at(position flatbuffers.UOffsetT) flatTable {
	return flatTable{flatbuffers.Table{Bytes: t.Bytes, Pos: t.Indirect(position)}}
}
