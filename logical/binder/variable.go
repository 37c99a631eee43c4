package binder

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/gsql/gsql/internal/base/interrupt"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/expr/eval"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/logical"
	"github.com/gsql/gsql/sql"
)

// tryVariable returns the value of the variable that a name starts with, or nil.
func (b *binder) tryVariable(name *sql.Name) expr.Expr {
	for length := min(len(name.Parts), 3); length > 0; length-- {
		variable := cmp.Or(b.frames.variables, b.catalog.Variables()).Find(name.Parts[:length], b.views.scope)
		if variable == nil {
			continue
		}
		b.temporaries = append(b.temporaries, "the variable `"+variable.Name+"`")
		b.readsLocal = b.readsLocal || variable.IsLocal
		literal := &expr.Literal{Of: variable.Type, Value: variable.Value}
		// Under a cast it is still a constant, but no literal, whose type would shrink to fit its value.
		var value expr.Expr = &expr.Cast{Value: literal, To: variable.Type, Options: b.castOptions(), Implicit: true}
		if variable.Unknown {
			column := expr.NewColumn(variable.Name, variable.Type)
			row := logical.Define(logical.OneRow(), logical.Definition{Column: column, Value: expr.Null(variable.Type)})
			value = b.subplanValue(logical.Plan{Root: row, Columns: []*expr.Column{column}})
		}
		shown := expr.Printer{Zone: b.env.Zone}.Format(literal)
		b.definedValues = append(b.definedValues, shown)
		b.titles.Spelled[value] = shortened("variablereference(system.session." + strings.ToLower(variable.Name) + "=" + shown + ")")
		return b.fields(value, name.Parts[length:], name.Pos)
	}
	return nil
}

func (b *binder) fields(e expr.Expr, names []string, pos sqlerr.Pos) expr.Expr {
	for _, name := range names {
		e = b.field(e, name, pos)
	}
	return e
}

// BindAssignment binds a query whose columns go to variables, each of which DEFAULT may stand for.
func (e Environment) BindAssignment(ctx context.Context, q *sql.Query, variables []types.Field) (*Bound, error) {
	return interrupt.Do(ctx, func() (*Bound, error) {
		b := e.newBinder(ctx)
		b.defaults = defaultKeywords(q, variables)
		return b.bindStatement(q), nil
	})
}

// ErrUnknownValue is the cause of an error in a dry run, where a value is needed that only a query would give.
var ErrUnknownValue = errors.New("it depends on the result of a query")

// Constant returns the value of an expression, which may be random but has no subquery. class is the error if it has one.
func (e Environment) Constant(ctx context.Context, written sql.Expr, class *sqlerr.Class) (*expr.Literal, error) {
	if sql.Has[*sql.Query](written) {
		return nil, class.At(written.Position(), "A subquery cannot stand here.").Suggest("Put its value in a variable first.")
	}
	return interrupt.Do(ctx, func() (*expr.Literal, error) {
		value := e.newBinder(ctx).bind(written, &scope{clause: inValues})
		if expr.HasDeferred(value) || len(expr.Used(value)) > 0 {
			return nil, class.At(written.Position(), "`%s` is no constant: %w.", sql.FormatExpr(written), ErrUnknownValue)
		}
		constant, err := eval.Value(value)
		return &expr.Literal{Of: value.Type(), Value: constant}, err
	})
}

// Name computes the argument of IDENTIFIER.
func (e Environment) Name(ctx context.Context, written sql.Expr) (string, error) {
	literal, err := e.Constant(ctx, written, sqlerr.NotAConstantStringNotConstant)
	switch {
	case err != nil:
		return "", err
	case literal.Of.Kind != types.KindString:
		return "", sqlerr.NotAConstantStringWrongType.At(written.Position(), "IDENTIFIER takes a string, not %s.", literal.Of.SQL())
	case literal.Value == nil:
		return "", sqlerr.NotAConstantStringNull.At(written.Position(), "The argument of IDENTIFIER is NULL.")
	}
	return literal.Value.(string), nil
}
