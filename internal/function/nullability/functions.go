package nullability

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
)

// Call is what the shape of a function's result depends on.
type Call struct {
	Function *function.Function
	Bound    *function.Bound
	NonANSI  bool
	// Args has no shape for a lambda.
	Args []Shape
	// Lambda returns the shape of the body of the lambda at a position, which may have fewer parameters than it is given.
	Lambda func(arg int, params ...Shape) Shape
	// Index is the second argument, if that is a written integer.
	Index *int
	// Listed are the arguments of the first argument, if that is array(..).
	Listed []Shape
}

// Result returns the shape of a call's result. A function that is not named here may give NULL anywhere.
func (c Call) Result() Shape {
	t := c.Bound.Result
	switch {
	case c.Bound.Traits&function.Foreign != 0:
		return Shape{Type: t}
	case c.Function.FirstLambda > 0:
		return c.higherOrder()
	case c.Function.Kind == function.Generator:
		return c.generator()
	}
	if shape, ok := c.nested(); ok {
		return shape
	}
	return Unknown(t).If(c.Bound.Traits&function.NeverNull != 0 || c.isNotNull())
}

// strict reports whether no argument is ever NULL.
func (c Call) strict() bool {
	return !slices.ContainsFunc(c.Args, func(arg Shape) bool { return arg.Type != nil && !arg.NotNull })
}

func (c Call) isNotNull() bool {
	switch c.Function.Name {
	case "hash", "xxhash64", "isnan", "equal_null", "rand", "randn", "randstr", "uuid", "pi", "e", "version",
		"monotonically_increasing_id", "spark_partition_id", "current_date", "current_timestamp", "localtimestamp", "now", "curdate",
		"current_timezone", "current_catalog", "current_database", "current_user", "schema_of_csv", "schema_of_json", "collation",
		"approx_count_distinct", "count_if", "regr_count", "bitmap_construct_agg", "bitmap_or_agg", "bitmap_and_agg":
		return true
	case "=", "<", "<=", ">", ">=", "not", "!", "in", "&", "|", "^", "~", "||", "negative", "positive", "abs",
		"shiftleft", "shiftright", "shiftrightunsigned", "<<", ">>", ">>>", "bit_count", "bit_get", "getbit", "atan2", "hypot", "pow", "power",
		"uniform", "nanvl", "bin", "hex", "bitmap_bit_position", "bitmap_bucket_number", "bitmap_count",
		"ascii", "base64", "unbase64", "bit_length", "octet_length", "length", "char", "chr", "space", "initcap", "lower", "upper",
		"ltrim", "rtrim", "trim", "btrim", "lpad", "rpad", "left", "substr", "substring", "substring_index", "overlay", "repeat", "replace",
		"translate", "soundex", "levenshtein", "contains", "startswith", "endswith", "instr", "find_in_set", "like", "ilike", "rlike",
		"regexp", "regexp_like", "regexp_count", "regexp_extract", "regexp_extract_all", "regexp_instr", "regexp_replace", "str_to_map",
		"to_char", "to_number", "crc32", "md5", "sha", "sha1", "parse_json", "to_variant_object", "schema_of_variant",
		"year", "quarter", "month", "day", "dayofmonth", "dayofweek", "dayofyear", "weekday", "weekofyear", "dayname", "monthname",
		"hour", "minute", "second", "last_day", "date_add", "date_sub", "add_months", "datediff", "date_diff", "months_between",
		"timestampadd", "timestampdiff", "date_format", "from_utc_timestamp", "to_utc_timestamp", "convert_timezone",
		"unix_date", "unix_seconds", "unix_millis", "unix_micros", "date_from_unix_date", "timestamp_millis", "timestamp_micros",
		"make_ym_interval", "make_dt_interval", "extract", "date_part", "window_time",
		"size", "array_size", "array_position", "array_join":
		return c.strict()
	case "+", "-", "*":
		mayBeInvalid := c.Bound.Result.Kind == types.KindDecimal || c.Args[0].Type.Kind == types.KindString ||
			c.Args[len(c.Args)-1].Type.Kind == types.KindString
		return c.strict() && (!c.NonANSI || !mayBeInvalid)
	case "/":
		return c.strict() && c.Bound.Result.IsANSIInterval()
	case "boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal", "string", "binary", "date", "timestamp":
		return Converted(c.Args[0], c.Bound.Result).NotNull
	case "timestamp_seconds":
		return c.strict() && !c.Args[0].Type.IsFloating()
	case "to_date", "to_timestamp", "to_timestamp_ltz", "to_timestamp_ntz":
		if len(c.Args) == 1 {
			return Converted(c.Args[0], c.Bound.Result).NotNull
		}
		return c.strict() && !c.NonANSI
	case "unix_timestamp", "to_unix_timestamp", "make_date", "make_interval", "make_timestamp", "make_timestamp_ltz", "make_timestamp_ntz":
		return c.strict() && !c.NonANSI
	case "concat_ws", "format_string", "printf", "from_csv":
		return c.Args[0].NotNull
	case "locate", "position":
		return c.Args[0].NotNull && c.Args[1].NotNull
	case "array_contains":
		return c.strict() && c.Args[0].elem().NotNull
	case "arrays_overlap":
		return c.strict() && c.Args[0].elem().NotNull && c.Args[1].elem().NotNull
	}
	return false
}

// holding returns the result with these parts.
func (c Call) holding(notNull bool, parts ...Shape) Shape {
	return made(c.Bound.Result, notNull, parts...)
}

// made returns the shape of a nested type whose Children are the parts.
func made(t *types.Type, notNull bool, parts ...Shape) Shape {
	return Shape{Type: t, NotNull: notNull}.withParts(func(i int, part Shape) Shape { return Either(part.Type, parts[i]) })
}

// everyOther returns the arguments at first, first+2 and so on.
func (c Call) everyOther(first int) (args []Shape) {
	for i := first; i < len(c.Args); i += 2 {
		args = append(args, c.Args[i])
	}
	return args
}

// nested serves the functions that make collections, or pass on values that may be nested.
func (c Call) nested() (shape Shape, ok bool) {
	t, args := c.Bound.Result, c.Args
	switch c.Function.Name {
	case ".":
		if args[0].Type.Kind == types.KindArray {
			return c.holding(args[0].NotNull, member(args[0].elem(), *c.Index)), true
		}
		shape = member(args[0], *c.Index)
	case "[]", "get", "element_at", "try_element_at":
		shape = Either(t, args[0].elem()).If(c.picksValue())
	case "struct":
		shape = c.holding(true, args...)
	case "named_struct":
		shape = c.holding(true, c.everyOther(1)...)
	case "array":
		shape = c.holding(true, Either(t.Elem, args...))
	case "map":
		shape = c.holding(true, Either(t.Key, c.everyOther(0)...), Either(t.Elem, c.everyOther(1)...))
	case "array_repeat":
		shape = c.holding(args[1].NotNull, args[0])
	case "concat", "array_union", "map_concat":
		shape = Either(t, args...)
	case "reverse", "slice", "shuffle", "sort_array", "array_distinct", "array_remove", "array_except":
		shape = Either(t, args[0]).If(c.strict())
	case "array_intersect":
		shape = c.holding(c.strict(), Either(t.Elem, args[0].elem(), args[1].elem()).If(args[0].elem().NotNull || args[1].elem().NotNull))
	case "array_compact":
		shape = c.holding(c.strict(), args[0].elem().If(true))
	case "array_append", "array_prepend":
		shape = c.holding(args[0].NotNull, Either(t.Elem, args[0].elem(), args[1]).OrNull())
	case "array_insert":
		shape = c.holding(args[0].NotNull && args[1].NotNull, Either(t.Elem, args[0].elem(), args[2]).OrNull())
	case "flatten":
		shape = Either(t, args[0].elem()).If(c.strict() && args[0].elem().NotNull)
	case "arrays_zip":
		row := Shape{Type: t.Elem, NotNull: true}.withParts(func(i int, part Shape) Shape { return Either(part.Type, args[i].elem()).OrNull() })
		shape = c.holding(c.strict(), row)
	case "map_keys":
		shape = c.holding(c.strict(), args[0].Part(0).OrNull())
	case "map_values":
		shape = c.holding(c.strict(), args[0].elem().OrNull())
	case "map_entries":
		shape = c.holding(c.strict(), made(t.Elem, true, args[0].Part(0), args[0].elem()))
	case "map_from_arrays":
		shape = c.holding(c.strict(), args[0].elem(), args[1].elem())
	case "map_from_entries":
		entry := args[0].elem()
		shape = c.holding(c.strict() && entry.NotNull, entry.Part(0), entry.Part(1))
	case "split", "sequence":
		shape = Full(t).If(c.strict())
	case "sentences", "percentile", "percentile_approx", "approx_percentile":
		shape = Full(t).OrNull()
	case "greatest", "least":
		shape = Either(t, args...).If(slices.ContainsFunc(args, func(arg Shape) bool { return arg.NotNull }))
	case "array_min", "array_max":
		shape = Either(t, args[0].elem()).OrNull()
	case "collect_list", "collect_set", "array_agg":
		shape = c.holding(true, args[0].If(true))
	case "approx_top_k":
		shape = c.holding(true, made(t.Elem, true, args[0].OrNull(), Full(types.BigInt)))
	case "min", "max", "min_by", "max_by", "first", "last", "first_value", "last_value", "any_value", "mode", "nth_value":
		shape = Either(t, args[0]).OrNull()
	case "lag", "lead":
		if len(args) == 3 {
			return Either(t, args[0], args[2]), true
		}
		shape = Either(t, args[0]).OrNull()
	default:
		return shape, false
	}
	return shape, true
}

// picksValue reports whether an index plainly picks a value from a written array.
func (c Call) picksValue() bool {
	if c.Index == nil { // any other index would fail
		mayBeNull := func(item Shape) bool { return !item.NotNull }
		return c.Function.Name == "element_at" && !c.NonANSI && c.Listed != nil && !slices.ContainsFunc(c.Listed, mayBeNull)
	}
	i := *c.Index
	if countsFromOne := strings.HasSuffix(c.Function.Name, "element_at"); countsFromOne && i < 0 {
		i += len(c.Listed)
	} else if countsFromOne {
		i--
	}
	return i >= 0 && i < len(c.Listed) && c.Listed[i].NotNull
}

// member returns the shape of a field that is read from a struct, which may itself be NULL.
func member(of Shape, ordinal int) Shape {
	field := of.Part(ordinal)
	return field.If(field.NotNull && of.NotNull)
}

func (c Call) higherOrder() Shape {
	t, first, index := c.Bound.Result, c.Args[0], Full(types.Int)
	switch c.Function.Name {
	case "transform":
		return c.holding(c.strict(), c.Lambda(1, first.elem(), index))
	case "filter", "map_filter", "array_sort":
		return Either(t, first)
	case "exists", "forall":
		return Shape{Type: t, NotNull: c.strict() && c.Lambda(1, first.elem()).NotNull}
	case "zip_with":
		return c.holding(c.strict(), c.Lambda(2, first.elem().OrNull(), c.Args[1].elem().OrNull()))
	case "transform_keys":
		return c.holding(c.strict(), c.Lambda(1, first.Part(0), first.elem()), first.elem())
	case "transform_values":
		return c.holding(c.strict(), first.Part(0), c.Lambda(1, first.Part(0), first.elem()))
	case "map_zip_with":
		key := Either(t.Key, first.Part(0), c.Args[1].Part(0))
		return c.holding(c.strict(), key, c.Lambda(2, key, first.elem().OrNull(), c.Args[1].elem().OrNull()))
	}
	return Unknown(t)
}

// generator returns the shape of the array that has a struct for each row.
func (c Call) generator() Shape {
	t := c.Bound.Result
	switch {
	case c.Bound.Traits&function.Explodes != 0:
		columns := []Shape{Full(types.Int), c.Args[0].Part(0), c.Args[0].elem()}
		if c.Args[0].Type.Kind == types.KindArray {
			columns = slices.Delete(columns, 1, 2)
		}
		return c.holding(true, made(t.Elem, true, columns[len(columns)-len(t.Elem.Fields):]...))
	case c.Function.Name == "inline" || c.Function.Name == "inline_outer":
		return Either(t, c.Args[0])
	case c.Function.Name == "variant_explode":
		return c.holding(true, made(t.Elem, true, Full(types.Int), Unknown(types.String), Full(types.Variant)))
	case c.Function.Op == function.OpTimeWindow:
		return c.holding(true, made(t.Elem, true, Unknown(t.Elem.Fields[0].Type).If(true)))
	}
	return Unknown(t)
}

// Column returns the shape of a column that is made of each struct in a generator's array.
func Column(array Shape, i int, outer bool) Shape {
	column := member(array.elem(), i)
	return column.If(column.NotNull && !outer)
}
