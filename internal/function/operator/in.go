package operator

import (
	"math/bits"
	"slices"

	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

func bindIn(c *function.Call) (*function.Bound, error) {
	t := c.Args[0].Type
	if slices.ContainsFunc(c.Args, func(item function.Arg) bool { return !cast.SameShape(t, item.Type) }) {
		var err error
		if t, err = c.Common(c.Args); err != nil {
			return nil, err
		}
	}
	b := &function.Bound{Args: slices.Repeat([]*types.Type{t}, len(c.Args)), Result: types.Boolean, Traits: function.Infallible}
	items := vector.New(t)
	hasNull := false
	for i := 1; i < len(c.Args); i++ {
		value, ok := constantAs(c, i, t)
		switch {
		case !ok:
			b.NewKernel = inColumns(t)
			return b, c.Orderable(t)
		case value == nil:
			hasNull = true
		default:
			items.AppendValue(value)
		}
	}
	if len(c.Args) > 1 && !hasNull {
		b.Traits = function.Safe
	}
	b.NewKernel = inSet(items, hasNull)
	b.Prepared = true
	return b, c.Orderable(t)
}

// inColumns compares with one item after another.
func inColumns(t *types.Type) func() function.Kernel {
	equals := relation{test: equal}.comparison(t, false)
	return func() function.Kernel {
		var same []bool
		return func(out *vector.Vector, args []*vector.Vector, n int) error {
			if n == 0 {
				return nil
			}
			out.Resize(n)
			out.MergeNulls(args...)
			found := vector.Values[bool](out)
			clear(found)
			same = vector.Resized(same, n)
			for _, item := range args[1:] {
				equals(same, args[0], item)
				for i := range found {
					found[i] = found[i] || same[i] && !item.IsNull(i)
				}
			}
			for i, null := range out.Nulls {
				out.Nulls[i] = args[0].IsNull(i) || null && !found[i]
			}
			return nil
		}
	}
}

// inSet looks values up among constants. Its kernel reads only the first argument.
func inSet(items *vector.Vector, hasNull bool) func() function.Kernel {
	newLookup := prepareSet(items)
	return func() function.Kernel {
		lookup := newLookup()
		return func(out *vector.Vector, args []*vector.Vector, n int) error {
			out.Resize(n)
			found := vector.Values[bool](out)
			lookup(found, args[0])
			if hasNull {
				out.Nulls = vector.Resized(out.Nulls, n)
				copy(out.Nulls, found)
				vector.Invert(out.Nulls)
			}
			if hasNull || items.Len > 0 { // nothing is in an empty list, not even NULL
				out.MergeNulls(args[0])
			}
			return nil
		}
	}
}

// lookup marks the rows of v that are in a set. It belongs to one worker.
type lookup = func(found []bool, v *vector.Vector)

func prepareSet(items *vector.Vector) func() lookup {
	switch storage := items.Type.Storage(); {
	case storage.IsInteger() && items.Len > 0:
		return integerSet(new(cast.Widener[int64]).Read(items), items.Type)
	case storage == types.StoreBytes:
		return textSet(new(cast.Widener[string]).Read(items))
	}
	keys := make(map[string]bool, items.Len)
	for i := range items.Len {
		keys[string(vector.AppendKey(nil, items, i))] = true
	}
	return func() lookup {
		var key []byte
		return func(found []bool, v *vector.Vector) {
			for i := range found {
				key = vector.AppendKey(key[:0], v, i)
				found[i] = keys[string(key)]
			}
		}
	}
}

// integerSet uses a mark per possible value where that takes little memory.
func integerSet(items []int64, t *types.Type) func() lookup {
	least := slices.Min(items)
	span := uint64(slices.Max(items) - least)
	if span > uint64(1<<16+64*len(items)) {
		return hashedSet(items)
	}
	marks := make([]bool, span+2) // the last stands for all values outside
	for _, item := range items {
		marks[item-least] = true
	}
	shared := byWidth(t, marked[int8](marks, least), marked[int16](marks, least), marked[int32](marks, least), marked[int64](marks, least))
	return func() lookup { return shared }
}

func marked[T vector.Integer](marks []bool, least int64) lookup {
	return func(found []bool, v *vector.Vector) { lookUpMarks(found, vector.Values[T](v), marks, least) }
}

func lookUpMarks[T vector.Integer](found []bool, values []T, marks []bool, least int64) {
	last := uint64(len(marks) - 1)
	for i, x := range values[:len(found)] {
		// This is min(x-least, last), which the compiler would turn into a branch.
		past, inside := bits.Sub64(uint64(int64(x)-least), last, 0)
		found[i] = marks[last+past&-inside]
	}
}

func hashedSet(items []int64) func() lookup {
	set := make(map[int64]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return func() lookup {
		var reader cast.Widener[int64]
		return func(found []bool, v *vector.Vector) {
			for i, x := range reader.Read(v)[:len(found)] {
				found[i] = set[x]
			}
		}
	}
}

// textSet asks the set only about text whose length and ends are like those of an item.
func textSet(items []string) func() lookup {
	set, likely := make(map[string]bool, len(items)), new([1 << 12]bool)
	sketch := func(text string) int {
		if text == "" {
			return 0
		}
		return (len(text)*1021 + int(text[0])*67 + int(text[len(text)-1])) & (len(likely) - 1)
	}
	for _, item := range items {
		set[item] = true
		likely[sketch(item)] = true
	}
	shared := func(found []bool, v *vector.Vector) {
		for i := range found {
			text := v.Text(i)
			found[i] = likely[sketch(text)] && set[text]
		}
	}
	return func() lookup { return shared }
}
