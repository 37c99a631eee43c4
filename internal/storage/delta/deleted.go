package delta

import (
	"context"

	"github.com/RoaringBitmap/roaring/v2/roaring64"

	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/stats"
)

// liveRows is Parquet files less the rows in their deletion vectors. The bounds in the footers still hold for what is left.
type liveRows struct {
	source.Files
	snapshot *Snapshot
	files    []*File
}

func (u liveRows) Rows() (float64, stats.Origin) {
	rows, origin := u.Files.Rows()
	for _, f := range u.files {
		rows -= float64(f.deletedCount())
	}
	return max(rows, 0), origin
}

func (f *File) deletedCount() (n int64) {
	if f.dropped != nil {
		n = int64(f.dropped.GetCardinality())
	}
	if f.DeletionVector != nil {
		n += f.DeletionVector.Cardinality
	}
	return n
}

// WithParts implements source.Divisible.
func (u liveRows) WithParts(parts []source.Part) source.Scan {
	if u.Files, _ = source.WithParts(u.Files, parts).(source.Files); u.Files == nil {
		return nil
	}
	return u
}

func (u liveRows) NewReader(columns []int, batchSize int) source.Reader {
	return &liveReader{Reader: u.Files.NewReader(columns, batchSize), scan: u}
}

type liveReader struct {
	source.Reader
	scan liveRows

	file        *File
	deleted     *roaring64.Bitmap // of that file
	ahead       roaring64.IntPeekable64
	first, next uint64 // the positions in the file of the current batch and the next

	isWhole      bool     // the current batch has no deleted row
	kept, chosen []uint32 // of its rows as they are stored
}

func (r *liveReader) Open(ctx context.Context, split int) error {
	if f := r.scan.files[r.scan.File(split)]; f != r.file {
		deleted, err := r.scan.snapshot.DeletedRows(ctx, f)
		if err != nil {
			return err
		}
		if f.dropped != nil {
			deleted.Or(f.dropped)
		}
		r.file, r.deleted = f, deleted
	}
	r.next = uint64(r.scan.Files.(source.Numbered).FirstRow(split))
	r.ahead = r.deleted.Iterator()
	r.ahead.AdvanceIfNeeded(r.next)
	return r.Reader.Open(ctx, split)
}

func (r *liveReader) Next() (int, error) {
	for {
		n, err := r.Reader.Next()
		r.first = r.next
		r.next += uint64(n)
		r.isWhole = !r.ahead.HasNext() || r.ahead.PeekNext() >= r.next
		if r.isWhole || err != nil {
			return n, err
		}
		r.kept = r.kept[:0]
		for row := uint32(0); row < uint32(n); row++ {
			end := uint32(n)
			if r.ahead.HasNext() && r.ahead.PeekNext() < r.next {
				end = uint32(r.ahead.Next() - r.first)
			}
			for ; row < end; row++ {
				r.kept = append(r.kept, row)
			}
		}
		if len(r.kept) > 0 {
			return len(r.kept), nil
		}
	}
}

func (r *liveReader) Read(column int, rows []uint32) (*vector.Vector, error) {
	return r.Reader.Read(column, r.stored(rows))
}

// RowIndexes implements source.Skipping.
func (r *liveReader) RowIndexes(out *vector.Vector, rows []uint32) {
	source.NumberRows(out, int64(r.first), int(r.next-r.first), r.stored(rows))
}

// stored returns where some rows of the batch, or all if that is nil, are in the batch as it is stored.
func (r *liveReader) stored(rows []uint32) []uint32 {
	switch {
	case r.isWhole, rows != nil && len(rows) == 0:
		return rows
	case rows == nil:
		return r.kept
	}
	r.chosen = append(r.chosen[:0], rows...)
	vector.Gather(r.chosen, r.kept, rows)
	return r.chosen
}
