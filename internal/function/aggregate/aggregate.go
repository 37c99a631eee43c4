// Package aggregate holds the aggregate functions. Their accumulators serve
// both GROUP BY and window frames.
package aggregate

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/function"
)

// Functions returns the entries of this family.
func Functions() []function.Function {
	return slices.Concat(basicFunctions())
}

type binder = func(*function.Call) (*function.Bound, error)

// entry makes an aggregate's entry. Its name is the start of usage.
func entry(usage string, minArgs, maxArgs int, bind binder, summary string, aliases ...string) function.Function {
	name, _, _ := strings.Cut(usage, "(")
	return function.Function{Name: name, Aliases: aliases, Kind: function.Aggregate, Usage: usage, Summary: summary,
		MinArgs: minArgs, MaxArgs: maxArgs, Bind: function.WithoutLambdas(bind)}
}

func basicFunctions() []function.Function {
	return []function.Function{
		entry("count(* | expr[, ...])", 0, function.Many, bindCount, "The number of rows, or of those where no argument is NULL."),
		entry("count_if(condition)", 1, 1, bindCountIf, "The number of rows where the condition is true."),
		entry("sum(expr)", 1, 1, bindSum, "The sum of numbers or intervals."),
		entry("try_sum(expr)", 1, 1, bindSum, "The sum, or NULL if it overflows."),
		entry("avg(expr)", 1, 1, bindAverage, "The mean of numbers or intervals.", "mean"),
		entry("try_avg(expr)", 1, 1, bindAverage, "The mean, or NULL if it overflows."),
		entry("min(expr)", 1, 1, least.bindExtreme, "The least value."),
		entry("max(expr)", 1, 1, greatest.bindExtreme, "The greatest value."),
		entry("min_by(expr, key)", 2, 2, least.bindExtremeBy, "The value from a row with the least key."),
		entry("max_by(expr, key)", 2, 2, greatest.bindExtremeBy, "The value from a row with the greatest key."),
		entry("first(expr[, ignoreNulls])", 1, 2, bindPositional(false), "The value from the first row.", "first_value"),
		entry("last(expr[, ignoreNulls])", 1, 2, bindPositional(true), "The value from the last row.", "last_value"),
		entry("any_value(expr[, ignoreNulls])", 1, 2, bindPositional(false), "The value from some row."),
		entry("bool_and(condition)", 1, 1, least.bindBoolean, "Whether every value is true.", "every"),
		entry("bool_or(condition)", 1, 1, greatest.bindBoolean, "Whether any value is true.", "any", "some"),
		entry("bit_and(expr)", 1, 1, bitAnd.bind, "The bitwise AND of integers."),
		entry("bit_or(expr)", 1, 1, bitOr.bind, "The bitwise OR of integers."),
		entry("bit_xor(expr)", 1, 1, bitXor.bind, "The bitwise XOR of integers."),
		entry("regr_count(y, x)", 2, 2, bindPairCount, "The number of rows where neither number is NULL."),
	}
}
