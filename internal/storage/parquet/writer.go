package parquet

import (
	"encoding/binary"
	"encoding/json"
	"io"
	"strings"
	"sync"

	"github.com/apache/arrow-go/v18/parquet/schema"

	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/sparkjson"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

const (
	// groupRows keeps row groups small enough to spread over workers and to be skipped by their bounds.
	groupRows = 256 << 10

	createdBy = "gsql version 1"
	// sparkVersion tells every Spark that dates are in the proleptic Gregorian calendar.
	sparkVersionKey, sparkVersion = "org.apache.spark.version", "4.1.0"
)

// writer collects a row group's values, and encodes them when it knows them all.
type writer struct {
	columns []*shredder
	leaves  []*leafBuffer
	rows    int
	slice   vector.Vector
	encoder chunkEncoder
	schema  *schema.Schema
	pairs   [][2]string // the footer's keys and values
	groups  []writtenGroup
	pooled  bool // its buffers come from closedWriters, and go back there
}

// NewWriter returns a writer of one file. It fails on a type that Spark cannot write either.
func NewWriter(w io.Writer, fields []types.Field, o source.Options) (source.Writer, error) {
	parsed, err := parseOptions(o.Values)
	if err != nil {
		return nil, err
	}
	row := types.StructOf(fields...).Plain()
	parsed.timestamps = timestampEncodings[strings.ToLower(o.TimestampType)]
	root, err := rootNode(row, o.Physical, parsed.timestamps)
	if err != nil {
		return nil, err
	}
	sparkSchema, err := json.Marshal(sparkjson.Describe(row, nil))
	if err != nil {
		return nil, err
	}
	out := &writer{
		encoder: chunkEncoder{options: parsed, out: w},
		schema:  schema.NewSchema(root),
		pairs:   [][2]string{{sparkVersionKey, sparkVersion}, {sparkSchemaKey, string(sparkSchema)}},
		pooled:  o.WrittenAtOnce,
	}
	if o.Physical != nil {
		out.pairs = out.pairs[:1] // the schema would have other names than the file
	}
	for _, f := range row.Fields {
		out.columns = append(out.columns, newShredder(f.Type, levels{}.optional(), &out.leaves))
	}
	if out.pooled {
		out.takeBuffers()
	}
	out.encoder.write([]byte(magic))
	return out, out.encoder.err
}

// closedWriters passes buffers from one file to the next, or each partition of a write would grow its own.
// A file that stays open takes no part: it is closed early to free its buffers, so those must be of its own making.
var closedWriters sync.Pool

func (w *writer) takeBuffers() {
	closed, ok := closedWriters.Get().(*writer)
	if !ok {
		return
	}
	w.encoder.dict, w.encoder.page, w.encoder.compressed = closed.encoder.dict, closed.encoder.page, closed.encoder.compressed
	for i, leaf := range w.leaves[:min(len(w.leaves), len(closed.leaves))] {
		if empty := closed.leaves[i]; empty.values.Type == leaf.values.Type {
			leaf.reps, leaf.defs, leaf.values = empty.reps, empty.defs, empty.values
		}
	}
}

func (w *writer) Write(b *vector.Batch) error {
	for from := 0; from < b.Len && w.encoder.err == nil; {
		to := min(b.Len, from+groupRows-w.rows)
		for i, column := range w.columns {
			w.slice.Slice(b.Columns[i], from, to)
			column.addRows(&w.slice)
		}
		w.rows += to - from
		var size int64
		for _, leaf := range w.leaves {
			size += leaf.size()
		}
		from = to
		if w.rows == groupRows || size >= w.encoder.rowGroupBytes {
			w.flush()
		}
	}
	return w.encoder.err
}

func (w *writer) Buffered() int64 {
	size := w.encoder.size()
	for _, leaf := range w.leaves {
		size += leaf.values.Size() + int64(cap(leaf.reps)+cap(leaf.defs))
	}
	return size
}

func (w *writer) flush() {
	if w.rows == 0 || w.encoder.err != nil {
		return
	}
	group := writtenGroup{rows: int64(w.rows)}
	for _, leaf := range w.leaves {
		group.chunks = append(group.chunks, w.encoder.writeChunk(leaf))
		leaf.reset()
	}
	w.rows = 0
	w.groups = append(w.groups, group)
}

func (w *writer) Close() error {
	w.flush()
	footer, err := w.footer()
	if err != nil {
		return err
	}
	w.encoder.write(append(binary.LittleEndian.AppendUint32(footer, uint32(len(footer))), magic...))
	if w.pooled && w.encoder.err == nil {
		w.encoder.out = nil // the pool is not to keep the file alive
		closedWriters.Put(&writer{encoder: w.encoder, leaves: w.leaves})
		w.leaves = nil
		w.encoder = chunkEncoder{err: io.ErrClosedPipe}
		return nil
	}
	return w.encoder.err
}
