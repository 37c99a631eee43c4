package dataset

import (
	"context"
	"slices"
	"sync"

	"github.com/gsql/gsql/internal/source"
	"github.com/gsql/gsql/internal/vector"
)

// relocation is where a table's files have last been found.
type relocation struct {
	locate Locator
	mu     sync.Mutex
	paths  []string
	files  source.Files // opened at paths; nil until a file has moved
}

// Following returns the same rows as t, from files that locate finds again when they are moved.
func (t *Table) Following(locate Locator) *Table {
	followed := *t
	if followed.moved = nil; locate != nil {
		followed.moved = &relocation{locate: locate, paths: t.paths}
	}
	return &followed
}

// Moved reports whether t has had to follow its files, and so no longer reads them where they were listed.
func (t *Table) Moved() bool {
	if t.moved == nil {
		return false
	}
	t.moved.mu.Lock()
	defer t.moved.mu.Unlock()
	return t.moved.files != nil
}

func (t *Table) openFiles(ctx context.Context) error {
	files, err := formats[t.format].open(ctx, t.paths, t.options)
	if err != nil {
		files, err = t.reopen(ctx, nil, err)
	}
	t.files = files
	return err
}

// reopen returns the files at their present place after failed has given cause.
// If no file has moved it returns cause.
func (t *Table) reopen(ctx context.Context, failed source.Files, cause error) (source.Files, error) {
	m := t.moved
	if m == nil {
		return nil, cause
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.files != nil && m.files != failed {
		return m.files, nil
	}
	for {
		paths, err := m.locate(ctx, t.paths)
		if err != nil || slices.Equal(paths, m.paths) {
			return nil, cause
		}
		m.paths = paths
		var files source.Files
		if files, cause = formats[t.format].open(ctx, paths, t.options); cause == nil {
			m.files = files
			return files, nil
		}
	}
}

type reader struct {
	table     *Table
	batchSize int
	inFile    []int
	constants map[int]*constant

	files source.Files
	inner source.Reader // nil for a table without files, which has no split to open
	rows  int
}

func (r *reader) use(files source.Files) {
	r.files, r.inner = files, files.NewReader(r.inFile, r.batchSize)
}

func (r *reader) Open(ctx context.Context, split int) error {
	for err := r.inner.Open(ctx, split); err != nil; err = r.inner.Open(ctx, split) {
		files, err := r.table.reopen(ctx, r.files, err)
		if err != nil {
			return err
		}
		if err := r.inner.Close(); err != nil {
			return err
		}
		r.use(files)
	}
	for i, c := range r.constants {
		c.set(r.table.columns[i].byFile[r.files.File(split)])
	}
	return nil
}

func (r *reader) Next() (n int, err error) {
	r.rows, err = r.inner.Next()
	return r.rows, err
}

func (r *reader) Read(column int, rows []uint32) (*vector.Vector, error) {
	switch c := r.table.columns[column]; {
	case c.byFile == nil:
		return r.inner.Read(c.inFile, rows)
	case rows == nil:
		return r.constants[column].repeat(r.rows), nil
	}
	return r.constants[column].repeat(len(rows)), nil
}

func (r *reader) Close() error {
	if r.inner == nil {
		return nil
	}
	return r.inner.Close()
}

// constant is a partition column's value, as a dictionary of one entry.
type constant struct {
	vector vector.Vector
	null   bool
	marks  []bool // all true
}

func (c *constant) set(value any) {
	c.null = value == nil
	c.vector.Dict, c.vector.DictID = vector.Of(c.vector.Type, value), vector.NewDictID()
}

func (c *constant) repeat(n int) *vector.Vector {
	v := &c.vector
	v.Len, v.Nulls = n, nil
	if n > cap(v.Codes) {
		v.Codes = make([]uint32, n)
	}
	v.Codes = v.Codes[:n]
	if c.null {
		if n > len(c.marks) {
			c.marks = slices.Repeat([]bool{true}, n)
		}
		v.Nulls = c.marks[:n]
	}
	return v
}
