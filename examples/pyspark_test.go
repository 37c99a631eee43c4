//go:build spark

package examples

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

// submitter builds gsql, and returns what runs gsql submit in a new folder.
func submitter(t *testing.T) func(t *testing.T, args ...string) (stdout, stderr string, status int) {
	binary := filepath.Join(t.TempDir(), "gsql")
	if out, err := exec.Command("go", "build", "-o", binary, "../cmd/gsql").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return func(t *testing.T, args ...string) (string, string, int) {
		var stdout, stderr bytes.Buffer
		ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
		defer cancel()
		submit := exec.CommandContext(ctx, binary, append([]string{"submit"}, args...)...)
		submit.Dir, submit.Env = t.TempDir(), append(os.Environ(), "TZ=UTC", "PYTHONWARNINGS=ignore", "JAVA_HOME=/no/java")
		submit.Stdout, submit.Stderr = &stdout, &stderr
		if err := submit.Run(); submit.ProcessState == nil {
			t.Fatal(err)
		}
		return stdout.String(), stderr.String(), submit.ProcessState.ExitCode()
	}
}

func absolute(t *testing.T, pattern string) []string {
	pattern, err := filepath.Abs(pattern)
	if err != nil {
		t.Fatal(err)
	}
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	return paths
}

func recorded(t *testing.T, name string) string {
	text, err := os.ReadFile("../testdata/pyspark/" + name + ".out")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// differingLines returns gsql's output, once it is clear that each line gives another answer than Spark's to the same case.
func differingLines(t *testing.T, spark, gsql string) string {
	differs := func(a, b string) bool {
		name, _, _ := strings.Cut(a, ": ")
		return a != b && strings.HasPrefix(b, name+": ")
	}
	if !slices.EqualFunc(slices.Collect(strings.Lines(spark)), slices.Collect(strings.Lines(gsql)), differs) {
		t.Errorf("want the same cases, each with two answers\nSpark:\n%s\ngsql:\n%s", spark, gsql)
	}
	return gsql
}

// The outputs are real Spark's, from scripts/record_pyspark.py.
// Only the plans differ, so of a program that prints any the tables are compared.
// The program of known differences has an output of its own for gsql.
func TestProgramsPrintWhatTheyDoOnSpark(t *testing.T) {
	submit := submitter(t)
	tableLine := regexp.MustCompile(`(?m)^(\+[-+]+|\|.*\|)$`)
	for _, program := range append(absolute(t, "*.py"), absolute(t, "../testdata/pyspark/*.py")...) {
		name := strings.TrimSuffix(filepath.Base(program), ".py")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			want, args := recorded(t, name), []string{"--strict-hints", program}
			if name == "differences" {
				want, args = differingLines(t, want, recorded(t, name+".gsql")), []string{program}
			}
			got, stderr, status := submit(t, args...)
			if strings.Contains(want, "== Physical Plan ==") {
				got, want = strings.Join(tableLine.FindAllString(got, -1), "\n"), strings.Join(tableLine.FindAllString(want, -1), "\n")
			}
			if got != want || want == "" || status != 0 {
				t.Errorf("status %d, %s\ngot:\n%s\nwant:\n%s", status, stderr, got, want)
			}
		})
	}
}

func TestSubmit(t *testing.T) {
	const start = "import sys\nfrom pyspark.sql import SparkSession, functions as F\n" +
		"spark = SparkSession.builder.master('yarn').getOrCreate()\n"
	const unapplied = "a = spark.range(9)\nb = F.broadcast(spark.range(3))\n" +
		"print(b.join(a, 'id', 'left').count(), b.join(a, 'id', 'left').count())"
	const product = "a = spark.range(200_000)\nb = a.toDF('n')\nprint(a.join(b.hint('merge'), a.id == b.n).count())\n" +
		"a.join(b, a.id % 7 < b.n % 5).explain()"
	submit := submitter(t)
	folder := t.TempDir()
	for name, c := range map[string]struct {
		flags                []string
		body, stdout, stderr string
		status               int
	}{
		"arguments and status": {nil, "print(sys.argv[1:], __name__)\nsys.exit(7)", `^\['--threads', '-m', 'x'\] __main__\n$`, `^$`, 7},
		"a traceback": {
			nil, "spark.range(1).select('no').show()", `^$`, `(?s)^Traceback[^\n]*\n  File "[^"]*job.py", line 4.*job.py:4\n$`, 1,
		},
		"one warning": {nil, unapplied, `^3 3\n$`, `^warning: \S+job.py:5:1: hint BROADCAST not applied[^\n]*\n$`, 0},
		"a cached hint": {
			[]string{"--strict-hints"}, "print(spark.range(9).join(F.broadcast(spark.range(3)).cache(), 'id').count())", `^3\n$`, `^$`, 0,
		},
		"strict hints": {[]string{"--strict-hints"}, unapplied, `^$`, `(?s)AnalysisException: \[HINT_NOT_APPLIED\].*job.py:5`, 1},
		"check":        {[]string{"--check"}, product, `^200000\n`, `job.py:7:1: .*\[join-without-equality\]`, 1},
		"explain": {
			nil, "spark.range(10**7).join(F.broadcast(spark.range(3)), 'id').groupBy('id').count().join(spark.range(2 * 10**6), 'id').explain()",
			`(?s)^== Physical Plan ==\nResult \[id, count\]\n\+- .*as hinted.*BROADCAST, line 4: applied.*== On Spark ==`, `^$`, 0,
		},
		"check of a cache": {
			[]string{"--check"}, "a = spark.range(200_000)\nb = a.toDF('n')\nprint(a.join(b, a.id < b.n - 199_990).cache().count())",
			`^45\n$`, `job.py:6:1: .*\[join-without-equality\]`, 1,
		},
		"mount": {
			[]string{"--mount", "s3://bucket=" + t.TempDir()},
			"for mode in 'error', 'append':\n  spark.range(4).write.parquet('s3://bucket/t', mode)\nprint(spark.read.load('s3://bucket/t').count())",
			`^8\n$`, `^$`, 0,
		},
		"delta": {
			nil, "w = lambda df, mode: df.write.format('delta').mode(mode)\nw(spark.range(4), 'overwrite').save('d')\n" +
				"w(spark.range(2), 'append').save('d')\nw(spark.range(1), 'overwrite').option('replaceWhere', 'id < 2').save('d')\n" +
				"r = spark.read.format('delta')\nprint(r.load('d').count(), r.option('versionAsOf', 1).load('d').count())",
			`^3 6\n$`, `^$`, 0,
		},
		"DataFrames in MERGE and DELETE": {
			nil, "spark.range(4).write.format('delta').saveAsTable('t')\n" +
				"spark.sql('MERGE INTO t USING {s} s ON t.id = s.id WHEN NOT MATCHED THEN INSERT *', s=spark.range(3, 6))\n" +
				"spark.sql('DELETE FROM t WHERE id IN (SELECT id FROM {old})', old=spark.range(2))\n" +
				"print(sorted(r.id for r in spark.table('t').collect()))",
			`^\[2, 3, 4, 5\]\n$`, `^$`, 0,
		},
		"saving over what is no output": {
			nil, "import os\nos.makedirs('own/in')\nspark.range(2).write.saveAsTable('m')\nspark.range(2).write.parquet('out')\n" +
				"spark.range(3).write.option('path', 'out/inner').saveAsTable('i')\nfor path in 'own', 'out', 'gsql-warehouse/m':\n" +
				"  try: spark.range(1).write.mode('overwrite').option('path', path).saveAsTable('t')\n" +
				"  except Exception as e: print(e.getCondition())\nprint(spark.table('i').count(), spark.table('m').count())",
			`^LOCATION_ALREADY_EXISTS\nUNSUPPORTED_OVERWRITE.PATH\nLOCATION_ALREADY_EXISTS\n3 2\n$`, `^$`, 0,
		},
		"profile": {[]string{"--profile", folder + "/p.html"}, "spark.range(5).groupBy('id').count().collect()", `^$`, `^$`, 0},
		"an RDD":  {nil, "spark.sparkContext.parallelize([1]).reduceByKey(max)", `^$`, `\[UNSUPPORTED_FEATURE\] gsql does not support RDDs`, 1},
	} {
		t.Run(name, func(t *testing.T) {
			job := filepath.Join(t.TempDir(), "job.py")
			if err := os.WriteFile(job, []byte(start+c.body), 0o600); err != nil {
				t.Fatal(err)
			}
			stdout, stderr, status := submit(t, append(c.flags, job, "--threads", "-m", "x")...)
			if !regexp.MustCompile(c.stdout).MatchString(stdout) || !regexp.MustCompile(c.stderr).MatchString(stderr) || status != c.status {
				t.Errorf("status %d\nstdout:\n%s\nstderr:\n%s", status, stdout, stderr)
			}
			if page, _ := os.ReadFile(folder + "/p.html"); name == "profile" && !regexp.MustCompile(`(?s)job.py:4.*Aggregate`).Match(page) {
				t.Errorf("the page lacks the line or the plan:\n%s", page)
			}
		})
	}
	t.Run("a module", func(t *testing.T) {
		suite := filepath.Join(t.TempDir(), "test_job.py")
		if err := os.WriteFile(suite, []byte(start+"def test_count():\n  assert spark.range(3).count() == 3\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		if stdout, stderr, status := submit(t, "-m", "pytest", "-q", suite); status != 0 || !strings.Contains(stdout, "1 passed") {
			t.Errorf("status %d\n%s%s", status, stdout, stderr)
		}
	})
}

// Spark alone has no table to merge into, so the rows are worked out from the clauses.
func TestMergeInto(t *testing.T) {
	program := filepath.Join(t.TempDir(), "merge.py")
	err := os.WriteFile(program, []byte(`from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
spark.sql("CREATE TABLE t USING delta AS VALUES (1, 'a'), (2, 'b'), (5, 'e') v(id, name)")
new = spark.createDataFrame([(2, "B"), (3, "C")], "id int, name string")
merge = new.mergeInto("t", F.col("t.id") == new.id).whenMatched().update({"name": F.concat(new.name, "t.name")})
merge.whenNotMatched().insertAll().whenNotMatchedBySource(F.col("id") == 1).delete().merge()
print(sorted(map(tuple, spark.table("t").collect())))
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	if got, stderr, _ := submitter(t)(t, program); got != "[(2, 'Bb'), (3, 'C'), (5, 'e')]\n" {
		t.Errorf("got %s%s", got, stderr)
	}
}

// As for TestMergeInto, the rows and counts are worked out from the statements.
// docs/spark.md: return a row of counts
func TestChangesOfTables(t *testing.T) {
	program := filepath.Join(t.TempDir(), "changes.py")
	err := os.WriteFile(program, []byte(`from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.getOrCreate()
rows = lambda *values: spark.createDataFrame(values, "id int, day string")
show = lambda name: print(*sorted(f"{r.id}{r.day}" for r in spark.table(name).collect()))
for name in "delta", "parquet":
    rows((1, "a"), (2, "b"), (3, "c")).writeTo(name + "_t").using(name).partitionedBy("day").create()
    rows((4, "b")).writeTo(name + "_t").overwritePartitions()
    show(name + "_t")
    rows((5, "a"), (6, "b"), (7, "c")).writeTo(name + "_t").overwrite(F.lit(True))
    show(name + "_t")
new = rows((8, "c"))
new.writeTo("delta_t").overwrite(new.day >= "b")
show("delta_t")
rows((9, "c")).write.mode("overwrite").option("partitionOverwriteMode", "dynamic").saveAsTable("delta_t")
show("delta_t")
for statement in (
    "MERGE INTO delta_t t USING VALUES (5), (9), (10), (11), (12) s(id) ON t.id = s.id WHEN MATCHED AND t.id = 5 THEN DELETE "
    "WHEN MATCHED THEN UPDATE SET day = 'z' WHEN NOT MATCHED THEN INSERT (id) VALUES (id)",
    "UPDATE delta_t SET day = 'y' WHERE id > 10", "DELETE FROM delta_t WHERE id < 0", "DELETE FROM delta_t",
    "INSERT INTO delta_t VALUES (1, 'a')",
):
    print(spark.sql(statement).collect())
`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	const want = `1a 3c 4b
5a 6b 7c
1a 3c 4b
5a 6b 7c
5a 8c
5a 9c
[Row(num_affected_rows=5, num_updated_rows=1, num_deleted_rows=1, num_inserted_rows=3)]
[Row(num_affected_rows=2)]
[Row(num_affected_rows=0)]
[Row(num_affected_rows=4)]
[]
`
	if got, stderr, _ := submitter(t)(t, program); got != want {
		t.Errorf("got %s%s", got, stderr)
	}
}
