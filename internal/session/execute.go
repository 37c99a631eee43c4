package session

import (
	"context"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical/binder"
	"github.com/gsql/gsql/sql"
)

// maxExecuteDepth stops a text that executes itself.
const maxExecuteDepth = 100

// ExecutedName is that of the source of a statement that EXECUTE IMMEDIATE runs.
const ExecutedName = "EXECUTE IMMEDIATE"

func (s *Session) executeImmediate(ctx context.Context, e *sql.ExecuteImmediate, outer expr.Params) (*Statement, error) {
	var text string
	var params expr.Params
	var allNamed bool
	err := s.withBinder(ctx, outer, func(b binder.Environment) (err error) {
		if text, err = executedText(ctx, b, e.Text); err == nil {
			params, allNamed, err = executedArguments(ctx, b, e.Using)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	into, err := s.findVariables(e.Into)
	if err != nil {
		return nil, err
	}
	if s.executing == maxExecuteDepth {
		return nil, sqlerr.FailedToParseTooComplex.New("EXECUTE IMMEDIATE is nested more than %d deep.", maxExecuteDepth)
	}
	// The text sees no variable of a script.
	variables := s.catalog.Variables()
	frames := variables.Frames
	variables.Frames = nil
	s.executing++
	defer func() {
		variables.Frames = frames
		s.executing--
	}()
	tree, err := s.Parse(ctx, &sqlerr.Source{Name: ExecutedName, Text: text}, params)
	if err != nil {
		return nil, err
	}
	if err := checkMarkers(tree, allNamed); err != nil {
		return nil, err
	}
	query, isQuery := tree.(*sql.Query)
	set, isSet := tree.(*sql.Set)
	switch {
	case isSet && e.Into == nil && !s.options.DryRun: // as in Spark, the result shows the setting
		done, err := s.prepareParsed(ctx, set, params)
		if err != nil {
			return nil, err
		}
		done.release(ctx)
		return s.prepareInner(ctx, &sql.ShowSettings{At: set.At, Key: set.Key}, params)
	case e.Into == nil:
		return s.prepareInner(ctx, tree, params)
	case !isQuery:
		return nil, sqlerr.InvalidStatementForExecuteInto.New("INTO needs a query.")
	}
	return s.start(ctx, query, params, func(st *Statement) error {
		q, err := st.binder.Bind(ctx, query)
		if err != nil {
			return err
		}
		return st.assign(ctx, q, into)
	})
}

func executedText(ctx context.Context, b binder.Environment, written sql.Expr) (string, error) {
	text, err := b.Constant(ctx, written, sqlerr.InvalidExprTypeForQueryExecuteImmediate)
	switch {
	case err != nil:
		return "", err
	case text.Of.Kind != types.KindString:
		return "", sqlerr.InvalidExprTypeForQueryExecuteImmediate.New("EXECUTE IMMEDIATE takes a string, not %s.", text.Of.SQL())
	case text.Value == nil:
		return "", sqlerr.NullQueryStringExecuteImmediate.New("The text of EXECUTE IMMEDIATE is NULL.")
	}
	return text.Value.(string), nil
}

// executedArguments computes what follows USING. A variable that has no alias goes by its own name.
func executedArguments(ctx context.Context, b binder.Environment, using []sql.Expr) (params expr.Params, allNamed bool, err error) {
	params.Named = map[string]*expr.Literal{}
	for _, written := range using {
		value, err := b.Constant(ctx, written, sqlerr.UnsupportedExprForParameter)
		if err != nil {
			return params, false, err
		}
		if value, err = asWritten(value); err != nil {
			return params, false, err
		}
		params.Positional = append(params.Positional, value)
		var name string
		switch written := written.(type) {
		case *sql.Alias:
			name = written.Names[0]
		case *sql.Name:
			name = written.Parts[len(written.Parts)-1]
		default:
			continue
		}
		if _, isAlias := written.(*sql.Alias); isAlias && params.Named[name] != nil {
			return params, false, sqlerr.ExecImmediateDuplicateArgumentAliases.New("Two arguments are named `%s`.", name)
		}
		params.Named[name] = value
	}
	return params, len(params.Named) == len(using), nil
}

// asWritten gives a decimal the precision of its literal, since Spark writes each argument into the text.
func asWritten(argument *expr.Literal) (*expr.Literal, error) {
	if argument.Of.Kind != types.KindDecimal || argument.Value == nil {
		return argument, nil
	}
	text, err := cast.Value(argument.Value, argument.Of, types.String, cast.Options{})
	if err != nil {
		return nil, err
	}
	whole, _, _ := strings.Cut(strings.TrimLeft(text.(string), "-0"), ".")
	narrow := types.Decimal(max(len(whole)+argument.Of.Scale, 1), argument.Of.Scale)
	value, err := cast.Value(argument.Value, argument.Of, narrow, cast.Options{})
	return &expr.Literal{Of: narrow, Value: value}, err
}

// checkMarkers refuses a statement that has both kinds of parameter, or named ones for arguments without names.
func checkMarkers(tree sql.Statement, allNamed bool) error {
	markers := sql.Find[*sql.Parameter](tree)
	hasNamed := slices.ContainsFunc(markers, func(p *sql.Parameter) bool { return p.Name != "" })
	switch {
	case hasNamed && slices.ContainsFunc(markers, func(p *sql.Parameter) bool { return p.Name == "" }):
		return sqlerr.InvalidQueryMixedQueryParameters.New("The text has both ? and :name.")
	case hasNamed && !allNamed:
		return sqlerr.AllParametersMustBeNamed.New("The text has :name, so each argument needs AS and a name.")
	}
	return nil
}
