package store

import (
	"context"
	"io"

	"github.com/gsql/gsql/internal/base/sqlerr"
)

// Router knows which store has a path: a mount, S3 or the machine.
type Router struct {
	local, s3 Store
	mounted   *mounted
	exempt    string
}

// NewRouter returns a router whose mounts do not apply within the local folder exempt. s3 may be nil.
func NewRouter(local, s3 Store, mounts []Mount, exempt string) *Router {
	return &Router{local: local, s3: s3, mounted: &mounted{mounts: mounts, local: local}, exempt: exempt}
}

func (r *Router) isMounted(path string) bool {
	if len(r.mounted.mounts) == 0 || Contains(r.exempt, path) {
		return false
	}
	_, found := r.mounted.find(elements(path))
	return found
}

// For returns the store that has a path. Work that starts there stays there: nothing above a mount is looked for on S3.
func (r *Router) For(path string) Store {
	switch scheme := Scheme(path); {
	case r.isMounted(path):
		return r.mounted
	case scheme == "":
		return r.local
	case isS3(scheme) && r.s3 != nil:
		return r.s3
	default:
		return unknownScheme(scheme)
	}
}

// Resolve is Abs, and fails for a path that no store has, or that climbs out of a mount.
func (r *Router) Resolve(written string) (string, error) {
	path, err := Abs(written)
	if err != nil {
		return "", err
	}
	if scheme := Scheme(written); scheme == "file" {
		_, written = splitHost(written[len("file:"):])
	}
	if IsAbs(written) {
		if err := r.mounted.checkWritten(written); err != nil {
			return "", err
		}
	}
	if missing, ok := r.For(path).(unknownScheme); ok {
		return "", missing.refusal()
	}
	return path, nil
}

// OnDisk returns where a path is on this machine, or "" if it is in an object store.
func (r *Router) OnDisk(path string) (string, error) {
	if missing, ok := r.For(path).(unknownScheme); ok {
		return "", missing.refusal()
	}
	switch {
	case r.isMounted(path):
		p, err := r.mounted.locate(path)
		return p.local, err
	case Scheme(path) == "":
		return path, nil
	}
	return "", nil
}

// unknownScheme stands for the file system of a scheme that gsql does not have.
type unknownScheme string

func (l unknownScheme) refusal() error {
	return sqlerr.Unsupported("the %s file system", string(l)).
		Suggest("Copy the files to a local folder, and let it stand for their path with --mount PREFIX=DIR.")
}

func (l unknownScheme) Stat(context.Context, string) (Entry, error)   { return Entry{}, l.refusal() }
func (l unknownScheme) List(context.Context, string) ([]Entry, error) { return nil, l.refusal() }
func (l unknownScheme) Open(context.Context, Entry) (Reader, error)   { return nil, l.refusal() }
func (l unknownScheme) Create(context.Context, string) (io.WriteCloser, error) {
	return nil, l.refusal()
}
func (l unknownScheme) PutIfAbsent(context.Context, string, []byte) error { return l.refusal() }
func (l unknownScheme) Remove(context.Context, string) error              { return l.refusal() }
