package command_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/storage/store/s3/s3test"
)

func TestPlainFilesOnS3(t *testing.T) {
	t.Chdir(t.TempDir())
	server := s3test.Start(t)
	server.Put("raw/p=1/q=a/1.csv", []byte("a,b\n1,x\n"))
	server.Put("raw/p=2/q=b/1.csv", []byte("a,b\n2,y\n"))
	server.Put("raw/p=3/", nil)
	server.Put("raw_$folder$", nil)
	expect(t, open(false),
		"SELECT * FROM 's3://lake/raw' ORDER BY a", "1,x,1,a 2,y,2,b", "SELECT a FROM 's3a://lake/r*/p=2/*/*.csv'", "2",
		"SELECT * FROM 's3://lake/absent'", "PATH_NOT_FOUND", "SELECT * FROM 's3://absent/a'", "FAILED_READ_FILE.NO_HINT",
		"SELECT * FROM 's3a://id:hush@lake/raw'", "UNSUPPORTED_FEATURE",
		"INSERT OVERWRITE DIRECTORY 's3://lake/out' USING json SELECT 1 AS a", "",
		"INSERT OVERWRITE DIRECTORY 's3://lake/out' USING json SELECT a + 1 AS a FROM 's3://lake/out'; SELECT * FROM 's3://lake/out'", "2",
		"INSERT OVERWRITE DIRECTORY 's3://lake/sorted' USING parquet SELECT * FROM range(300000) ORDER BY id DESC", "",
		"SELECT count(*) FROM 's3://lake/sorted' WHERE id + _metadata.row_index = 299999", "300000",
		"CREATE TABLE t LOCATION 's3://lake/t' AS SELECT 1 AS a; INSERT OVERWRITE t VALUES (2); INSERT INTO t VALUES (3)", "",
		"CREATE TABLE p (a INT, k INT) PARTITIONED BY (k) LOCATION 's3://lake/p'; INSERT INTO p VALUES (1, 1); INSERT INTO p VALUES (2, 2)", "",
		"INSERT OVERWRITE p PARTITION (k = 2) VALUES (5)", "")
	s, before := open(false), server.Keys()
	for statement, class := range map[string]string{
		"INSERT OVERWRITE t VALUES (4)": "UNSUPPORTED_FEATURE", "INSERT INTO p VALUES (1, 3), (1, 4)": "UNSUPPORTED_FEATURE",
		"CREATE OR REPLACE TABLE t LOCATION 's3://lake/t' AS SELECT 1 AS a":  "UNSUPPORTED_FEATURE",
		"INSERT OVERWRITE p VALUES (1, 1)":                                   "UNSUPPORTED_FEATURE",
		"INSERT OVERWRITE DIRECTORY 's3://lake/out' USING csv SELECT 1":      "UNSUPPORTED_FEATURE",
		"INSERT OVERWRITE DIRECTORY 's3://lake/raw' USING json SELECT 1":     "UNSUPPORTED_OVERWRITE.PATH",
		"CREATE TABLE n LOCATION 's3://lake/raw' AS SELECT 1 AS a":           "LOCATION_ALREADY_EXISTS",
		"INSERT INTO t SELECT 1 / (id - 90000) FROM range(100000)":           "DIVIDE_BY_ZERO",
		"CREATE DATABASE d LOCATION 's3://lake/d'; CREATE TABLE d.m (a INT)": "UNSUPPORTED_FEATURE",
	} {
		expect(t, s, statement, class)
	}
	expect(t, s, "SELECT * FROM t ORDER BY a", "2 3", "SELECT * FROM p ORDER BY a", "1,1 5,2", "DROP TABLE t", "",
		"ALTER TABLE p ADD PARTITION (k = 9); SHOW PARTITIONS p", "k=1 k=2 k=9",
		"CREATE TABLE q LOCATION 's3://lake/p'; TABLE q", "", "INSERT OVERWRITE q PARTITION (k = 1) VALUES (7)", "UNSUPPORTED_OVERWRITE.PATH",
		"REPAIR TABLE q; SELECT sum(a) FROM q", "6")
	if after := server.Keys(); !slices.Equal(after, before) {
		t.Errorf("the bucket had %v, and has %v", before, after)
	}
}

func TestParquetOnS3IsReadInFewRanges(t *testing.T) {
	t.Chdir(t.TempDir())
	server := s3test.Start(t)
	s := open(false)
	expect(t, s, "CREATE TABLE t (id BIGINT, a STRING, b STRING, k INT) USING parquet "+
		"OPTIONS ('parquet.page.size' 4096) PARTITIONED BY (k) LOCATION 's3://lake/t'", "")
	for k := range 6 {
		expect(t, s, fmt.Sprintf("INSERT INTO t SELECT id, md5(string(id)), sha1(string(id)), %d FROM range(40000)", k), "")
	}
	reads := func() (n int) {
		for _, request := range server.Requests() {
			n += strings.Count(request, "GET /lake/t/")
		}
		return n
	}
	reads()
	const query, want = "SELECT sum(id), count_if(b = sha1(string(id))) FROM t", "799980000,40000"
	expect(t, s, query+" WHERE k = 3", want)
	if n := reads(); n != 3 {
		t.Errorf("a footer and two chunks took %d requests", n)
	}
	expect(t, s, query+" GROUP BY k", strings.TrimSpace(strings.Repeat(want+" ", 6)))
	if n := reads(); n > 6*3 {
		t.Errorf("six files took %d requests", n)
	}
	small := session.New(session.Options{Warehouse: "warehouse", TempDir: ".", Threads: 2, MemoryLimit: 8 << 20})
	expect(t, small, query+" WHERE k = 3 AND a > ''", want)

	key := server.Keys()[0]
	server.Intercept(func(_ http.ResponseWriter, r *http.Request) bool {
		if r.Header.Get("Range") != "" {
			server.Put(key, []byte("changed"))
		}
		return false
	})
	expect(t, s, query, "FAILED_READ_FILE.NO_HINT")
}
