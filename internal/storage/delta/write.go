package delta

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/google/uuid"

	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// Mode says what a Write does with the rows that the table has.
type Mode uint8

// The modes.
const (
	Append Mode = iota
	// Overwrite removes the partitions with the Fixed values; without any, all rows.
	Overwrite
	// OverwriteTouched replaces the partitions that receive rows.
	OverwriteTouched
	// Change removes single rows. After the table's columns, a row has the _metadata.file_path and row_index of one to
	// remove, or NULLs, and then whether those columns hold a row to write.
	Change
	// Rearrange replaces the Picked files, whose rows it is given.
	Rearrange
)

func (m Mode) String() string {
	return [...]string{"append", "overwrite", "overwrite written partitions", "rewrite touched files", "rearrange"}[m]
}

// Write is a Commit with rows, which have the table's columns in order. It is a source.Sink.
type Write struct {
	Commit
	Name  string // for a plan
	Table *Table // of Base; nil for a new table
	// Options has those of the Parquet files.
	Options source.Options
	Mode    Mode
	Fixed   map[int]any // by column
	Picked  []*File
	// MayRepeat lets a Change remove one row several times.
	MayRepeat bool

	// Written and, for a Change, Changed are set by the commit.
	Written source.Written
	Changed Changed
}

// Changed counts the rows of a Change.
type Changed struct{ Updated, Deleted, Inserted int64 }

// Evolve lets the same commit give the table more columns and fields, each after those that it has. The rows then have them all.
func (w *Write) Evolve(columns []types.Field) (err error) {
	e := w.Base.Edit()
	e.extend(nil, types.StructOf(w.Base.Fields()...), types.StructOf(columns...))
	if w.Next, err = e.Finish(); err != nil {
		return err
	}
	w.Table, err = w.Next.Table(w.Table.options, w.Table.footers)
	w.evolves = true
	return cmp.Or(err, w.Check())
}

// Describe implements source.Sink.
func (w *Write) Describe() string {
	text := fmt.Sprintf("%s %s, %s", Name, w.Name, w.Mode)
	if w.Base.Version < 0 {
		text = fmt.Sprintf("%s %s, create", Name, w.Name)
	}
	if w.evolves {
		text += ", evolve schema"
	}
	if partitions := w.target().Metadata.PartitionColumns; len(partitions) > 0 {
		text += ", partitions " + strings.Join(partitions, "/")
	}
	return text
}

// Check fails if the write is sure to be refused.
func (w *Write) Check() error {
	return cmp.Or(w.Commit.Check(), newLayout(w.target(), w.Base.Log, w.Options).Check())
}

// Begin implements source.Sink.
func (w *Write) Begin(ctx context.Context, workers int, memory int64) (source.Transaction, error) {
	if err := w.Check(); err != nil {
		return nil, err
	}
	t := &transaction{write: w, commit: w.Commit, workers: workers, memory: memory}
	hasFeed := w.Mode == Change && w.Base.Metadata.isOn(keyChangeFeed)
	if hasFeed {
		memory /= 2
		t.feed = t.newWriter(ctx, feedLayout(w), workers, memory)
	}
	t.fresh = t.newWriter(ctx, newLayout(w.target(), w.Base.Log, w.Options), workers, memory)
	if w.Mode == Change {
		t.removals = newRemovals(w.Table, workers, hasFeed)
	}
	return t, nil
}

type transaction struct {
	write       *Write
	commit      Commit
	workers     int
	memory      int64
	fresh, feed *fileWriter // of the rows that are given; feed may be nil
	writers     []*fileWriter
	removals    *removals // of a Change
}

func (t *transaction) newWriter(ctx context.Context, l *layout, workers int, memory int64) *fileWriter {
	w := &fileWriter{dataset.NewWriter(ctx, l.Layout, l.root, ownMark+uuid.NewString(), workers, memory), l}
	t.writers = append(t.writers, w)
	return w
}

func (t *transaction) Write(worker int, b *vector.Batch) (err error) {
	if t.removals != nil {
		if b, err = t.removals.take(worker, b); err != nil {
			return err
		}
	}
	err = checkNotNull(t.commit.target().Columns, b)
	if err == nil && t.feed != nil {
		err = t.feed.write(worker, withKinds(b, t.removals.workers[worker].kinds))
	}
	if err != nil {
		return err
	}
	return t.fresh.write(worker, b)
}

func (t *transaction) StartPart(worker, part int) error { return t.fresh.StartPart(worker, part) }

func (t *transaction) Commit(ctx context.Context) (written source.Written, err error) {
	c := &t.commit
	var rows int64
	if c.added, rows, err = t.fresh.finish(); err != nil {
		return written, err
	}
	c.metrics = map[string]int64{"numOutputRows": rows}
	switch t.write.Mode {
	case Overwrite, OverwriteTouched:
		c.replaces = t.overwritten
	case Change:
		err = t.rewrite(ctx)
	case Rearrange:
		c.removed, c.rearranges = t.write.Picked, true
	case Append:
	}
	if err != nil {
		return written, err
	}
	written = source.Written{Files: len(c.added), Bytes: TotalSize(c.added)}
	c.metrics["numFiles"], c.metrics["numOutputBytes"] = int64(written.Files), written.Bytes
	t.write.Written = written
	return written, c.Run(ctx)
}

func (t *transaction) Close(ctx context.Context) {
	for _, w := range t.writers {
		w.discard(ctx, t.commit.mayExist)
	}
}

// overwritten returns the files of a version that an overwrite replaces.
func (t *transaction) overwritten(latest *Snapshot) ([]*File, error) {
	w := t.write
	if w.Mode == Overwrite && len(w.Fixed) == 0 {
		return latest.Files, nil
	}
	all, err := w.Table.of(slices.Concat(t.commit.added, latest.Files))
	if err != nil {
		return nil, err
	}
	var replaced []*File
	touched := map[string]bool{}
	for i, f := range all.Files {
		switch {
		case i < len(t.commit.added):
			touched[all.partitionKey(i)] = true
		case w.Mode == OverwriteTouched && touched[all.partitionKey(i)], w.Mode == Overwrite && all.hasValues(i, w.Fixed):
			replaced = append(replaced, f)
		}
	}
	return replaced, nil
}
