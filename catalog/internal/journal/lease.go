package journal

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"
)

// Lease keeps the files that later commits take out, until it is released.
type Lease struct {
	journal Journal
	lock    *flock.Flock
}

// Lease starts a lease, under the lock. It returns nil in a folder that cannot be written.
func (j Journal) Lease() *Lease {
	lock := newLock(j.numbered(readerPrefix, j.nextCommit()))
	if held, err := lock.TryRLock(); err != nil || !held {
		return nil
	}
	return &Lease{journal: j, lock: lock}
}

// Release ends the lease. The caller does not hold the lock.
func (l *Lease) Release(ctx context.Context) {
	_ = l.lock.Unlock() // at worst the files stay until this process exits
	tidyBriefly(ctx, l.journal)
}

// Locator is called under the lock, along with a listing of files. The function
// that it returns tells where those files are at any later time within the lease.
func (l *Lease) Locator() func(ctx context.Context, listed []string) ([]string, error) {
	j, since := l.journal, l.journal.nextCommit()
	return func(ctx context.Context, listed []string) ([]string, error) {
		paths := slices.Clone(listed)
		err := j.Locked(ctx, func() error {
			for n := range j.nextCommit() - since {
				c, err := j.readCommit(j.numbered(donePrefix, since+n))
				if err != nil {
					return err
				}
				c.follow(paths)
			}
			return nil
		})
		return paths, err
	}
}

// follow replaces each path by where the commit has put it.
func (c *commit) follow(paths []string) {
	moved := make(map[string]string, len(c.moves))
	for _, m := range c.moves {
		moved[filepath.Join(c.base(m), m.from)] = filepath.Join(c.base(m), m.to)
	}
	for i, path := range paths {
		for above := path; above != filepath.Dir(above); above = filepath.Dir(above) {
			if to, ok := moved[above]; ok {
				paths[i] = to + path[len(above):]
				break
			}
		}
	}
}
