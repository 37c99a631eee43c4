package command_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/expr"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/sql"
)

// What Spark does too is tested in testdata/sql. These are the cases where it has no answer, or another.

func open(dryRun bool) *session.Session {
	return session.New(session.Options{Warehouse: "warehouse", TempDir: ".", Threads: 2, MemoryLimit: 1 << 28, DryRun: dryRun})
}

// run returns the rows of a script's last statement, or the class of its first error.
func run(t *testing.T, s *session.Session, script string) string {
	var rows []string
	for statement := range sql.Split("", script) {
		rows = nil
		st, err := s.Prepare(t.Context(), statement, expr.Params{})
		if err == nil {
			err = st.Run(t.Context(), func(b *vector.Batch) error {
				for i := range b.Len {
					var values []string
					for _, column := range b.Columns {
						values = append(values, fmt.Sprint(column.Value(i)))
					}
					rows = append(rows, strings.Join(values, ","))
				}
				return nil
			})
		}
		if e, ok := errors.AsType[*sqlerr.Error](err); ok {
			t.Log(e)
			return e.Class
		} else if err != nil {
			return err.Error()
		}
	}
	return strings.Join(rows, " ")
}

// expect runs pairs of a script and what it gives.
func expect(t *testing.T, s *session.Session, pairs ...string) {
	t.Helper()
	for i := 0; i < len(pairs); i += 2 {
		if got := run(t, s, pairs[i]); got != pairs[i+1] {
			t.Errorf("%s\ngot  %s\nwant %s", pairs[i], got, pairs[i+1])
		}
	}
}

// disk returns every name and byte under the working directory.
func disk(t *testing.T) string {
	var all strings.Builder
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		var content []byte
		if err == nil && !entry.IsDir() {
			content, err = os.ReadFile(path)
		}
		fmt.Fprintf(&all, "%s %q\n", path, content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all.String()
}

func TestWarehouseOutlivesTheSession(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), `CREATE DATABASE d; USE d;
		CREATE TABLE t (a INT DEFAULT 1 + 1, b VARCHAR(1), p INT) PARTITIONED BY (p);
		INSERT INTO t VALUES (1, 'x', 1); CREATE VIEW v AS SELECT * FROM t;
		ANALYZE TABLE t COMPUTE STATISTICS FOR ALL COLUMNS;
		CREATE TABLE empty (a INT); ANALYZE TABLE empty COMPUTE STATISTICS FOR ALL COLUMNS`, "")
	const unknown = "col_name,a data_type,int comment,NULL min,NULL max,NULL num_nulls,NULL distinct_count,NULL avg_col_len,NULL"
	expect(t, open(false),
		"DESCRIBE EXTENDED d.t a",
		"col_name,a data_type,int comment,NULL min,1 max,1 num_nulls,0 distinct_count,1 avg_col_len,4 max_col_len,4 histogram,NULL",
		"INSERT INTO d.t (b) VALUES ('xy')", "EXCEED_LIMIT_LENGTH",
		"INSERT INTO d.t (b) VALUES ('y'); SELECT * FROM d.v ORDER BY a", "1,x,1 2,y,<nil>",
		"DESCRIBE EXTENDED d.t a", unknown+" max_col_len,NULL histogram,NULL",
	)
}

func TestWhereSparkDiffers(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false),
		"CREATE TABLE t PARTITIONED BY (p, q) LOCATION 'out' AS SELECT id, id % 2 AS p, 'x' AS q FROM range(4)", "",
		"INSERT OVERWRITE t SELECT id * 10, p, q FROM t; SELECT sum(id) FROM t", "60",
		"CREATE TABLE again LOCATION 'out'; REPAIR TABLE again; SELECT sum(id) FROM again WHERE p = 1", "40",
		"ALTER TABLE t DROP PARTITION (p = 1); SHOW PARTITIONS t", "p=0/q=x",
		"ALTER TABLE t ADD PARTITION (p = 1, q = 'x'); SELECT count(*) FROM t", "4",
		"ALTER TABLE t ADD COLUMN z INT DEFAULT 1", "UNSUPPORTED_FEATURE",
		"CREATE TABLE part OPTIONS (basePath 'out') LOCATION 'out/p=1'", "UNSUPPORTED_FEATURE",
		"CREATE TABLE some LOCATION 'out/p=1/*/*.parquet'; SELECT sum(id) FROM some", "40",
		"INSERT INTO some VALUES (1)", "UNSUPPORTED_FEATURE",
		"INSERT INTO parquet.`out` VALUES (1)", "UNSUPPORTED_FEATURE",
		"EXPLAIN INSERT INTO t VALUES (DEFAULT, 1, 'x'); SELECT count(*) FROM t", "4",
		"CREATE TABLE o (a INT) USING orc", "UNSUPPORTED_FEATURE",
		"CREATE TABLE o (a INT) USING csv OPTIONS (hedaer true)", "INVALID_OPTIONS",
		"INSERT OVERWRITE DIRECTORY 'dir' USING json SELECT 1 AS a", "",
		"INSERT OVERWRITE DIRECTORY 'dir' USING parquet SELECT a + 1 AS a FROM 'dir'; SELECT * FROM 'dir'", "2",
		"INSERT OVERWRITE DIRECTORY 'dir' USING parquet SELECT 1 AS a WHERE false; SELECT count(a) FROM 'dir'", "0",
	)
}

func TestSortedRowsStaySorted(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), `SET spark.sql.files.maxRecordsPerFile = 2;
		INSERT OVERWRITE DIRECTORY 'dir' USING csv SELECT id FROM range(5) ORDER BY id DESC; SELECT * FROM csv.dir`, "4 3 2 1 0")
	if files, _ := filepath.Glob("dir/part-*.csv"); len(files) != 3 {
		t.Errorf("the files are %v", files)
	}
}

func TestCompressionOptionBeatsTheSetting(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), `SET spark.sql.parquet.compression.codec = ZSTD; CREATE TABLE a AS SELECT 1 AS n;
		CREATE TABLE b OPTIONS (compression 'gzip') AS SELECT * FROM a; SELECT * FROM b`, "1")
	for _, pattern := range []string{"warehouse/a/*.zstd.parquet", "warehouse/b/*.gz.parquet"} {
		if files, _ := filepath.Glob(pattern); len(files) != 1 {
			t.Errorf("%s matches %v", pattern, files)
		}
	}
}

func TestGeneratedNamesSurviveAChangeOfZone(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), `SET TIME ZONE 'UTC'; CREATE TEMP VIEW v AS SELECT hour(TIMESTAMP '2024-01-01 05:00:00');
		SET TIME ZONE 'Asia/Tokyo'; SELECT * FROM v`, "5")
}

func TestSelfOverwritesLoseNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), "CREATE TABLE counter AS SELECT 0 AS n", "")
	var sessions sync.WaitGroup
	for range 3 {
		sessions.Go(func() {
			expect(t, open(false), strings.Repeat("INSERT OVERWRITE counter SELECT n + 1 FROM counter;", 4), "")
		})
	}
	sessions.Wait()
	expect(t, open(false), "SELECT * FROM counter", "12")
}

func TestDryRun(t *testing.T) {
	t.Chdir(t.TempDir())
	empty := disk(t)
	expect(t, open(true), "CREATE DATABASE d; CREATE TABLE d.t (a INT); INSERT INTO d.t VALUES (1); SELECT a FROM d.t", "")
	if disk(t) != empty {
		t.Errorf("a dry run has made %s", disk(t))
	}
	expect(t, open(false), "CREATE TABLE t PARTITIONED BY (p) AS SELECT id, 1 AS p FROM range(3)", "")
	before := disk(t)
	expect(t, open(true),
		"INSERT OVERWRITE t SELECT 1 / 0, 2; TRUNCATE TABLE t; ALTER TABLE t DROP PARTITION (p = 1); ALTER TABLE t ADD PARTITION (p = 5)", "",
		"INSERT INTO t VALUES ('one', 1)", "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
		// A copy outlives the tables and views that it was made from.
		`CREATE TEMP VIEW stage AS SELECT p, id, id * 2 AS twice FROM t; CREATE TABLE next PARTITIONED BY (p) AS SELECT * FROM stage;
			DROP VIEW stage; DROP TABLE t; SELECT id FROM t`, "TABLE_OR_VIEW_NOT_FOUND",
		"ALTER TABLE next RENAME TO t; DESCRIBE QUERY SELECT * FROM t", "id,bigint,<nil> twice,bigint,<nil> p,int,<nil>",
		"CREATE VIEW v AS SELECT * FROM t; INSERT INTO t PARTITION (p = 2) SELECT id, twice FROM v", "",
		"CREATE TABLE t (a INT)", "TABLE_OR_VIEW_ALREADY_EXISTS",
		"ALTER TABLE t ADD COLUMN z INT DEFAULT 3; SELECT z FROM t", "",
		"INSERT OVERWRITE DIRECTORY 'dir' USING parquet SELECT twice FROM v; SELECT twice FROM parquet.dir", "",
		"CREATE TEMP VIEW files USING parquet OPTIONS (path 'dir'); SELECT twice FROM files", "",
	)
	if after := disk(t); after != before {
		t.Errorf("a dry run has changed\n%s\ninto\n%s", before, after)
	}
}

func TestDryRunEstimatesFollowACopy(t *testing.T) {
	t.Chdir(t.TempDir())
	plan := run(t, open(true), `CREATE TABLE big AS SELECT id FROM range(1000000000); CREATE TABLE small AS SELECT id FROM range(10);
		EXPLAIN SELECT * FROM small JOIN big USING (id)`)
	if !strings.Contains(plan, "BroadcastHashJoin") || !strings.Contains(plan, "BuildLeft") {
		t.Errorf("the plan is %s", plan)
	}
}

// put writes files from pairs of a path and its text.
func put(t *testing.T, pairs ...string) {
	for i := 0; i < len(pairs); i += 2 {
		if err := errors.Join(os.MkdirAll(filepath.Dir(pairs[i]), 0o700), os.WriteFile(pairs[i], []byte(pairs[i+1]), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestOverwritesSpareWhatIsNotTheirs(t *testing.T) {
	t.Chdir(t.TempDir())
	put(t, "project/notes.md", "notes", "mixed/a.csv", "1", "mixed/b.parquet", "?", "parts/k=1/old/job.sql", "SELECT 1", "raw/a.csv", "1")
	s := open(false)
	expect(t, s, `CREATE TABLE project (a INT) LOCATION 'project';
		CREATE TABLE mixed (a INT) USING csv LOCATION 'mixed';
		CREATE TABLE parts (a INT, k INT) USING csv PARTITIONED BY (k) LOCATION 'parts';
		CREATE TABLE raw (a INT) USING csv LOCATION 'raw'; INSERT INTO raw VALUES (2);
		CREATE TABLE managed (a INT, k INT) PARTITIONED BY (k);
		CREATE TABLE definitions (a INT) USING json LOCATION 'warehouse/gsql-catalog/spark_catalog/default/tables';
		CREATE TABLE journal (a INT) USING csv LOCATION 'warehouse/.gsql';
		INSERT OVERWRITE DIRECTORY 'out' USING csv SELECT 1;
		CREATE TABLE nested LOCATION 'out/nested' AS SELECT 1 AS a`, "")
	before := disk(t)
	for _, target := range []string{
		"project", "mixed", "parts PARTITION (k = 1)", "DIRECTORY 'raw' USING csv", "DIRECTORY 'out' USING csv",
		"DIRECTORY 'warehouse/managed' USING csv", "DIRECTORY 'warehouse/managed/k=1' USING csv", "DIRECTORY 'warehouse/.gsql/x' USING csv",
		"definitions", "journal",
	} {
		expect(t, s, "INSERT OVERWRITE "+target+" SELECT 3", "UNSUPPORTED_OVERWRITE.PATH")
	}
	if after := disk(t); after != before {
		t.Errorf("the files were\n%s\nand are\n%s", before, after)
	}
	expect(t, s,
		"INSERT OVERWRITE raw SELECT 3; SELECT * FROM raw", "3",
		"INSERT OVERWRITE parts PARTITION (k = 2) SELECT 3; SELECT * FROM parts", "3,2",
		"INSERT OVERWRITE DIRECTORY 'out/nested' USING parquet SELECT 3 AS a; SELECT * FROM nested", "3")
}

func TestCharIsPaddedWhenRead(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), `CREATE TABLE unpadded PARTITIONED BY (p) LOCATION 'files' AS
			SELECT if(id = 0, NULL, 'é') AS c, array(named_struct('f', 'b')) AS nested, 'long' AS over, 'p' AS p FROM range(50);
		CREATE TABLE t (c CHAR(3), nested ARRAY<STRUCT<f: CHAR(2)>>, over CHAR(2), p CHAR(2)) PARTITIONED BY (p) LOCATION 'files';
		REPAIR TABLE t`, "",
		"SELECT count(*), max(c), max(nested[0].f), max(over), max(p) FROM t WHERE c = 'é' AND p = 'p'", "49,é  ,b ,long,p ",
		"SELECT count(*) FROM t WHERE c IS NULL", "1",
		"INSERT OVERWRITE t PARTITION (p = 'p') SELECT 'x', NULL, NULL; SELECT c FROM t", "x  ")
}

func TestViewKeepsItsSettings(t *testing.T) {
	t.Chdir(t.TempDir())
	const query, unchunked = " AS SELECT length(base64(repeat('x', 100))) AS n;", "SET spark.sql.chunkBase64String.enabled = false;"
	expect(t, open(false), "CREATE VIEW lines"+query+unchunked+"CREATE VIEW line"+query+"SELECT * FROM lines", "138")
	expect(t, open(false), "SELECT * FROM line", "136")
}

func TestUnknownOptionsFailAtOnce(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, format := range []string{"csv", "json"} {
		expect(t, open(false),
			"CREATE TEMP VIEW v USING "+format+" OPTIONS (path '.', hedaer true)", "INVALID_OPTIONS",
			"CREATE TABLE t (a INT) USING "+format+" OPTIONS (hedaer true) LOCATION 'files'", "INVALID_OPTIONS",
			"CREATE TEMP VIEW v USING "+format+" OPTIONS (path '.', pathGlobFilter '*')", "")
	}
}
