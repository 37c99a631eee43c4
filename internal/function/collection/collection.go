// Package collection holds the functions of arrays, maps and structs, those that
// take lambdas, and the generators.
package collection

import (
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/function"
)

// Functions returns the entries of this family.
func Functions() []function.Function {
	return slices.Concat(accessFunctions(), arrayFunctions(), mapFunctions(), lambdaFunctions(), generators())
}

type binder = func(*function.Call) (*function.Bound, error)

const (
	many        = function.Many
	strictTotal = function.Strict | function.Total
)

// higherOrder makes the entry of a function that takes lambdas. Its name is the start of usage.
func higherOrder(usage string, minArgs, maxArgs int, bind binder, summary string, aliases ...string) function.Function {
	name, _, _ := strings.Cut(usage, "(")
	return function.Function{Name: name, Aliases: aliases, Usage: usage, Summary: summary, MinArgs: minArgs, MaxArgs: maxArgs, Bind: bind}
}

func entry(usage string, minArgs, maxArgs int, bind binder, summary string, aliases ...string) function.Function {
	return higherOrder(usage, minArgs, maxArgs, function.WithoutLambdas(bind), summary, aliases...)
}

func accessFunctions() []function.Function {
	return []function.Function{
		{Name: "[]", Usage: "array[index], map[key]", MinArgs: 2, MaxArgs: 2, Bind: bindSubscript,
			Summary: "An element, counted from 0, or the value of a key. An index outside the array is an error."},
		{Name: ".", Usage: "struct.field", MinArgs: 2, MaxArgs: 2, Bind: bindField,
			Summary: "A field of a struct, or that field of each struct in an array."},
		entry("struct(expr, ...)", 0, many, bindStruct, "A struct whose fields are named after the arguments."),
		entry("named_struct(name, expr, ...)", 0, many, bindNamedStruct, "A struct with the given field names and values."),
		entry("size(collection)", 1, 1, bindSize, "The number of elements or entries.", "cardinality"),
		entry("array_size(array)", 1, 1, bindArraySize, "The number of elements."),
		entry("get(array, index)", 2, 2, bindGet, "An element, counted from 0, or NULL outside the array."),
		entry("element_at(collection, indexOrKey)", 2, 2, bindElementAt(false), "An element, counted from 1 or back from -1, or the value of a key."),
		entry("try_element_at(collection, indexOrKey)", 2, 2, bindElementAt(true), "As element_at, but NULL outside the array."),
	}
}

func arrayFunctions() []function.Function {
	return []function.Function{
		entry("array(expr, ...)", 0, many, bindArray, "An array of the arguments."),
		entry("array_repeat(element, count)", 2, 2, bindRepeat, "An array that holds the element count times."),
		entry("sequence(start, stop[, step])", 2, 3, bindSequence,
			"The integers, dates or timestamps from start to stop. A batch of rows may make 200 million elements."),
		entry("array_contains(array, value)", 2, 2, bindContains, "Whether the value is an element; NULL if only a NULL element could be it."),
		entry("array_position(array, value)", 2, 2, bindPosition, "The first position of the value, from 1, or 0."),
		entry("array_min(array)", 1, 1, bindExtreme(-1), "The least element that is not NULL."),
		entry("array_max(array)", 1, 1, bindExtreme(1), "The greatest element that is not NULL."),
		entry("array_append(array, element)", 2, 2, bindAdd(-1), "The array with the element at its end."),
		entry("array_prepend(array, element)", 2, 2, bindAdd(1), "The array with the element at its start."),
		entry("array_insert(array, position, element)", 3, 3, bindInsert, "The array with the element at a position, from 1 or back from -1, padded with NULLs."),
		entry("array_remove(array, value)", 2, 2, bindRemove, "The array without the elements that equal the value."),
		entry("array_compact(array)", 1, 1, bindCompact, "The array without its NULLs."),
		entry("slice(array, start, length)", 3, 3, bindSlice, "Up to length elements from start, counted from 1 or back from -1."),
		entry("sort_array(array[, ascending])", 1, 2, bindSortArray, "The array in order, with NULL below every value."),
		entry("shuffle(array[, seed])", 1, 2, bindShuffle, "The array in random order."),
		entry("flatten(arrays)", 1, 1, bindFlatten, "The elements of an array of arrays, in one array."),
		entry("array_join(array, delimiter[, nullReplacement])", 2, 3, bindJoin, "The elements as one string. NULLs are replaced or left out."),
		entry("arrays_zip(array, ...)", 0, many, bindZip, "An array of structs, each with the elements at one position."),
		entry("array_distinct(array)", 1, 1, bindDistinct, "The first occurrence of each element."),
		entry("array_union(left, right)", 2, 2, bindUnion, "The distinct elements of either array."),
		entry("array_intersect(left, right)", 2, 2, bindMembership(true), "The distinct elements of left that are in right."),
		entry("array_except(left, right)", 2, 2, bindMembership(false), "The distinct elements of left that are not in right."),
		entry("arrays_overlap(left, right)", 2, 2, bindOverlap, "Whether the arrays share a value; NULL if only a NULL element could be it."),
	}
}

func mapFunctions() []function.Function {
	return []function.Function{
		entry("map(key, value, ...)", 0, many, bindMap, "A map of the given entries."),
		entry("map_from_arrays(keys, values)", 2, 2, bindMapFromArrays, "A map from two arrays of equal length."),
		entry("map_from_entries(entries)", 1, 1, bindMapFromEntries, "A map from an array of structs with two fields."),
		entry("map_concat(map, ...)", 0, many, bindMapConcat, "A map with the entries of all the arguments."),
		entry("map_keys(map)", 1, 1, bindMapPart(0), "The keys, as an array."),
		entry("map_values(map)", 1, 1, bindMapPart(1), "The values, as an array."),
		entry("map_entries(map)", 1, 1, bindMapEntries, "The entries, as an array of structs."),
		entry("map_contains_key(map, key)", 2, 2, bindContainsKey, "Whether the map has the key."),
	}
}

func lambdaFunctions() []function.Function {
	return []function.Function{
		higherOrder("transform(array, (x[, i]) -> expr)", 2, 2, bindTransform, "The lambda's result for each element."),
		higherOrder("filter(array, (x[, i]) -> condition)", 2, 2, bindFilter(arrayArg), "The elements for which the condition is true."),
		higherOrder("exists(array, x -> condition)", 2, 2, bindQuantifier(true), "Whether the condition holds for some element."),
		higherOrder("forall(array, x -> condition)", 2, 2, bindQuantifier(false), "Whether the condition holds for every element."),
		higherOrder("aggregate(array, start, (state, x) -> expr[, state -> result])", 3, 4, bindFold, "Folds the elements into one value, from the left.", "reduce"),
		higherOrder("zip_with(left, right, (x, y) -> expr)", 3, 3, bindZipWith, "The lambda's result for each position. The shorter array is padded with NULLs."),
		higherOrder("array_sort(array[, (x, y) -> order])", 1, 2, bindArraySort, "The array in ascending order with NULLs last, or in the comparator's order."),
		higherOrder("map_filter(map, (k, v) -> condition)", 2, 2, bindFilter(mapArg), "The entries for which the condition is true."),
		higherOrder("transform_keys(map, (k, v) -> key)", 2, 2, bindTransformKeys, "The map with new keys."),
		higherOrder("transform_values(map, (k, v) -> value)", 2, 2, bindTransformValues, "The map with new values."),
		higherOrder("map_zip_with(left, right, (k, x, y) -> value)", 3, 3, bindMapZipWith, "A map with the lambda's result for each key of either map."),
	}
}

func generators() []function.Function {
	const outerSummary = " An empty or NULL input gives one row of NULLs."
	var all []function.Function
	for _, f := range []function.Function{
		entry("explode(collection)", 1, 1, bindExplode(false), "A row for each element or entry."),
		entry("posexplode(collection)", 1, 1, bindExplode(true), "A row for each element or entry, with its position from 0."),
		entry("inline(input)", 1, 1, bindInline, "A row for each struct of an array, with a column for each field."),
	} {
		param := strings.Trim(strings.TrimPrefix(f.Usage, f.Name), "()")
		twin := entry(f.Name+"_outer("+param+")", 1, 1, outer(f.Bind), f.Summary+outerSummary)
		f.Params, twin.Params = []string{param}, []string{param}
		all = append(all, f, twin)
	}
	all = append(all, entry("stack(n, expr, ...)", 2, many, bindStack, "The values, laid out in n rows."))
	for i := range all {
		all[i].Kind = function.Generator
	}
	return all
}
