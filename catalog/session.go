package catalog

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/internal/storage/store/s3"
)

// Session is one user's view of a warehouse. Its methods may be called concurrently.
type Session struct {
	metastore   Metastore
	warehouse   *Warehouse
	settings    *settings.Settings
	threads     int
	memoryLimit int64
	tidy        sync.Once
	variables   Variables
	// readIncompletely has the identities of the tables of NoteIncompleteRead.
	readIncompletely sync.Map

	mu        sync.Mutex
	database  databaseKey
	temporary map[key]*Object // replaced, never changed
	pathStats map[string]*statistics
}

// The readers of objects together read ahead by one part in windowShare of the memory limit, and each by maxWindowBytes at most.
const windowShare, maxWindowBytes = 16, 32 << 20

// NewSession returns a session in the default database, whose readers suit the given resources. It touches no file.
func NewSession(m Metastore, threads int, memoryLimit int64, mounts ...store.Mount) *Session {
	w := m.warehouse()
	set := settings.New(w.journal.Root)
	objects := s3.New(set.Hadoop, min(memoryLimit/int64(windowShare*max(threads, 1)), maxWindowBytes))
	m = m.through(store.NewRouter(w.local, objects, mounts, w.journal.Root))
	w = m.warehouse()
	return &Session{
		metastore: m, warehouse: w, settings: set, threads: threads, memoryLimit: memoryLimit,
		database: defaultDatabase, temporary: map[key]*Object{}, pathStats: map[string]*statistics{},
	}
}

// Settings returns the session's settings.
func (s *Session) Settings() *settings.Settings { return s.settings }

// ResolvePath returns the absolute form of a path in a statement. A mounted one keeps its prefix.
func (s *Session) ResolvePath(written string) (string, error) {
	return s.warehouse.files.Resolve(written)
}

// Database returns the current database.
func (s *Session) Database() string { return s.current().database }

// Catalog returns the current catalog.
func (s *Session) Catalog() string { return s.current().catalog }

func (s *Session) current() databaseKey {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.database
}

// Names returns the tables and views that can be named from the current database, sorted.
func (s *Session) Names() []string {
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	var keys []key
	_ = s.metastore.read(ctx, func(d definitions) (err error) { // the temporary views are worth listing in any case
		keys, err = allKeys(d, relationKinds...)
		return err
	})
	return visibleNames(keys, s.temporaries(), s.current())
}

func visibleNames(stored []key, temporary map[key]*Object, current databaseKey) []string {
	var names []string
	for _, k := range slices.AppendSeq(stored, maps.Keys(temporary)) {
		if !k.function {
			names = append(names, k.seenFrom(current))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (s *Session) temporaries() map[key]*Object {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.temporary
}

// changeTemporaries lets fn change a copy of the temporary views, and keeps it unless fn fails.
func (s *Session) changeTemporaries(fn func(map[key]*Object) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	changed := maps.Clone(s.temporary)
	if err := fn(changed); err != nil {
		return err
	}
	s.temporary = changed
	return nil
}

// Register makes or replaces a temporary view over rows in memory.
func (s *Session) Register(name string, t source.Table) error {
	view := &Object{Columns: ColumnsOf(t.Schema()), rows: t, ID: journal.NewID()}
	return s.putTemporary(name, false, view, Replace)
}

// Refresh forgets what has been read of any file's metadata.
func (s *Session) Refresh() {
	s.warehouse.footers.Clear()
	s.warehouse.logs.Clear()
}
