package session

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// While other sessions keep changing its table under it, a command is run minAttempts times, and more within retryPeriod.
const minAttempts, retryPeriod = 10, 30 * time.Second

// Prepare plans a query, or runs any other statement. After a success, Run must be called once.
func (s *Session) Prepare(ctx context.Context, src *sqlerr.Source, params expr.Params) (*Statement, error) {
	parsed, err := s.Parse(ctx, src, params)
	if err != nil {
		return nil, err
	}
	return s.prepareParsed(ctx, parsed, params)
}

// Parse reads a statement as the session's settings and variables have it.
func (s *Session) Parse(ctx context.Context, src *sqlerr.Source, params expr.Params) (sql.Statement, error) {
	if err := s.checkOldWidgetForm(src); err != nil {
		return nil, err
	}
	return s.Dialect().ParseWith(src, s.nameEvaluator(ctx, params))
}

// PrepareTree is Prepare for a syntax tree, which it does not change.
func (s *Session) PrepareTree(ctx context.Context, tree sql.Statement, params expr.Params) (*Statement, error) {
	if err := sql.CheckSize(tree); err != nil {
		return nil, err
	}
	return s.prepareParsed(ctx, tree, params)
}

// prepareParsed keeps from start the statements that run others, which must never be run twice.
func (s *Session) prepareParsed(ctx context.Context, tree sql.Statement, params expr.Params) (st *Statement, err error) {
	defer sqlerr.Recover(&err)
	switch tree := tree.(type) {
	case *sql.Block:
		st, err = s.runScript(ctx, tree, params)
	case *sql.ExecuteImmediate:
		st, err = s.executeImmediate(ctx, tree, params)
	default:
		return s.start(ctx, tree, params, func(st *Statement) error { return st.prepare(ctx, tree) })
	}
	if err != nil {
		return nil, cmp.Or(ctx.Err(), sqlerr.WithPos(err, tree.Position()))
	}
	return st, nil
}

func (s *Session) prepareInner(ctx context.Context, tree sql.Statement, params expr.Params) (*Statement, error) {
	if s.options.PrepareInner != nil {
		return s.options.PrepareInner(ctx, tree, params)
	}
	return s.prepareParsed(ctx, tree, params)
}

// Bind resolves the names and types of a query, and does nothing else.
func (s *Session) Bind(ctx context.Context, q *sql.Query) (bound *binder.Bound, err error) {
	if err := sql.CheckSize(q); err != nil {
		return nil, err
	}
	err = s.inspect(ctx, q, expr.Params{}, func(st *Statement) (err error) {
		bound, err = st.binder.Bind(ctx, q)
		return err
	})
	return bound, err
}

// PlanQueryOf plans the query inside a command, and does nothing else.
func (s *Session) PlanQueryOf(ctx context.Context, tree sql.Statement, params expr.Params) (planned *Planned, err error) {
	err = s.inspect(ctx, tree, params, func(st *Statement) error {
		q, err := st.runner().BindQueryOf(ctx, tree)
		if err != nil {
			return err
		}
		if err := st.plan(ctx, q, false); err != nil {
			return err
		}
		planned = st.query
		return nil
	})
	return planned, err
}

// inspect is start for a statement that will not be run.
func (s *Session) inspect(ctx context.Context, tree sql.Statement, params expr.Params, prepare func(*Statement) error) error {
	st, err := s.start(ctx, tree, params, prepare)
	if err == nil {
		st.release(ctx)
	}
	return err
}

// start calls prepare for a new statement, and again with a new snapshot if another session has got in its way.
// It also does so after filling caches, and with fewer of their rows if a column is missing.
func (s *Session) start(ctx context.Context, tree sql.Statement, params expr.Params, prepare func(*Statement) error) (*Statement, error) {
	use, hasFilled := cacheUse(tree), false
	var warnings []Warning
	for attempt, began := 1, time.Now(); ; attempt++ {
		st := &Statement{session: s, binder: s.newBinder(ctx, params), hasFilled: hasFilled, warnings: warnings}
		st.binder.Catalog.UseCaches(use)
		err := prepare(st)
		if err == nil {
			s.affected.Add(st.Affected)
			return st, nil
		}
		st.release(ctx)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case st.mustBindAgain:
			hasFilled, warnings = true, st.warnings
			continue
		case lacksColumn(err) && st.binder.Catalog.ReadsCachedRows():
			use++
			continue
		case !errors.Is(err, catalog.ErrConflict) || attempt >= minAttempts && time.Since(began) > retryPeriod:
			return nil, sqlerr.WithPos(err, tree.Position())
		}
		time.Sleep(rand.N(time.Duration(min(attempt, minAttempts)) * 10 * time.Millisecond)) // so that the rivals fall out of step
	}
}

func (s *Session) newBinder(ctx context.Context, params expr.Params) binder.Environment {
	params = s.withWidgets(params)
	return binder.Environment{Catalog: s.catalog.Snapshot(ctx), Functions: s.options.Functions, Env: s.newEnv(ctx), Params: params}
}

// withBinder calls bind with what a statement would be bound in now.
func (s *Session) withBinder(ctx context.Context, params expr.Params, bind func(binder.Environment) error) error {
	environment := s.newBinder(ctx, params)
	defer environment.Catalog.Release(ctx)
	return bind(environment)
}

// nameEvaluator computes the names that IDENTIFIER gives.
func (s *Session) nameEvaluator(ctx context.Context, params expr.Params) sql.NameEvaluator {
	return func(written sql.Expr) (name string, err error) {
		err = s.withBinder(ctx, params, func(e binder.Environment) (err error) {
			name, err = e.Name(ctx, written)
			return err
		})
		return name, err
	}
}
