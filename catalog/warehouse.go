package catalog

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync"
	"weak"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/storage/store"
)

// Warehouse is a folder of definitions and managed tables. Its methods may be called concurrently.
type Warehouse struct {
	*shared
	files *store.Router // a session's own, with its mounts
}

// shared is what the sessions of a process have in common.
type shared struct {
	journal journal.Journal
	local   store.Store
	footers dataset.Cache
	logs    delta.Cache
	caches  caches

	mu       sync.Mutex
	version1 struct { // spares parsing a large file that has not changed
		text []byte
		all  edits
	}
}

// warehouses maps a folder to a weak pointer to what is shared of it.
var warehouses sync.Map

// Open returns the warehouse in a folder, whose caches all sessions of the process share. It touches no file.
func Open(folder string) *Warehouse {
	if absolute, err := filepath.Abs(folder); err == nil {
		folder = absolute
	}
	return share(folder).unmounted()
}

func share(folder string) *shared {
	if known, ok := warehouses.Load(folder); ok {
		if w := known.(weak.Pointer[shared]).Value(); w != nil {
			return w
		}
	}
	j := journal.Journal{Root: folder}
	w := &shared{journal: j, local: &journal.Follower{Store: store.Local{}, Journal: j}}
	pointer := weak.Make(w)
	warehouses.Store(folder, pointer)
	runtime.AddCleanup(w, func(folder string) { warehouses.CompareAndDelete(folder, pointer) }, folder)
	return w
}

func (w *Warehouse) warehouse() *Warehouse  { return w }
func (w *Warehouse) lease() *journal.Lease  { return w.journal.Lease() }
func (w *Warehouse) standIn(string) *Object { return nil }

func (w *Warehouse) log(string) *delta.Snapshot { return nil }

func (w *Warehouse) through(files *store.Router) Metastore {
	return &Warehouse{shared: w.shared, files: files}
}

// exists is true also in the middle of a commit, when the catalog file is away.
func (w *Warehouse) exists(ctx context.Context) bool {
	return slices.ContainsFunc([]string{w.journal.Control(), catalogFile}, func(name string) bool {
		_, err := w.local.Stat(ctx, filepath.Join(w.journal.Root, name))
		return !errors.Is(err, fs.ErrNotExist)
	})
}

func (w *Warehouse) checkWritable(guard dataset.Guard, folder string) error {
	onDisk, err := w.files.OnDisk(folder)
	return cmp.Or(err, w.checkOutsideOwnFiles(onDisk), guard.CheckWritable(folder))
}

// checkOutsideOwnFiles keeps a write from changing the definitions or the journal.
func (w *Warehouse) checkOutsideOwnFiles(folder string) error {
	for _, own := range []string{w.journal.Control(), definitionsFolder} {
		if store.Contains(filepath.Join(w.journal.Root, own), folder) {
			return sqlerr.UnsupportedOverwritePath.New("%s is where the warehouse keeps its own files, so it is not written to.", folder)
		}
	}
	return nil
}

// stored is the definitions on disk.
type stored struct {
	definitions
	// current is set if the files have the present format. Otherwise unmigrated has all definitions.
	current    bool
	unmigrated edits
	tombstones []string
}

// load runs under the lock.
func (w *Warehouse) load(ctx context.Context) (stored, error) {
	path := filepath.Join(w.journal.Root, catalogFile)
	text, err := readIfPresent(ctx, path)
	if text == nil || err != nil {
		return stored{definitions: definitionFiles{ctx, w.journal.Root}}, err
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if known := &w.version1; known.text == nil || !bytes.Equal(text, known.text) {
		var h header
		switch err := json.Unmarshal(text, &h); {
		case err != nil:
			return stored{}, damaged(path, err)
		case h.Version == formatVersion:
			return stored{definitions: definitionFiles{ctx, w.journal.Root}, current: true}, nil
		case h.Version > formatVersion:
			return stored{}, sqlerr.Unsupported("version %d of the catalog format, which %s has", h.Version, path).
				Suggest("This gsql reads versions up to %d. Upgrade it.", formatVersion)
		case h.Version != 1:
			return stored{}, damaged(path, errors.New("it lacks the version"))
		}
		all, err := decodeVersion1(text, w.journal.Root)
		if err != nil {
			return stored{}, damaged(path, err)
		}
		known.text, known.all = text, all
	}
	tombstones, err := w.listTombstones(ctx)
	live := withoutDropped(w.version1.all, tombstones)
	return stored{definitions: overlay{nothing{}, live}, unmigrated: live, tombstones: tombstones}, err
}

func (w *Warehouse) read(ctx context.Context, fn func(definitions) error) error {
	if !w.exists(ctx) {
		return fn(nothing{})
	}
	err := w.journal.Reading(ctx, func() error {
		s, err := w.load(ctx)
		if err != nil {
			return err
		}
		return fn(s)
	})
	return classed(err, sqlerr.FailedReadFile, "Cannot read the warehouse")
}

func (w *Warehouse) update(ctx context.Context, write *journal.Write, fn func(*change) error) error {
	if !w.exists(ctx) {
		// A command that fails or does nothing leaves no folder behind.
		ch := newChange(ctx, w, nothing{})
		if err := fn(ch); err != nil || ch.empty() {
			return err
		}
	}
	return writeError(w.journal.Locked(ctx, func() error {
		s, err := w.load(ctx)
		if err != nil {
			return err
		}
		ch := newChange(ctx, w, s)
		if err := fn(ch); err != nil || ch.refusal != nil || ch.empty() {
			return cmp.Or(err, ch.refusal)
		}
		err = w.commit(ctx, write, s, ch)
		if journal.IsFull(err) && ch.onlyRemoves() {
			err = w.purge(s, ch)
		}
		if err == nil {
			w.followChange(ch)
		}
		return err
	}))
}

// commit stores a change. The first that edits a definition also brings the format up to date.
func (w *Warehouse) commit(ctx context.Context, write *journal.Write, s stored, ch *change) (err error) {
	changed := ch.edits
	if !s.current && !changed.empty() {
		changed = s.unmigrated.then(changed)
		if err := w.upgrade(ch.inside, s); err != nil {
			return err
		}
	}
	if err := storeEdits(ch.inside, changed); err != nil {
		return err
	}
	if write == nil {
		if write, err = w.journal.Begin(ch.location); err != nil {
			return err
		}
		defer write.End()
	}
	return write.Commit(ctx, ch.inside, ch.outside)
}

func (w *Warehouse) upgrade(plan *journal.Plan, s stored) error {
	if !s.unmigrated.empty() && plan.Exists(definitionsFolder) {
		return sqlerr.LocationAlreadyExists.New("The warehouse cannot be upgraded, because %s exists.",
			filepath.Join(w.journal.Root, definitionsFolder)).Suggest("Move it away.")
	}
	for _, name := range s.tombstones {
		if err := plan.Retire(name); err != nil {
			return err
		}
	}
	return createJSON(plan, catalogFile, header{Version: formatVersion})
}

// purge carries out a DROP or TRUNCATE on a disk that has no room even for the list of a commit.
func (w *Warehouse) purge(s stored, ch *change) error {
	if s.current {
		return w.journal.Purge(append(ch.removals, ch.droppedDefinitions()...))
	}
	return w.journal.Purge(append(ch.removals, tombstonesFor(ch.edits, s.unmigrated)...))
}
