// Package parquet reads and writes Parquet files.
//
// arrow-go interprets schemas and supplies the rarer codecs.
// Pages are decoded and encoded here, in buffers that are used again and again,
// and dictionary codes are handed to the engine as they are.
package parquet

import (
	"cmp"
	"context"
	"reflect"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/stats"
)

type table struct {
	schema  []types.Field
	merged  bool // the schema is that of all files, and not declared
	zone    *time.Location
	files   []*file
	groups  []fileGroup
	splits  []split
	casing  types.Casing
	rows    int64
	columns []*columnFacts
	parts   []source.Part // the last columns
	// readerBudget is what one reader may hold before it reads in stripes, or 0 for any amount.
	readerBudget int64
	remote       *remote // nil for local files
}

type fileGroup struct {
	*rowGroup
	file     int
	firstRow int64 // in its file
}

// Open reads the footers of the files, and keeps none of them open. Without a
// declared schema, the table has the columns of all files, matched by name.
func Open(ctx context.Context, files []store.File, o source.Options) (source.Files, error) {
	parsed, err := parseOptions(o.Values)
	if err != nil {
		return nil, err
	}
	t := &table{zone: cmp.Or(o.Zone, time.UTC), casing: o.Casing, readerBudget: o.MemoryLimit / readerShare}
	parsed.binaryAsString = o.BinaryAsString
	parsed.schema, parsed.physical = o.Schema, o.Physical
	threads := max(o.Threads, 1)
	t.remote = newRemote(files, o.MemoryLimit, threads)
	if t.files, err = openFiles(ctx, files, parsed, store.Concurrency(files, threads)); err != nil {
		return nil, err
	}
	for _, f := range o.Schema {
		t.schema = append(t.schema, types.Field{Name: f.Name, Type: f.Type.Plain()})
	}
	if o.Schema == nil {
		sources := t.files
		if !parsed.mergeSchema {
			sources = sources[:min(len(sources), 1)]
		}
		t.merged = parsed.mergeSchema
		if t.schema, err = inferSchema(sources, t.zone, t.casing); err != nil {
			return nil, err
		}
	}
	for range t.schema {
		t.columns = append(t.columns, &columnFacts{})
	}
	for i, f := range t.files {
		before := t.rows
		for g := range f.groups {
			t.groups = append(t.groups, fileGroup{&f.groups[g], i, t.rows - before})
			t.rows += f.groups[g].rows
		}
	}
	t.cutSplits(threads)
	return t, nil
}

func openFiles(ctx context.Context, stored []store.File, o options, threads int) (files []*file, err error) {
	defer sqlerr.Recover(&err)
	if len(stored) == 1 { // which is read sooner than another thread wakes
		f, err := openFile(ctx, stored[0], o, threads)
		return []*file{f}, err
	}
	files = make([]*file, len(stored))
	workers, ctx := errgroup.WithContext(ctx)
	for first := range min(threads, len(stored)) {
		workers.Go(func() (err error) {
			defer sqlerr.Recover(&err)
			for i := first; i < len(stored) && err == nil; i += threads {
				files[i], err = openFile(ctx, stored[i], o, 1)
				err = cmp.Or(err, ctx.Err())
			}
			return err
		})
	}
	if err := workers.Wait(); err != nil {
		return nil, err
	}
	// Neighbours that are alike share a layout, so that readers keep their decoders.
	for i := 1; i < len(files); i++ {
		if reflect.DeepEqual(files[i].layout, files[i-1].layout) {
			files[i].layout = files[i-1].layout
		}
	}
	return files, nil
}

func (t *table) Schema() []types.Field         { return t.schema }
func (t *table) Rows() (float64, stats.Origin) { return float64(t.rows), stats.Footer }
func (t *table) IsColumnar() bool              { return true }
func (t *table) Splits() int                   { return len(t.splits) }
func (t *table) File(split int) int            { return t.groups[t.splits[split].group].file }

// FirstRow implements source.Numbered.
func (t *table) FirstRow(split int) int64 {
	return t.groups[t.splits[split].group].firstRow + t.splits[split].from
}
