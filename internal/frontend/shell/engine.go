package shell

import (
	"context"
	"io"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/frontend/output"
)

// Engine runs statements, on this machine or on a cluster.
type Engine interface {
	Query(ctx context.Context, src *gsql.Source, params map[string]string) (Result, error)
	// Progress is from 0 to 1, and stays 0 if it is not known.
	Progress() float64
	// Setting returns the value of a setting, or its default.
	Setting(ctx context.Context, key string) (value string, ok bool, err error)
	// Sizes returns the statements that declare how large some tables are, or all if none is named.
	Sizes(ctx context.Context, tables ...string) (string, error)
	Close() error
}

// Result is the part of a gsql.Result that a cluster can give too.
type Result interface {
	Schema() *arrow.Schema
	Next() bool
	Record() arrow.RecordBatch
	Err() error
	Print(w io.Writer, o output.Options) (output.Summary, error)
	Warnings() []gsql.Warning
	IsPlan() bool
	RowsAffected() (rows int64, isWrite bool)
	Close() error
}

// Open returns an engine on this machine.
func Open(o gsql.Options) (Engine, error) {
	session, err := gsql.Open(o)
	if err != nil {
		return nil, err
	}
	return local{session}, nil
}

type local struct{ *gsql.Session }

func (l local) Query(ctx context.Context, src *gsql.Source, params map[string]string) (Result, error) {
	args := make([]any, 0, len(params))
	for name, value := range params {
		args = append(args, gsql.Named(name, value))
	}
	result, err := l.QuerySource(ctx, src, args...)
	if err != nil {
		return nil, err
	}
	return result, nil
}

func (l local) Setting(_ context.Context, key string) (string, bool, error) {
	value, ok := l.Session.Setting(key)
	return value, ok, nil
}
