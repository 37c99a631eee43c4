package session

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/session/slt"
)

// TestDifferences keeps the list of known differences true: gsql runs what Spark fails on, or else does what the case says.
func TestDifferences(t *testing.T) {
	for _, file := range []string{"differences.txt", "hive/differences.txt"} {
		t.Run(file, func(t *testing.T) { checkDifferences(t, file) })
	}
}

func checkDifferences(t *testing.T, file string) {
	s := newSession(t, variants["default"])
	for _, c := range readSuite(t, file) {
		if c.Kind == "statement" {
			mustRun(t, s, c.SQL)
			continue
		}
		text := c.SQL
		if c.Kind == "plan" {
			text = "EXPLAIN " + text
		}
		r, err := run(t.Context(), s, text)
		var got []string
		switch e, isClassed := errors.AsType[*sqlerr.Error](err); {
		case isClassed:
			class, _, _ := strings.Cut(e.Class, ".")
			got = []string{class}
		case err != nil:
			t.Fatalf("line %d: %v", c.Line, err)
		case c.Kind == "plan":
			got = slt.Joins(r.text)
		case c.Kind == "query":
			got = slices.Sorted(slices.Values(r.rows))
		}
		if c.Instead == "unreported" { // by gsql check
			c.Instead = ""
		}
		spark := c.Answer
		if c.Kind == "query" {
			spark = spark[1:]
		}
		if strings.Join(got, "; ") != c.Instead || slices.Equal(got, spark) {
			t.Errorf("line %d: %s\ngot %q, want %q", c.Line, c.SQL, strings.Join(got, "; "), c.Instead)
		}
	}
}
