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
	return slices.Concat(basicFunctions(), statisticalFunctions(), distributionFunctions(), collectingFunctions())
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
	}
}

func statisticalFunctions() []function.Function {
	const total = function.Total
	return []function.Function{
		entry("var_samp(expr)", 1, 1, bindMoment(2, moments.sampleVariance), "The sample variance.", "variance"),
		entry("var_pop(expr)", 1, 1, bindMoment(2, moments.populationVariance), "The population variance."),
		entry("stddev_samp(expr)", 1, 1, bindMoment(2, moments.sampleDeviation), "The sample standard deviation.", "stddev", "std"),
		entry("stddev_pop(expr)", 1, 1, bindMoment(2, moments.populationDeviation), "The population standard deviation."),
		entry("skewness(expr)", 1, 1, bindMoment(3, moments.skewness), "The population skewness."),
		entry("kurtosis(expr)", 1, 1, bindMoment(4, moments.kurtosis), "The population excess kurtosis."),
		entry("corr(y, x)", 2, 2, bindComoment(0, comoments.correlation), "Pearson's correlation coefficient."),
		entry("covar_samp(y, x)", 2, 2, bindComoment(total, comoments.sampleCovariance), "The sample covariance."),
		entry("covar_pop(y, x)", 2, 2, bindComoment(total, comoments.populationCovariance), "The population covariance."),
		entry("regr_count(y, x)", 2, 2, bindPairCount, "The number of pairs in which neither number is NULL."),
		entry("regr_avgx(y, x)", 2, 2, bindPairAverage(1), "The mean of x over the complete pairs."),
		entry("regr_avgy(y, x)", 2, 2, bindPairAverage(0), "The mean of y over the complete pairs."),
		entry("regr_slope(y, x)", 2, 2, bindComoment(total, comoments.slope), "The slope of the least-squares line."),
		entry("regr_intercept(y, x)", 2, 2, bindComoment(total, comoments.intercept), "The intercept of the least-squares line."),
		entry("regr_r2(y, x)", 2, 2, bindComoment(total, comoments.determination), "The coefficient of determination."),
		entry("regr_sxx(y, x)", 2, 2, bindComoment(total, comoments.sxx), "The sum of squared distances of x from its mean."),
		entry("regr_sxy(y, x)", 2, 2, bindComoment(total, comoments.sxy), "The sum of products of the distances of x and y from their means."),
		entry("regr_syy(y, x)", 2, 2, bindComoment(total, comoments.syy), "The sum of squared distances of y from its mean."),
	}
}

func distributionFunctions() []function.Function {
	return []function.Function{
		entry("median(expr)", 1, 1, bindMedian, "The exact median."),
		entry("percentile(expr, fraction[, frequency])", 2, 3, bindPercentile, "The exact, interpolated percentile for a fraction or an array of them."),
		entry("percentile_cont(fraction) WITHIN GROUP (ORDER BY expr)", 1, 1, bindOrderedPercentile(false), "The exact, interpolated percentile."),
		entry("percentile_disc(fraction) WITHIN GROUP (ORDER BY expr)", 1, 1, bindOrderedPercentile(true), "The first value whose cumulative share reaches the fraction."),
		entry("percentile_approx(expr, fraction[, accuracy])", 2, 3, bindApproximatePercentile,
			"A value whose rank is within 1/accuracy of the fraction, found in bounded memory.", "approx_percentile"),
		entry("histogram_numeric(expr, bins)", 2, 2, bindHistogram, "The centres and heights of an approximate histogram with at most 10,000 bins."),
		entry("approx_count_distinct(expr[, relativeSD])", 1, 2, bindCardinality, "The number of distinct values, estimated by HyperLogLog++."),
		entry("mode(expr[, deterministic])", 0, 2, bindMode, "The most frequent value, and the least one of a tie. Also `mode() WITHIN GROUP (ORDER BY expr)`."),
		entry("approx_top_k(expr[, k[, maxItemsTracked]])", 1, 3, bindTopItems, "The k most frequent values with their counts, which in gsql are exact."),
	}
}

func collectingFunctions() []function.Function {
	return []function.Function{
		entry("collect_list(expr)", 1, 1, bindList, "An array of the values that are not NULL.", "array_agg"),
		entry("collect_set(expr)", 1, 1, bindSet, "An array of the distinct values that are not NULL."),
		entry("listagg(expr[, delimiter]) [WITHIN GROUP (ORDER BY key, ...)]", 1, 2, bindJoined, "The values that are not NULL, joined.", "string_agg"),
	}
}
