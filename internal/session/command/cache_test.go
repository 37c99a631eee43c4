package command_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/value/vector"
)

func removeAll(t *testing.T, path string) {
	if err := os.RemoveAll(path); err != nil {
		t.Fatal(err)
	}
}

// warningsOf runs a statement.
func warningsOf(t *testing.T, s *session.Session, text string) string {
	st, err := s.Prepare(t.Context(), &sqlerr.Source{Text: text}, expr.Params{})
	if err == nil {
		err = st.Run(t.Context(), func(*vector.Batch) error { return nil })
	}
	if err != nil {
		t.Fatal(err)
	}
	return strings.Join(expr.Map(st.Warnings(), func(w session.Warning) string { return w.Message }), "\n")
}

func TestCachesSeeTheWritesOfOtherSessionsAndDeltaCommits(t *testing.T) {
	t.Chdir(t.TempDir())
	s, other := open(false), open(false)
	expect(t, s, `CREATE TABLE t USING json AS SELECT 1 AS x; CREATE TABLE d USING delta AS SELECT 10 AS x;
		CACHE TABLE t; CACHE TABLE d; CACHE TABLE v AS SELECT sum(x) FROM (TABLE t UNION ALL TABLE d); TABLE v`, "11")
	expect(t, other, "INSERT INTO t VALUES (2)", "")
	expect(t, s, "TABLE v", "13")
	expect(t, other, "INSERT INTO d VALUES (20)", "")
	expect(t, s, "TABLE v", "33", "UPDATE d SET x = (SELECT * FROM v) WHERE x = 10; SELECT sum(x) FROM d", "53", "TABLE v", "56")
}

// openSmall returns a session whose caches have 4 MiB.
func openSmall() (*session.Session, *session.Pool) {
	pool := (*session.Pool)(nil).With(2, 16<<20)
	return session.New(session.Options{Warehouse: "warehouse", TempDir: ".", Pool: pool}), pool
}

// docs/spark.md: Computed rows do go to disk
func TestComputedRowsThatDoNotFitSpill(t *testing.T) {
	t.Chdir(t.TempDir())
	s, pool := openSmall()
	putFiles(t, "in/1.csv", "1\n")
	expect(t, s, `CREATE TABLE t (x INT) USING csv LOCATION 'in'; CACHE TABLE big AS
		SELECT x + id AS y, uuid() AS u, if(id % 3 = 0, NULL, array(map(id, string(id)))) AS nested, NULL AS nothing FROM t, range(150000)`, "")
	removeAll(t, "in/1.csv")
	expect(t, s, "SELECT count(*) FROM big a JOIN big b USING (u)", "150000",
		"SELECT count(nested), count_if(nested[0][y - 1] = string(y - 1)), count(nothing) FROM big", "100000,100000,0",
		"SELECT y FROM big WHERE y % 70000 = 0 AND length(u) = 36 ORDER BY y", "70000 140000")
	if kept := pool.Kept().Load(); kept == 0 || kept > 4<<20 {
		t.Errorf("%d bytes are in memory", kept)
	}
	// A query that has been planned keeps the rows of a cache that ends meanwhile.
	st, err := s.Prepare(t.Context(), &sqlerr.Source{Text: "SELECT u FROM big"}, expr.Params{})
	if err != nil {
		t.Fatal(err)
	}
	s.Close()
	rows := 0
	err = st.Run(t.Context(), func(b *vector.Batch) error {
		rows += b.Len
		return nil
	})
	if kept := pool.Kept().Load(); err != nil || rows != 150000 || kept != 0 {
		t.Errorf("%d rows, %d bytes still counted, and the error %v", rows, kept, err)
	}
}

// docs/spark.md: A cached table that outgrows memory
func TestATableThatDoesNotFitComesFromTheSameFilesOrFails(t *testing.T) {
	t.Chdir(t.TempDir())
	s, pool := openSmall()
	putFiles(t, "in/1.csv", strings.Repeat("1\n", 600000))
	expect(t, s, "CREATE TABLE t (x BIGINT) USING csv LOCATION 'in'; CACHE TABLE t", "")
	if kept := pool.Kept().Load(); kept != 0 {
		t.Errorf("%d bytes are counted for no rows", kept)
	}
	putFiles(t, "in/2.csv", "2\n")
	expect(t, s, "SELECT count(*) FROM t", "600000")
	removeAll(t, "in/1.csv")
	expect(t, s, "SELECT count(*) FROM t", "FAILED_READ_FILE.FILE_NOT_EXIST", "REFRESH TABLE t; TABLE t", "2")
}

func TestCachesOfWhatIsGoneAreFreed(t *testing.T) {
	t.Chdir(t.TempDir())
	s, pool := openSmall()
	for _, end := range []string{"CREATE OR REPLACE VIEW d.v AS SELECT 2 AS x", "DROP VIEW d.v", "DROP DATABASE d CASCADE"} {
		expect(t, s, `CREATE DATABASE IF NOT EXISTS d; CREATE OR REPLACE VIEW d.v AS SELECT 1 AS x; CACHE TABLE d.v;
			CREATE OR REPLACE TEMP VIEW above AS SELECT x + 1 FROM d.v; CACHE TABLE above`, "")
		before := pool.Kept().Load()
		expect(t, open(false), end, "")
		if after := pool.Kept().Load(); before == 0 || after != 0 {
			t.Errorf("%d bytes before %s, and %d after", before, end, after)
		}
	}
}

func TestACacheFollowsAViewThatAnotherSessionAlters(t *testing.T) {
	t.Chdir(t.TempDir())
	const query = " AS SELECT hour(timestamp_seconds(0)) AS h"
	s := open(false)
	expect(t, s, "SET TIME ZONE 'UTC'; CREATE VIEW v"+query+"; CACHE TABLE v; TABLE v", "0")
	expect(t, open(false), "SET TIME ZONE 'Asia/Tokyo'; ALTER VIEW v"+query, "")
	expect(t, s, "TABLE v", "9")
}

func TestSetLocationMovesNoPartitions(t *testing.T) {
	t.Chdir(t.TempDir())
	putFiles(t, "old/k=1/1.csv", "1\n", "new/k=1/1.csv", "2\n")
	expect(t, open(false), "CREATE TABLE t (x INT, k INT) USING csv PARTITIONED BY (k) LOCATION 'old'; REPAIR TABLE t", "",
		"ALTER TABLE t SET LOCATION 'new'", "UNSUPPORTED_FEATURE", "TABLE t", "1,1",
		"ALTER TABLE t DROP PARTITION (k = 1); ALTER TABLE t SET LOCATION 'new'; REPAIR TABLE t; TABLE t", "2,1")
}

func TestCachedParquetIsReadFromItsFilesWhileTheyLast(t *testing.T) {
	t.Chdir(t.TempDir())
	s := open(false)
	expect(t, s, "INSERT OVERWRITE DIRECTORY 'p' USING parquet SELECT 7 AS x; CACHE TABLE parquet.`p`", "")
	before := run(t, s, "EXPLAIN SELECT * FROM parquet.`p`")
	removeAll(t, "p")
	after := run(t, s, "EXPLAIN SELECT * FROM parquet.`p`")
	if !strings.Contains(before, "Scan parquet") || !strings.Contains(after, "Scan memory") {
		t.Errorf("before:\n%s\nafter:\n%s", before, after)
	}
	expect(t, s, "SELECT * FROM parquet.`p`", "7", "UNCACHE TABLE parquet.`p`; SELECT * FROM parquet.`p`", "PATH_NOT_FOUND")
}

func TestAStaleCacheLosesNoRows(t *testing.T) {
	t.Chdir(t.TempDir())
	s := open(false)
	expect(t, s, "CREATE TABLE t USING csv AS SELECT 1 AS x; CACHE TABLE t", "")
	putFiles(t, "warehouse/t/more.csv", "2\n")
	expect(t, s, "INSERT OVERWRITE t SELECT 10 * x FROM t; SELECT sum(x) FROM t", "30")
	removeAll(t, "warehouse/t")
	expect(t, s, "INSERT OVERWRITE t SELECT x + 1 FROM t; SELECT sum(x) FROM t", "32")
	putFiles(t, "warehouse/t/more.csv", "3\n")
	expect(t, s, "ALTER TABLE t ADD COLUMNS (y INT); SELECT sum(x) FROM t", "35", "TRUNCATE TABLE t; TABLE t", "")
}

func TestUnrecoveredFoldersAreNamedAndNotLost(t *testing.T) {
	t.Chdir(t.TempDir())
	s := open(false)
	putFiles(t, "in/k=1/1.csv", "1\n", "in/k=2/1.csv", "2\n")
	const create = "CREATE TABLE t (x INT, k INT) USING csv PARTITIONED BY (k) LOCATION 'in'"
	expect(t, s, create, "")
	if got := warningsOf(t, s, "TABLE t"); !strings.Contains(got, "k=1, k=2. Run MSCK REPAIR TABLE default.t") {
		t.Errorf("the warning is %q", got)
	}
	expect(t, s, "INSERT OVERWRITE t SELECT x + 1, k FROM t", "UNSUPPORTED_OVERWRITE.PATH",
		"SET spark.sql.hive.manageFilesourcePartitions = false; SELECT sum(x) FROM t", "3",
		"RESET; MSCK REPAIR TABLE t; ALTER TABLE t DROP PARTITION (k = 1); SELECT sum(x) FROM t", "2")
	if got := warningsOf(t, s, "TABLE t"); got != "" {
		t.Errorf("a dropped partition gives the warning %q", got)
	}
	expect(t, open(false), "DROP TABLE t; "+create+"; INSERT OVERWRITE t VALUES (3, 3); SHOW PARTITIONS t", "k=3")
}

func TestWrittenPartitionsAreListed(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), `CREATE TABLE m (x INT, C CHAR(3)); INSERT INTO m VALUES (1, 'a'), (2, NULL);
		CREATE TABLE t PARTITIONED BY (c, d, at) LOCATION 'out' AS SELECT x, C, 1e10 AS d, TIMESTAMP'2024-03-01 01:02:03.4' AS at FROM m;
		INSERT INTO t PARTITION (c = 'b/', d = 0.50, at) VALUES (4, NULL); SELECT sum(x) FROM t`, "7")
}

func TestATableStoredWithoutAListReadsEveryFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	putFiles(t, "in/k=1/1.csv", "1\n")
	expect(t, open(false), "CREATE TABLE t (x INT, k INT) USING csv PARTITIONED BY (k) LOCATION 'in'", "")
	const definition = "warehouse/gsql-catalog/spark_catalog/default/external-tables/t.json"
	text, err := os.ReadFile(definition)
	if err != nil {
		t.Fatal(err)
	}
	putFiles(t, definition, regexp.MustCompile(`,\s*"partitions": \[\]`).ReplaceAllString(string(text), ""))
	s := open(false)
	expect(t, s, "TABLE t", "1,1", "INSERT INTO t VALUES (2, 2); MSCK REPAIR TABLE t SYNC PARTITIONS", "")
	putFiles(t, "in/k=4/1.csv", "4\n")
	expect(t, s, "SELECT sum(x) FROM t", "7")
}
