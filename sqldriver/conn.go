package sqldriver

import (
	"context"
	"database/sql/driver"
	"errors"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/value/arrowconv"
)

type conn struct {
	session *gsql.Session
	warn    func(gsql.Warning)
}

func (c *conn) Close() error { return c.session.Close() }

func (c *conn) Begin() (driver.Tx, error) { return nil, sqlerr.Unsupported("transactions") }

// CheckNamedValue lets every value through, since gsql knows more types than database/sql.
func (c *conn) CheckNamedValue(*driver.NamedValue) error { return nil }

func (c *conn) Prepare(query string) (driver.Stmt, error) { return statement{c, query}, nil }

func (c *conn) ExecContext(ctx context.Context, script string, args []driver.NamedValue) (driver.Result, error) {
	before := c.session.TotalRowsAffected()
	warnings, err := c.session.Exec(ctx, script, arguments(args)...)
	c.report(warnings)
	if err != nil {
		return nil, err
	}
	return driver.RowsAffected(c.session.TotalRowsAffected() - before), nil
}

func (c *conn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	result, err := c.session.Query(ctx, query, arguments(args)...)
	if err != nil {
		return nil, err
	}
	r := &rows{conn: c, result: result}
	if r.fields, err = arrowconv.Fields(result.Schema()); err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (c *conn) report(warnings []gsql.Warning) {
	if c.warn == nil {
		return
	}
	for _, w := range warnings {
		c.warn(w)
	}
}

func arguments(values []driver.NamedValue) []any {
	args := make([]any, len(values))
	for i, v := range values {
		args[i] = gsql.Named(v.Name, v.Value) // without a name it is positional
	}
	return args
}

// A statement is planned each time it runs, since its plan depends on its arguments.
type statement struct {
	conn  *conn
	query string
}

func (s statement) Close() error { return nil }

func (s statement) NumInput() int { return -1 }

func (s statement) ExecContext(ctx context.Context, args []driver.NamedValue) (driver.Result, error) {
	return s.conn.ExecContext(ctx, s.query, args)
}

func (s statement) QueryContext(ctx context.Context, args []driver.NamedValue) (driver.Rows, error) {
	return s.conn.QueryContext(ctx, s.query, args)
}

func (s statement) Exec(args []driver.Value) (driver.Result, error) {
	return s.ExecContext(context.Background(), positional(args))
}

func (s statement) Query(args []driver.Value) (driver.Rows, error) {
	return s.QueryContext(context.Background(), positional(args))
}

func positional(values []driver.Value) []driver.NamedValue {
	args := make([]driver.NamedValue, len(values))
	for i, v := range values {
		args[i].Value = v
	}
	return args
}
