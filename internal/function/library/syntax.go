package library

import "github.com/gsql/gsql/internal/function"

// These entries have no kernel: the binder or the window operator gives them their meaning.

func entry(kind function.Kind, name string, minArgs, maxArgs int, usage, summary string, aliases ...string) function.Function {
	return function.Function{Kind: kind, Name: name, Aliases: aliases, MinArgs: minArgs, MaxArgs: maxArgs, Usage: usage, Summary: summary}
}

var conditionals = []function.Function{
	entry(function.Syntax, "and", 2, 2, "a AND b", "True if both are true, false if either is false, else NULL."),
	entry(function.Syntax, "or", 2, 2, "a OR b", "True if either is true, false if both are false, else NULL."),
	entry(function.Syntax, "between", 3, 3, "a BETWEEN low AND high", "Whether a is at least low and at most high."),
	entry(function.Syntax, "coalesce", 1, function.Many, "coalesce(a, b, ...)", "The first argument that is not NULL."),
	entry(function.Syntax, "nvl", 2, 2, "nvl(a, b)", "b where a is NULL, else a.", "ifnull"),
	entry(function.Syntax, "nvl2", 3, 3, "nvl2(a, b, c)", "c where a is NULL, else b."),
	entry(function.Syntax, "if", 3, 3, "if(condition, a, b)", "a where the condition is true, else b."),
	entry(function.Syntax, "nullif", 2, 2, "nullif(a, b)", "NULL where a equals b, else a."),
	entry(function.Syntax, "nullifzero", 1, 1, "nullifzero(a)", "NULL where a is zero, else a."),
	entry(function.Syntax, "zeroifnull", 1, 1, "zeroifnull(a)", "Zero where a is NULL, else a."),
}

var forms = []function.Function{
	entry(function.Form, "case", 0, 0, "CASE x WHEN a THEN b ... [ELSE c] END", "The result for the first value that equals x."),
	entry(function.Form, "when", 0, 0, "CASE WHEN condition THEN b ... [ELSE c] END", "The result for the first condition that is true."),
	entry(function.Form, "cast", 0, 0, "CAST(x AS type)", "x as a value of the type, or an error. TRY_CAST gives NULL instead."),
	entry(function.Form, "||", 0, 0, "a || b", "The same as concat(a, b)."),
	entry(function.Form, "range", 0, 0, "FROM range([start, ]end[, step[, partitions]])", "A table with one BIGINT column, id, that stops before end."),
}

var grouping = []function.Function{
	entry(function.Syntax, "grouping", 1, 1, "grouping(key)", "1 in the rows of a subtotal over the key, else 0."),
	entry(function.Syntax, "grouping_id", 0, function.Many, "grouping_id([key, ...])", "The grouping() bits of all keys as one number."),
}

var windows = []function.Function{
	entry(function.Window, "row_number", 0, 0, "row_number()", "The row's place in its partition, from 1."),
	entry(function.Window, "rank", 0, function.Many, "rank()", "1 plus the number of rows that sort before this one."),
	entry(function.Window, "dense_rank", 0, function.Many, "dense_rank()", "Like rank, without gaps after ties."),
	entry(function.Window, "percent_rank", 0, function.Many, "percent_rank()", "(rank - 1) / (rows in the partition - 1)."),
	entry(function.Window, "cume_dist", 0, 0, "cume_dist()", "The share of the partition that sorts before or with this row."),
	entry(function.Window, "ntile", 0, 1, "ntile(n)", "Which of n nearly equal buckets the row falls in, from 1."),
	entry(function.Window, "lag", 1, 3, "lag(value[, offset[, default]])", "The value offset rows earlier, or the default."),
	entry(function.Window, "lead", 1, 3, "lead(value[, offset[, default]])", "The value offset rows later, or the default."),
	entry(function.Window, "nth_value", 2, 2, "nth_value(value, n)", "The value in the frame's n-th row."),
}
