// Package check finds waste in the plans of scripts without running them, and
// writes the hints that remove it.
package check

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/base/redact"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/frontend/notebook"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/session/command"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// Script is SQL text, and the name that findings in it carry.
type Script struct{ Name, Text string }

// Options are the surroundings in which scripts would run.
type Options struct {
	Session session.Options
	Conf    map[string]string
	Params  expr.Params
	// Prelude comes before each script. Only its errors are reported.
	Prelude []Script
	// Expand fills in the ${variables} of a text, given the session's settings. It may be nil.
	Expand func(*sqlerr.Source, *settings.Settings) (*sqlerr.Source, error)
}

// Run returns the findings in the scripts: what stops a job, and then the costliest waste first.
//
// Each script has a session of its own, unless it names a table or a variable
// that it lacks: then it is taken to continue the scripts before it.
func Run(ctx context.Context, scripts []Script, o Options) ([]Finding, error) {
	var results []*result
	var chain *dryRun
	chained := 0
	for i, script := range scripts {
		alone, err := newDryRun(ctx, o)
		if err != nil {
			return nil, err
		}
		found := alone.script(ctx, i, script)
		if i > 0 && slices.ContainsFunc(found.findings, lacksDefinition) {
			if chain == nil {
				if chain, err = newDryRun(ctx, o); err != nil {
					return nil, err
				}
			}
			for ; chained <= i; chained++ {
				found = chain.script(ctx, chained, scripts[chained])
			}
		}
		results = append(results, found)
	}
	return mergeResults(results), ctx.Err()
}

func lacksDefinition(f Finding) bool {
	missing := []*sqlerr.Class{
		sqlerr.TableOrViewNotFound, sqlerr.SchemaNotFound, sqlerr.PathNotFound, sqlerr.UnresolvedVariable,
		sqlerr.CatalogNotFound, sqlerr.RequiresSinglePartNamespace,
	}
	return slices.ContainsFunc(missing, func(class *sqlerr.Class) bool { return class.Has(f.Err) })
}

// dryRun is a session in which statements are planned, and change only its memory.
type dryRun struct {
	Options
	session *session.Session
	texts   texts
	written written
	cached  nameSet
	samples map[sampledColumn]drawn
	// current is the statement that is checked, found its result, and prepared what the session last made of a statement.
	current   *statement
	found     *result
	prepared  *session.Statement
	notebooks notebook.Stack
}

// prelude stands for the index of a script that is not checked.
const prelude = -1

func newDryRun(ctx context.Context, o Options) (*dryRun, error) {
	o.Session.DryRun = true
	o.Session.StrictHints = false
	o.Session.Optimizer.KeepJoins = true
	r := &dryRun{Options: o, texts: texts{}, samples: map[sampledColumn]drawn{}}
	o.Session.PrepareInner = r.inner
	r.session = session.New(o.Session)
	r.cached = nameSet{}
	r.written = written{small: nameSet{}, grown: nameSet{}, filled: nameSet{}, parts: map[string]int{}}
	if err := r.session.Catalog().Settings().SetAll(o.Conf); err != nil {
		return nil, err
	}
	for _, script := range o.Prelude {
		for _, f := range r.script(ctx, prelude, script).findings {
			if f.Err != nil {
				return nil, f.Err
			}
		}
	}
	return r, nil
}

func (r *dryRun) script(ctx context.Context, index int, script Script) *result {
	found := newResult()
	count, end := 0, 0
	for offset, src := range sql.SplitWithOffsets(script.Name, script.Text) {
		if ctx.Err() != nil || sql.IsExit(src.Text) {
			break
		}
		st := &statement{id: statementID{index, count}, start: offset, written: src}
		before, isFirst := script.Text[end:offset], end == 0
		end = offset + len(src.Text)
		found.noteIgnored(st, before, script.Text[min(end, len(script.Text)):], isFirst)
		st.verbatim = strings.HasPrefix(script.Text[offset:], src.Text)
		isCell, err := r.notebooks.Run(src, func(path string) error { return r.runNotebook(ctx, path, st, found) })
		if !isCell {
			err = r.statement(ctx, st, found)
		}
		if err != nil {
			found.findings = append(found.findings, r.failure(st, err))
		}
		count++
	}
	return found
}

// runNotebook serves the %run cell st. As of a prelude, only the errors of the other notebook are reported.
func (r *dryRun) runNotebook(ctx context.Context, path string, st *statement, found *result) error {
	file, err := Open(path)
	if err != nil {
		return err
	}
	for i, f := range r.script(ctx, prelude, file.Script).findings {
		if f.Err != nil {
			f.spot = spot{st.id, i}
			found.findings = append(found.findings, f)
		}
	}
	return nil
}

func (r *dryRun) statement(ctx context.Context, st *statement, found *result) (err error) {
	defer sqlerr.Recover(&err)
	if err := st.expand(r.expand); err != nil {
		return err
	}
	r.texts[st.expanded] = st
	if st.syntax, err = r.session.Parse(ctx, st.expanded, r.Params); err != nil {
		return err
	}
	r.current, r.found = st, found
	return r.parsed(ctx, st, found)
}

// inner checks a statement of a BEGIN .. END or of EXECUTE IMMEDIATE.
func (r *dryRun) inner(ctx context.Context, tree sql.Statement, params expr.Params) (*session.Statement, error) {
	defer func(outer expr.Params) { r.Params = outer }(r.Params)
	r.Params = params
	st := *r.current
	st.syntax = tree
	err := r.parsed(ctx, &st, r.found)
	return r.prepared, err
}

func (r *dryRun) parsed(ctx context.Context, st *statement, found *result) (err error) {
	r.refusedStatement(ctx, st, found)
	if explain, ok := st.syntax.(*sql.Explain); ok && explain.Mode == sql.ExplainAnalyze && command.IsWrite(explain.Statement) {
		st.syntax = explain.Statement // it is carried out, and later statements may read what it writes
	}
	st.syntax = r.asDeclaration(ctx, st.syntax)
	r.written.noteCTEs(st.syntax)
	if multi, ok := st.syntax.(*sql.MultiInsert); ok {
		for _, st.syntax = range multi.Inserts {
			err = cmp.Or(err, r.command(ctx, st, found))
		}
		return err
	}
	if sql.QueryOf(st.syntax) != nil || command.IsWrite(st.syntax) {
		return r.command(ctx, st, found)
	}
	r.noteWidening(ctx, st.syntax)
	planned, err := r.prepare(ctx, st.syntax)
	if err != nil {
		return err
	}
	if _, isScript := st.syntax.(*sql.Block); isScript || isExecute(st.syntax) {
		return nil // its statements have been checked one by one
	}
	if planned == nil {
		return r.noteAlteration(ctx, st.syntax)
	}
	_, err = r.inspect(ctx, st, planned, found)
	return err
}

func isExecute(stmt sql.Statement) bool {
	execute, ok := stmt.(*sql.ExecuteImmediate)
	return ok && execute.Into == nil
}

func (r *dryRun) expand(src *sqlerr.Source) (*sqlerr.Source, error) {
	if r.Expand == nil {
		return src, nil
	}
	return r.Expand(src, r.session.Catalog().Settings())
}

// asDeclaration turns a CREATE TABLE that declares the size of a table that is there already into a change of its properties.
func (r *dryRun) asDeclaration(ctx context.Context, stmt sql.Statement) sql.Statement {
	create, ok := stmt.(*sql.CreateTable)
	if !ok || create.Query != nil || create.Replace {
		return stmt
	}
	sizes := slices.DeleteFunc(slices.Clone(create.Properties), func(p sql.Property) bool {
		return !strings.HasPrefix(strings.ToLower(p.Key), catalog.StatisticsPrefix)
	})
	if table, err := r.session.Catalog().Find(ctx, create.Name); len(sizes) == 0 || err != nil || table.IsView() {
		return stmt
	}
	return &sql.SetProperties{At: create.At, Name: create.Name, Set: sizes}
}

// command inspects the query inside a command, and then dry-runs the command.
func (r *dryRun) command(ctx context.Context, st *statement, found *result) error {
	var in *inspection
	planned, planErr := r.session.PlanQueryOf(ctx, st.syntax, r.Params)
	if planErr == nil {
		in, planErr = r.inspect(ctx, st, planned, found)
	}
	if _, err := r.prepare(ctx, st.syntax); err != nil {
		return err
	}
	return cmp.Or(planErr, r.written.noteCommand(st.syntax, in))
}

func (r *dryRun) prepare(ctx context.Context, tree sql.Statement) (*session.Planned, error) {
	prepared, err := r.session.PrepareTree(ctx, tree, r.Params)
	if err != nil {
		return nil, err
	}
	r.prepared = prepared
	return prepared.Query(), prepared.Run(ctx, func(*vector.Batch) error { return nil })
}

// failure returns the finding for a statement that cannot be planned.
func (r *dryRun) failure(st *statement, err error) Finding {
	e, ok := errors.AsType[*sqlerr.Error](err)
	if !ok {
		e = sqlerr.FailedReadFile.New("%w", err)
	}
	at, ok := r.texts.locate(e.Pos)
	switch {
	case e.Pos.Source == st.written:
		at = location{st, e.Pos.Offset}
	case !ok || at.statement != st:
		at = location{st, 0}
	}
	if errors.Is(err, binder.ErrUnknownValue) {
		return at.finding(ruleUnknownSize, "What this statement does depends on the result of a query, so it cannot be judged.",
			"Check the statement that it would run by itself, and write -- gsql:ignore unknown-size here.")
	}
	located := *e
	located.Pos = at.pos()
	f := at.finding(ruleError, redact.Message(e.Error(), st.written.Text), e.Suggestion)
	f.Err = &located
	return f
}
