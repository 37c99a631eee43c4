package profile

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/physical/report"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// run returns the page of a script.
func run(t *testing.T, script string) string {
	t.Helper()
	session, err := gsql.Open(gsql.Options{Measure: true, Threads: 4})
	must(t, err)
	var page Page
	for src := range gsql.Split("<b>.sql", script) {
		result, err := session.QuerySource(t.Context(), src)
		if err != nil {
			page.Add(Statement{Source: src, Err: err})
			continue
		}
		for result.Next() {
		}
		must(t, result.Close())
		page.Add(Statement{Source: src, Plan: result.Plan(), Err: result.Err()})
	}
	must(t, session.Close())
	return render(t, &page)
}

func render(t *testing.T, page *Page) string {
	t.Helper()
	var out strings.Builder
	must(t, page.Write(&out))
	return out.String()
}

func expect(t *testing.T, page string, present bool, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if strings.Contains(page, text) != present {
			t.Errorf("the page should have %q: %v", text, present)
		}
	}
}

// hostile has markup in its SQL, names, hints, keys and error.
const hostile = "SELECT /*+ MERGE(`<img src=x>`), BROADCAST(`\"><script>`) */ count(*) AS `</pre><script>` " +
	"FROM (SELECT if(id % 2 = 0, '<svg onload=x>', id || '') AS k FROM range(20000)) a " +
	"JOIN (SELECT id || '' AS k FROM range(100)) `<img src=x>` USING (k);" +
	"SELECT raise_error('<iframe>') FROM range(2)"

// twentyJoins also has a union, a scalar subquery and a CTE that is read twice.
func twentyJoins() string {
	query := "WITH c AS (SELECT id % 9 AS id FROM range(500) GROUP BY 1) SELECT count(*), (SELECT max(id) FROM c) FROM " +
		"(SELECT id FROM range(30000) UNION ALL SELECT id FROM range(900) UNION ALL SELECT id FROM c) f"
	for i := range 20 {
		query += fmt.Sprintf(" LEFT JOIN range(%d) d%d ON f.id %% %d = d%[2]d.id", 100*(i+1), i, i+2)
	}
	return query
}

func TestPage(t *testing.T) {
	page := run(t, "CREATE TEMP VIEW quiet AS SELECT 1; EXPLAIN SELECT 1;"+hostile)
	expect(t, page, true, "3 statements", "SortMergeJoin", "as hinted", "applied to join 1", "not applied", "exchanged", "20,000 rows",
		"Worker 4", "Hottest keys: &lt;svg onload=x&gt;", "Failed: [USER_RAISED_EXCEPTION]", "was not run", "&lt;b&gt;.sql:1")
	expect(t, page, false, "<img", "<script", "<svg onload", "<iframe", "quiet", "http:", "https:", "url(", "NaN")
}

func TestEveryJoinIsDrawn(t *testing.T) {
	page := run(t, twentyJoins())
	if got := strings.Count(page, `class="join"`); got != 20 {
		t.Errorf("got %d joins", got)
	}
	expect(t, page, true, "--columns:2", "computed once", "subquery#")
}

func TestEdgesWidenWithRows(t *testing.T) {
	input := func(rows int64) *report.Operator { return &report.Operator{Measures: &report.Measures{Rows: rows}} }
	var page Page
	root := &report.Operator{Inputs: []*report.Operator{input(100), input(400)}}
	page.Add(Statement{Source: &sqlerr.Source{}, Plan: &report.Plan{Measured: true, Root: root}})
	got := fmt.Sprint(regexp.MustCompile(`stroke-width="[\d.]+"`).FindAllString(render(t, &page), -1))
	if got != `[stroke-width="44.00" stroke-width="22.75"]` {
		t.Errorf("got %s", got)
	}
}

func TestStraggler(t *testing.T) {
	g := &graph{plan: &report.Plan{Time: time.Second}}
	const ms = time.Millisecond
	for want, times := range map[int][]time.Duration{2: {100 * ms, 150 * ms, 900 * ms}, -1: {700 * ms, 800 * ms, 900 * ms}} {
		if got := g.straggler(times); got != want {
			t.Errorf("%v: got worker %d", times, got)
		}
	}
	if g.straggler([]time.Duration{0, 9 * ms}) != -1 {
		t.Error("a moment's difference made a straggler")
	}
}

func TestWhatMakesNoStraggler(t *testing.T) {
	const ms = time.Millisecond
	even, uneven := []int64{500, 500}, []int64{900, 100}
	for want, scan := range map[string]*report.Measures{
		"the file is one piece":    {Splits: 1, WorkerRows: uneven},
		"only 2 pieces":            {Splits: 2, WorkerRows: uneven},
		"5 pieces cannot be split": {Splits: 5, WorkerRows: uneven}, // a large gzip file beside small ones
		"made up for":              {Splits: 9, WorkerRows: even, WorkerTime: []time.Duration{100 * ms, 880 * ms}},
		"straggler: worker 1":      {Splits: 9, WorkerRows: even},
		"with 90% of the time":     {Splits: 2, WorkerRows: uneven, HasRowGroups: true},
	} {
		times := []time.Duration{900 * ms, 100 * ms}
		filter := &report.Operator{Measures: &report.Measures{WorkerTime: times}, Inputs: []*report.Operator{{Measures: scan}}}
		g := &graph{plan: &report.Plan{Time: time.Second}, operators: []*report.Operator{filter, filter.Inputs[0]}}
		expect(t, string(g.workerBars(filter, times, "made up for")), true, want)
	}
}

func TestSecrets(t *testing.T) {
	page := run(t, `SET spark.hadoop.fs.s3a.secret.key = one-1; SET spark.hadoop.fs.azure.account.key.x.net = two-2;
		SELECT 'one-1', 'two-2', 'sc://host/;token=three-3;a=b', 'jdbc:x://me:four-4@host', 'seen' AS token_count
		FROM (SELECT id || '' AS password FROM range(9)) WHERE password = 'five-5';
		CREATE TABLE t USING nothing OPTIONS ('api_key' "six-6")`)
	expect(t, page, false, "one-1", "two-2", "three-3", "four-4", "five", "six-6")
	expect(t, page, true, "seen", "a=b", "USING nothing")
	expect(t, run(t, "SET spark.sql.groupByOrdinal = false"), true, "Failed")
}

func TestLongScriptKeepsTheSlowest(t *testing.T) {
	var page Page
	page.Add(Statement{Source: &sqlerr.Source{Text: "a slip in the REPL"}, Err: errors.New("no")})
	for i := range mostStatements + 2 {
		plan := &report.Plan{Root: &report.Operator{}, Time: time.Duration(1+i%100) * time.Second}
		page.Add(Statement{Source: &sqlerr.Source{Text: fmt.Sprintf("q%d;", i)}, Plan: plan})
	}
	text := render(t, &page)
	expect(t, text, true, "2 faster ones", "q1;", "q201;")
	expect(t, text, false, "q0;", "q100;", "slip")
}
