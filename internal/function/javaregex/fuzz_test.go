package javaregex

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gsql/gsql/internal/base/bytescan"
	"github.com/gsql/gsql/internal/base/sqlerr"
)

// FuzzPattern compares the matches and groups of every engine with those of regexp2, and with Go's where the dialects agree.
func FuzzPattern(f *testing.F) {
	for _, pattern := range []string{
		`(a|b)*c`, `(?i)^\w+@(?<host>[a-z&&[^b]]+)$`, `(?<=x)(\d{2,}+)\1`, `\Qa.b\E\p{Alpha}\h`, `(?x) a # b`, `(?m)\b(.*?)\d$`,
		`(?i)(X)(?-i:[^]a-c\s-]{1,3}?)`, `(?s)\A(.+)(\D\W|\x{e9})?\z`, `((1)|(2))+\B`, `(?<n>\pL*)\P{Nd}\Q@\E`, `(|a)*(\S??)[\x61-c\.]`,
	} {
		f.Add(pattern, "x1212 ab@ac é", "<$1>")
		f.Add(pattern, "x1\nabc@a", `${n}\$`)
	}
	f.Fuzz(func(t *testing.T, pattern, text, template string) {
		const longest = 64 // backtracking over more would use up its time limit
		if len(text) > longest || len(pattern) > longest {
			return
		}
		re, err := Compile(pattern)
		if sqlerr.InternalError.Has(err) {
			t.Fatal(err)
		}
		if err != nil {
			return
		}
		want, inTime := backtrackBriefly(t, re, text)
		if !inTime {
			return
		}
		m := re.Matcher()
		checkEngines(t, m, text, want)
		checkMatchesAll(t, m, slices.Repeat([]string{text}, lanes), slices.Repeat([]bool{want != nil}, lanes))
		for match := range slices.Chunk(want, len(m.match)) {
			if _, err := re.AppendReplacement(nil, template, text, match); sqlerr.InternalError.Has(err) {
				t.Fatal(err)
			}
		}
		if reference, err := regexp.Compile(pattern); err == nil && dialectsAgree(pattern, text) {
			checkAgainstGo(t, re, reference, text, want)
		}
	})
}

func backtrackBriefly(t *testing.T, re *Regexp, text string) (matches []int, inTime bool) {
	engine, err := re.backtracker()
	if err != nil {
		t.Fatal(err)
	}
	engine.MatchTimeout = searchTimeout / 100
	defer func() { engine.MatchTimeout = searchTimeout }()
	everywhere := *re
	everywhere.required = "" // which is then checked too
	matches, err = collect(everywhere.Matcher().backtrack, text)
	return matches, err == nil
}

func checkAgainstGo(t *testing.T, re *Regexp, reference *regexp.Regexp, text string, all []int) {
	var got [][]int
	end := -1
	for match := range slices.Chunk(all, 2*re.groups+2) {
		if match[0] != match[1] || match[0] != end { // Go skips an empty match that follows another match
			got = append(got, match)
		}
		end = match[1]
	}
	want := reference.FindAllStringSubmatchIndex(text, -1)
	// Each dialect has its own rule for where a loop over the empty text ends, but that decides only which match is found.
	if (got == nil) != (want == nil) || !re.repeatsEmpty && !slices.EqualFunc(got, want, slices.Equal) {
		t.Fatalf("%q in %q: %v, but Go finds %v", re.source, text, got, want)
	}
}

var (
	// otherMeaning finds what both dialects accept, and read differently.
	otherMeaning = regexp.MustCompile(`(?s)` + strings.Join([]string{
		`\[\^?\]?(\\.|[^]])*(\[|&&)`, // a class within a class, and an intersection
		`\\[v\d]`,                    // a class or a reference in Java, a character in Go
		`\(\?[\w-]*U`,                // Unicode classes in Java, lazy repetition in Go
		`[{,]0\d`,                    // a count in Java, text in Go
		`\(\?[\w-]*\)\{`,             // Java repeats the empty text, and Go what precedes the flags
		`\\Q\\E`,                     // Java drops it before it reads anything else
	}, "|"))
	ignoresCase = regexp.MustCompile(`\(\?[\w-]*i`)
	hasLines    = regexp.MustCompile(`\(\?[\w-]*m`)
	beyondASCII = regexp.MustCompile(`\\[xpP]|[^\x00-\x7f]`)
)

func TestCommonPatternsAreComparedWithGo(t *testing.T) {
	for _, pattern := range []string{`(a|b)*c`, `^[a-c]+[^\d]{1,3}?$`, `(?i)\bx(?<n>\w)`, `\pL\x{e9}`} {
		if !dialectsAgree(pattern, "ab 1") {
			t.Errorf("%s is not compared", pattern)
		}
	}
}

// dialectsAgree reports whether a pattern that Java and Go both accept must find the same in a text.
func dialectsAgree(pattern, text string) bool {
	switch {
	case otherMeaning.MatchString(pattern) || !utf8.ValidString(pattern):
		return false
	case strings.ContainsAny(text, "\v"+lineBreaks[1:]): // only Java has these as white space or line breaks
		return false
	case strings.ContainsAny(pattern, "^$") && strings.HasSuffix(text, "\n"), text == "" && hasLines.MatchString(pattern):
		return false // in Java, no line starts at the end of the text
	case ignoresCase.MatchString(pattern): // Java folds only ASCII
		return !beyondASCII.MatchString(pattern) && bytescan.IsASCII(text)
	}
	return bytescan.IsASCII(text) || !strings.Contains(strings.ToLower(pattern), `\b`) // Go's words are of ASCII
}
