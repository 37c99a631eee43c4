package sqldriver_test

import (
	"context"
	"database/sql"
	"fmt"
	"log"
	"net/url"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/sqldriver"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func Example() {
	db, err := sql.Open("gsql", "memory_limit=2g&spark.sql.session.timeZone=UTC")
	if err != nil {
		panic(err)
	}
	defer db.Close()

	var total int64
	if err := db.QueryRow("SELECT sum(id) FROM range(100) WHERE id < ?", 5).Scan(&total); err != nil {
		panic(err)
	}
	fmt.Println(total)
	// Output: 10
}

func ExampleConnector() {
	db := sql.OpenDB(sqldriver.Connector{
		Init: func(ctx context.Context, s *gsql.Session) error {
			_, err := s.Exec(ctx, "CREATE TEMP VIEW stores AS VALUES (1, 'Downtown'), (2, 'Airport') AS t(id, name)")
			return err
		},
	})
	defer func() { check(db.Close()) }()

	var name string
	check(db.QueryRow("SELECT name FROM stores WHERE id = :id", sql.Named("id", 2)).Scan(&name))
	fmt.Println(name)
	// Output: Airport
}

func open(t *testing.T) *sql.DB {
	db, err := sql.Open("gsql", "spark.sql.session.timeZone=+01:00&warehouse="+url.PathEscape(t.TempDir()))
	check(err)
	t.Cleanup(func() { check(db.Close()) })
	return db
}

func TestValues(t *testing.T) {
	db := open(t)
	for expression, want := range map[string]any{
		"1Y": int64(1), "1.5F": 1.5, "1.50": "1.50", "true": true, "'é'": "é", "X''": []byte{},
		"DATE '1969-12-31'":                   time.Date(1969, 12, 31, 0, 0, 0, 0, time.UTC),
		"TIMESTAMP_NTZ '2024-01-02 03:04:05'": time.Date(2024, 1, 2, 3, 4, 5, 0, time.UTC),
		"map('a', array(1, NULL))":            `{"a":[1,null]}`,
	} {
		rows, err := db.Query("SELECT " + expression + ", CASE WHEN false THEN " + expression + " END")
		check(err)
		columns, err := rows.ColumnTypes()
		check(err)
		var got, null any
		rows.Next()
		check(rows.Scan(&got, &null))
		if !reflect.DeepEqual(got, want) || null != nil || columns[0].ScanType() != reflect.TypeOf(want) {
			t.Errorf("%s gave %#v, %#v and the type %v", expression, got, null, columns[0].ScanType())
		}
		check(rows.Close())
	}
	var instant time.Time
	check(db.QueryRow("SELECT TIMESTAMP '1970-01-01 01:00:00'").Scan(&instant))
	if instant.Unix() != 0 || instant.Hour() != 1 {
		t.Errorf("got %v", instant)
	}
}

func TestConnectionsShareTables(t *testing.T) {
	db := open(t)
	db.SetMaxIdleConns(0)
	_, err := db.Exec("CREATE TABLE t (n BIGINT) USING parquet")
	check(err)
	insert, err := db.Prepare("INSERT INTO t SELECT id + ? FROM range(5000)")
	check(err)
	for _, offset := range []int{0, 5000} {
		_, err = insert.Exec(offset)
		check(err)
	}
	rows, err := db.Query("SELECT n FROM t ORDER BY n")
	check(err)
	count := 0
	for n := 0; rows.Next(); count++ {
		check(rows.Scan(&n))
		if n != count {
			t.Fatalf("row %d is %d", count, n)
		}
	}
	check(rows.Err())
	if count != 10000 {
		t.Errorf("got %d rows", count)
	}
}

func TestRowsAffected(t *testing.T) {
	db := open(t)
	for _, c := range []struct {
		script string
		want   int64
	}{
		{"CREATE TABLE t (a INT, b INT) USING delta", 0},
		{"INSERT INTO t SELECT id, 0 FROM range(10)", 10},
		{"UPDATE t SET b = 1 WHERE a < 3", 3},
		{"DELETE FROM t WHERE a = 9; DELETE FROM t WHERE a = 99; SELECT * FROM t", 1},
		{"MERGE INTO t USING range(7, 11) ON a = id WHEN MATCHED THEN DELETE WHEN NOT MATCHED THEN INSERT (a) VALUES (id)", 4},
		{"BEGIN FOR SELECT * FROM range(2) DO EXECUTE IMMEDIATE 'INSERT INTO t VALUES (1, 1)'; END FOR; END", 2},
		{"EXPLAIN ANALYZE INSERT OVERWRITE t SELECT id, 0 FROM range(5)", 5},
		{"EXPLAIN INSERT INTO t VALUES (1, 1); EXPLAIN ANALYZE SELECT * FROM t", 0},
		{"CREATE TABLE p AS TABLE t; FROM t INSERT INTO p SELECT * INSERT INTO p SELECT * WHERE a = 0", 11},
	} {
		result, err := db.Exec(c.script)
		check(err)
		if got, err := result.RowsAffected(); got != c.want || err != nil {
			t.Errorf("%s affects %d rows, with the error %v", c.script, got, err)
		}
	}
}

func TestMounts(t *testing.T) {
	folder := url.PathEscape(t.TempDir())
	db, err := sql.Open("gsql", "mount=dbfs:/mnt="+folder+"&mount=gs://bucket="+folder+"&warehouse="+url.PathEscape(t.TempDir()))
	check(err)
	defer func() { check(db.Close()) }()
	_, err = db.Exec("CREATE TABLE delta.`dbfs:/mnt/t` AS SELECT id FROM range(4)")
	check(err)
	_, err = db.Exec("DELETE FROM delta.`gs://bucket/t` WHERE id = ?", 2)
	check(err)
	var sum int
	if check(db.QueryRow("SELECT sum(id) FROM 'dbfs:/mnt/t'").Scan(&sum)); sum != 4 {
		t.Errorf("the sum is %d", sum)
	}
}

func TestWarnings(t *testing.T) {
	var warnings []gsql.Warning
	db := sql.OpenDB(sqldriver.Connector{Warn: func(w gsql.Warning) { warnings = append(warnings, w) }})
	defer func() { check(db.Close()) }()
	check(db.QueryRow("SELECT /*+ BROADCAST(typo) */ 1").Scan(new(int)))
	if len(warnings) != 1 || !strings.Contains(warnings[0].Message, "typo") {
		t.Errorf("got %v", warnings)
	}
}

func TestRefusals(t *testing.T) {
	for _, name := range []string{"thread=2", "threads=many", "memory_limit=2x", "%"} {
		if _, err := sql.Open("gsql", name); err == nil {
			t.Errorf("%q was accepted", name)
		}
	}
	if _, err := open(t).Begin(); err == nil || !strings.Contains(err.Error(), "transactions") {
		t.Errorf("Begin gave %v", err)
	}
}
