package text

import (
	"cmp"
	"slices"
	"strings"

	"github.com/gsql/gsql/internal/base/bytescan"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/javaregex"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

func regexpFunctions() []function.Function {
	bind := func(result *types.Type, kernel func() function.Kernel) binder {
		return function.Signature(result, function.Strict, kernel, types.String, types.String, types.Int)
	}
	return []function.Function{
		{Name: "rlike", Aliases: []string{"regexp", "regexp_like"}, Usage: "rlike(str, regexp)",
			Summary: "Whether a part of the string matches a regular expression in Java's syntax.",
			MinArgs: 2, MaxArgs: 2, Bind: function.With(function.Searches, bindRlike), Title: function.UpperCase},
		{Name: "regexp_count", Usage: "regexp_count(str, regexp)", Summary: "The number of matches.",
			MinArgs: 2, MaxArgs: 2, Bind: bind(types.Int, regexpCount)},
		{Name: "regexp_instr", Usage: "regexp_instr(str, regexp[, idx])", Summary: "The position of the first match, counted from 1, or 0.",
			MinArgs: 2, MaxArgs: 3, Bind: bind(types.Int, regexpInstr), Title: function.ShowsDefaults(2, "0")},
		{Name: "regexp_substr", Usage: "regexp_substr(str, regexp)", Summary: "The first match, or NULL if there is none or it is empty.",
			MinArgs: 2, MaxArgs: 2, Bind: bind(types.String, regexpSubstr)},
		{Name: "regexp_extract", Usage: "regexp_extract(str, regexp[, idx])",
			Summary: "Group idx, by default 1, of the first match, or an empty string.",
			MinArgs: 2, MaxArgs: 3, Bind: bind(types.String, regexpExtract), Title: function.ShowsDefaults(2, "1")},
		{Name: "regexp_extract_all", Usage: "regexp_extract_all(str, regexp[, idx])", Summary: "Group idx, by default 1, of each match.",
			MinArgs: 2, MaxArgs: 3, Bind: bind(types.ArrayOf(types.String), regexpExtractAll), Title: function.ShowsDefaults(2, "1")},
		{Name: "regexp_replace", Usage: "regexp_replace(str, regexp, rep[, position])", MinArgs: 3, MaxArgs: 4, Bind: bindRegexpReplace,
			Summary: "The string with each match replaced by rep, in which $1 stands for a group.", Title: function.ShowsDefaults(3, "1")},
	}
}

// matchers holds one worker's regular expressions.
type matchers struct {
	*function.Cache[*javaregex.Matcher]
}

func newMatchers() matchers { return matchers{function.NewCache(compileMatcher)} }

func compileMatcher(pattern string) (*javaregex.Matcher, error) {
	re, err := javaregex.Compile(pattern)
	if err != nil {
		return nil, err
	}
	return re.Matcher(), nil
}

// each calls yield with the matches of the pattern in s, until it returns false.
func (ms matchers) each(s, pattern string, yield func(javaregex.Match) bool) error {
	m, err := ms.Get(pattern)
	if err != nil {
		return err
	}
	return m.Each(s, yield)
}

// eachGroup is each for one group of every match in row i. As in Spark, a
// group that the pattern lacks is an error only once something matches.
func (ms matchers) eachGroup(args []*vector.Vector, i int, yield func(string) bool) error {
	s := args[0].Text(i)
	group := intOr(args, 2, i, 1)
	var missing error
	err := ms.each(s, args[1].Text(i), func(match javaregex.Match) bool {
		if groups := len(match)/2 - 1; group < 0 || group > groups {
			missing = sqlerr.InvalidParameterValueRegexGroupIndex.New("The group must be between 0 and %d, but is %d.", groups, group).
				Suggest("Group 0 is the whole match, and the default is group 1.")
			return false
		}
		return yield(match.Group(s, group))
	})
	return cmp.Or(err, missing)
}

func bindRlike(c *function.Call) (*function.Bound, error) {
	traits, kernel := function.Strict, rlike
	if pattern, ok := c.Args[1].Text(); ok {
		// A malformed pattern fails only when a row reaches it.
		if re, err := javaregex.Compile(pattern); err == nil {
			kernel = func() function.Kernel { return constantRlike(re.Matcher()) }
			if re.MatchNeverFails() {
				traits = function.Safe
			}
		}
	}
	return function.Signature(types.Boolean, traits, kernel, types.String)(c)
}

// constantRlike matches a batch at once, leaving out the rows that lack the pattern's plain text.
func constantRlike(m *javaregex.Matcher) function.Kernel {
	const shortestNeedle = 3 // a shorter one is in most rows
	var rows []uint32
	var texts []string
	var found []bool
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		v := args[0]
		rows = vector.Sequence(rows[:0], 0, n)
		if len(m.Required()) >= shortestNeedle {
			rows = rows[:0]
			for row := range rowsWith(v, m.Required()) {
				rows = append(rows, uint32(row))
			}
		}
		if v.HasNulls() {
			rows = slices.DeleteFunc(rows, func(row uint32) bool { return v.Nulls[row] })
		}
		texts = vector.Resized(texts, len(rows))
		for i, row := range rows {
			texts[i] = v.Text(int(row))
		}
		found = vector.Resized(found, len(rows))
		err := m.MatchesAll(found, texts)
		results := booleans(out, args, n)
		clear(results)
		for i, row := range rows {
			results[row] = found[i]
		}
		return err
	}
}

func rlike() function.Kernel {
	ms := newMatchers()
	return function.Map2(func(s, pattern string) (bool, error) {
		m, err := ms.Get(pattern)
		if err != nil {
			return false, err
		}
		return m.Matches(s)
	})()
}

func regexpCount() function.Kernel {
	ms := newMatchers()
	return function.Map2(func(s, pattern string) (count int32, err error) {
		err = ms.each(s, pattern, func(javaregex.Match) bool {
			count++
			return true
		})
		return count, err
	})()
}

// regexpInstr follows Spark in ignoring its third argument and counting UTF-16 units.
func regexpInstr() function.Kernel {
	ms := newMatchers()
	return function.Map2(func(s, pattern string) (position int32, err error) {
		err = ms.each(s, pattern, func(match javaregex.Match) bool {
			position = int32(1 + utf16Length(s[:match[0]]))
			return false
		})
		return position, err
	})()
}

func regexpSubstr() function.Kernel {
	ms := newMatchers()
	return function.Text2(func(dst []byte, s, pattern string) ([]byte, error) {
		found := ""
		err := ms.each(s, pattern, func(match javaregex.Match) bool {
			found = match.Group(s, 0)
			return false
		})
		if err == nil && found == "" {
			err = function.ErrNull
		}
		return append(dst, found...), err
	})()
}

func regexpExtract() function.Kernel {
	ms := newMatchers()
	return rowText(func(dst []byte, args []*vector.Vector, i int) ([]byte, error) {
		err := ms.eachGroup(args, i, func(group string) bool {
			dst = append(dst, group...)
			return false
		})
		return dst, err
	})()
}

func regexpExtractAll() function.Kernel {
	ms := newMatchers()
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		return function.FillNested(out, args, n, func(i int) error {
			return ms.eachGroup(args, i, func(group string) bool {
				out.Children[0].AppendText(group)
				return true
			})
		})
	}
}

func bindRegexpReplace(c *function.Call) (*function.Bound, error) {
	skip := 0
	if len(c.Args) == 4 {
		value, err := c.Constant(3, types.Int)
		if err != nil {
			return nil, err
		}
		position, ok := value.(int32)
		if ok && position < 1 {
			return nil, sqlerr.MismatchValueOutOfRange.New("The position of `regexp_replace` must be at least 1, but is %d.", position)
		}
		skip = int(position) - 1
	}
	classes := classReplacement(c)
	kernel := func() function.Kernel {
		ms := newMatchers()
		return function.Text3(func(dst []byte, s, pattern, template string) ([]byte, error) {
			if classes != nil && skip == 0 && bytescan.IsASCII(s) {
				return classes.append(dst, s), nil
			}
			m, err := ms.Get(pattern)
			if err != nil {
				return nil, err
			}
			start := utf16Offset(s, skip)
			if skip > 0 && start == len(s) {
				return append(dst, s...), nil
			}
			return appendReplaced(append(dst, s[:start]...), m, s[start:], template)
		})()
	}
	return function.Signature(types.String, function.Strict, kernel, types.String, types.String, types.String, types.Int)(c)
}

// classReplacement serves a call that replaces the members of one class by at most one byte. It returns nil for others.
func classReplacement(c *function.Call) *byteMap {
	pattern, patternKnown := c.Args[1].Text()
	template, templateKnown := c.Args[2].Text()
	if !patternKnown || !templateKnown || strings.ContainsAny(template, `$\`) {
		return nil
	}
	re, err := javaregex.Compile(pattern)
	if err != nil || re.ByteClass("") == nil {
		return nil
	}
	return newByteMap(func(dst []byte, s string) []byte {
		if re.ByteClass(s)[s[0]] {
			s = template
		}
		return append(dst, s...)
	})
}

func appendReplaced(dst []byte, m *javaregex.Matcher, s, template string) ([]byte, error) {
	start := len(dst)
	copied := 0
	var failure error
	err := m.Each(s, func(match javaregex.Match) bool {
		dst, failure = m.AppendReplacement(append(dst, s[copied:match[0]]...), template, s, match)
		copied = match[1]
		if failure == nil {
			failure = checkSize("regexp_replace", len(dst)-start)
		}
		return failure == nil
	})
	return append(dst, s[copied:]...), cmp.Or(err, failure)
}
