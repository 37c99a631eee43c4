package command_test

import "testing"

// The rows are worked out from the clauses. Spark alone has no table that takes these statements.
func TestMergeClauses(t *testing.T) {
	const (
		update   = " WHEN MATCHED THEN UPDATE SET v = w"
		insert   = " WHEN NOT MATCHED THEN INSERT (id, v) VALUES (id, w)"
		bySource = " WHEN NOT MATCHED BY SOURCE THEN UPDATE SET v = 'gone'"
	)
	for clauses, want := range map[string]string{
		update:                     "<nil>,n 1,a 2,B 3,C",
		insert:                     "<nil>,N <nil>,n 1,a 2,b 3,c 4,D",
		bySource:                   "<nil>,gone 1,gone 2,b 3,c",
		update + insert:            "<nil>,N <nil>,n 1,a 2,B 3,C 4,D",
		update + bySource:          "<nil>,gone 1,gone 2,B 3,C",
		insert + bySource:          "<nil>,N <nil>,gone 1,gone 2,b 3,c 4,D",
		update + insert + bySource: "<nil>,N <nil>,gone 1,gone 2,B 3,C 4,D",
		" WHEN MATCHED AND s.id = 2 THEN DELETE WHEN MATCHED THEN UPDATE SET v = string(6 div (s.id - 2))":   "<nil>,n 1,a 3,6",
		" WHEN MATCHED AND CASE WHEN w = 'B' THEN NULL ELSE true END THEN DELETE":                            "<nil>,n 1,a 2,b",
		" WHEN NOT MATCHED BY TARGET AND id IN (SELECT 4) THEN INSERT (t.id) VALUES ('7')":                   "<nil>,n 1,a 2,b 3,c 7,<nil>",
		" WHEN MATCHED THEN UPDATE SET v = (SELECT string(max(r.id)) FROM range(9) r WHERE r.id % 4 = s.id)": "<nil>,n 1,a 2,6 3,7",
		" WHEN MATCHED THEN UPDATE SET v = id":                                                               "AMBIGUOUS_REFERENCE",
		" WHEN MATCHED THEN UPDATE SET *":                                                                    "DELTA_MERGE_UNRESOLVED_EXPRESSION",
		" WHEN MATCHED THEN UPDATE SET v = w, t.v = w":                                                       "DELTA_CONFLICT_SET_COLUMN",
		" WHEN NOT MATCHED THEN INSERT (id) VALUES (t.id)":                                                   "UNRESOLVED_COLUMN.WITH_SUGGESTION",
		" WHEN NOT MATCHED BY SOURCE THEN UPDATE SET v = w":                                                  "UNRESOLVED_COLUMN.WITH_SUGGESTION",
		update + update: "NON_LAST_MATCHED_CLAUSE_OMIT_CONDITION",
		insert + update: "PARSE_SYNTAX_ERROR",
	} {
		t.Chdir(t.TempDir())
		expect(t, open(false), "CREATE TABLE t USING delta AS VALUES (1, 'a'), (2, 'b'), (3, 'c'), (NULL, 'n') v(id, v);"+
			"MERGE INTO t USING VALUES (2, 'B'), (3, 'C'), (4, 'D'), (NULL, 'N') s(id, w) ON t.id = s.id"+clauses+
			"; SELECT * FROM t ORDER BY ALL", want)
	}
}

// docs/spark.md: return a row of counts
func TestUpdateAndDelete(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false),
		"CREATE TABLE t (id INT, old INT, s STRUCT<a: INT, b: STRUCT<day: DATE>>) USING delta;"+
			"INSERT INTO t SELECT id, id * 10, NULL FROM range(4);"+
			"UPDATE t x SET id = old, old = x.id, x.s.b.day = '2024-01-31' WHERE id IN (SELECT 2);"+
			"SELECT id, old, s.a, string(s.b.day) FROM t WHERE s IS NOT NULL", "20,2,<nil>,2024-01-31",
		"WITH t AS (SELECT 1 k) DELETE FROM t WHERE EXISTS (SELECT * FROM t WHERE k = id); SELECT sum(id) FROM t", "23",
		"UPDATE t SET old = old", "",
		"UPDATE t SET id = 'x'", "CAST_INVALID_INPUT",
		"UPDATE t SET id.x = 1", "DELTA_UNSUPPORTED_FIELD_UPDATE_NON_STRUCT",
		"UPDATE t SET id = max(id)", "UNSUPPORTED_EXPR_FOR_OPERATOR",
		"DELETE FROM t; SELECT count(*) FROM t", "0",
		"CREATE TABLE plain (id INT) USING parquet; DELETE FROM plain", "UNSUPPORTED_FEATURE.TABLE_OPERATION",
	)
}

func TestChangesKeepDeclaredLengths(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false),
		"CREATE TABLE t (v VARCHAR(3), c CHAR(3), s STRUCT<a: INT, v: VARCHAR(1)>) USING delta; INSERT INTO t VALUES ('a', 'b', (1, 'c'));"+
			"UPDATE t SET c = 'x', s.a = 2; SELECT concat(c, '|'), s.v FROM t WHERE c = 'x'", "x  |,c",
		"UPDATE t SET v = 'long'", "EXCEED_LIMIT_LENGTH",
		"UPDATE t SET s.v = 'long'", "EXCEED_LIMIT_LENGTH",
		"MERGE INTO t USING (SELECT 'long' w) ON false WHEN NOT MATCHED THEN INSERT (c) VALUES (w)", "EXCEED_LIMIT_LENGTH",
	)
}

func TestStarExcept(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), "CREATE TABLE t (id INT, v INT, born INT DEFAULT 9) USING delta; INSERT INTO t VALUES (1, 1, 1);"+
		"MERGE INTO t USING VALUES (1, 5, 'x'), (2, 6, 'y') s(id, v, op) ON t.id = s.id WHEN MATCHED THEN UPDATE SET * EXCEPT (born, op) "+
		"WHEN NOT MATCHED THEN INSERT * EXCEPT (born, v); SELECT * FROM t ORDER BY id", "1,5,1 2,<nil>,9")
}

func TestChangesThroughATemporaryView(t *testing.T) {
	t.Chdir(t.TempDir())
	s := open(false)
	expect(t, s, "CREATE TABLE t USING delta AS SELECT id a, 0L b FROM range(3); CREATE TEMP VIEW v AS SELECT * FROM t;"+
		"CREATE TEMP VIEW w AS SELECT a, b FROM v; DELETE FROM v WHERE v.a = 0; UPDATE w SET b = 1 WHERE a = 1;"+
		"MERGE INTO w x USING range(2, 4) ON x.a = id WHEN MATCHED THEN UPDATE SET b = 2 WHEN NOT MATCHED THEN INSERT (a) VALUES (id);"+
		"SELECT * FROM t ORDER BY a", "1,1 2,2 3,<nil>")
	for _, query := range []string{
		"SELECT * FROM t WHERE a = 1", "SELECT a FROM t", "SELECT b a, a b FROM t", "SELECT a + 1 a, b FROM t", "SELECT DISTINCT * FROM t",
		"SELECT * FROM t LIMIT 1", "SELECT 1 a, 2 b",
	} {
		expect(t, s, "CREATE OR REPLACE TEMP VIEW v AS "+query+"; DELETE FROM v", "UNSUPPORTED_FEATURE.TABLE_OPERATION")
	}
	expect(t, s, "CREATE OR REPLACE TEMP VIEW v AS SELECT * FROM t@v0; DELETE FROM v", "UNSUPPORTED_FEATURE.TIME_TRAVEL")
}

func TestHistoryInFrom(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(false), "CREATE TABLE t USING delta LOCATION 't' AS SELECT 1 a;"+
		"CREATE VIEW last AS SELECT max(h.version) v FROM (DESC HISTORY t) h; DELETE FROM t; TABLE last", "1",
		"SELECT operation, numFiles FROM (DESCRIBE HISTORY 't' LIMIT 1) JOIN (DESCRIBE DETAIL t)", "DELETE,0",
		"SELECT * FROM (DESCRIBE HISTORY last)", "DELTA_MISSING_DELTA_TABLE",
		"SELECT * FROM table_changes('t', 1)", "UNSUPPORTED_FEATURE")
}

func TestDryRunFollowsChanges(t *testing.T) {
	t.Chdir(t.TempDir())
	expect(t, open(true), "CREATE TABLE t USING delta AS SELECT 1 a; CREATE TEMP VIEW v AS SELECT * FROM t; DELETE FROM v;"+
		"MERGE WITH SCHEMA EVOLUTION INTO t USING (SELECT 1 b) ON false WHEN NOT MATCHED THEN INSERT *;"+
		"INSERT WITH SCHEMA EVOLUTION INTO t SELECT 1, 2, 3 c; CREATE TEMP VIEW h AS SELECT version FROM (DESCRIBE HISTORY t);"+
		"SHOW COLUMNS IN t", "a b c",
		"CREATE TABLE p (a INT) USING parquet; CREATE TABLE d USING delta AS SELECT * FROM p; DELETE FROM d WHERE a = 1", "")
}

func TestKeysForS3AreNeverStored(t *testing.T) {
	t.Chdir(t.TempDir())
	s := open(false)
	expect(t, s, "CREATE TABLE d (a INT) USING delta; CREATE TABLE p (a INT) USING parquet", "")
	expectRefused(t, s, "UNSUPPORTED_FEATURE",
		"CREATE TABLE t (a INT) USING parquet OPTIONS ('fs.s3a.secret.key' 'x')",
		"CREATE TABLE t (a INT) USING delta TBLPROPERTIES ('spark.hadoop.fs.s3a.secret.key' = 'x')",
		"ALTER TABLE d SET TBLPROPERTIES ('fs.s3a.access.key' = 'x')",
		"ALTER TABLE p SET TBLPROPERTIES ('fs.s3a.access.key' = 'x')",
		"ALTER TABLE p SET SERDEPROPERTIES ('fs.s3a.endpoint' = 'x')",
	)
}

func TestDescribeFunction(t *testing.T) {
	expect(t, open(false), "CREATE TEMP FUNCTION half(n INT) RETURN n / 2; DESCRIBE FUNCTION half",
		"Function: half Type:     SCALAR Input:    n INT Returns:  DOUBLE")
}
