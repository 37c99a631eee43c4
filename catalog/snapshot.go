package catalog

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/stats"
)

// Snapshot is what one statement sees. Each name keeps the definition and the files that
// it first had, even if another process replaces them. Its methods may be called concurrently.
type Snapshot struct {
	session *Session

	mu       sync.Mutex
	lease    *journal.Lease
	pinned   map[pin]*Relation
	routines map[pin]*Routine
	caches   cacheReads
}

// pin names a relation: by an object's key, or by a path and how it is read.
type pin struct {
	key          key
	format, path string
	past         *namespace
}

// Relation is what a name in FROM stands for: rows, or a query. A snapshot has one for each table or view.
type Relation struct {
	Name      []string // catalog, database and table; for a temporary view just its name
	Temporary bool
	// Indirect marks, in a dry run, what is reached only through a query that stands for a table.
	Indirect bool
	Table    source.Table // nil for a view, unless that stands for the rows of a Delta table in a dry run
	View     *View
	// Declared stands for Table in plans that are not run, if its properties give its size.
	Declared source.Table
	// TracksPartitions is set for a partitioned table of the catalog.
	TracksPartitions bool
	// Fingerprint changes with the names, sizes and times of the files. It is empty for a view.
	Fingerprint string
	// Stats and StatsFingerprint are as given to SetStats. The caller decides if they still hold.
	Stats            *stats.Table
	StatsFingerprint string
	// Log is that of a Delta table, and nil for anything else.
	Log *delta.Log
	// Cache is nil unless CACHE TABLE has named the relation.
	Cache *Cache
	// Unrecovered are the folders of a table that look like partitions, but have not been added to it.
	Unrecovered []string

	identity string // as Object.identity
	origin   origin
	listing  *dataset.Listing // nil unless the rows are plain files
	isCached bool             // a cache has given the listing

	travelled bool // a version of the Log has been asked for
	managed   bool // DROP and RENAME move the Log
	pretended bool // a dry run has changed the Log
}

// Snapshot starts a statement. The session's first also clears up after any process that died while writing.
func (s *Session) Snapshot(ctx context.Context) *Snapshot {
	s.tidy.Do(func() {
		_ = s.warehouse.journal.Tidy(ctx) // a statement that needs the warehouse reports the same error
	})
	return &Snapshot{session: s, pinned: map[pin]*Relation{}, routines: map[pin]*Routine{}}
}

// Release ends the statement, after its last row. It may be called more than once.
func (sn *Snapshot) Release(ctx context.Context) {
	sn.mu.Lock()
	defer sn.mu.Unlock()
	if sn.lease != nil {
		sn.lease.Release(ctx)
	}
	sn.lease = nil
	sn.caches.end()
	clear(sn.pinned)
	clear(sn.routines)
}

// Settings returns those of the session.
func (sn *Snapshot) Settings() *settings.Settings { return sn.session.settings }

func newPin(from *Scope) pin {
	if from == nil {
		return pin{}
	}
	return pin{past: from.past}
}

// Lookup returns what a name in FROM stands for: a temporary view, a table or view of the warehouse, or format.`path`.
func (sn *Snapshot) Lookup(ctx context.Context, name []string, from *Scope) (*Relation, error) {
	sn.mu.Lock()
	defer sn.mu.Unlock()
	s := sn.session
	p := newPin(from)
	if s.findTemporary(name, from) == nil {
		p.key, _ = qualify(name, s.databaseIn(from)) // find reports a bad name
		if r := sn.pinned[p]; r != nil && cmp.Or(sn.caches.within...) == nil {
			return r, nil
		}
	}
	var found *Object
	var cached *Relation
	var cache *Cache
	var listing *dataset.Listing
	err := s.find(ctx, name, from, func(o *Object) (err error) {
		found, cache = o, s.namedCache(o.identity())
		cached = sn.caches.files(o.origin(), cache)
		if o.Query != nil || o.Temporary() || o.IsDelta() {
			return nil
		}
		if sn.lease == nil { // under the warehouse's lock
			sn.lease = s.metastore.lease()
		}
		if cached == nil {
			listing, err = s.list(ctx, o)
		}
		return err
	})
	switch {
	case err != nil:
		return nil, err
	case cached != nil:
		cached.Name = found.Name()
		return found.Stats.attach(cached), nil
	case found == nil && IsPath(name):
		return sn.openPath(ctx, name, &Object{Format: strings.ToLower(name[0])}, name[1], from)
	case found == nil:
		return nil, s.notFound(ctx, name, from)
	}
	p.key = found.key
	return sn.pin(p, func() (*Relation, error) { return s.relation(ctx, found, listing, cache, from) })
}

func (sn *Snapshot) pin(p pin, open func() (*Relation, error)) (*Relation, error) {
	if r := sn.pinned[p]; r != nil {
		return r, nil
	}
	r, err := open()
	if err != nil {
		return nil, err
	}
	sn.pinned[p] = r
	return r, nil
}

// OpenPath returns the rows of FROM 'path', whose format and layout are found from the files.
func (sn *Snapshot) OpenPath(ctx context.Context, path string, from *Scope) (*Relation, error) {
	return sn.OpenFiles(ctx, path, &Object{}, from)
}

// OpenFiles is OpenPath with the Format, Options and Columns of files, where it has them.
func (sn *Snapshot) OpenFiles(ctx context.Context, path string, files *Object, from *Scope) (*Relation, error) {
	sn.mu.Lock()
	defer sn.mu.Unlock()
	return sn.openPath(ctx, []string{path}, files, path, from)
}

func (sn *Snapshot) openPath(ctx context.Context, name []string, files *Object, written string, from *Scope) (*Relation, error) {
	if format := files.Format; format != "" && format != delta.Name {
		if err := dataset.CheckFormat(format); err != nil {
			return nil, err
		}
	}
	path, err := sn.session.ResolvePath(written)
	if err != nil {
		return nil, err
	}
	s := sn.session
	var cache *Cache
	if IsPath(name) {
		files = filesAt(name, path)
		cache = s.namedCache(files.identity())
	}
	if cached := sn.caches.files(origin{files, path}, cache); cached != nil {
		return cached, nil
	}
	p := newPin(from)
	p.format, p.path = fmt.Sprint(files.serial, files.Format, files.Options, types.StructOf(files.Columns...)), written
	return sn.pin(p, func() (*Relation, error) {
		spec := s.spec(files, path)
		spec.Options.Detect = files.Format == ""
		r := &Relation{Name: name, Cache: cache, identity: files.identity(), origin: origin{files, path}}
		if err := s.openSpec(ctx, r, spec, from); err != nil || r.View != nil {
			return r, err
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.pathStats[path].attach(r), nil
	})
}

// relation opens an object. listing is that of a stored table's files.
func (s *Session) relation(ctx context.Context, o *Object, listing *dataset.Listing, cache *Cache, from *Scope) (r *Relation, err error) {
	r = &Relation{Name: o.Name(), Temporary: o.Temporary(), Indirect: from.isPast(), Cache: cache, identity: o.identity(), origin: o.origin()}
	switch {
	case o.IsDelta():
		r.managed = o.Location == ""
		if err = s.openDelta(ctx, r, o.deltaRoot(), o.Options, from); err == nil && o.Query != nil {
			r.View, err = o.view(from, s.SchemaMode(o))
		}
		if err == nil {
			o = o.withLog(r.Table.(*delta.Table).Snapshot)
		}
	case o.Query != nil:
		r.View, err = o.view(from, s.SchemaMode(o))
	case o.rows != nil:
		r.Table, r.Fingerprint = o.rows, o.ID
	case listing != nil:
		r.Unrecovered = s.unrecovered(o, listing.Skipped)
		err = s.open(ctx, r, listing)
	case o.Location == "": // a temporary view that names no files
		err = s.open(ctx, r, &dataset.Listing{Spec: s.spec(o, "")})
	default:
		err = s.openSpec(ctx, r, s.spec(o, o.Location), from)
	}
	if err != nil {
		return nil, err
	}
	r.Declared = o.declaredTable()
	r.TracksPartitions = o.PartitionColumns > 0 && !o.Temporary()
	return o.Stats.attach(r), nil
}
