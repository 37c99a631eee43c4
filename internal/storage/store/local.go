package store

import (
	"context"
	"crypto/rand"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// Local is the machine's file system.
type Local struct{}

// Stat implements Store.
func (Local) Stat(ctx context.Context, path string) (Entry, error) {
	if err := ctx.Err(); err != nil {
		return Entry{}, err
	}
	info, err := os.Stat(path)
	if isImpossibleName(err) {
		err = &fs.PathError{Op: "stat", Path: path, Err: fs.ErrNotExist}
	}
	if err != nil {
		return Entry{}, err
	}
	entry := entryOf(path, info)
	// The links of /dev/fd lead to no path.
	if target, err := filepath.EvalSymlinks(path); err == nil && target != path {
		entry.Target = target
	}
	return entry, nil
}

func entryOf(path string, info fs.FileInfo) Entry {
	e := Entry{
		Path: path, Kind: Special, Size: info.Size(), Modified: info.ModTime().UnixNano(),
		Identity: identityOf(info), Changed: changeTime(info),
	}
	switch {
	case info.Mode().IsRegular():
		e.Kind = Regular
	case info.IsDir():
		e.Kind = Folder
	}
	return e
}

// List implements Store.
func (l Local) List(ctx context.Context, folder string) ([]Entry, error) {
	names, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(names))
	for _, name := range names {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		entry, err := l.describe(ctx, filepath.Join(folder, name.Name()), name.Type())
		if err == nil {
			entries = append(entries, entry)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return entries, ctx.Err()
}

func (l Local) describe(ctx context.Context, path string, mode fs.FileMode) (Entry, error) {
	if mode == fs.ModeSymlink {
		if entry, err := l.Stat(ctx, path); err == nil {
			return entry, nil
		}
		return Entry{Path: path, Kind: BrokenLink}, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return Entry{}, err
	}
	return entryOf(path, info), nil
}

// Open implements Store.
func (Local) Open(_ context.Context, file Entry) (Reader, error) {
	// O_NONBLOCK spares the four system calls with which os.Open tries a file without blocking.
	f, err := os.OpenFile(file.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	r := &localReader{file: f, listed: file}
	if _, err := r.stat(); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return r, nil
}

type localReader struct {
	file   *os.File
	listed Entry
}

// stat describes the open file, and fails if it is another than was listed, or shorter.
func (r *localReader) stat() (Entry, error) {
	info, err := r.file.Stat()
	if err != nil {
		return Entry{}, err
	}
	now := entryOf(r.listed.Path, info)
	if now.Identity != r.listed.Identity || now.Size < r.listed.Size {
		return now, r.changed()
	}
	return now, nil
}

func (r *localReader) changed() error {
	return &fs.PathError{Op: "read", Path: r.listed.Path, Err: ErrChanged}
}

// ReadAt looks at the file after it has read: a writer changes the file's time before its bytes.
func (r *localReader) ReadAt(p []byte, offset int64) (int, error) {
	cached := readCached(r.file, p, offset)
	n, err := r.file.ReadAt(p[cached:], offset+int64(cached))
	if err := r.checkVersion(); err != nil {
		return 0, err
	}
	return cached + n, err
}

func (r *localReader) checkVersion() error {
	now, err := r.stat()
	if err != nil || now.Size == r.listed.Size && now.Modified == r.listed.Modified || r.onlyAppended(now) {
		return err
	}
	return r.changed()
}

func (r *localReader) Close() error { return r.file.Close() }

// Create implements Store.
func (Local) Create(ctx context.Context, path string) (io.WriteCloser, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	const flags = os.O_WRONLY | os.O_CREATE | os.O_EXCL
	f, err := os.OpenFile(path, flags, 0o666)
	if errors.Is(err, fs.ErrNotExist) && os.MkdirAll(filepath.Dir(path), 0o777) == nil {
		f, err = os.OpenFile(path, flags, 0o666)
	}
	if err != nil {
		return nil, err
	}
	return &durableFile{ctx: ctx, file: f}, nil
}

// PutIfAbsent implements Store. A rename would replace the winner's file, and a hard link does not.
func (l Local) PutIfAbsent(ctx context.Context, path string, content []byte) error {
	folder := filepath.Dir(path)
	draft := filepath.Join(folder, ".gsql-"+rand.Text()+".tmp")
	f, err := l.Create(ctx, draft)
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(draft) }() // readers skip one that stays
	_, err = f.Write(content)
	if err := errors.Join(err, f.Close()); err != nil {
		return err
	}
	if err := os.Link(draft, path); err != nil {
		return err
	}
	if names, err := os.Open(folder); err == nil { // not every system can flush a folder
		_ = names.Sync()
		_ = names.Close()
	}
	return nil
}

// Remove implements Store.
func (Local) Remove(_ context.Context, path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

type durableFile struct {
	ctx  context.Context
	file *os.File
	// The bytes up to started are on their way to the disk.
	started, size int64
}

// writeBackStep keeps the disk busy while the file is written, so that little is left to wait for at its end.
const writeBackStep = 4 << 20

func (f *durableFile) Write(p []byte) (int, error) {
	n, err := f.file.Write(p)
	f.size += int64(n)
	if f.size-f.started >= writeBackStep {
		startWriteBack(f.file, f.started, f.size-f.started)
		f.started = f.size
	}
	return n, err
}

func (f *durableFile) Close() error {
	err := f.ctx.Err()
	if err == nil {
		err = f.file.Sync()
	}
	return errors.Join(err, f.file.Close())
}
