package catalog

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/value/vector"
)

// Object storage has no rename, and changes only one object at a time. So a write
// of plain files is all or nothing there only if it adds one file, or replaces one.

// objectSink is a sink that writes one object. Of the embedded sink it has neither the journal nor the commit.
type objectSink struct {
	*sink
	store  store.Remote
	folder string
	// replaced, if not nil, returns the files that the write is to take the place of.
	replaced func(context.Context) ([]store.Entry, error)
	// marker, if not empty, is put beside the file.
	marker string
	// define, if not nil, follows the file, and gets its partition. If it fails, a file that has replaced none is removed again.
	define func(ctx context.Context, written []string) error
}

// inObjectStore returns nil unless a Location is in an object store.
func (s *Session) inObjectStore(w *sink, location string) *objectSink {
	remote, ok := s.warehouse.files.For(location).(store.Remote)
	if !ok {
		return nil
	}
	w.check = func(ctx context.Context) error {
		if s.warehouse.has(ctx, location) && !s.warehouse.hasFolder(ctx, location) || s.isPattern(ctx, location) {
			return sqlerr.Unsupported("writing to %s, which is not a folder", location)
		}
		return dataset.NewGuard(ctx, s.warehouse.files).CheckWritable(store.Join(location, w.layout.Fixed...))
	}
	w.written = func() { s.warehouse.refreshFolder(location) }
	return &objectSink{sink: w, store: remote, folder: location}
}

func (s *Session) insertObject(w *objectSink, table *Object, in Insertion) (source.Sink, error) {
	if table.Partitions != nil {
		w.define = func(ctx context.Context, written []string) error {
			if len(in.Fixed) == table.PartitionColumns {
				written = append(written, dataset.Partition{Names: in.Fixed}.Name())
			}
			return s.updateObject(ctx, table, func(ch *change, now *Object) error {
				ch.changePartitions(now, nil, written)
				return nil
			})
		}
	}
	switch {
	case in.Columns != nil || len(table.Detached) > 0:
		return nil, notAtomic("changing both the files and the definition of " + table.key.String())
	case in.Mode == Append:
		return w, nil
	case len(in.Fixed) < table.PartitionColumns:
		return nil, notAtomic("overwriting several partitions of " + table.key.String())
	}
	w.layout.KeepEmpty = in.Mode == Overwrite || table.PartitionColumns == 0
	w.replaced = func(ctx context.Context) (entries []store.Entry, err error) {
		listing, err := dataset.ListTable(ctx, s.spec(table, table.folder), table.PartitionFields(), in.Fixed.Matches)
		if err == nil && len(listing.Files) > 0 && table.PartitionColumns > 0 {
			err = s.checkRecovered(table, []dataset.Partition{{Names: in.Fixed}})
		}
		if err != nil {
			return nil, err
		}
		if table.PartitionColumns == 0 && s.isStale(in.Uses, table, listing) {
			return nil, Conflict(table)
		}
		for _, file := range listing.Files {
			entries = append(entries, file.Entry)
		}
		return entries, checkOwnFiles(ctx, table, listing.Files)
	}
	return w, nil
}

// earlierOutput returns the files of a folder that INSERT OVERWRITE DIRECTORY may replace.
func (w *objectSink) earlierOutput(ctx context.Context) ([]store.Entry, error) {
	entries, err := w.store.List(ctx, w.folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	files := slices.DeleteFunc(slices.Clone(entries), func(e store.Entry) bool { return e.Name() == successMarker || e.Name() == quietMarker })
	if len(files) > 0 && len(files) == len(entries) {
		return nil, notAnOutput(w.folder)
	}
	return files, writeError(err)
}

// Begin implements source.Sink.
func (w *objectSink) Begin(ctx context.Context, _ int, memory int64) (source.Transaction, error) {
	if err := w.prepare(ctx); err != nil {
		return nil, err
	}
	t := &objectWrite{Store: w.store, sink: w}
	if w.replaced != nil {
		old, err := w.replaced(ctx)
		if err != nil {
			return nil, err
		}
		if len(old) > 1 || len(old) == 1 && old[0].Kind != store.Regular {
			return nil, notAtomic("replacing several files at " + w.folder)
		}
		t.old = old
	}
	layout := w.layout
	layout.Store, layout.InPlace, layout.Streams = t, true, true
	t.ctx, t.abandon = context.WithCancel(ctx)
	t.files = dataset.NewWriter(ctx, layout, w.folder, journal.NewID(), 1, memory)
	return t, nil
}

// objectWrite is also the store of its writer, in which it holds the one file back until the commit.
type objectWrite struct {
	store.Store
	sink    *objectSink
	old     []store.Entry // one file at most
	files   *dataset.Writer
	ctx     context.Context
	abandon context.CancelFunc

	mu     sync.Mutex
	path   string
	upload io.WriteCloser // nil before the first row, and after the commit
}

type heldOpen struct{ io.Writer }

func (heldOpen) Close() error { return nil }

// Create implements store.Store.
func (t *objectWrite) Create(_ context.Context, path string) (_ io.WriteCloser, err error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.path != "":
		return nil, notAtomic("writing several files or partitions at " + t.sink.folder)
	case len(t.old) == 0:
		t.upload, err = t.sink.store.Create(t.ctx, path)
	case canHold(t.old[0].Name(), filepath.Base(path)):
		t.upload, err = t.sink.store.Replace(t.ctx, t.old[0])
	default:
		err = notAtomic("replacing " + t.old[0].Path + " by a file of another kind")
	}
	t.path = path
	return heldOpen{t.upload}, err
}

// canHold reports whether readers would take a file of the old name for the format and compression that the new name says.
func canHold(old, name string) bool {
	_, extension, _ := strings.Cut(name, ".")
	return strings.HasSuffix(old, "."+extension) || filepath.Ext(old) == ".parquet" && filepath.Ext(name) == ".parquet"
}

// IsSerial implements source.Serial.
func (*objectWrite) IsSerial() {}

func (t *objectWrite) Write(_ int, b *vector.Batch) error { return t.files.Write(0, b) }

func (*objectWrite) StartPart(int, int) error { return nil }

func (t *objectWrite) Commit(ctx context.Context) (source.Written, error) {
	staged, err := t.files.Finish()
	if upload := t.upload; err == nil && upload != nil {
		t.upload = nil
		err = upload.Close()
	}
	if err == nil && t.sink.define != nil {
		written := expr.Map(staged, func(file dataset.Staged) string { return file.Partition().Name() })
		if err = t.sink.define(ctx, written); err != nil && t.path != "" && len(t.old) == 0 {
			err = cmp.Or(err, t.Remove(context.WithoutCancel(ctx), t.path))
		}
	}
	if err == nil && t.sink.marker != "" {
		if err = t.PutIfAbsent(ctx, store.Join(t.sink.folder, t.sink.marker), nil); errors.Is(err, fs.ErrExist) {
			err = nil
		}
	}
	return t.sink.done(staged, t.files, writeError(err))
}

func (t *objectWrite) Close(context.Context) {
	t.abandon()
	t.files.Close()
	if t.upload != nil {
		_ = t.upload.Close() // it is abandoned
	}
}
