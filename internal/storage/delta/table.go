package delta

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/stats"
)

// Name is that of the format.
const Name = "delta"

// Table is the rows of a snapshot.
type Table struct {
	*Snapshot
	options source.Options
	footers *dataset.Cache
	schema  []types.Field
	// byFile has, for each column that data files do not hold, its value in each file. It is nil for the others.
	byFile [][]any
	origin *source.Origin // nil unless the table is from WithOrigin
	scans  *scans
}

// Table returns the rows of the snapshot, read with the zone and the resources of o. It opens no data file.
func (s *Snapshot) Table(o source.Options, footers *dataset.Cache) (*Table, error) {
	t := &Table{Snapshot: s, options: o, footers: footers, scans: &scans{}, byFile: make([][]any, len(s.Columns))}
	t.options.Values, t.options.Physical, t.options.Schema = nil, nil, []types.Field{}
	for i, c := range s.Columns {
		field := c.Field
		field.NotNull = false // the engine would rely on it, and files need not keep the promise
		t.schema = append(t.schema, field)
		if c.IsPartition {
			var err error
			if t.byFile[i], err = t.partitionValues(c); err != nil {
				return nil, err
			}
			continue
		}
		t.options.Schema = append(t.options.Schema, field)
		if s.Metadata.ColumnMapping() != "none" {
			t.options.Physical = append(t.options.Physical, c.Physical)
		}
	}
	return t, nil
}

func (t *Table) partitionValues(c Column) ([]any, error) {
	values, parsed := make([]any, len(t.Files)), map[string]any{"": nil}
	for i, f := range t.Files {
		text := f.partitionText(c.Physical.Name)
		value, known := parsed[text]
		if !known {
			var err error
			if value, err = parseValue(text, c.Type, t.options.Zone); err != nil {
				return nil, sqlerr.InvalidPartitionValue.New("The log gives %s the value %q for `%s`, which is of type %s.",
					f.Location, text, c.Name, c.Type.SQL())
			}
			parsed[text] = value
		}
		values[i] = value
	}
	return values, nil
}

// partitionText returns "" for NULL.
func (f *File) partitionText(name string) string {
	text, found := f.PartitionValues[name]
	if !found {
		for key, other := range f.PartitionValues {
			if strings.EqualFold(key, name) {
				text = other
			}
		}
	}
	if text == nil {
		return ""
	}
	return *text
}

// Format implements source.Table.
func (t *Table) Format() string { return Name }

// Schema implements source.Table.
func (t *Table) Schema() []types.Field { return t.schema }

// FileBytes implements source.Stored.
func (t *Table) FileBytes(files []uint32) (total int64) {
	if files == nil {
		return t.Bytes()
	}
	for _, i := range files {
		total += t.Files[i].Size
	}
	return total
}

// PartitionColumns implements source.Stored.
func (t *Table) PartitionColumns() (indexes []int) {
	for i, c := range t.Columns {
		if c.IsPartition {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// Fingerprint changes with the rows.
func (t *Table) Fingerprint() string { return fmt.Sprintf("%s@%d", t.Metadata.ID, t.Version) }

// Partitions implements source.Table. Its rows are the snapshot's Files.
func (t *Table) Partitions() *source.Partitions {
	p := &source.Partitions{Values: &vector.Batch{Len: len(t.Files)}, Range: t.fileRange}
	for i, values := range t.byFile {
		if values != nil {
			p.Columns = append(p.Columns, i)
			p.Values.Columns = append(p.Values.Columns, vector.Of(t.schema[i].Type, values...))
		}
	}
	return p
}

// WithOrigin implements source.Traceable.
func (t *Table) WithOrigin() (source.Table, source.Origin) {
	if t.origin != nil {
		return t, *t.origin
	}
	entries := make([]store.Entry, len(t.Files))
	for i, f := range t.Files {
		entries[i] = store.Entry{Path: f.Location, Size: f.Size, Modified: time.UnixMilli(f.ModificationTime).UnixNano()}
	}
	fields, byFile, origin := dataset.OriginColumns(len(t.schema), entries)
	fields = append(fields, dataset.RowIndex())
	origin.Metadata = append(origin.Metadata, len(t.schema)+len(byFile))
	wider := *t
	wider.schema, wider.byFile, wider.origin = slices.Concat(t.schema, fields), slices.Concat(t.byFile, byFile), &origin
	return &wider, origin
}

func (t *Table) fileRange(file, column int) stats.Range {
	if column == len(t.byFile) {
		return stats.Range{} // row_index
	}
	if values := t.byFile[column]; values != nil {
		return stats.Range{Min: values[file], Max: values[file], NoNulls: values[file] != nil, AllNull: values[file] == nil}
	}
	return t.Files[file].Range(t.Columns[column])
}

// Plan implements source.Table. It reads nothing: the scan opens the footers when its splits are first needed.
func (t *Table) Plan(ctx context.Context, picked []uint32) (source.Scan, error) {
	if picked == nil {
		picked = make([]uint32, len(t.Files))
		for i := range picked {
			picked[i] = uint32(i)
		}
	}
	open := sync.OnceValues(func() (source.Scan, error) { return t.open(ctx, picked) })
	return &scan{table: t, picked: picked, schema: t.schema, open: open, summaries: &sync.Map{}}, nil
}

func (t *Table) open(ctx context.Context, picked []uint32) (source.Scan, error) {
	if len(picked) == 0 {
		return dataset.NewScan(t.schema, t.byFile, picked, nil), nil
	}
	files, err := t.openFiles(ctx, picked)
	if err != nil {
		return nil, err
	}
	return dataset.NewScan(t.schema, t.byFile, picked, files), nil
}

func (t *Table) openFiles(ctx context.Context, picked []uint32) (source.Files, error) {
	files := make([]*File, len(picked))
	for i, index := range picked {
		files[i] = t.Files[index]
	}
	stored, err := mapConcurrently(ctx, files, func(ctx context.Context, f *File) (store.File, error) {
		return t.Log.file(ctx, f.Location, f.Size)
	})
	if err != nil {
		return nil, err
	}
	opened, err := t.footers.OpenFiles(ctx, dataset.Spec{Store: t.Log.Store, Path: t.Log.Root, Format: "parquet", Options: t.options}, stored)
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(files, func(f *File) bool { return f.deletedCount() > 0 || f.DeletionVector != nil }) {
		opened = liveRows{Files: opened, snapshot: t.Snapshot, files: files}
	}
	return opened, nil
}

// of returns a table that has the same definition and other files.
func (t *Table) of(files []*File) (*Table, error) {
	s := *t.Snapshot
	s.Files = files
	return s.Table(t.options, t.footers)
}

// partitionKey is the same for the files of one partition, however their writers spell it.
func (t *Table) partitionKey(file int) string {
	var key []byte
	for i, c := range t.Columns {
		if c.IsPartition {
			key = vector.AppendKey(key, vector.Of(c.Type, t.byFile[i][file]), 0)
		}
	}
	return string(key)
}

func (t *Table) hasValues(file int, values map[int]any) bool {
	for column, value := range values {
		if own := t.byFile[column][file]; (own == nil) != (value == nil) || own != nil && vector.CompareValues(own, value) != 0 {
			return false
		}
	}
	return true
}
