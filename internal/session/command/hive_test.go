package command_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
)

func writeFile(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o750); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// Spark passes over the first two, which Hive obeys, and refuses the others.
// docs/spark.md: `EXTERNAL` without a `LOCATION`
func TestHiveClausesBeyondSpark(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "text/a", "title\r\nid,name\r\n1,nil\r\n2,\\N")
	writeFile(t, "text/b.csv", "title\n")
	writeFile(t, "json/a", `{"ID": 1, "User": {"Name": "ann"}}`+"\n")
	const text = " (id INT, name STRING) ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' NULL DEFINED AS 'nil' "
	s := open(false)
	expect(t, s,
		"CREATE EXTERNAL TABLE t"+text+"LOCATION 'text' TBLPROPERTIES ('skip.header.line.count' = '2'); TABLE t", `1,<nil> 2,\N`,
		"INSERT OVERWRITE t VALUES (3, NULL); TABLE t", "3,<nil>",
		"CREATE EXTERNAL TABLE kept (a INT) SKEWED BY (a) ON (1, 2); INSERT INTO kept VALUES (1); DROP TABLE kept", "",
		"CREATE EXTERNAL TABLE kept (a INT); TABLE kept", "1",
		`CREATE EXTERNAL TABLE j (id INT, user STRUCT<name: STRING>) ROW FORMAT SERDE 'org.openx.data.jsonserde.JsonSerDe'
			WITH SERDEPROPERTIES ('paths' = 'id,user') LOCATION 'json'; SELECT id, user.name FROM j`, "1,ann",
		"CREATE TABLE x (a INT) STORED AS ORC", unsupported,
		"CREATE TABLE x (a INT) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.avro.AvroSerDe'", unsupported,
		"CREATE TABLE x (a INT) ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.RegexSerDe'", unsupported,
		"CREATE TABLE x (a INT) STORED AS TEXTFILE TBLPROPERTIES ('skip.footer.line.count' = '1')", unsupported,
		"CREATE TABLE p (a INT) PARTITIONED BY (d INT) STORED AS TEXTFILE LOCATION 'p'", "",
		"ALTER TABLE p ADD PARTITION (d = 1) LOCATION 'p/d=1/'", "",
		"ALTER TABLE p ADD PARTITION (d = 2) LOCATION 'elsewhere'", unsupported,
	)
	for table, want := range map[string]string{"t": "3,<nil>", "j": "1,[ann]"} {
		expect(t, s, "DROP TABLE "+table+";"+run(t, s, "SHOW CREATE TABLE "+table)+"; TABLE "+table, want)
	}
}

func TestNoFileIsNamedAsABucket(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), "CREATE TABLE t USING parquet CLUSTERED BY (id) INTO 2 BUCKETS AS SELECT * FROM range(9)", "")
	files, _ := filepath.Glob("warehouse/t/*")
	for _, file := range files {
		if regexp.MustCompile(`_\d+(\..*)?$|^\d+_`).MatchString(filepath.Base(file)) {
			t.Errorf("Spark or Hive would take %s for a bucket", file)
		}
	}
	if len(files) == 0 {
		t.Error("there is no file")
	}
}

// The expected lines are those that Spark 4.1.2 wrote.
func TestHiveTextAsWritten(t *testing.T) {
	t.Chdir(t.TempDir())
	for clauses, want := range map[string]string{
		"SELECT 1, 'a', NULL + 1, array(1, 2)": "1\x01a\x01\\N\x011\x022\n",

		`ROW FORMAT DELIMITED FIELDS TERMINATED BY ',' ESCAPED BY '\\' COLLECTION ITEMS TERMINATED BY ';' MAP KEYS TERMINATED BY ':'
			SELECT 'a,"b', 1e10, 1.50, true, DATE'2024-01-02', TIMESTAMP'2024-01-02 03:04:05.06', X'00FF', array(struct(1, 'u'), NULL),
			map('k', array(1, NULL))`: "a\\,\"b,1.0E10,1.50,true,2024-01-02,2024-01-02 03:04:05.06,AP8=,1:u;\\N,k:1\x04\\N\n",

		`ROW FORMAT SERDE 'org.apache.hadoop.hive.serde2.OpenCSVSerde' SELECT 'a,"b', 'cd', ''`: `"a,""b","cd",""` + "\n",
	} {
		expect(t, open(false), "INSERT OVERWRITE DIRECTORY 'out' "+clauses, "")
		files, _ := filepath.Glob("out/part-*")
		if len(files) != 1 {
			t.Fatalf("the files are %v", files)
		}
		if got, _ := os.ReadFile(files[0]); string(got) != want {
			t.Errorf("%s\ngot  %q\nwant %q", clauses, got, want)
		}
	}
	expect(t, open(false), "SET hive.exec.compress.output=true; CREATE TABLE `default.z` STORED AS TEXTFILE AS SELECT 1 a; TABLE z", "1")
	if files, _ := filepath.Glob("warehouse/z/*.deflate"); len(files) != 1 {
		t.Errorf("the compressed files are %v", files)
	}
}
