package expr

import (
	"slices"

	"github.com/gsql/gsql/internal/function"
)

// IsVolatile reports whether two evaluations of e on one row may differ.
func IsVolatile(e Expr) bool {
	return Any(e, func(part Expr) bool {
		call, ok := part.(*Call)
		return ok && call.Has(function.Volatile)
	})
}

// IsForeign reports whether e calls a user's code.
func IsForeign(e Expr) bool {
	return Any(e, func(part Expr) bool {
		call, ok := part.(*Call)
		return ok && call.Has(function.Foreign)
	})
}

// MayFail reports whether e can raise an error. Such an expression must not be
// moved to where it would see more rows.
func MayFail(e Expr) bool {
	return Any(e, func(part Expr) bool {
		switch part := part.(type) {
		case *Call:
			return !part.Has(function.Infallible)
		case *Cast:
			return part.Options.MayFail(part.Value.Type(), part.To)
		}
		return false
	})
}

// IsConstant reports whether e can be evaluated without a row.
func IsConstant(e Expr) bool {
	return !Any(e, func(part Expr) bool {
		switch part := part.(type) {
		case *Column, *Deferred, *Lambda:
			return true
		case *Call:
			return part.Has(function.Volatile) || part.Has(function.Foreign)
		}
		return false
	})
}

// IsNullWhen reports whether e is NULL whenever all the columns in nulls are.
func IsNullWhen(e Expr, nulls Set) bool {
	isNull := func(arg Expr) bool { return IsNullWhen(arg, nulls) }
	switch e := e.(type) {
	case *Column:
		return nulls[e]
	case *Literal:
		return e.Value == nil
	case *Cast:
		return isNull(e.Value)
	case *Call:
		return (e.Op() == function.OpIn && isNull(e.Operands[0])) || (e.Has(function.Strict) && slices.ContainsFunc(e.Operands, isNull))
	case *Coalesce, *Logic:
		return all(e.Args(), isNull)
	case *Case:
		return all(e.Results(), isNull)
	}
	return false
}

// RejectsNulls reports whether the predicate cannot be true when all the columns in nulls are NULL.
func RejectsNulls(predicate Expr, nulls Set) bool {
	rejects := func(term Expr) bool { return RejectsNulls(term, nulls) }
	if logic, ok := predicate.(*Logic); ok {
		if logic.Or {
			return all(logic.Terms, rejects)
		}
		return slices.ContainsFunc(logic.Terms, rejects)
	}
	if args := Match(predicate, function.OpIsNotNull); args != nil {
		return IsNullWhen(args[0], nulls)
	}
	return IsNullWhen(predicate, nulls)
}

func all(exprs []Expr, test func(Expr) bool) bool {
	return !slices.ContainsFunc(exprs, func(e Expr) bool { return !test(e) })
}

// IsSequential reports whether e counts its rows, or draws from a random sequence that an argument fixes.
func IsSequential(e Expr) bool {
	return Any(e, func(part Expr) bool {
		call, ok := part.(*Call)
		return ok && call.IsSequential()
	})
}

// IsSequential reports whether the call itself, operands aside, has to see the rows in order.
func (c *Call) IsSequential() bool { return c.Has(function.Sequential) || c.Seed() != nil }

// Seed returns the operand that fixes the values of a random function, or nil.
func (c *Call) Seed() Expr {
	if arg := c.Function.SeedArg; arg > 0 && arg <= len(c.Operands) {
		return c.Operands[arg-1]
	}
	return nil
}

// HasDeferred reports whether e needs the value of a subplan.
func HasDeferred(e Expr) bool {
	return Any(e, func(part Expr) bool {
		_, deferred := part.(*Deferred)
		return deferred
	})
}
