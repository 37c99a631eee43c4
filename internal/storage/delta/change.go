package delta

import (
	"bytes"
	"context"
	"slices"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/vector"
)

// removals are the rows that a Change takes out of a table.
type removals struct {
	table   *Table
	byPath  map[string]int // the index of a file, by its _metadata.file_path
	workers []remover
	hasFeed bool
}

type remover struct {
	rows, updated    map[int]*roaring64.Bitmap // by file; the second is only for a feed
	kinds            []uint32                  // of the written rows, likewise
	count, rewritten int64                     // of all removed rows, and of those that come with a new one
	writes           []uint32
	written          *vector.Batch
	index, flag      vector.Vector
}

func newRemovals(t *Table, workers int, hasFeed bool) *removals {
	r := &removals{table: t, hasFeed: hasFeed, byPath: make(map[string]int, len(t.Files)), workers: make([]remover, workers)}
	wider, origin := t.WithOrigin()
	for i, path := range wider.(*Table).byFile[origin.Metadata[0]] {
		r.byPath[path.(string)] = i
	}
	for i := range r.workers {
		r.workers[i].rows, r.workers[i].updated = map[int]*roaring64.Bitmap{}, map[int]*roaring64.Bitmap{}
	}
	return r
}

// take notes the rows that a batch removes, and returns those that it writes.
func (r *removals) take(worker int, b *vector.Batch) (*vector.Batch, error) {
	w, n := &r.workers[worker], len(r.table.Columns)
	w.index.Type, w.flag.Type = b.Columns[n+1].Type, b.Columns[n+2].Type
	paths := b.Columns[n]
	indexes, flags := vector.Values[int64](b.Columns[n+1].Flat(&w.index)), vector.Values[bool](b.Columns[n+2].Flat(&w.flag))
	var last []byte
	var rows, updated *roaring64.Bitmap
	w.kinds = w.kinds[:0]
	for i := range b.Len {
		if r.hasFeed && flags[i] {
			w.kinds = append(w.kinds, [...]uint32{postimage, inserted}[vector.Bit(paths.IsNull(i))])
		}
		if paths.IsNull(i) {
			continue
		}
		flat, entry := paths.Entry(i)
		if path := flat.Bytes(entry); rows == nil || !bytes.Equal(path, last) {
			file, found := r.byPath[string(path)]
			if !found {
				return nil, sqlerr.Internal("%s is not a file of the table.", path)
			}
			if w.rows[file] == nil {
				w.rows[file], w.updated[file] = roaring64.New(), roaring64.New()
			}
			last, rows, updated = path, w.rows[file], w.updated[file]
		}
		rows.Add(uint64(indexes[i]))
		if r.hasFeed && flags[i] {
			updated.Add(uint64(indexes[i]))
		}
		w.count++
		w.rewritten += int64(vector.Bit(flags[i]))
	}
	own := &vector.Batch{Columns: b.Columns[:n], Len: b.Len}
	if w.writes = vector.Matching(w.writes[:0], flags[:b.Len], true); len(w.writes) == b.Len {
		return own, nil
	}
	if w.written == nil {
		w.written = &vector.Batch{}
		for _, c := range r.table.Columns {
			w.written.Columns = append(w.written.Columns, vector.New(c.Type))
		}
	}
	w.written.Reset()
	if len(w.writes) > 0 {
		w.written.AppendRows(own, w.writes)
	}
	return w.written, nil
}

// of joins what the workers have of a file in one of their sets.
func (r *removals) of(file int, set func(*remover) map[int]*roaring64.Bitmap) *roaring64.Bitmap {
	all := roaring64.New()
	for w := range r.workers {
		if rows := set(&r.workers[w])[file]; rows != nil {
			all.Or(rows)
		}
	}
	return all
}

// touched returns the files that lose rows, each with those.
func (r *removals) touched() (files []*File, distinct int64) {
	for i, f := range r.table.Files {
		if dropped := r.of(i, func(w *remover) map[int]*roaring64.Bitmap { return w.rows }); !dropped.IsEmpty() {
			files = append(files, &File{Add: f.Add, Location: f.Location, dropped: dropped})
			distinct += int64(dropped.GetCardinality())
		}
	}
	return files, distinct
}

// rewrite removes the touched files, and copies what is left of them.
func (t *transaction) rewrite(ctx context.Context) error {
	c := &t.commit
	var removed, count, updated int64
	c.removed, removed = t.removals.touched()
	for i := range t.removals.workers {
		count += t.removals.workers[i].count
		updated += t.removals.workers[i].rewritten
	}
	if count > removed && !t.write.MayRepeat {
		return sqlerr.DeltaMultipleSourceRowMatchingTargetRowInMerge.
			New("Several source rows would change one row of %s, so nothing was changed.", t.write.Name).
			Suggest("Keep one source row for each key, as with QUALIFY or row_number().")
	}
	if removed > 0 {
		if err := c.Base.checkRemovable(); err != nil {
			return err
		}
	}
	copied, err := t.copySurvivors(ctx)
	if err == nil && t.feed != nil {
		err = t.finishFeed(ctx)
	}
	names := [...]string{"numUpdatedRows", "numDeletedRows", "numInsertedRows", "numCopiedRows"}
	if c.Operation == "MERGE" {
		names = [...]string{"numTargetRowsUpdated", "numTargetRowsDeleted", "numTargetRowsInserted", "numTargetRowsCopied"}
	}
	changed := Changed{Updated: updated, Deleted: removed - updated, Inserted: c.metrics["numOutputRows"] - updated}
	t.write.Changed = changed
	for i, n := range []int64{changed.Updated, changed.Deleted, changed.Inserted, copied} {
		c.metrics[names[i]] = n
	}
	c.metrics["numOutputRows"] += copied
	return err
}

func (t *transaction) copySurvivors(ctx context.Context) (rows int64, err error) {
	rest, err := t.write.Table.of(slices.DeleteFunc(slices.Clone(t.commit.removed), func(f *File) bool {
		left, known := f.Rows()
		return known && left == 0
	}))
	if err != nil {
		return 0, err
	}
	// Only small files are joined, so that the others keep their narrow ranges.
	const smallFile = 4 << 20
	files, rows, err := t.copy(ctx, copying{from: rest, bins: rest.bins(smallFile), layout: t.fresh.layout, mayCut: true})
	t.commit.added = append(files, t.commit.added...)
	return rows, err
}
