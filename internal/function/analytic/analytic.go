// Package analytic holds the functions that exist only for windows.
package analytic

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
)

// Functions returns the entries of this family.
func Functions() []function.Function {
	const many = function.Many
	return function.OfKind(function.Window, slices.Concat(
		framed(function.RowsToCurrent,
			function.Entry("row_number()", 0, 0, ranking(types.Int, rowNumber), "The row's position in its partition, from 1.").
				As(function.OpRowNumber),
			function.Entry("rank()", 0, many, peerRanking(types.Int, rank), "1 plus the number of rows that sort before this one.").
				As(function.OpRank).Titled(rankTitle),
			function.Entry("dense_rank()", 0, many, peerRanking(types.Int, denseRank), "Like rank, without gaps after ties.").
				As(function.OpDenseRank).Titled(rankTitle),
			function.Entry("percent_rank()", 0, many, peerRanking(types.Double, percentRank), "(rank - 1) / (rows in the partition - 1).").
				Titled(rankTitle),
			function.Entry("ntile(n)", 0, 1, bindTile, "Which of n nearly equal buckets the row falls in, from 1.")),
		framed(function.RangeToCurrent,
			function.Entry("cume_dist()", 0, 0, peerRanking(types.Double, cumulativeShare),
				"The share of the partition that sorts before or with this row.")),
		framed(function.NoFrame,
			function.Entry("lag(value[, offset[, default]])", 1, 3, bindShift(-1), "The value offset rows earlier, or the default.").
				Titled(function.ShowsDefaults(1, "1", "NULL")),
			function.Entry("lead(value[, offset[, default]])", 1, 3, bindShift(1), "The value offset rows later, or the default.").
				Titled(function.ShowsDefaults(1, "1", "NULL"))),
		framed(function.AnyFrame,
			function.Entry("nth_value(value, n)", 2, 2, bindNthValue, "The value in the frame's n-th row.")),
	))
}

func rankTitle(name string, _ []*types.Type) function.Layout {
	return function.Layout(strings.ToUpper(name) + "()")
}

func framed(rule function.FrameRule, entries ...function.Function) []function.Function {
	for i := range entries {
		entries[i].Frame = rule
	}
	return entries
}

// integerArg returns the constant argument i, which is 1 when absent.
func integerArg(c *function.Call, i int) (int, error) {
	if i >= len(c.Args) {
		return 1, nil
	}
	value, err := c.Constant(i, types.Int)
	if err != nil {
		return 0, err
	}
	if value == nil {
		return 0, c.WrongType(i, "an INT other than NULL")
	}
	return int(value.(int32)), nil
}

func positiveArg(c *function.Call, i int) (int, error) {
	n, err := integerArg(c, i)
	if err == nil && n < 1 {
		return 0, sqlerr.MismatchValueOutOfRange.New("Argument %d of `%s` must be above 0.", i+1, c.Name)
	}
	return n, err
}
