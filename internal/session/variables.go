package session

import (
	"context"
	"slices"
	"strings"

	"github.com/gsql/gsql/catalog"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/dialect"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

func (st *Statement) declare(ctx context.Context, d *sql.DeclareVariables) error {
	variable := catalog.Variable{Field: types.Field{Type: d.Type, Metadata: types.Metadata{Default: d.DefaultText}}}
	if d.Type != nil {
		variable.Type = d.Type.Plain()
	}
	if d.Default != nil {
		if sql.Has[*sql.Query](d.Default) {
			return sqlerr.InvalidDefaultValueSubqueryExpression.At(d.Default.Position(), "A DEFAULT cannot have a subquery.").
				Suggest("Declare the variable, and then SET it.")
		}
		value := d.Default
		if d.Type != nil { // unlike that of SET, this cast obeys the session's mode
			value = &sql.Cast{At: d.At, Value: value, Type: variable.Type}
		}
		q, err := st.binder.Bind(ctx, sql.SelectOf(d.At, value))
		if err != nil {
			return err
		}
		if variable.Type == nil {
			variable.Type = q.Columns[0].Of
		}
		if err := st.assign(ctx, q, []*catalog.Variable{&variable}); err != nil {
			return err
		}
	}
	return st.session.catalog.Variables().Declare(d.Names, variable, d.Replace)
}

func (s *Session) findVariables(names [][]string) ([]*catalog.Variable, error) {
	var found []*catalog.Variable
	for _, name := range names {
		variable, err := s.catalog.Variables().Require(name)
		if err != nil {
			return nil, err
		}
		if slices.Contains(found, variable) {
			return nil, sqlerr.DuplicateAssignments.New("The variable `%s` is set twice.", variable.Name)
		}
		found = append(found, variable)
	}
	return found, nil
}

func (st *Statement) setVariables(ctx context.Context, names [][]string, query *sql.Query) error {
	variables, err := st.session.findVariables(names)
	if err != nil {
		return err
	}
	q, err := st.binder.BindAssignment(ctx, query, expr.Map(variables, func(v *catalog.Variable) types.Field { return v.Field }))
	if err != nil {
		return err
	}
	return st.assign(ctx, q, variables)
}

// assign gives variables the one row of a query, or NULLs if it has none. After an error they are as they were.
func (st *Statement) assign(ctx context.Context, q *binder.Bound, variables []*catalog.Variable) error {
	if len(q.Columns) != len(variables) {
		return sqlerr.AssignmentArityMismatch.New("The query has %d columns for %d variables.", len(q.Columns), len(variables))
	}
	if err := st.plan(ctx, q, false); err != nil {
		return err
	}
	values, unknown, err := st.onlyRow(ctx)
	if err != nil {
		return err
	}
	// As in Spark, this cast is ANSI's in any mode.
	options := cast.Options{Semantics: dialect.Semantics{Zone: st.binder.Env.Zone}}
	for i, variable := range variables {
		if _, err := cast.New(q.Columns[i].Of, variable.Type, options); err != nil {
			return err
		}
		if values[i], err = cast.Value(values[i], q.Columns[i].Of, variable.Type, options); err != nil {
			return err
		}
	}
	for i, variable := range variables {
		variable.Value = values[i]
		variable.Unknown = unknown
	}
	return nil
}

// onlyRow runs the statement's query for its row, or NULLs. A dry run computes only what needs no table and no subquery.
func (st *Statement) onlyRow(ctx context.Context) (values []any, unknown bool, err error) {
	q := st.query.Analyzed
	values = make([]any, len(q.Columns))
	if st.session.options.DryRun && (len(q.Subplans) > 0 || logical.Any(q.Root, makesRows)) {
		return values, true, nil
	}
	rows := 0
	err = st.session.run(ctx, st.query, func(b *vector.Batch) error {
		if rows += b.Len; rows > 1 {
			return sqlerr.RowSubqueryTooManyRows.New("The query gives more than one row.")
		}
		if b.Len == 1 {
			values = expr.Map(b.Columns, func(v *vector.Vector) any { return v.Value(0) })
		}
		return nil
	})
	return values, false, err
}

func makesRows(n logical.Node) bool {
	switch n.(type) {
	case *logical.Values, *logical.Project:
		return false
	}
	return true
}

// checkNoVariable keeps a SET that was meant for a variable from making a setting.
func (s *Session) checkNoVariable(set *sql.Set) error {
	if s.catalog.Variables().Find(strings.Split(set.Key, "."), nil) != nil {
		return sqlerr.UnsupportedFeatureSetVariableUsingSet.New("%s is a variable.", set.Key).Suggest("Write SET VAR.")
	}
	return nil
}
