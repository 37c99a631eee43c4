package delta

import (
	"context"
	"slices"
	"sync"

	"github.com/gsql/gsql/internal/storage/source"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/stats"
)

// scan is some files of a Table. What a plan asks is answered from the log, and the rest by the files themselves.
// If those cannot be opened, it has one split, whose reader tells why.
type scan struct {
	table     *Table
	picked    []uint32
	schema    []types.Field
	open      func() (source.Scan, error)
	summaries *sync.Map // of stats.Column, by column
}

func (s *scan) Schema() []types.Field { return s.schema }
func (s *scan) IsColumnar() bool      { return true }

// WithParts implements source.Divisible.
func (s *scan) WithParts(parts []source.Part) source.Scan {
	if len(s.picked) == 0 {
		return nil
	}
	wider := *s
	wider.schema = slices.Clip(s.schema)
	for _, part := range parts {
		wider.schema = append(wider.schema, part.Field(s.schema))
	}
	wider.open = sync.OnceValues(func() (source.Scan, error) {
		whole, err := s.open()
		return source.WithParts(whole, parts), err
	})
	return &wider
}

// Rows turns to the footers only if the log lacks the count of some file.
func (s *scan) Rows() (float64, stats.Origin) {
	const guessedRowBytes = 32
	rows, complete := 0.0, true
	for _, i := range s.picked {
		f := s.table.Files[i]
		n, known := f.Rows()
		if !known {
			n, complete = max(f.Size/guessedRowBytes, 1), false
		}
		rows += float64(n)
	}
	if complete {
		return rows, stats.Footer
	}
	if files, err := s.open(); err == nil {
		return files.Rows()
	}
	return rows, stats.Guessed
}

func (s *scan) ColumnStats(column int) stats.Column {
	if column >= len(s.table.Columns) || len(s.picked) == 0 {
		return stats.Column{}
	}
	summary, known := s.summaries.Load(column)
	if !known {
		summary = s.summarize(column)
		s.summaries.Store(column, summary)
	}
	return summary.(stats.Column)
}

func (s *scan) summarize(column int) stats.Column {
	c := s.table.Columns[column]
	summary := stats.Column{Range: stats.Range{NoNulls: true, AllNull: true}, Width: float64(c.Type.Width())}
	var total, textBytes, texts float64
	distinct := map[any]bool{}
	for _, i := range s.picked {
		f := s.table.Files[i]
		r := s.table.fileRange(int(i), column)
		summary.Range = summary.Range.Union(r)
		rows, _ := f.Rows()
		weight := float64(max(rows, 1))
		total += weight
		summary.Nulls += weight * min(max(f.nulls(c), float64(vector.Bit(r.AllNull))), 1)
		if c.IsPartition && !r.AllNull {
			distinct[r.Min] = true
		}
		for _, bound := range []any{r.Min, r.Max} {
			if text, ok := bound.(string); ok {
				textBytes += float64(len(text))
				texts++
			}
		}
	}
	summary.Nulls /= total
	summary.Distinct = float64(len(distinct))
	if texts > 0 {
		summary.Width = stats.OffsetWidth + textBytes/texts
	}
	return summary
}

// ExpectedSplits implements source.Deferred.
func (s *scan) ExpectedSplits() int { return len(s.picked) }

func (s *scan) Splits() int {
	if files, err := s.open(); err == nil {
		return files.Splits()
	}
	return 1
}

func (s *scan) Range(split, column int) stats.Range {
	if files, err := s.open(); err == nil {
		return files.Range(split, column)
	}
	return stats.Range{}
}

func (s *scan) ReaderMemory(columns []int) int64 {
	if files, err := s.open(); err == nil {
		return files.ReaderMemory(columns)
	}
	return 0
}

func (s *scan) NewReader(columns []int, batchSize int) source.Reader {
	files, err := s.open()
	if err != nil {
		return failedReader{err}
	}
	return files.NewReader(columns, batchSize)
}

type failedReader struct{ err error }

func (r failedReader) Open(context.Context, int) error            { return r.err }
func (r failedReader) Next() (int, error)                         { return 0, r.err }
func (r failedReader) Read(int, []uint32) (*vector.Vector, error) { return nil, r.err }
func (failedReader) Close() error                                 { return nil }
