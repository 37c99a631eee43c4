package session

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/function/library"
	"github.com/gsql/gsql/internal/session/slt"
	"github.com/gsql/gsql/internal/storage/store/s3/s3test"
	"github.com/gsql/gsql/internal/storage/store/storetest"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/optimizer"
	"github.com/gsql/gsql/sql"
)

// onlyReads reports whether a statement is a query, or explains one.
func onlyReads(text string) bool {
	parsed, _ := sql.Parse(&sqlerr.Source{Text: text})
	if explain, ok := parsed.(*sql.Explain); ok {
		parsed = explain.Statement
	}
	_, isQuery := parsed.(*sql.Query)
	return isQuery
}

// addSuite seeds f with the short queries of the SQL suite, each after the temporary views that it seems to use.
func addSuite(f *testing.F) {
	files, err := filepath.Glob(filepath.Join(suiteDir, "*.slt"))
	nested, nestedErr := filepath.Glob(filepath.Join(suiteDir, "*", "*.slt"))
	if err = errors.Join(err, nestedErr); err != nil {
		f.Fatal(err)
	}
	for _, file := range append(files, nested...) {
		cases, err := slt.Read(file, "data")
		if err != nil {
			f.Fatal(err)
		}
		views := map[string]string{}
		for i, c := range cases {
			if view := temporaryView.FindStringSubmatch(c.SQL); view != nil {
				views[view[1]] = view[1] + view[2] + " AS (" + view[3] + ")"
			} else if text := withViews(c.SQL, views); i%seedStep == 0 && len(text) < longestFuzzed/2 && onlyReads(text) {
				f.Add(text, uint8(i/seedStep))
			}
		}
	}
}

const seedStep, longestFuzzed = 7, 3000

var (
	temporaryView = regexp.MustCompile(`(?is)^CREATE (?:OR REPLACE )?TEMP(?:ORARY)? VIEW (\w+)\s*(\([^)]*\))?\s*AS\s(.*)`)
	word          = regexp.MustCompile(`\w+`)
)

func withViews(query string, views map[string]string) string {
	var used []string
	for _, name := range word.FindAllString(query, -1) {
		if view := views[name]; view != "" && !slices.Contains(used, view) {
			used = append(used, view)
		}
	}
	if used == nil {
		return query
	}
	return "WITH " + strings.Join(used, ", ") + " (" + query + ")"
}

// FuzzQuery runs whole queries. Any error will do but INTERNAL_ERROR.
func FuzzQuery(f *testing.F) {
	addSuite(f)
	for i, hint := range []string{
		"BROADCAST(a)", "MERGE(a, b)", "SHUFFLE_HASH(b), REPARTITION(3, k)", "SHUFFLE_REPLICATE_NL(a) NO_BROADCAST(b)",
	} {
		query := "SELECT /*+ " + hint + " */ k, count(*), rank() OVER (ORDER BY k) " +
			"FROM range(9) a FULL JOIN (VALUES (1), (NULL)) b(k) ON id = k GROUP BY ROLLUP (k)"
		f.Add(query, uint8(i))
		f.Add("EXPLAIN ANALYZE "+query, uint8(i))
	}
	f.Add("SELECT * FROM VALUES (1, 2, 3) t(a, b, c) PIVOT (grouping(a) FOR b IN (2))", uint8(0))
	dir, mounts := f.TempDir(), storetest.Confine(f.TempDir())
	f.Fuzz(func(t *testing.T, text string, variant uint8) {
		if len(text) > longestFuzzed || !onlyReads(text) {
			t.Skip()
		}
		s := New(Options{
			Warehouse: dir, TempDir: dir, Mounts: mounts, Threads: 1 + int(variant&1), BatchSize: 3 * int(variant&2), MemoryLimit: 64 << 20,
			Optimizer: optimizer.Options{RequiredOnly: variant&12 == 12, AfterRule: checkPlans},
		})
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		defer cancel()
		st, err := s.Prepare(ctx, &sqlerr.Source{Text: text}, expr.Params{})
		if err == nil {
			err = st.Run(ctx, func(b *vector.Batch) error { b.Clone(); return nil })
		}
		if isBug(err) {
			t.Fatalf("%s\n%s", text, explained(err))
		}
	})
}

func TestMisplacedArgumentsAreUsersErrors(t *testing.T) {
	s := newSession(t, Options{Threads: 1, MemoryLimit: plentyOfMemory})
	for _, name := range library.Names() {
		for _, args := range []string{
			"x -> x", "array(1), x -> x", "x -> x, array(1)", "1, x -> x", "'a', x -> x",
			"map(1, 1), x -> x", "array(1), 1, x -> x", "'a', 'a', x -> x",
		} {
			query := "SELECT " + name + "(" + args + ")"
			if _, err := run(t.Context(), s, query); isBug(err) {
				t.Errorf("%s\n%.700s", query, explained(err))
			}
		}
	}
}

func isBug(err error) bool {
	e, ok := errors.AsType[*sqlerr.Error](err)
	return ok && e.Class == "INTERNAL_ERROR"
}

func TestFuzzedPathsAreConfined(t *testing.T) {
	s3test.Start(t)
	inside, outside := t.TempDir(), filepath.Join(t.TempDir(), "a.csv")
	for _, path := range []string{filepath.Join(inside, s3test.Bucket, "a.csv"), outside} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte("1"), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	s := newSession(t, Options{Mounts: storetest.Confine(inside)})
	for _, root := range []string{"/", "file:///", "s3://", "s3a://"} {
		mustRun(t, s, "SELECT * FROM read_files('"+root+s3test.Bucket+"/a.csv')")
	}
	for _, path := range []string{outside, "fuzz_test.go"} {
		if _, err := run(t.Context(), s, "SELECT * FROM text.`"+path+"`"); !sqlerr.PathNotFound.Has(err) {
			t.Errorf("%s: %v", path, err)
		}
	}
}
