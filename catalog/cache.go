package catalog

import (
	"context"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/store"
	"github.com/gsql/gsql/sql"
)

// Cache is what CACHE TABLE or DataFrame.cache asks for. Once it is filled it has the files that its query read, and as
// a rule the rows. It keeps both whatever becomes of the files, until it is refreshed: by REFRESH, or by a write of this process.
type Cache struct {
	owner *Session
	of    string // the identity of a table or view; empty for a DataFrame

	// The lock of the warehouse's caches guards these.
	contents *Contents
	fills    map[*Fill]bool
}

// Contents are what a cache holds. They do not change.
type Contents struct {
	// Signature changes with the definitions, variables and versions of Delta tables that the query depends on.
	Signature []any
	Uses      []*Relation
	// Rows is nil if they are read from the files each time.
	Rows *Relation
	// InReserve is set if the files are faster to read than the rows, which then serve only once a file has changed.
	InReserve bool
	// Free is called when the cache gives up the Rows, and Close once no statement reads them either.
	Free, Close func()

	files   map[string]*Relation // those of Uses that are plain files, by their origin
	readers atomic.Int32         // the statements that have seen the contents, or -1 once they and the cache have let go
}

// caches are those that are on, in all sessions of a warehouse.
type caches struct {
	mu sync.Mutex
	on map[*Cache]bool
}

// NewCache returns a cache for a DataFrame. It is off.
func (s *Session) NewCache() *Cache { return &Cache{owner: s} }

func (c *Cache) locked(do func(all *caches)) {
	all := &c.owner.warehouse.caches
	all.mu.Lock()
	defer all.mu.Unlock()
	do(all)
}

// TurnOn lets the next query that reads the cache fill it.
func (c *Cache) TurnOn() {
	c.locked(func(all *caches) {
		if all.on == nil {
			all.on = map[*Cache]bool{}
		}
		all.on[c] = true
	})
}

// TurnOff drops the contents.
func (c *Cache) TurnOff() { c.locked(func(all *caches) { all.turnOff(c) }) }

func (all *caches) turnOff(c *Cache) {
	delete(all.on, c)
	c.refresh(func(*Contents) bool { return true })
}

// State reports whether the cache is on, and returns its contents if it is filled. c may be nil.
func (c *Cache) State() (contents *Contents, isOn bool) {
	if c != nil {
		c.locked(func(all *caches) { contents, isOn = c.contents, all.on[c] })
	}
	return contents, isOn
}

// refresh empties the cache if its contents are outdated. It runs under the lock.
func (c *Cache) refresh(isOutdated func(*Contents) bool) {
	for f := range c.fills {
		f.refreshes = append(f.refreshes, isOutdated)
	}
	if c.contents != nil && isOutdated(c.contents) {
		c.contents.free()
		c.contents = nil
	}
}

func (c *Contents) free() {
	if c.Rows != nil {
		c.Free()
	}
	c.letGo()
}

func (c *Contents) letGo() {
	if c.readers.Add(-1) < 0 && c.Rows != nil {
		c.Close()
	}
}

// read is State for a statement, which must let go of the contents at its end.
func (c *Cache) read() (contents *Contents, isOn bool) {
	if c != nil {
		c.locked(func(all *caches) {
			if contents, isOn = c.contents, all.on[c]; contents != nil {
				contents.readers.Add(1)
			}
		})
	}
	return contents, isOn
}

func (c *Contents) reads(identity string) bool {
	return slices.ContainsFunc(c.Uses, func(r *Relation) bool { return r.identity == identity })
}

// Fill is a query that computes the contents of a cache. It remembers the refreshes that come meanwhile.
type Fill struct {
	cache     *Cache
	refreshes []func(*Contents) bool
}

// BeginFill comes before the query lists any file. End must follow.
func (c *Cache) BeginFill() *Fill {
	f := &Fill{cache: c}
	c.locked(func(*caches) {
		if c.fills == nil {
			c.fills = map[*Fill]bool{}
		}
		c.fills[f] = true
	})
	return f
}

// End gives the cache its contents, unless they are nil or outdated, or another fill has come first.
func (f *Fill) End(contents *Contents) {
	c := f.cache
	c.locked(func(all *caches) {
		delete(c.fills, f)
		if contents == nil {
			return
		}
		contents.files = map[string]*Relation{}
		for _, r := range contents.Uses {
			if r.listing != nil {
				contents.files[r.origin.String()] = r
			}
		}
		isOutdated := slices.ContainsFunc(f.refreshes, func(outdates func(*Contents) bool) bool { return outdates(contents) })
		if isOutdated || !all.on[c] || c.contents != nil {
			contents.free()
		} else {
			c.contents = contents
		}
	})
}

// eachCache calls visit under the lock.
func (w *Warehouse) eachCache(visit func(*Cache)) {
	w.caches.mu.Lock()
	defer w.caches.mu.Unlock()
	for c := range w.caches.on {
		visit(c)
	}
}

// refreshFolder empties the caches that have read anything in a folder.
func (w *Warehouse) refreshFolder(folder string) {
	readsFolder := func(r *Relation) bool {
		return r.listing != nil && (store.Contains(w.place(folder), w.place(r.origin.path)) ||
			slices.ContainsFunc(r.listing.Files, func(file dataset.File) bool { return store.Contains(folder, file.Path) }))
	}
	w.eachCache(func(c *Cache) {
		c.refresh(func(contents *Contents) bool { return slices.ContainsFunc(contents.Uses, readsFolder) })
	})
}

// followChange ends the caches of the tables and views that a commit has done away with, and empties those that it has outdated.
func (w *Warehouse) followChange(ch *change) {
	for folder := range ch.folders {
		w.refreshFolder(folder)
	}
	w.eachCache(func(c *Cache) {
		if slices.Contains(ch.ended, c.of) {
			w.caches.turnOff(c)
		}
		c.refresh(func(contents *Contents) bool { return slices.ContainsFunc(ch.ended, contents.reads) })
	})
}

// RefreshPath forgets what has been read of any file's metadata, and empties the caches that have read anything under a path.
func (s *Session) RefreshPath(written string) error {
	s.Refresh()
	path, err := s.ResolvePath(written)
	if err == nil {
		s.warehouse.refreshFolder(path)
	}
	return err
}

// RefreshTable is RefreshPath for the caches that have read a table or view.
func (s *Session) RefreshTable(ctx context.Context, name []string) error {
	s.Refresh()
	o, err := s.findCacheable(ctx, name)
	if err != nil {
		return err
	}
	own := s.cacheOf(o)
	s.warehouse.eachCache(func(c *Cache) {
		c.refresh(func(contents *Contents) bool { return c == own || contents.reads(o.identity()) })
	})
	return nil
}

// findCacheable is Find, but also takes format.`path`.
func (s *Session) findCacheable(ctx context.Context, name []string) (*Object, error) {
	if o, err := s.FindIfExists(ctx, name); o != nil || err != nil {
		return o, err
	}
	if !IsPath(name) {
		return nil, s.notFound(ctx, name, nil)
	}
	path, err := s.ResolvePath(name[1])
	return filesAt(name, path), err
}

// filesAt returns what format.`path` stands for.
func filesAt(name []string, path string) *Object {
	format := strings.ToLower(name[0])
	return &Object{Format: format, serial: format + " " + path}
}

// FindCache returns the cache of a table or view. Unless there is one already, it is off.
func (s *Session) FindCache(ctx context.Context, name []string) (*Cache, error) {
	o, err := s.findCacheable(ctx, name)
	if err != nil {
		return nil, err
	}
	if c := s.cacheOf(o); c != nil {
		return c, nil
	}
	return &Cache{owner: s, of: o.identity()}, nil
}

// cacheOf returns nil for an object that has none. A view of a DataFrame shares the DataFrame's.
func (s *Session) cacheOf(o *Object) *Cache {
	if o.Query != nil {
		if c := frameCache(o.Query.tree); c != nil {
			return c
		}
	}
	return s.namedCache(o.identity())
}

func (s *Session) namedCache(identity string) (found *Cache) {
	s.warehouse.eachCache(func(c *Cache) {
		if c.owner == s && c.of == identity && identity != "" {
			found = c
		}
	})
	return found
}

// frameCache returns the cache of the DataFrame that a query is, or nil.
func frameCache(q *sql.Query) *Cache {
	if q == nil {
		return nil
	}
	block, ok := q.Body.(*sql.Select)
	if !ok {
		return nil
	}
	switch from := block.From.(type) {
	case *sql.Step:
		c, _ := from.Cache.(*Cache)
		return c
	case *sql.Resolved:
		if view := from.Relation.(*Relation).View; view != nil {
			return frameCache(view.Query)
		}
	}
	return nil
}

// Uncache is EndCaches by a name.
func (s *Session) Uncache(ctx context.Context, name []string) error {
	o, err := s.findCacheable(ctx, name)
	if err == nil {
		s.EndCaches(o)
	}
	return err
}

// EndCaches turns off the cache of a table or view. As in Spark, those that have read it go too, unless it is temporary.
func (s *Session) EndCaches(o *Object) {
	own := s.cacheOf(o)
	s.turnOffCaches(func(c *Cache) bool {
		return c == own || !o.Temporary() && c.contents != nil && c.contents.reads(o.identity())
	})
}

// ClearCaches turns off all of the session's.
func (s *Session) ClearCaches() { s.turnOffCaches(func(*Cache) bool { return true }) }

func (s *Session) turnOffCaches(picks func(*Cache) bool) {
	s.warehouse.eachCache(func(c *Cache) {
		if c.owner == s && picks(c) {
			s.warehouse.caches.turnOff(c)
		}
	})
}
