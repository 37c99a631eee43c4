package delta

import (
	"context"
	"maps"
	"net/url"
	"path/filepath"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// ownMark is in the name of each data file that gsql writes.
const ownMark = "gsql-"

// layout says how a table's rows become data files.
type layout struct {
	dataset.Layout
	table *Snapshot
	root  string
	// stored has the indexes of the columns in the files, and order those and then the partition columns.
	stored, order []int
}

func newLayout(s *Snapshot, log *Log, o source.Options) *layout {
	l := &layout{table: s, root: log.Root}
	// In UTC no two timestamps have one text.
	l.Layout = dataset.Layout{
		Store: log.Store, Format: "parquet", InPlace: true, MaxBytes: s.Metadata.fileSize(),
		Options: source.Options{Values: o.Values, Zone: time.UTC},
	}
	for i, c := range s.Columns {
		if c.IsPartition {
			continue
		}
		l.stored = append(l.stored, i)
		l.Options.Schema = append(l.Options.Schema, types.Field{Name: c.Name, Type: c.Type})
		if s.Metadata.ColumnMapping() != "none" {
			l.Options.Physical = append(l.Options.Physical, c.Physical)
		}
	}
	l.order = append(l.order, l.stored...)
	for _, i := range s.partitionIndexes() {
		l.order = append(l.order, i)
		l.Partitions = append(l.Partitions, types.Field{Name: s.Columns[i].Physical.Name, Type: s.Columns[i].Type})
	}
	return l
}

// within returns the layout for a writer of one file at a time, with row groups that fit some memory.
func (l layout) within(memory int64) *layout {
	const buffers, least, usual = 4, 256 << 10, 64 << 20
	l.Streams, l.Options.Values = true, maps.Clone(l.Options.Values)
	l.Options.Values["parquet.block.size"] = strconv.FormatInt(min(max(memory/buffers, least), usual), 10)
	return &l
}

// fileWriter makes data files in their final places. Nobody reads them before a commit names them.
type fileWriter struct {
	*dataset.Writer
	layout *layout
}

// write takes rows that begin with the table's columns.
func (w *fileWriter) write(worker int, b *vector.Batch) error {
	return w.Write(worker, &vector.Batch{Columns: b.Pick(nil, w.layout.order), Len: b.Len})
}

func (w *fileWriter) finish() (files []*File, rows int64, err error) {
	staged, err := w.Finish()
	if err != nil {
		return nil, 0, err
	}
	for _, file := range staged {
		add := &Add{
			Path: strings.ReplaceAll((&url.URL{Path: filepath.ToSlash(file.Path)}).EscapedPath(), "+", "%2B"), Size: file.Bytes,
			ModificationTime: time.Now().UnixMilli(), Stats: w.layout.statistics(file), PartitionValues: map[string]*string{},
		}
		for i, text := range file.PartitionValues() {
			field := w.layout.Partitions[i]
			if add.PartitionValues[field.Name], err = partitionText(text, field); err != nil {
				return nil, 0, err
			}
		}
		files = append(files, &File{Add: add, Location: store.Join(w.layout.root, file.Path)})
		rows += file.Rows
	}
	return files, rows, nil
}

// partitionText turns what a folder's name says into what the log does.
func partitionText(text string, column types.Field) (*string, error) {
	switch {
	case text == "":
		return nil, nil
	case !utf8.ValidString(text):
		return nil, sqlerr.InvalidPartitionValue.New("The log cannot hold the partition value %q, which is not UTF-8.", text)
	case column.Type.Kind == types.KindTimestamp: // without a zone, each reader would take its own
		text = strings.Replace(text, " ", "T", 1) + "Z"
	}
	return &text, nil
}

// discard ends the writer, and removes its files unless they are to be kept.
func (w *fileWriter) discard(ctx context.Context, keep bool) {
	if w.Close(); keep {
		return
	}
	const timeout = 10 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	_, _ = mapConcurrently(ctx, w.Paths(), func(ctx context.Context, path string) (error, error) { // VACUUM takes what stays
		return w.layout.Store.Remove(ctx, path), nil
	})
}
