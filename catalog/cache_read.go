package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/delta"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/sql"
)

// CacheUse says what a statement takes from caches.
type CacheUse uint8

// The choices.
const (
	CachedRows CacheUse = iota
	// VolatileRows and then CachedFiles are for a query that needs a column which the rows lack, such as _metadata.
	// The first still reads the rows that the files would not give again.
	VolatileRows
	CachedFiles
	NoCaches
)

// cacheReads are what a statement has found of caches.
type cacheReads struct {
	use      CacheUse
	seen     map[*Cache]*Contents // nil for one that is to be filled
	within   []*Contents          // of the caches whose queries are being bound, outermost first
	scanned  []*Relation          // the cached files that the plan reads
	misses   []Miss
	readRows bool
}

// CachedQuery describes the bound query of a cache.
type CachedQuery struct {
	Uses []*Relation
	// Signature is as in Contents, for all but the Uses.
	Signature []any
	// IsVolatile is set if the query might give other rows from the same files.
	IsVolatile bool
	// Scanned is set if the query does nothing but read one of its Uses.
	Scanned *Relation
}

// Miss is a cache that a statement has found empty.
type Miss struct {
	CachedQuery
	Cache *Cache
	Input sql.Relation // computes the rows
}

// origin is a path, and the definition by which its files are read.
type origin struct {
	*Object
	path string
}

func (o *Object) origin() origin { return origin{o, cmp.Or(o.folder, o.Location)} }

func (o origin) String() string {
	return fmt.Sprintf("%q %q %q %q %q %q %q %q",
		o.identity(), o.path, o.Format, o.Options, o.Properties, types.StructOf(o.Columns...).SQL(), o.Detached, o.Partitions)
}

// UseCaches comes before the first lookup.
func (sn *Snapshot) UseCaches(use CacheUse) { sn.caches.use = use }

func (sn *Snapshot) locked(do func(*cacheReads)) {
	sn.mu.Lock()
	defer sn.mu.Unlock()
	do(&sn.caches)
}

// Misses returns the caches that the statement has found empty, each after those that it reads.
func (sn *Snapshot) Misses() (misses []Miss) {
	sn.locked(func(reads *cacheReads) { misses = reads.misses })
	return misses
}

// ReadsCachedRows reports whether the rows of a cache have taken the place of its query.
func (sn *Snapshot) ReadsCachedRows() (readRows bool) {
	sn.locked(func(reads *cacheReads) { readRows = reads.readRows })
	return readRows
}

// contentsOf returns the same throughout a statement. A cache has no use inside one whose rows will be read.
func (reads *cacheReads) contentsOf(c *Cache) (contents *Contents, isUsed bool) {
	isRead := func(outer *Contents) bool { return outer != nil && outer.Rows != nil && !outer.InReserve }
	if reads.use == NoCaches || reads.use == CachedRows && slices.ContainsFunc(reads.within, isRead) {
		return nil, false
	}
	if contents, isUsed = reads.seen[c]; isUsed {
		return contents, true
	}
	if contents, isUsed = c.read(); isUsed {
		if reads.seen == nil {
			reads.seen = map[*Cache]*Contents{}
		}
		reads.seen[c] = contents
	}
	return contents, isUsed
}

// end lets go of what the statement has seen.
func (reads *cacheReads) end() {
	for _, contents := range reads.seen {
		if contents != nil {
			contents.letGo()
		}
	}
	clear(reads.seen)
}

// files returns those of an origin as its own cache has them, or one whose query is being bound. Otherwise it returns nil.
func (reads *cacheReads) files(of origin, own *Cache) *Relation {
	contents, _ := reads.contentsOf(own)
	for _, contents := range slices.Backward(append(slices.Clip(reads.within), contents)) {
		if contents == nil {
			continue
		}
		if found := contents.files[of.String()]; found != nil {
			r := *found
			r.Cache, r.isCached = own, true
			return &r
		}
	}
	return nil
}

// ThroughCache calls bind for the query of a cache, whose files are then those that it was filled from.
// It returns the rows that are to take the query's place, or nil.
func (sn *Snapshot) ThroughCache(ctx context.Context, c *Cache, input sql.Relation, bind func() CachedQuery) (rows *Relation) {
	var contents *Contents
	var isUsed bool
	var firstScanned int
	sn.locked(func(reads *cacheReads) {
		contents, isUsed = reads.contentsOf(c)
		reads.within, firstScanned = append(reads.within, contents), len(reads.scanned)
	})
	defer sn.locked(func(reads *cacheReads) { reads.within = reads.within[:len(reads.within)-1] })
	q := bind()
	if !isUsed {
		return nil
	}
	q.Signature = appendSignature(q.Signature, q.Uses)
	if contents == nil || !slices.Equal(contents.Signature, q.Signature) {
		c.locked(func(*caches) { c.refresh(func(present *Contents) bool { return present == contents }) })
		sn.locked(func(reads *cacheReads) { reads.misses = append(reads.misses, Miss{q, c, input}) })
		return nil
	}
	takesRows := sn.caches.use == CachedRows || sn.caches.use == VolatileRows && q.IsVolatile
	if contents.Rows == nil || !takesRows || contents.InReserve && checkFiles(ctx, q.Uses) == nil {
		return nil
	}
	sn.locked(func(reads *cacheReads) { reads.scanned, reads.readRows = reads.scanned[:firstScanned], true })
	for _, used := range q.Uses {
		if watched, ok := used.Table.(source.Watched); ok {
			watched.Watch(func(*source.Partitions) bool { return true })
		}
	}
	return contents.Rows
}

func appendSignature(signature []any, uses []*Relation) []any {
	for _, r := range uses {
		signature = append(signature, r.identity, r.origin.path, r.Fingerprint)
		if v := r.View; v != nil {
			signature = append(signature, v.definition(), fmt.Sprintf("%q %q %q", v.Outputs, v.Columns, v.Types))
		}
		if r.View != nil && r.Temporary {
			signature = append(signature, r.View.Params)
		}
	}
	return signature
}

// definition has what decides the meaning of the text of a view or a function.
func (v *View) definition() string {
	var database databaseKey
	if v.Scope != nil {
		database = v.Scope.database
	}
	return fmt.Sprintf("%q %q %q %q", v.Text, database, v.zone, v.settings)
}

// Signature changes with the function's definition.
func (r *Routine) Signature() string {
	defaults := expr.Map(r.Parameters, func(p types.Field) string { return p.Default })
	return fmt.Sprintf("%s %q %q %q", r.View.definition(), types.StructOf(r.Parameters...).SQL(), defaults, types.StructOf(r.Returns...).SQL())
}

// NoteScan tells that the plan reads a relation, unless the rows of a cache then take its place.
func (sn *Snapshot) NoteScan(r *Relation) {
	if r.isCached {
		sn.locked(func(reads *cacheReads) { reads.scanned = append(reads.scanned, r) })
	}
}

// CheckCachedFiles fails if the statement would read a file of a cache that is no longer what it was.
func (sn *Snapshot) CheckCachedFiles(ctx context.Context) (err error) {
	sn.locked(func(reads *cacheReads) { err = checkFiles(ctx, reads.scanned) })
	return err
}

func checkFiles(ctx context.Context, relations []*Relation) error {
	for _, r := range relations {
		if r.listing == nil {
			continue
		}
		if path := r.listing.ChangedFile(ctx); path != "" {
			return sqlerr.FailedReadFileFileNotExist.
				New("%s has changed or gone since it was cached, and the cache does not hold the rows that this query needs.", path).
				Suggest("To read the files as they are now, use REFRESH TABLE, refreshByPath or unpersist.")
		}
	}
	return nil
}

// IsDelta reports whether r is a version of a Delta table.
func (r *Relation) IsDelta() bool { return r.Table != nil && r.Table.Format() == delta.Name }

// IsLocalParquet reports whether r is Parquet files of this machine.
func (r *Relation) IsLocalParquet() bool {
	return r.listing != nil && r.Table.Format() == "parquet" && !r.listing.IsRemote()
}

// isStale reports whether a table has changed since a query read it. Replacing its rows would lose the new ones without a trace.
// A cache may still have files that are gone.
func (s *Session) isStale(uses []*Relation, table *Object, now *dataset.Listing) bool {
	isStale := slices.ContainsFunc(uses, func(r *Relation) bool {
		return slices.Equal(r.Name, table.Name()) && r.Fingerprint != now.Fingerprint() && (!r.isCached || !r.listing.Includes(now))
	})
	if isStale {
		s.warehouse.refreshFolder(table.folder) // for the next attempt
	}
	return isStale
}
