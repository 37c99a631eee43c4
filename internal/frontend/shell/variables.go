package shell

import (
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/sql"
)

// Expand fills in the variables of src as a shell would whose session has the settings.
func Expand(src *sqlerr.Source, set *settings.Settings, variables map[string]string) (*sqlerr.Source, error) {
	return expand(src, func(key string) (string, bool, error) {
		value, ok := set.Lookup(key)
		return value, ok, nil
	}, variables)
}

type settingLookup func(key string) (value string, ok bool, err error)

// expand returns src with each ${NAME} replaced, also within quotes. Comments stay as they are.
func expand(src *sqlerr.Source, setting settingLookup, variables map[string]string) (*sqlerr.Source, error) {
	if !strings.Contains(src.Text, "${") && utf8.ValidString(src.Text) {
		return src, nil
	}
	code := []byte(src.Text)
	for span := range sql.Spans(src.Text) {
		if span.Kind == sql.BlankSpan {
			copy(code[span.Offset:], strings.Repeat(" ", len(span.Text)))
		} else if !utf8.ValidString(span.Text) {
			return src, sqlerr.ParseSyntaxError.New("The text here is not UTF-8.").
				Suggest("Save the script as UTF-8, or as UTF-16 with a byte order mark.").At(sqlerr.Pos{Source: src, Offset: span.Offset})
		}
	}
	e := expansion{setting: setting, variables: variables, values: map[string]string{}, open: map[string]bool{}}
	text, offset, err := e.replace(src.Text, string(code))
	if err != nil {
		return src, sqlerr.WithPos(err, sqlerr.Pos{Source: src, Offset: offset})
	}
	expanded := *src
	expanded.Text = text
	return &expanded, nil
}

type expansion struct {
	setting   settingLookup
	variables map[string]string
	values    map[string]string
	open      map[string]bool // the names whose values are being expanded
}

// replace fills in the references that code, a copy of text without its comments, has.
// With an error it returns the offset of the reference that failed.
func (e *expansion) replace(text, code string) (string, int, error) {
	var out strings.Builder
	copied := 0
	for {
		start, end := nextReference(code, copied)
		if start < 0 {
			return out.String() + text[copied:], 0, nil
		}
		value, err := e.value(code[start+len("${") : end-len("}")])
		if err != nil {
			return "", start, err
		}
		if out.Len()+len(value) > sql.MaxStatementBytes {
			return "", start, sqlerr.FailedToParseTooComplex.New("The variables make the statement too long.")
		}
		out.WriteString(text[copied:start])
		out.WriteString(value)
		copied = end
	}
}

// nextReference finds the next ${NAME}, where the name has no spaces. It gives -1 if there is none.
func nextReference(code string, from int) (start, end int) {
	for {
		skipped := strings.Index(code[from:], "${")
		if skipped < 0 {
			return -1, -1
		}
		start = from + skipped
		from = start + len("${")
		length := strings.IndexFunc(code[from:], func(r rune) bool { return r == '}' || unicode.IsSpace(r) })
		if length < 0 {
			return -1, -1
		}
		from += length
		if length > 0 && code[from] == '}' {
			return start, from + 1
		}
	}
}

func (e *expansion) value(reference string) (string, error) {
	if value, ok := e.values[reference]; ok {
		return value, nil
	}
	if e.open[reference] {
		return "", sqlerr.UnresolvedVariable.New("The variable ${%s} is defined in terms of itself.", reference)
	}
	e.open[reference] = true
	value, err := e.lookUp(reference)
	if err == nil {
		value, _, err = e.replace(value, value)
	}
	e.values[reference] = value
	return value, err
}

// lookUp lets SET override the command line, since it comes later.
func (e *expansion) lookUp(reference string) (string, error) {
	name := reference
	if prefix, rest, ok := strings.Cut(reference, ":"); ok {
		switch prefix {
		case "env":
			if value, ok := os.LookupEnv(rest); ok {
				return value, nil
			}
			return "", sqlerr.UnresolvedVariable.New("The environment variable %s is not set.", rest)
		case "hivevar", "hiveconf", "spark", "sparkconf":
			name = rest
		}
	}
	for _, key := range slices.Compact([]string{reference, "hivevar:" + name, name}) {
		if value, ok, err := e.setting(key); ok || err != nil {
			return value, err
		}
	}
	if value, ok := e.variables[name]; ok {
		return value, nil
	}
	if value, ok, err := e.setting(settings.WidgetPrefix + name); ok || err != nil {
		return value, err
	}
	return "", sqlerr.UnresolvedVariable.New("The variable ${%s} is not defined.", reference).
		Suggest("Define it with -d %s=VALUE, or with SET %[1]s=VALUE.", name).
		SuggestNearest(name, slices.Sorted(maps.Keys(e.variables)))
}
