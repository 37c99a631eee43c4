package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"slices"

	pq "github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/schema"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/store"
)

const (
	magic          = "PAR1"
	encryptedMagic = "PARE"
	maxSchemaDepth = 300

	badFooter damage = "its footer contradicts itself"
)

// file is what a footer says.
type file struct {
	stored store.File
	path   string
	size   int64
	layout *layout
	groups []rowGroup
}

type rowGroup struct {
	rows   int64
	chunks []chunk // one per leaf
}

// chunk is one leaf column within one row group.
type chunk struct {
	start, size, rawSize int64
	values               int64 // NULLs included
	codec                compress.Compression
	hasDictionary        bool
	hasOtherPages        bool // some data pages are known not to use the dictionary

	min, max        []byte // nil if not written
	legacyOrder     bool   // min and max compare bytes and unsigned numbers as signed
	nulls, distinct int64  // -1 if not written
}

func openFile(ctx context.Context, stored store.File, o options, threads int) (f *file, err error) {
	defer nameFile(&err, stored.Path, inFooter)
	defer catch(&err)
	f = &file{stored: stored, path: stored.Path, size: stored.Size}
	meta := f.parseFooter(f.readFooter(ctx), threads)
	f.layout = newLayout(meta, o)
	f.layout.applyMapping(o.schema, o.physical)
	f.validate(meta.rows)
	f.layout.markBlanks(f.groups)
	return f, nil
}

func (f *file) readFooter(ctx context.Context) []byte {
	handle, err := f.stored.Open(ctx)
	must(err)
	defer func() { _ = handle.Close() }()
	var tail [8]byte
	room := f.size - int64(len(magic)+len(tail))
	require(room >= 0, "it is too short")
	_, err = handle.ReadAt(tail[:], f.size-int64(len(tail)))
	must(err)
	if string(tail[4:]) == encryptedMagic {
		must(errEncrypted)
	}
	require(string(tail[4:]) == magic, "it does not end with "+magic)
	size := int64(binary.LittleEndian.Uint32(tail[:]))
	require(size <= room, "its footer is longer than the file")
	footer := make([]byte, size)
	_, err = handle.ReadAt(footer, f.size-int64(len(tail))-size)
	must(err)
	return footer
}

var errEncrypted = sqlerr.Unsupported("encrypted Parquet files")

// description is what a footer says beside its row groups.
type description struct {
	root      *schema.GroupNode
	rows      int64
	createdBy string
	pairs     map[string]string
}

// parseFooter reads the Thrift struct FileMetaData. arrow-go's package for it allocates some twenty objects
// per chunk, and brings in compute kernels that take longer to initialise than any other library.
func (f *file) parseFooter(footer []byte, threads int) *description {
	const schemaField, rowsField, rowGroupsField, pairsField, createdByField, encryptionField = 2, 3, 4, 5, 6, 8
	d := &description{rows: -1, pairs: map[string]string{}}
	t := newThriftReader(footer)
	t.Struct(func(id int) {
		switch id {
		case schemaField:
			d.root = parseSchema(schemaElements(&t), schema.FromParquet)
		case rowsField:
			d.rows = t.Int()
		case rowGroupsField:
			f.groups = append(f.groups, readRowGroups(&t, threads)...)
		case pairsField:
			t.List(func() { d.readPair(&t) })
		case createdByField:
			d.createdBy = string(t.Bytes())
		case encryptionField:
			must(errEncrypted)
		}
	})
	require(d.root != nil, badFooter)
	return d
}

// readPair reads the Thrift struct KeyValue.
func (d *description) readPair(t *thriftReader) {
	var key, value string
	t.Struct(func(id int) {
		switch id {
		case 1:
			key = string(t.Bytes())
		case 2:
			value = string(t.Bytes())
		}
	})
	if _, repeated := d.pairs[key]; !repeated {
		d.pairs[key] = value
	}
}

// schemaElements returns the bytes of each Thrift struct SchemaElement. It vouches for the counts
// of children, which arrow-go allocates for unchecked.
func schemaElements(t *thriftReader) (elements [][]byte) {
	const childrenField = 5
	awaited := []int64{1}
	t.List(func() {
		require(len(awaited) > 0, badFooter)
		require(len(awaited) <= maxSchemaDepth, "its columns are nested too deeply")
		awaited[len(awaited)-1]--
		from := t.At
		t.Struct(func(id int) {
			if id == childrenField {
				awaited = append(awaited, t.Int())
			}
		})
		elements = append(elements, t.data[from:t.At])
		for len(awaited) > 0 && awaited[len(awaited)-1] == 0 {
			awaited = awaited[:len(awaited)-1]
		}
	})
	require(len(awaited) == 0, badFooter)
	return elements
}

// parseSchema has arrow-go interpret the elements. Their type E is internal to it, and so is inferred from build.
func parseSchema[E any, P interface {
	*E
	thrift.TStruct
}](encoded [][]byte, build func([]*E) (schema.Node, error)) *schema.GroupNode {
	defer func() { // arrow-go panics on some schemas
		if cause := recover(); cause != nil {
			must(fmt.Errorf("%v", cause))
		}
	}()
	input := thrift.NewTMemoryBuffer()
	protocol := thrift.NewTCompactProtocolConf(input, nil)
	elements := make([]*E, len(encoded))
	for i := range elements {
		input.Buffer = bytes.NewBuffer(encoded[i])
		elements[i] = new(E)
		must(P(elements[i]).Read(context.Background(), protocol))
	}
	root, err := build(elements)
	must(err)
	return root.(*schema.GroupNode)
}

// readRowGroup reads the Thrift struct RowGroup, which is expected to be like the earlier ones.
func readRowGroup(t *thriftReader, earlier []rowGroup) rowGroup {
	const chunksField, rowsField, pathField, metadataField = 1, 3, 1, 3
	group := rowGroup{rows: -1}
	if len(earlier) > 0 {
		group.chunks = make([]chunk, 0, len(earlier[len(earlier)-1].chunks))
	}
	t.Struct(func(id int) {
		switch id {
		case rowsField:
			group.rows = t.Int()
		case chunksField:
			t.List(func() {
				group.chunks = append(group.chunks, chunk{values: -1, nulls: -1, distinct: -1})
				t.Struct(func(id int) {
					if id == metadataField {
						group.chunks[len(group.chunks)-1].read(t)
					} else if id == pathField && len(t.Bytes()) > 0 {
						must(sqlerr.Unsupported("Parquet files whose columns lie in other files"))
					}
				})
			})
		}
	})
	return group
}

// read reads the Thrift struct ColumnMetaData.
func (c *chunk) read(t *thriftReader) {
	var dictionary int64
	t.Struct(func(id int) {
		switch id {
		case 2:
			t.List(func() { c.hasDictionary = usesDictionary(pq.Encoding(t.Int())) || c.hasDictionary })
		case 4:
			c.codec = compress.Compression(t.Int())
		case 5:
			c.values = t.Int()
		case 6:
			c.rawSize = t.Int()
		case 7:
			c.size = t.Int()
		case 9:
			c.start = t.Int()
		case 11:
			dictionary = t.Int()
		case 12:
			c.readStatistics(t)
		case 13:
			t.List(func() { c.readPageCount(t) })
		}
	})
	if dictionary > 0 && (dictionary < c.start || c.start == 0) {
		c.start = dictionary
	}
}

func usesDictionary(e pq.Encoding) bool {
	return e == pq.Encodings.PlainDict || e == pq.Encodings.RLEDict
}

// readStatistics reads the Thrift struct Statistics.
func (c *chunk) readStatistics(t *thriftReader) {
	var legacyMin, legacyMax []byte
	t.Struct(func(id int) {
		switch id {
		case 1:
			legacyMax = t.Bytes()
		case 2:
			legacyMin = t.Bytes()
		case 3:
			c.nulls = t.Int()
		case 4:
			c.distinct = t.Int()
		case 5:
			c.max = t.Bytes()
		case 6:
			c.min = t.Bytes()
		}
	})
	if c.min == nil && c.max == nil {
		c.min, c.max, c.legacyOrder = legacyMin, legacyMax, true
	}
}

// readPageCount reads the Thrift struct PageEncodingStats.
func (c *chunk) readPageCount(t *thriftReader) {
	var kind int64
	t.Struct(func(id int) {
		if id == 1 {
			kind = t.Int()
		} else if id == 2 && kind != dictionaryPage && !usesDictionary(pq.Encoding(t.Int())) {
			c.hasOtherPages = true
		}
	})
}

// validate holds the counts of rows against each other, since count(*) trusts
// them without reading a page. It drops the row groups that have no rows.
func (f *file) validate(statedRows int64) {
	const maxGroupRows = 1 << 40
	f.groups = slices.DeleteFunc(f.groups, func(g rowGroup) bool {
		return g.rows == 0 && !slices.ContainsFunc(g.chunks, func(c chunk) bool { return c.values > 0 })
	})
	var rows int64
	for _, group := range f.groups {
		rows += group.rows
		require(group.rows > 0 && group.rows <= maxGroupRows && len(group.chunks) == len(f.layout.leaves), badFooter)
		for i, leaf := range f.layout.leaves {
			c := &group.chunks[i]
			require(c.values == group.rows || leaf.rep > 0 && c.values > group.rows, badFooter)
			require(c.start >= int64(len(magic)) && c.size > 0 && c.size <= f.size-c.start, "a column lies outside the file")
		}
	}
	require(statedRows == rows || statedRows == 0, badFooter) // some writers leave the total at 0
}
