package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/storage/store"
)

// Snapshot is a table at one version. It is shared, and never changed.
type Snapshot struct {
	Log      *Log // as it was when the snapshot was made
	Version  int64
	Protocol *Protocol
	Metadata *Metadata
	Columns  []Column
	// Files are in the order in which they were added.
	Files []*File
	// Tombstones, Transactions and Domains are what a checkpoint has to keep beside the files.
	Tombstones   []*Remove
	Transactions map[string]*Transaction
	Domains      map[string]*DomainMetadata

	sources []store.Entry // the files of the log that were replayed
}

// File is a data file of a snapshot.
type File struct {
	*Add
	// Location is the Path, decoded and absolute.
	Location string

	dropped    *roaring64.Bitmap // further rows that a rewrite leaves out; nil in a table's own snapshots
	parseStats sync.Once
	stats      fileStats
}

// Bytes returns the size of the data files.
func (s *Snapshot) Bytes() int64 { return TotalSize(s.Files) }

// TotalSize returns that of some files.
func TotalSize(files []*File) (total int64) {
	for _, f := range files {
		total += f.Size
	}
	return total
}

// Snapshot returns the table at a version.
func (l *Log) Snapshot(ctx context.Context, version int64) (*Snapshot, error) {
	if version < l.earliest() || version > l.Latest {
		return nil, sqlerr.DeltaVersionNotFound.New("The Delta table %s has no version %d. It has versions %d to %d.",
			l.Root, version, l.earliest(), l.Latest)
	}
	// An older checkpoint, or the commits from the first on, can stand in for a checkpoint that is damaged.
	var first error
	for _, start := range append(slices.Clip(l.checkpoints), checkpoint{version: -1}) {
		if start.version > version {
			continue
		}
		s, err := l.replay(ctx, start, version)
		if err == nil {
			return s, nil
		}
		first = cmp.Or(first, err)
		if _, damaged := errors.AsType[badCheckpoint](err); !damaged || ctx.Err() != nil {
			break
		}
	}
	return nil, l.failure(first)
}

type badCheckpoint struct{ error }

func (b badCheckpoint) Unwrap() error { return b.error }

func (l *Log) replay(ctx context.Context, start checkpoint, version int64) (*Snapshot, error) {
	commits, err := l.commitsAfter(start.version, version)
	if err != nil {
		return nil, err
	}
	sources := slices.Concat(start.parts, commits)
	known := l.cache.find(l, sources)
	if known != nil && len(known.sources) == len(sources) {
		return known, nil
	}
	r := newReplay(l.Root)
	var lists [][]Action
	if known != nil {
		r.resume(known)
		commits = sources[len(known.sources):]
	} else if lists, err = l.readCheckpoint(ctx, start); err != nil {
		return nil, badCheckpoint{err}
	}
	if err := r.applyAll(lists); err != nil {
		return nil, badCheckpoint{err}
	}
	const commitsInMemory = 8 * store.ConcurrentRequests
	for some := range slices.Chunk(commits, commitsInMemory) {
		if lists, err = mapConcurrently(ctx, some, l.read); err == nil {
			err = r.applyAll(lists)
		}
		if err != nil {
			return nil, err
		}
	}
	s, err := r.finish()
	if err != nil {
		return nil, err
	}
	s.Log, s.Version, s.sources = l, version, sources
	if version == l.Latest {
		l.cache.keep(s)
	}
	return s, nil
}

// fileKey tells the files of a table apart: a file with another deletion vector is another file.
type fileKey struct{ path, vector string }

func keyOf(location string, vector *DeletionVector) fileKey {
	if scheme := store.Scheme(location); strings.HasPrefix(scheme, "s3") {
		location = location[len(scheme):] // writers differ in their name for S3
	}
	return fileKey{location, vector.id()}
}

func (f *File) key() fileKey { return keyOf(f.Location, f.DeletionVector) }

// replay is a snapshot in the making. Its Files are nil where they have been removed.
type replay struct {
	*Snapshot
	root       string
	live       map[fileKey]int // indexes into Files
	tombstones map[fileKey]*Remove
}

func newReplay(root string) *replay {
	return &replay{
		Snapshot: &Snapshot{Transactions: map[string]*Transaction{}, Domains: map[string]*DomainMetadata{}},
		root:     root, live: map[fileKey]int{}, tombstones: map[fileKey]*Remove{},
	}
}

func (r *replay) resume(s *Snapshot) {
	r.Protocol, r.Metadata = s.Protocol, s.Metadata
	maps.Copy(r.Transactions, s.Transactions)
	maps.Copy(r.Domains, s.Domains)
	for _, remove := range s.Tombstones {
		_ = r.remove(remove) // it has passed before
	}
	for _, f := range s.Files {
		r.put(f)
	}
}

// applyAll takes commits in order. Within one the order means nothing, so its removals go first.
func (r *replay) applyAll(commits [][]Action) error {
	for _, actions := range commits {
		for _, a := range actions {
			if a.Remove == nil {
				continue
			}
			if err := r.remove(a.Remove); err != nil {
				return err
			}
		}
		for _, a := range actions {
			if err := r.apply(a); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *replay) apply(a Action) error {
	r.Protocol = cmp.Or(a.Protocol, r.Protocol)
	r.Metadata = cmp.Or(a.Metadata, r.Metadata)
	if t := a.Transaction; t != nil {
		r.Transactions[t.AppID] = t
	}
	if d := a.DomainMetadata; d != nil && d.Removed {
		delete(r.Domains, d.Domain)
	} else if d != nil {
		r.Domains[d.Domain] = d
	}
	if a.Add == nil {
		return nil
	}
	a.Add.Stats = cmp.Or(a.Add.Stats, string(a.Add.ParsedStats))
	a.Add.ParsedStats = nil
	location, err := resolve(r.root, a.Add.Path)
	r.put(&File{Add: a.Add, Location: location})
	return err
}

func (r *replay) put(f *File) {
	key := f.key()
	delete(r.tombstones, key)
	if i, again := r.live[key]; again {
		r.Files[i] = f
		return
	}
	r.live[key] = len(r.Files)
	r.Files = append(r.Files, f)
}

func (r *replay) remove(remove *Remove) error {
	location, err := resolve(r.root, remove.Path)
	key := keyOf(location, remove.DeletionVector)
	if i, found := r.live[key]; found {
		r.Files[i] = nil
		delete(r.live, key)
	}
	r.tombstones[key] = remove
	return err
}

func (r *replay) finish() (_ *Snapshot, err error) {
	if r.Protocol == nil {
		return nil, errors.New("its log has no protocol")
	}
	if err := r.Protocol.checkReadable(r.root); err != nil {
		return nil, err
	}
	if r.Metadata == nil {
		return nil, errors.New("its log has no schema")
	}
	if provider := r.Metadata.Format.Provider; provider != "" && !strings.EqualFold(provider, "parquet") {
		return nil, sqlerr.Unsupported("a Delta table of %q files", provider)
	}
	r.Files = slices.DeleteFunc(r.Files, func(f *File) bool { return f == nil })
	for _, f := range r.Files {
		if f.deletedCount() < 0 {
			return nil, fmt.Errorf("its log says that %s has %d deleted rows", f.Location, f.deletedCount())
		}
	}
	r.Tombstones = slices.SortedFunc(maps.Values(r.tombstones), func(a, b *Remove) int { return strings.Compare(a.Path, b.Path) })
	r.Columns, err = r.Metadata.Columns()
	return r.Snapshot, err
}
