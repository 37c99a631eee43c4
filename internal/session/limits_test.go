package session

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func repeated(n int, separator, format string) string {
	parts := make([]string, n)
	for i := range parts {
		parts[i] = strings.NewReplacer("#", fmt.Sprint(i), "@", fmt.Sprint(i+1)).Replace(format)
	}
	return strings.Join(parts, separator)
}

// largeQueries are as large as generated SQL gets. Each gives one row.
var largeQueries = []struct{ name, query, want string }{
	{"in-list", "SELECT count(*) FROM range(30000) WHERE id IN (" + repeated(10000, ", ", "#") + ")", "[10000]"},
	{"columns", "SELECT c1999 + c0 FROM (SELECT DISTINCT * FROM (SELECT " + repeated(2000, ", ", "id + # AS c#") +
		" FROM range(1))) ORDER BY 1", "[1999]"},
	{"aggregates", "SELECT hash(*) IS NULL FROM (SELECT " + repeated(2000, ", ", "sum(id + #) AS c#") + " FROM range(3))", "[false]"},
	{"group-by-all", "SELECT count(*) FROM (SELECT " + repeated(2000, ", ", "id + #") + ", count(*) FROM range(3) GROUP BY ALL)", "[3]"},
	{"union-all", "SELECT sum(n) FROM (" + repeated(1000, " UNION ALL ", "SELECT # AS n") + ")", "[499500]"},
	{"union", "SELECT count(*) FROM (" + repeated(1000, " UNION ", "SELECT # % 7 AS n") + ")", "[7]"},
	{"ors", "SELECT count(*) FROM range(5000) WHERE " + repeated(1000, " OR ", "(id = # AND id % 2 = 0)"), "[500]"},
	{"sums", "SELECT " + repeated(2000, " + ", "id") + " FROM range(1, 2)", "[2000]"},
	{"constant-sums", "SELECT " + repeated(2000, " + ", "1"), "[2000]"},
	{"cases", "SELECT CASE id " + repeated(2000, " ", "WHEN # THEN @") + " END FROM range(1500, 1501)", "[1501]"},
	{"join-chain", "SELECT count(*) FROM range(9) t0 " + repeated(59, " ", "JOIN range(9) t@ ON t#.id = t@.id"), "[9]"},
	{"comma-joins", "SELECT count(*) FROM " + repeated(60, ", ", "range(9) t#") +
		" WHERE t0.id < 5 AND " + repeated(59, " AND ", "t0.id = t@.id"), "[5]"},
	{"outer-joins", "SELECT count(t59.id) FROM range(9) t0 " + repeated(59, " ", "LEFT JOIN range(7) t@ ON t#.id = t@.id"), "[7]"},
	{"doubling-ctes", "WITH c0 AS (SELECT id FROM range(3)), " +
		repeated(40, ", ", "c@ AS (SELECT a.id FROM c# a JOIN c# b ON a.id = b.id)") + " SELECT count(*) FROM c40", "[3]"},
	{"doubling-unions", "WITH c0 AS (SELECT id FROM range(3)), " +
		repeated(40, ", ", "c@ AS (SELECT id FROM c# WHERE id < 1 UNION ALL SELECT id FROM c# WHERE id >= 1)") +
		" SELECT count(*) FROM c40", "[3]"},
	{"doubling-columns", "WITH c0 AS (SELECT id FROM range(2)), " +
		repeated(40, ", ", "c@ AS (SELECT id + id AS id FROM c#)") + " SELECT id FROM c40 WHERE id > 0", "[1099511627776]"},
	{"doubling-aliases", "SELECT a40 FROM (SELECT id AS a0, " + repeated(40, ", ", "a# + a# AS a@") +
		", count(*) FROM range(1, 2) GROUP BY id)", "[1099511627776]"},
	{"cte-chain", "WITH c0 AS (SELECT id FROM range(3)), " +
		repeated(1000, ", ", "c@ AS (SELECT id + 1 AS id FROM c# WHERE id >= 0)") + " SELECT max(id) FROM c1000", "[1002]"},
	{"nested-nullif", "SELECT " + strings.Repeat("nullif(", 60) + "id" + repeated(60, "", ", @)") + " FROM range(1)", "[0]"},
	{"nested-case", "SELECT " + strings.Repeat("CASE ", 60) + "id" +
		strings.Repeat(" WHEN 0 THEN 0 WHEN 1 THEN 1 END", 60) + " FROM range(1)", "[0]"},
	{"nested-queries", "SELECT id FROM " + strings.Repeat("(SELECT id + 1 AS id FROM ", 300) + "range(1)" + strings.Repeat(")", 300), "[300]"},
	{"subqueries", "SELECT " + repeated(100, " + ", "(SELECT count(*) FROM range(4) s WHERE s.id < t.id + #)") + " FROM range(1) t", "[390]"},
}

// Work that grew exponentially would run into the test's timeout.
func TestLargeQueries(t *testing.T) {
	for _, c := range largeQueries {
		t.Run(c.name, func(t *testing.T) {
			if got := mustRun(t, newSession(t, Options{Threads: 2, MemoryLimit: plentyOfMemory}), c.query).rows; len(got) != 1 || got[0] != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
		})
	}
}

func BenchmarkPlanningLargeQueries(b *testing.B) {
	for _, c := range largeQueries {
		b.Run(c.name, func(b *testing.B) {
			s := newSession(b, Options{Threads: 2, MemoryLimit: plentyOfMemory})
			for b.Loop() {
				mustRun(b, s, "EXPLAIN "+c.query)
			}
		})
	}
}

var spillingQueries = map[string]struct{ query, want string }{
	"join":      {"SELECT count(*), sum(b.id) FROM range(300000) a JOIN range(0, 600000, 2) b ON a.id = b.id", "[150000,22499850000]"},
	"broadcast": {"SELECT /*+ BROADCAST(b) */ count(*) FROM range(10) a JOIN range(300000) b ON a.id = b.id", "[10]"},
	"hot key": {"SELECT /*+ SHUFFLE_HASH(b) */ count(*), count(b.id) FROM range(3) a LEFT JOIN range(300000) b ON a.id = b.id * 0",
		"[300002,300000]"},
	"aggregate": {"SELECT count(*), max(n) FROM (SELECT count(*) AS n FROM range(300000) GROUP BY string(id % 100000))", "[100000,3]"},
	"lists": {"SELECT count(*), sum(size(l)), max(array_max(l)) FROM (SELECT collect_list(id) AS l FROM range(600000) GROUP BY id % 50)",
		"[50,600000,599999]"},
	"sort":   {"SELECT id FROM range(300000) ORDER BY -id LIMIT 1 OFFSET 299990", "[9]"},
	"window": {"SELECT max(s) FROM (SELECT sum(id) OVER (ORDER BY -id) AS s FROM range(300000))", "[44999850000]"},
	"CTE": {"WITH c AS (SELECT id, rand() AS r FROM range(300000)) SELECT (SELECT max(r) FROM c) = max(r), count(*) FROM c",
		"[true,300000]"},
}

func TestOperatorsSpillAndLeaveNoFile(t *testing.T) {
	for name, c := range spillingQueries {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, Options{Threads: 2, MemoryLimit: 2 << 20})
			if got := mustRun(t, s, c.query).rows; len(got) != 1 || got[0] != c.want {
				t.Errorf("got %v, want %s", got, c.want)
			}
			if left, err := os.ReadDir(s.options.TempDir); err != nil || len(left) > 0 {
				t.Errorf("left behind: %v, %v", left, err)
			}
			s.options.TempDir = filepath.Join(s.options.TempDir, "missing")
			if _, err := run(t.Context(), s, c.query); err == nil || !strings.Contains(err.Error(), "SPILL_FAILED") {
				t.Errorf("without a folder to spill to: %v", err)
			}
		})
	}
}

func TestRunningListsAreComputedAFewRowsAtATime(t *testing.T) {
	s := newSession(t, Options{Threads: 1, MemoryLimit: 2 << 20})
	got := mustRun(t, s, `SELECT sum(size(l)), sum(element_at(l, -1))
		FROM (SELECT collect_list(id) OVER (ORDER BY id) AS l FROM range(1000))`).rows
	if want := "[500500,499500]"; len(got) != 1 || got[0] != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

// docs/spark.md: A broadcast that is too large
func TestOversizedBroadcastWarns(t *testing.T) {
	s := newSession(t, Options{Threads: 2, MemoryLimit: 2 << 20})
	warnings := mustRun(t, s, spillingQueries["broadcast"].query).statement.Warnings()
	for _, want := range []string{"BROADCAST(b)", "b reached 300,000 rows, 2.3 MiB", "would have fitted: a is 10 rows"} {
		if len(warnings) != 1 || !strings.Contains(warnings[0].Message, want) {
			t.Errorf("want one warning with %q, got %v", want, warnings)
		}
	}
}

func TestCancellationStopsEndlessQueries(t *testing.T) {
	const endless = "range(1000000000000000)"
	for _, query := range []string{
		"SELECT count(*) FROM " + endless + " WHERE id % 2 = 3",
		"SELECT count(*) FROM range(100000) a JOIN range(10000000) b ON a.id + b.id < 0",
		"SELECT count(*) FROM range(100000) a ANTI JOIN range(1000000) b ON a.id % 1 = b.id % 1 AND a.id + b.id < 0",
		"SELECT sum(aggregate(sequence(1, 300), 0, (a, x) -> a + " +
			"aggregate(sequence(1, 300), x, (b, y) -> b + size(filter(sequence(1, y), z -> z > id))))) FROM range(64)",
		"SELECT id FROM " + endless + " ORDER BY -id",
		"WITH RECURSIVE r(n) MAX RECURSION LEVEL 2000000000 AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT count(*) FROM r",
	} {
		s := newSession(t, Options{Threads: 2, MemoryLimit: plentyOfMemory})
		ctx, cancel := context.WithTimeout(t.Context(), 50*time.Millisecond)
		if _, err := run(ctx, s, query); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: got %v", query, err)
		}
		cancel()
		mustRun(t, s, "SELECT 1")
	}
}
