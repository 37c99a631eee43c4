// Package memory is a table of batches that are held in memory, or that its owner has put elsewhere.
package memory

import (
	"context"
	"strings"

	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/stats"
)

// splitRows cuts a large batch up, so that several workers can read it.
const splitRows = 128 << 10

// Table is a source.Scan. It must not be added to once it is read.
type Table struct {
	fields   []types.Field
	splits   []split
	rows     int
	bytes    []int64   // of each column
	distinct []float64 // likewise; 0 if unknown
	loaded   []int64   // likewise, the most that a reader holds of a batch that is elsewhere
}

type split struct {
	batch    *vector.Batch
	load     Loader // if batch is nil
	from, to int
}

// Loader returns a column of a batch that is not in memory. scratch is the reader's own for that column, and starts as the zero Batch.
type Loader func(column int, scratch *vector.Batch) (*vector.Vector, error)

// New returns a table without rows.
func New(fields []types.Field) *Table {
	n := len(fields)
	return &Table{fields: fields, bytes: make([]int64, n), distinct: make([]float64, n), loaded: make([]int64, n)}
}

// Add takes over a batch of flat vectors.
func (t *Table) Add(b *vector.Batch) {
	for from := 0; from < b.Len; from += splitRows {
		t.splits = append(t.splits, split{batch: b, from: from, to: min(from+splitRows, b.Len)})
	}
	t.count(b)
}

// AddElsewhere adds the rows of b, which load will give back.
func (t *Table) AddElsewhere(b *vector.Batch, load Loader) {
	t.splits = append(t.splits, split{load: load, to: b.Len})
	for c, column := range b.Columns {
		t.loaded[c] = max(t.loaded[c], column.Size())
	}
	t.count(b)
}

func (t *Table) count(b *vector.Batch) {
	for c, column := range b.Columns {
		t.bytes[c] += column.Size()
	}
	t.rows += b.Len
}

// SetDistinct gives each column an estimate of its distinct values.
func (t *Table) SetDistinct(estimates []float64) { t.distinct = estimates }

// Label returns the first columns, by which a reader of a plan can know rows that have no name.
func Label(fields []types.Field) string {
	const shown = 3
	names := types.FieldNames(fields)
	if len(names) > shown {
		names = append(names[:shown], "..")
	}
	return "[" + strings.Join(names, ", ") + "]"
}

// Format implements source.Table.
func (t *Table) Format() string { return "memory" }

// Partitions implements source.Table.
func (t *Table) Partitions() *source.Partitions { return nil }

// Plan implements source.Table.
func (t *Table) Plan(context.Context, []uint32) (source.Scan, error) { return t, nil }

// Schema implements source.Scan.
func (t *Table) Schema() []types.Field { return t.fields }

// Rows implements source.Scan.
func (t *Table) Rows() (float64, stats.Origin) { return float64(t.rows), stats.Exact }

// ColumnStats implements source.Scan.
func (t *Table) ColumnStats(column int) stats.Column {
	return stats.Column{Width: float64(t.bytes[column]) / float64(max(t.rows, 1)), Distinct: min(t.distinct[column], float64(t.rows))}
}

// Splits implements source.Scan.
func (t *Table) Splits() int { return len(t.splits) }

// Range implements source.Scan.
func (t *Table) Range(_, _ int) stats.Range { return stats.Range{} }

// ReaderMemory implements source.Scan. Rows that are in memory are only lent out.
func (t *Table) ReaderMemory(columns []int) (bytes int64) {
	for _, c := range columns {
		bytes += t.loaded[c]
	}
	return bytes
}

// NewReader implements source.Scan.
func (t *Table) NewReader(columns []int, batchSize int) source.Reader {
	r := &reader{table: t, batchSize: batchSize, views: map[int]*view{}}
	for _, c := range columns {
		r.views[c] = &view{all: vector.New(t.fields[c].Type), selected: vector.New(t.fields[c].Type)}
	}
	return r
}

type reader struct {
	table     *Table
	batchSize int
	views     map[int]*view
	split     split
	from, to  int // the current batch
}

type view struct {
	all, selected *vector.Vector
	whole         *vector.Vector // the column of the split; nil until it is read
	scratch       vector.Batch
}

func (r *reader) Open(ctx context.Context, split int) error {
	r.split = r.table.splits[split]
	r.to = r.split.from
	for _, v := range r.views {
		v.whole = nil
	}
	return ctx.Err()
}

func (r *reader) Next() (int, error) {
	r.from, r.to = r.to, min(r.to+r.batchSize, r.split.to)
	return r.to - r.from, nil
}

func (r *reader) Read(column int, rows []uint32) (_ *vector.Vector, err error) {
	v := r.views[column]
	if r.split.batch != nil {
		v.whole = r.split.batch.Columns[column]
	} else if v.whole == nil {
		if v.whole, err = r.split.load(column, &v.scratch); err != nil {
			return nil, err
		}
	}
	v.all.Slice(v.whole, r.from, r.to)
	if rows == nil {
		return v.all, nil
	}
	v.selected.Select(v.all, rows)
	return v.selected, nil
}

func (r *reader) Close() error { return nil }

// IsColumnar implements source.Scan.
func (t *Table) IsColumnar() bool { return true }
