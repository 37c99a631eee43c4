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

const many = function.Many

func accessFunctions() []function.Function {
	return []function.Function{
		{Name: "[]", Op: function.OpElement, Usage: "array[index], map[key]", MinArgs: 2, MaxArgs: 2, Bind: bindSubscript,
			Summary: "An element, counted from 0, or the value of a key. An index outside the array is an error."},
		{Name: ".", Op: function.OpField, Usage: "struct.field", MinArgs: 2, MaxArgs: 2, Bind: bindField,
			Summary: "A field of a struct, or that field of each struct in an array."},
		function.Entry("struct(expr, ...)", 0, many, bindStruct, "A struct whose fields are named after the arguments.").As(function.OpStruct),
		function.Entry("named_struct(name, expr, ...)", 0, many, bindNamedStruct, "A struct with the given field names and values."),
		function.Entry("size(collection)", 1, 1, bindSize, "The number of elements or entries.", "cardinality"),
		function.Entry("array_size(array)", 1, 1, bindArraySize, "The number of elements."),
		function.Entry("get(array, index)", 2, 2, bindGet, "An element, counted from 0, or NULL outside the array."),
		function.Entry("element_at(collection, indexOrKey)", 2, 2, bindElementAt(false),
			"An element, counted from 1 or back from -1, or the value of a key."),
		function.Entry("try_element_at(collection, indexOrKey)", 2, 2, bindElementAt(true), "As element_at, but NULL outside the array."),
	}
}

func arrayFunctions() []function.Function {
	return []function.Function{
		function.Entry("array(expr, ...)", 0, many, bindArray, "An array of the arguments.").As(function.OpArray),
		function.Entry("array_repeat(element, count)", 2, 2, bindRepeat, "An array that holds the element count times."),
		function.Entry("sequence(start, stop[, step])", 2, 3, bindSequence, "The integers, dates or timestamps from start to stop."),
		function.Entry("array_contains(array, value)", 2, 2, bindContains,
			"Whether the value is an element; NULL if only a NULL element could be it."),
		function.Entry("array_position(array, value)", 2, 2, bindPosition, "The first position of the value, from 1, or 0."),
		function.Entry("array_min(array)", 1, 1, bindExtreme(false), "The least element that is not NULL."),
		function.Entry("array_max(array)", 1, 1, bindExtreme(true), "The greatest element that is not NULL."),
		function.Entry("array_append(array, element)", 2, 2, bindAdd(-1), "The array with the element at its end."),
		function.Entry("array_prepend(array, element)", 2, 2, bindAdd(1), "The array with the element at its start."),
		function.Entry("array_insert(array, position, element)", 3, 3, bindInsert,
			"The array with the element at a position, from 1 or back from -1, padded with NULLs."),
		function.Entry("array_remove(array, value)", 2, 2, bindRemove, "The array without the elements that equal the value."),
		function.Entry("array_compact(array)", 1, 1, bindCompact, "The array without its NULLs."),
		function.Entry("slice(array, start, length)", 3, 3, bindSlice, "Up to length elements from start, counted from 1 or back from -1."),
		function.Entry("sort_array(array[, ascending])", 1, 2, bindSortArray, "The array in order, with NULL below every value.").
			Titled(function.ShowsDefaults(1, "true")),
		function.Entry("shuffle(array[, seed])", 1, 2, bindShuffle, "The array in random order.").SeededBy(2).Titled(function.ShowsFirst(1)),
		function.Entry("flatten(arrays)", 1, 1, bindFlatten, "The elements of an array of arrays, in one array."),
		function.Entry("array_join(array, delimiter[, nullReplacement])", 2, 3, function.StringsOnly(1, bindJoin),
			"The elements as one string. NULLs are replaced or left out."),
		function.Entry("arrays_zip(array, ...)", 0, many, bindZip, "An array of structs, each with the elements at one position."),
		function.Entry("array_distinct(array)", 1, 1, bindDistinct, "The first occurrence of each element."),
		function.Entry("array_union(left, right)", 2, 2, bindUnion, "The distinct elements of either array."),
		function.Entry("array_intersect(left, right)", 2, 2, bindMembership(true), "The distinct elements of left that are in right."),
		function.Entry("array_except(left, right)", 2, 2, bindMembership(false), "The distinct elements of left that are not in right."),
		function.Entry("arrays_overlap(left, right)", 2, 2, bindOverlap,
			"Whether the arrays share a value; NULL if only a NULL element could be it."),
	}
}

func mapFunctions() []function.Function {
	return []function.Function{
		function.Entry("map(key, value, ...)", 0, many, bindMap, "A map of the given entries."),
		function.Entry("map_from_arrays(keys, values)", 2, 2, bindMapFromArrays, "A map from two arrays of equal length."),
		function.Entry("map_from_entries(entries)", 1, 1, bindMapFromEntries, "A map from an array of structs with two fields."),
		function.Entry("map_concat(map, ...)", 0, many, bindMapConcat, "A map with the entries of all the arguments."),
		function.Entry("map_keys(map)", 1, 1, bindMapPart(0), "The keys, as an array."),
		function.Entry("map_values(map)", 1, 1, bindMapPart(1), "The values, as an array."),
		function.Entry("map_entries(map)", 1, 1, bindMapEntries, "The entries, as an array of structs."),
		function.Entry("map_contains_key(map, key)", 2, 2, bindContainsKey, "Whether the map has the key."),
	}
}

func lambdaFunctions() []function.Function {
	return []function.Function{
		function.HigherOrder("transform(array, (x[, i]) -> expr)", 2, 2, 1, bindTransform, "The lambda's result for each element."),
		function.HigherOrder("filter(array, (x[, i]) -> condition)", 2, 2, 1, bindFilter(arrayArg),
			"The elements for which the condition is true."),
		function.HigherOrder("exists(array, x -> condition)", 2, 2, 1, bindQuantifier(true),
			"Whether the condition holds for some element."),
		function.HigherOrder("forall(array, x -> condition)", 2, 2, 1, bindQuantifier(false),
			"Whether the condition holds for every element."),
		function.HigherOrder("aggregate(array, start, (state, x) -> expr[, state -> result])", 3, 4, 2, bindFold,
			"Folds the elements into one value, from the left.", "reduce").Titled(foldTitle),
		function.HigherOrder("zip_with(left, right, (x, y) -> expr)", 3, 3, 2, bindZipWith,
			"The lambda's result for each position. The shorter array is padded with NULLs."),
		function.HigherOrder("array_sort(array[, (x, y) -> order])", 1, 2, 1, bindArraySort,
			"The array in ascending order with NULLs last, or in the comparator's order.").Titled(arraySortTitle),
		function.HigherOrder("map_filter(map, (k, v) -> condition)", 2, 2, 1, bindFilter(mapArg),
			"The entries for which the condition is true."),
		function.HigherOrder("transform_keys(map, (k, v) -> key)", 2, 2, 1, bindTransformKeys, "The map with new keys."),
		function.HigherOrder("transform_values(map, (k, v) -> value)", 2, 2, 1, bindTransformValues, "The map with new values."),
		function.HigherOrder("map_zip_with(left, right, (k, x, y) -> value)", 3, 3, 2, bindMapZipWith,
			"A map with the lambda's result for each key of either map."),
	}
}

func generators() []function.Function {
	const outerSummary = " An empty or NULL input gives one row of NULLs."
	var all []function.Function
	for _, f := range []function.Function{
		function.Entry("explode(collection)", 1, 1, bindExplode(false), "A row for each element or entry."),
		function.Entry("posexplode(collection)", 1, 1, bindExplode(true), "A row for each element or entry, with its position from 0."),
		function.Entry("inline(input)", 1, 1, bindInline, "A row for each struct of an array, with a column for each field."),
	} {
		param := strings.Trim(strings.TrimPrefix(f.Usage, f.Name), "()")
		twin := function.Entry(f.Name+"_outer("+param+")", 1, 1, outer(f.Bind), f.Summary+outerSummary)
		f.Params, twin.Params = []string{param}, []string{param}
		all = append(all, f, twin)
	}
	all = append(all, function.Entry("stack(n, expr, ...)", 2, many, bindStack, "The values, laid out in n rows."))
	return function.OfKind(function.Generator, all)
}
