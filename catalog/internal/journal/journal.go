// Package journal changes the files under a folder all at once or not at all,
// between processes and across crashes.
//
// New files are written to a work folder. A commit lists the renames that
// bring them in and take old files out, saves the list, and carries it out.
// Whoever takes the lock next finishes a list that was left half done. Files that
// were taken out stay in the work folder while a reader may still need them.
//
// All state is in the control folder:
//
//	lock        held while anything here or under the root is listed or renamed
//	write.ID    locked by a live writer; names the outside folder, if it has one
//	ID/         that writer's work folder (in an outside folder it is .gsql-ID)
//	pending     the list of a commit that is not finished
//	done.N      the list of the Nth finished commit, while a reader needs it
//	reader.N    locked, shared, by readers that started before commit N
package journal

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockName     = "lock"
	pendingName  = "pending"
	writePrefix  = "write."
	donePrefix   = "done."
	readerPrefix = "reader."
	lockRetry    = 2 * time.Millisecond
)

// Checkpoint is called before each step that changes the disk. Tests replace it
// to make the step fail, or to kill the process.
var Checkpoint = func() error { return nil }

// Journal guards one folder.
type Journal struct {
	Root string
	// Guest is set where the folder is the user's and not a warehouse. The control
	// folder then goes away when idle, and nothing in it can reach outside Root.
	Guest bool
}

func (j Journal) path(name string) string { return filepath.Join(j.Root, j.Control(), name) }

// Control returns the name of the control folder.
func (j Journal) Control() string {
	if j.Guest {
		return ".gsql-output"
	}
	return ".gsql"
}

func newLock(path string) *flock.Flock { return flock.New(path, flock.SetPermissions(0o666)) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// Locked calls fn while no one else lists or renames files, after finishing any
// commit that a crash has cut short. It creates the root if need be.
func (j Journal) Locked(ctx context.Context, fn func() error) (err error) {
	lock, err := j.lock(ctx)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	if err := j.recover(); err != nil {
		return err
	}
	return fn()
}

// Reading is Locked for an fn that changes nothing. It also works in a folder that cannot be written.
func (j Journal) Reading(ctx context.Context, fn func() error) error {
	called := false
	err := j.Locked(ctx, func() error {
		called = true
		return fn()
	})
	if readOnly := errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EROFS); readOnly && !called && !exists(j.path(pendingName)) {
		return fn()
	}
	return err
}

func (j Journal) lock(ctx context.Context) (*flock.Flock, error) {
	for ctx.Err() == nil {
		if err := os.MkdirAll(j.path(""), 0o777); err != nil {
			return nil, err
		}
		lock := newLock(j.path(lockName))
		if _, err := lock.TryLockContext(ctx, lockRetry); errors.Is(err, fs.ErrNotExist) && j.Guest && !exists(j.path(lockName)) {
			continue
		} else if err != nil {
			return nil, err
		}
		// A guest's lock file may have been removed while we waited for it.
		held, err := lock.Stat()
		if named, missing := os.Stat(lock.Path()); err == nil && missing == nil && os.SameFile(held, named) {
			return lock, nil
		}
		if err := errors.Join(err, lock.Unlock()); err != nil {
			return nil, err
		}
	}
	return nil, ctx.Err()
}

// Untidy reports whether the control folder shows work that is going on or was cut short.
func (j Journal) Untidy() bool {
	names := j.names("")
	return len(names) > 1 || len(names) == 1 && (j.Guest || names[0] != lockName)
}

// Tidy finishes an interrupted commit and removes what no live process needs.
func (j Journal) Tidy(ctx context.Context) error {
	if !j.Untidy() {
		return nil
	}
	return j.Reading(ctx, func() error {
		j.sweep()
		return nil
	})
}

// names returns the entries of the control folder that have a prefix, without it.
func (j Journal) names(prefix string) []string {
	entries, _ := os.ReadDir(j.path("")) // a missing folder is an empty one
	var names []string
	for _, entry := range entries {
		if rest, ok := strings.CutPrefix(entry.Name(), prefix); ok {
			names = append(names, rest)
		}
	}
	return names
}

func (j Journal) numbers(prefix string) []int {
	var numbers []int
	for _, name := range j.names(prefix) {
		if n, err := strconv.Atoi(name); err == nil {
			numbers = append(numbers, n)
		}
	}
	return numbers
}

func (j Journal) numbered(prefix string, n int) string { return j.path(prefix + strconv.Itoa(n)) }

// nextCommit returns the number that the next commit gets. It never falls while a reader is alive.
func (j Journal) nextCommit() int {
	next := 0
	for _, n := range j.numbers(donePrefix) {
		next = max(next, n+1)
	}
	for _, n := range j.numbers(readerPrefix) {
		next = max(next, n)
	}
	return next
}

// abandoned reports whether no process holds the lock on a file.
func abandoned(path string) bool {
	lock := newLock(path)
	free, err := lock.TryLock()
	return err == nil && free && lock.Unlock() == nil
}

// sweep removes the leftovers of readers and writers that have ended. What it
// cannot remove does no harm, and a later sweep tries again.
func (j Journal) sweep() {
	remove := func(path string) bool { return Checkpoint() == nil && os.RemoveAll(path) == nil }
	oldestReader := j.nextCommit()
	for _, n := range j.numbers(readerPrefix) {
		if path := j.numbered(readerPrefix, n); !abandoned(path) || !remove(path) {
			oldestReader = min(oldestReader, n)
		}
	}
	needed := map[string]bool{}
	for _, n := range j.numbers(donePrefix) {
		path := j.numbered(donePrefix, n)
		if n >= oldestReader || !remove(path) {
			c, err := j.readCommit(path)
			if err != nil {
				return
			}
			needed[c.id] = true
		}
	}
	for _, id := range j.names(writePrefix) {
		if needed[id] || !validID(id) || !abandoned(j.path(writePrefix+id)) {
			continue
		}
		outside, err := j.outsideOf(id)
		if err == nil && (outside == "" || remove(filepath.Join(outside, outsideWork(id)))) && remove(j.path(id)) {
			remove(j.path(writePrefix + id))
		}
	}
	if j.Guest && len(j.names("")) == 1 && remove(j.path(lockName)) {
		_ = os.Remove(j.path("")) // fails if another process has just arrived
	}
}
