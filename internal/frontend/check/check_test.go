package check

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/session"
)

// The tables are ranges but for events, whose files have ten row groups in the order of id and day.
const tables = `
CREATE TEMP VIEW stores AS SELECT id, concat('store ', id) AS name FROM range(50);
CREATE TEMP VIEW users AS SELECT id, CAST(id AS STRING) AS code, CAST(id AS INT) AS narrow FROM range(3000000);
CREATE TEMP VIEW sales AS SELECT id, id % 50 AS store, id % 3000000 AS buyer,
	if(id % 5 < 4, 7, id) AS hot, if(id % 10 = 0, id, NULL) AS rare FROM range(9000000);
CREATE TEMP VIEW events USING parquet OPTIONS (path '${events}');
`

var warehouse string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "check")
	warehouse = dir
	if err == nil {
		err = writeEvents()
	}
	if err != nil {
		panic(err)
	}
	status := m.Run()
	if err := os.RemoveAll(dir); err != nil {
		panic(err)
	}
	os.Exit(status)
}

func writeEvents() error {
	write := &sqlerr.Source{Text: `INSERT OVERWRITE DIRECTORY '` + filepath.ToSlash(warehouse) + `/events'
		USING parquet OPTIONS (maxRecordsPerFile 20000)
		SELECT id, date_add(DATE '2020-01-01', CAST(id / 200 AS INT)) AS day, concat('k', id % 5) AS kind, md5(CAST(id AS STRING)) AS body,
			concat('s', id DIV 4) AS visit, if(id % 10 = 0, id, NULL) AS rare FROM range(200000)`}
	_, err := session.New(session.Options{Warehouse: warehouse, Threads: 1}).Prepare(context.Background(), write, expr.Params{})
	return err
}

func options() Options {
	variables := strings.NewReplacer("${events}", filepath.ToSlash(warehouse)+"/events", "${long}", "1 +\n 2 + 3",
		"${none}", "", "${dim}", "stores", "${hint}", "BRODCAST(s)")
	return Options{
		Session: session.Options{Warehouse: filepath.Join(warehouse, "tables"), Threads: 2, MemoryLimit: 1 << 30},
		Prelude: []Script{{Text: tables}},
		Expand: func(src *sqlerr.Source, _ *settings.Settings) (*sqlerr.Source, error) {
			expanded := *src
			expanded.Text = variables.Replace(src.Text)
			return &expanded, nil
		},
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFindings(t *testing.T, findings []Finding, want string) {
	t.Helper()
	var got []string
	for _, f := range findings {
		got = append(got, fmt.Sprintf("%d %s", f.Line, f.Rule))
		if f.Remedy == "" && f.Err == nil {
			t.Errorf("no remedy for %s", f.Problem)
		}
	}
	if strings.Join(got, ", ") != want {
		t.Errorf("got %q, want %q", got, want)
		for _, f := range findings {
			t.Log(f.Problem)
		}
	}
}

const (
	withStores = " * FROM sales t JOIN stores s ON t.store = s.id"
	lookup     = "(SELECT store, count(*) AS n FROM sales GROUP BY store)"
	withLookup = " * FROM sales t JOIN " + lookup + " k ON t.store = k.store"
	lowLimit   = "SET spark.sql.autoBroadcastJoinThreshold = 1m; "
)

func TestRules(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"sound": {"SELECT /*+ BROADCAST(s), REPARTITION(3) */" + withStores + "; SELECT" + withStores, ""},
		"delta": {"CREATE TABLE d (store BIGINT, n BIGINT) USING delta; ALTER TABLE d ADD COLUMN m INT;" +
			"INSERT INTO d SELECT *, 1 FROM " + lookup + "; UPDATE d SET m = 2;" +
			"MERGE INTO d USING stores s ON store = s.id WHEN MATCHED THEN DELETE; TRUNCATE TABLE d;" +
			"CREATE OR REPLACE TABLE delta.`d/e` AS TABLE d; INSERT INTO delta.`d/e` TABLE d; TRUNCATE TABLE delta.`d/e`;" +
			"INSERT INTO d REPLACE WHERE m = 1 TABLE d; OPTIMIZE d;\nDELETE FROM d WHERE z = 1", "2 error"},
		"misspelt":        {"\nSELECT /*+ BRODCAST(s) */" + withStores, "2 hint-not-applied"},
		"each relation":   {"SELECT /*+ BROADCAST(x,\ny) */" + withStores, "1 hint-not-applied, 2 hint-not-applied"},
		"preserved":       {"SELECT /*+ BROADCAST(s) */ * FROM stores s LEFT JOIN sales t ON t.store = s.id", "1 hint-not-applied"},
		"larger":          {"SELECT /*+ BROADCAST(t) */" + withStores, "1 broadcast-larger-side"},
		"larger but tiny": {"SELECT /*+ BROADCAST(s) */ * FROM stores s JOIN range(3) r USING (id)", ""},
		"merge of tiny":   {"SELECT /*+ MERGE(t) */" + withStores, "1 shuffle-tiny-table"},
		"no broadcast":    {"SELECT /*+ NO_BROADCAST(s) */" + withStores, "1 shuffle-tiny-table"},
		"merge of large":  {"SELECT /*+ MERGE(u) */ * FROM sales t JOIN users u ON t.buyer = u.id", ""},
		"merge of full":   {"SELECT /*+ MERGE(s) */ * FROM sales t FULL JOIN stores s ON t.store = s.id", ""},
		"range join":      {"SELECT * FROM sales t\nJOIN users u ON t.buyer < u.id", "2 join-without-equality"},
		"replicate":       {"SELECT /*+ SHUFFLE_REPLICATE_NL(u) */ * FROM sales t JOIN users u ON t.buyer = u.id", "1 join-without-equality"},
		"small cross":     {"SELECT * FROM sales CROSS JOIN stores", ""},
		"forgotten":       {"SELECT * FROM sales, stores", "1 exploding-join"},
		"text and number": {"SELECT * FROM sales t, users u\nWHERE t.buyer = u.code", "2 key-type-mismatch"},
		"in":              {"SELECT * FROM sales WHERE buyer IN (SELECT code FROM users)", "1 key-type-mismatch"},
		"written cast":    {"SELECT * FROM sales t JOIN users u ON t.buyer = CAST(u.code AS BIGINT)", ""},
		"int and bigint":  {"SELECT * FROM sales t JOIN users u ON t.buyer = u.narrow", ""},
		"hot":             {"SELECT * FROM sales t JOIN users u ON t.hot = u.id", "1 hot-key"},
		"hot left out":    {"SELECT * FROM sales t JOIN users u ON t.hot = u.id WHERE t.hot <> 7", ""},
		"hot in part":     {"SELECT * FROM sales t JOIN users u ON t.hot = u.id AND t.buyer = u.narrow", ""},
		"hot broadcast":   {"SELECT * FROM sales t JOIN stores s ON t.hot = s.id", ""},
		"null":            {"SELECT * FROM sales t LEFT JOIN users u ON t.rare = u.id", "1 null-key"},
		"null in a file": {
			"SELECT /*+ MERGE(u) */ u.code, e.body FROM events e JOIN users u ON e.rare = u.id",
			"1 shuffle-tiny-table, 1 null-key",
		},
		"null left out":  {"SELECT * FROM sales t JOIN users u ON t.rare = u.id WHERE t.rare IS NOT NULL", ""},
		"sorted is even": {"SELECT /*+ MERGE(a) */ * FROM events a JOIN events b USING (day)", ""},
		"wrapped": {
			"SELECT * FROM events WHERE year(day) = 2020\nAND id + 1 = 5;\nSELECT * FROM events WHERE CAST(id AS STRING) = '5'",
			"1 filter-not-pushed, 2 filter-not-pushed, 3 filter-not-pushed",
		},
		"no better way": {"SELECT * FROM events WHERE id % 7 = 0 AND substr(body, 1, 2) = 'ab' AND day > '2021-01-01'", ""},
		"window": {
			"SELECT * FROM (SELECT *, rank() OVER (PARTITION BY kind ORDER BY id) r FROM events) WHERE id = 5",
			"1 filter-not-pushed",
		},
		"latest row":      {"SELECT * FROM (SELECT *, rank() OVER (PARTITION BY kind ORDER BY id) r FROM events) WHERE id = 5 AND r = 1", ""},
		"limit":           {"SELECT * FROM (SELECT * FROM events LIMIT 150000) WHERE id = 5", "1 filter-not-pushed"},
		"random":          {"SELECT * FROM events WHERE rand() < 0.1 AND id = 5", "1 filter-not-pushed"},
		"lookup":          {"SELECT" + withLookup, "1 missing-broadcast"},
		"lookup in files": {lowLimit + "SELECT * FROM events JOIN (SELECT DISTINCT kind FROM events) k USING (kind)", "1 missing-broadcast"},
		"many groups":     {lowLimit + "SELECT * FROM sales JOIN (SELECT visit, max(id) id FROM events GROUP BY 1) k USING (id)", ""},
		"threshold off":   {"SET spark.sql.autoBroadcastJoinThreshold = -1; SELECT" + withLookup, "1 missing-broadcast"},
		"threshold high":  {"SET spark.sql.autoBroadcastJoinThreshold = 1g; SELECT" + withLookup, ""},
		"spark knows":     {"SELECT * FROM sales t JOIN (SELECT * FROM users LIMIT 5) u ON t.buyer = u.id", ""},
		"only a guess":    {"SELECT * FROM sales t JOIN users u ON t.buyer = u.id WHERE u.code = 'x'", ""},
		"stored lookup": {
			"CREATE TABLE k AS " + lookup + "; CACHE TABLE c AS " + lookup + "; " +
				"WITH w AS (SELECT * FROM c) SELECT * FROM sales JOIN k USING (store) JOIN w USING (store)",
			"",
		},
		"created table": {
			"CREATE TABLE big AS SELECT * FROM sales;\nSELECT * FROM big JOIN (SELECT DISTINCT store FROM big) k USING (store)",
			"2 missing-broadcast",
		},
		"in commands": {"CREATE TABLE a AS SELECT /*+ MERGE(s) */ name FROM sales t JOIN stores s ON t.store = s.id;\n" +
			"INSERT INTO a SELECT /*+ X */ name FROM stores;\n" +
			"CACHE TABLE b AS SELECT /*+ X */ 1;\nSELECT * FROM a, b;\nINSERT INTO a VALUES (DEFAULT)",
			"1 shuffle-tiny-table, 3 hint-not-applied, 2 hint-not-applied"},
		"view used twice": {
			"CREATE TEMP VIEW v AS\nSELECT /*+ MERGE(s) */ name FROM sales t JOIN stores s ON t.store = s.id;\nSELECT * FROM v; " +
				"SELECT * FROM v",
			"2 shuffle-tiny-table",
		},
		"filled by insert": {"CREATE TABLE a (id BIGINT); INSERT INTO a SELECT id FROM sales; CREATE TEMP VIEW v AS TABLE a;" +
			"SELECT /*+ MERGE(v) */ * FROM users JOIN v USING (id); SELECT /*+ BROADCAST(users) */ * FROM users JOIN a USING (id)", ""},
		"lookup in inserted": {
			"CREATE TABLE a (id BIGINT, s INT); INSERT INTO a SELECT id, store FROM sales;\n" +
				"SELECT * FROM a JOIN (SELECT DISTINCT s FROM a) k USING (s)",
			"2 missing-broadcast",
		},
		"inserted twice": {"CREATE TABLE a (id BIGINT, x STRING DEFAULT 'x', p INT) PARTITIONED BY (p); " +
			"INSERT INTO a PARTITION (p = 1) (id) SELECT id FROM sales;" +
			"INSERT INTO a BY NAME SELECT 2 AS p, id FROM range(2000);\nSELECT /*+ BROADCAST(a) */ * FROM a JOIN stores USING (id)",
			"2 broadcast-larger-side"},
		"hot in inserted": {
			"CREATE TABLE a (k BIGINT); INSERT OVERWRITE a SELECT hot FROM sales;\nSELECT * FROM a JOIN users u ON a.k = u.id",
			"2 hot-key",
		},
		"overwritten": {
			"CREATE TABLE a AS SELECT id FROM sales; INSERT OVERWRITE a VALUES (1); " +
				"SELECT /*+ BROADCAST(a) */ * FROM a JOIN stores USING (id)",
			"",
		},
		"inserted lookup": {
			"CREATE TABLE k (store BIGINT, n BIGINT); INSERT OVERWRITE k " + lookup + "; SELECT * FROM sales JOIN k USING (store)",
			"",
		},
		"doubled": {
			"CREATE TABLE a AS SELECT id FROM range(1000);" + strings.Repeat("INSERT INTO a TABLE a;", 40) +
				"SELECT /*+ MERGE(a) */ * FROM users JOIN a USING (id)",
			"",
		},
		"truncated": {
			"CREATE TABLE a AS SELECT id FROM sales; TRUNCATE TABLE a; SELECT /*+ BROADCAST(a) */ * FROM a JOIN stores USING (id)",
			"",
		},
		"widened": {
			"CREATE TABLE a AS SELECT id FROM sales; ALTER TABLE a ADD COLUMNS (z INT); ALTER TABLE a RENAME TO b; " +
				"SELECT /*+ MERGE(b) */ z FROM users JOIN b USING (id)",
			"1 unknown-size",
		},
		"partitioned later": {"CREATE TABLE a PARTITIONED BY (day) AS TABLE events; SELECT * FROM a WHERE year(day) = 2020", ""},
		"spark drops the join": {
			"SELECT t.id FROM sales t LEFT JOIN " + lookup + " k USING (store);\nSELECT n FROM sales LEFT JOIN " + lookup + " k USING (store)",
			"2 missing-broadcast",
		},
		"inserted default": {
			"CREATE TABLE a (id BIGINT, z INT); INSERT INTO a SELECT id, DEFAULT FROM sales; " +
				"SELECT /*+ MERGE(a) */ z FROM users JOIN a USING (id)",
			"1 unknown-size",
		},
		"few inserted": {
			"CREATE TABLE a (id BIGINT); INSERT INTO a VALUES (1); SELECT /*+ MERGE(a) */ * FROM users JOIN a USING (id)",
			"1 shuffle-tiny-table",
		},
		"view never used": {"CREATE TEMP VIEW v AS SELECT /*+ X */ 1", "1 hint-not-applied"},
		"stored view": {
			"CREATE VIEW v AS\nSELECT /*+ BROADCAST(a) */ a.id FROM range(9000000) a JOIN range(5) b USING (id);\nSELECT * FROM v",
			"2 broadcast-larger-side",
		},
		"reader completes": {"CREATE TEMP VIEW v AS SELECT buyer, u.id FROM sales, users u; SELECT * FROM v WHERE buyer = id", ""},
		"hint for readers": {
			"CREATE TEMP VIEW v AS SELECT /*+ BROADCAST(stores) */ * FROM stores; SELECT * FROM v; SELECT * FROM sales JOIN v USING (id)",
			"",
		},
		"analyzed write": {
			"EXPLAIN ANALYZE CREATE TABLE a AS SELECT 1 n; EXPLAIN CREATE TABLE b AS TABLE a;\nTABLE b",
			"2 error, 1 spark-refuses",
		},
		"after exit": {"SELECT 1; exit; SELECT nope", ""},
		"swapped": {
			"CREATE TABLE a AS SELECT id FROM sales; CREATE TABLE b AS TABLE a; DROP TABLE a; CREATE TABLE a AS TABLE b; TABLE a",
			"",
		},
		"after an error": {"SELECT ${long},\nnope;\nSELEC;\nSELECT /*+ X */ 1", "2 error, 3 error, 4 hint-not-applied"},
	} {
		t.Run(name, func(t *testing.T) {
			findings, err := Run(t.Context(), []Script{{Name: "a.sql", Text: c.script}}, options())
			must(t, err)
			wantFindings(t, findings, c.want)
		})
	}
	if _, err := os.Stat(options().Session.Warehouse); err == nil {
		t.Error("the warehouse was made")
	}
}

func TestSeveralScripts(t *testing.T) {
	findings, err := Run(t.Context(), []Script{
		{"a.sql", "CREATE TABLE a (id INT)"},
		{"b.sql", "CREATE TEMP VIEW b AS SELECT 1"},
		{"again.sql", "CREATE TEMP VIEW b AS SELECT 2"},
		{"c.sql", "SELECT * FROM a, b;\nSELECT * FROM c"},
	}, options())
	must(t, err)
	wantFindings(t, findings, "2 error, 1 unknown-size")
}

func TestFix(t *testing.T) {
	// [old>new] marks a change.
	for name, c := range map[string]struct{ script, remaining string }{
		"add":           {"-- é\r\nselect[> /*+ BROADCAST(k) */]" + withLookup + " ; -- end", ""},
		"before a star": {"SELECT[> /*+ BROADCAST(k) */]" + withLookup[1:], ""},
		"beside a hint": {"SELECT /*+ [>BROADCAST(k), ]REPARTITION(4) */ DISTINCT" + withLookup, ""},
		"two": {
			"SELECT[> /*+ BROADCAST(k), BROADCAST(`a b`) */] * FROM sales JOIN " + lookup + " `a b` USING (store) JOIN " +
				lookup + " k USING (store)",
			"",
		},
		"name":        {"SELECT /*+ [brodcast>BROADCAST]( s ) */" + withStores, ""},
		"alias":       {"SELECT /*+ BROADCAST([`stores`>s]) */" + withStores, ""},
		"both":        {"SELECT /*+ [BRODCAST>BROADCAST]([stors>s]) */" + withStores, ""},
		"larger side": {"SELECT /*+ mapjoin([t>s]) */" + withStores, ""},
		"shuffle":     {"SELECT /*+ [MERGE>BROADCAST](\n[t>s]) */" + withStores, ""},
		"view": {
			"CREATE TEMP VIEW v AS SELECT[> /*+ BROADCAST(k) */] n FROM sales JOIN " + lookup + " k USING (store); TABLE v; TABLE v",
			"",
		},
		"after variable": {
			"CREATE TEMP VIEW v AS WITH x AS (SELECT ${long}, '${none}${dim}') " +
				"SELECT /*+ [BRODCAST>BROADCAST](s) */ name FROM sales t JOIN ${dim} s ON t.store = s.id; TABLE v",
			"",
		},
		"good and bad":   {"SELECT /*+ BRODCAST(t), BROADCAST([stores>s]) */" + withStores, "1 hint-not-applied"},
		"no second hint": {"SELECT /*+ [BRODCAST>BROADCAST](k) */" + withLookup, ""},
		"subquery":       {"SELECT * FROM sales WHERE store IN (SELECT[> /*+ BROADCAST */] DISTINCT store FROM sales)", ""},
		"exists":         {"SELECT * FROM sales t WHERE NOT EXISTS (SELECT[> /*+ BROADCAST */] 1 FROM " + lookup + " k WHERE k.n = t.id)", ""},
		"in a variable":  {"SELECT /*+ ${hint} */" + withStores, "1 hint-not-applied"},
		"variable name":  {"SELECT /*+ MERGE(t) */ * FROM sales t JOIN ${dim} USING (id)", "1 shuffle-tiny-table"},
		"another hint":   {"SELECT /*+ RANGE_JOIN(s, 10) */" + withStores, "1 hint-not-applied"},
		"either table":   {"SELECT /*+ BROADCAST(s3) */ * FROM stores s1 JOIN stores s2 USING (id)", "1 hint-not-applied"},
		"would harm": {
			"SELECT /*+ BRODCAST(t) */" + withStores + ";\nSELECT /*+ BROADCAST(sales) */" + withStores,
			"1 hint-not-applied, 2 hint-not-applied",
		},
		"not that small": {
			"SELECT /*+ BROADCAST(t) */ * FROM sales t JOIN users u ON t.buyer = u.id WHERE u.code = 'x'",
			"1 broadcast-larger-side",
		},
		"deliberate":    {"SELECT /*+ NO_BROADCAST(s) */" + withStores, "1 shuffle-tiny-table"},
		"broken script": {"SELECT" + withLookup + ";\nSELECT nope", "2 error, 1 missing-broadcast"},
	} {
		t.Run(name, func(t *testing.T) {
			before, after := bothVersions(c.script)
			for _, text := range slices.Compact([]string{before, after}) {
				outcome, err := Fix(t.Context(), []Script{{"a.sql", text}}, options())
				must(t, err)
				if got := outcome.Scripts[0].Text; got != after {
					t.Errorf("got\n%s\nwant\n%s", got, after)
				}
				wantFindings(t, outcome.Remaining, c.remaining)
			}
		})
	}
}

func bothVersions(marked string) (before, after string) {
	for {
		same, rest, found := strings.Cut(marked, "[")
		before, after = before+same, after+same
		if !found {
			return before, after
		}
		change, rest, _ := strings.Cut(rest, "]")
		old, text, _ := strings.Cut(change, ">")
		before, after = before+old, after+text
		marked = rest
	}
}
