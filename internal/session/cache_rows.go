package session

import (
	"errors"
	"sync/atomic"

	"github.com/gsql/gsql/internal/storage/memory"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/spool"
)

var errNoRoom = errors.New("the rows do not fit in the cache")

// cacheRows gathers the rows of a cache: in memory while they fit, and then on disk.
type cacheRows struct {
	table *memory.Table
	kept  *atomic.Int64 // the pool's count
	limit int64         // of that count
	bytes int64         // which these rows have added to it

	disk    *spool.Store   // nil if they may not spill
	columns []*spool.Spool // one each, so that a query reads only those that it needs
}

func (r *cacheRows) add(lent *vector.Batch) error {
	b := lent.Clone()
	size := b.Size()
	if r.kept.Add(size) <= r.limit {
		r.bytes += size
		r.table.Add(b)
		return nil
	}
	r.kept.Add(-size)
	if r.disk == nil {
		return errNoRoom
	}
	return r.spill(b)
}

func (r *cacheRows) spill(b *vector.Batch) error {
	if b.Len == 0 {
		return nil
	}
	var chunk int
	for c, column := range b.Columns {
		if c == len(r.columns) {
			r.columns = append(r.columns, r.disk.New([]*types.Type{column.Type}))
		}
		chunk = r.columns[c].Chunks()
		if err := r.columns[c].Add(&vector.Batch{Columns: b.Columns[c : c+1], Len: b.Len}); err != nil {
			return err
		}
	}
	r.table.AddElsewhere(b, func(column int, scratch *vector.Batch) (*vector.Vector, error) {
		read, err := r.columns[column].Read(chunk, scratch)
		if err != nil {
			return nil, err
		}
		return read.Columns[0], nil
	})
	return nil
}

// free takes the rows out of the pool's count.
func (r *cacheRows) free() { r.kept.Add(-r.bytes) }

// close removes those on disk.
func (r *cacheRows) close() {
	if r.disk != nil {
		r.disk.Close()
	}
}
