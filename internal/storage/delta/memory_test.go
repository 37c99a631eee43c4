package delta_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/storage/store"
)

// memory is a store of files by their paths. Whatever a fuzzed log names, it reaches nothing else.
type memory struct{ files map[string][]byte }

func (m *memory) Stat(_ context.Context, path string) (store.Entry, error) {
	content, found := m.files[path]
	if !found {
		return store.Entry{}, fs.ErrNotExist
	}
	return store.Entry{Path: path, Size: int64(len(content))}, nil
}

func (m *memory) List(_ context.Context, folder string) (entries []store.Entry, _ error) {
	for _, path := range slices.Sorted(maps.Keys(m.files)) {
		within, found := strings.CutPrefix(path, folder+"/")
		if child, _, deeper := strings.Cut(within, "/"); found && deeper {
			entries = append(entries, store.Entry{Path: folder + "/" + child, Kind: store.Folder})
		} else if found {
			entries = append(entries, store.Entry{Path: path, Size: int64(len(m.files[path]))})
		}
	}
	return slices.Compact(entries), nil
}

func (m *memory) Open(_ context.Context, file store.Entry) (store.Reader, error) {
	return struct {
		io.ReaderAt
		io.Closer
	}{bytes.NewReader(m.files[file.Path]), io.NopCloser(nil)}, nil
}

func (m *memory) Create(context.Context, string) (io.WriteCloser, error) {
	return nil, errors.ErrUnsupported
}

func (m *memory) PutIfAbsent(_ context.Context, path string, content []byte) error {
	if _, taken := m.files[path]; taken {
		return fs.ErrExist
	}
	m.files[path] = content
	return nil
}

func (m *memory) Remove(_ context.Context, path string) error {
	delete(m.files, path)
	return nil
}
