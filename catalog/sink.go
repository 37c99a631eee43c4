package catalog

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog/internal/journal"
	"github.com/gsql/gsql/internal/storage/dataset"
	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// sink writes files to a work folder, and then commits them all at once.
type sink struct {
	name, mode string // for a plan
	layout     dataset.Layout
	journal    journal.Journal
	outside    string // as for journal.Begin

	// needed, if not nil, says whether there is anything to do. check follows, before any file is made.
	needed func(context.Context) (bool, error)
	check  func(context.Context) error
	commit func(context.Context, *journal.Write, []dataset.Staged) error
	// written, if not nil, follows the commit.
	written func()
}

// Describe implements source.Sink.
func (s *sink) Describe() string {
	text := fmt.Sprintf("%s %s, %s", s.layout.Format, s.name, s.mode)
	if partitions := slices.Concat(s.layout.Fixed, types.FieldNames(s.layout.Partitions)); len(partitions) > 0 {
		text += ", partitions " + strings.Join(partitions, "/")
	}
	return text
}

// prepare fails if the write is not to begin.
func (s *sink) prepare(ctx context.Context) error {
	if s.needed != nil {
		if needed, err := s.needed(ctx); !needed || err != nil {
			return cmp.Or(err, source.ErrNothingToWrite)
		}
	}
	return cmp.Or(s.check(ctx), s.layout.Check())
}

// Begin implements source.Sink.
func (s *sink) Begin(ctx context.Context, workers int, memory int64) (source.Transaction, error) {
	if err := s.prepare(ctx); err != nil {
		return nil, err
	}
	write, err := s.journal.Start(ctx, s.outside)
	if err != nil {
		return nil, writeError(err)
	}
	files := dataset.NewWriter(ctx, s.layout, write.Stage(), write.ID, workers, memory)
	return &transaction{sink: s, write: write, files: files}, nil
}

type transaction struct {
	sink  *sink
	write *journal.Write
	files *dataset.Writer
}

func (t *transaction) Write(worker int, b *vector.Batch) error { return t.files.Write(worker, b) }

func (t *transaction) StartPart(worker, part int) error { return t.files.StartPart(worker, part) }

func (t *transaction) Commit(ctx context.Context) (source.Written, error) {
	staged, err := t.files.Finish()
	if err != nil {
		return source.Written{}, err
	}
	return t.sink.done(staged, t.files, t.sink.commit(ctx, t.write, staged))
}

// done returns the outcome of a commit.
func (s *sink) done(staged []dataset.Staged, files *dataset.Writer, err error) (source.Written, error) {
	if err == nil && s.written != nil {
		s.written()
	}
	return source.Written{Files: len(staged), Bytes: files.Bytes()}, err
}

func (t *transaction) Close(ctx context.Context) {
	t.files.Close()
	t.write.Close(ctx)
}
