// Command lake measures gsql on Delta tables, and checks that both sides of each race give the same rows.
//
//	go run ./lake -gsql PATH [-data DIR] [-runs N] [-scale FRACTION] join | s3 | merge
//
// join is the headline join over Delta, against the same over plain Parquet. s3 is that join over MinIO with 30 ms added to
// each request, against DuckDB. merge puts 1 million rows into 20 million, against delta-rs.
//
// DuckDB reads S3 through Python's s3fs, with register_filesystem, and not through its own httpfs extension, which may be faster.
//
// s3 needs minio on PATH, and a python3 with duckdb and s3fs. merge needs a python3 with deltalake and pyarrow.
// gsql is timed as a whole process, and the peers without Python's start-up.
package main

import (
	"context"
	_ "embed"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

var (
	binary = flag.String("gsql", "gsql", "the gsql binary")
	data   = flag.String("data", "", "where generated data is kept; by default in the user's cache")
	runs   = flag.Int("runs", 3, "alternating runs of each side, of which the best counts")
	scale  = flag.Float64("scale", 1, "the share of the rows to use")

	//go:embed rival.py
	peerScript string
)

func main() {
	log.SetFlags(0)
	flag.Parse()
	benchmark := map[string]func(){"join": join, "s3": joinOnS3, "merge": merge}[flag.Arg(0)]
	if benchmark == nil {
		log.Fatal("name a benchmark: join, s3 or merge")
	}
	if *data == "" {
		*data = filepath.Join(must(os.UserCacheDir()), "gsql-bench")
	}
	*data = must(filepath.Abs(filepath.Join(*data, fmt.Sprint("lake-", *scale))))
	*binary = must(filepath.Abs(must(exec.LookPath(*binary))))
	must(0, os.MkdirAll(*data, 0o755))
	must(0, os.Chdir(*data))
	benchmark()
}

// must panics, so that deferred calls still stop the servers.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func output(program string, args ...string) string {
	cmd := exec.CommandContext(context.Background(), program, args...)
	cmd.Stderr = os.Stderr
	return string(must(cmd.Output()))
}

// outcome is one run: its time, and its rows as lines with tabs.
type outcome struct {
	seconds float64
	rows    string
}

func gsql(script string) outcome {
	start := time.Now()
	_, rows, _ := strings.Cut(output(*binary, "--format", "tsv", "-e", script), "\n")
	return outcome{time.Since(start).Seconds(), rows}
}

func peer(args ...string) outcome {
	seconds, rows, _ := strings.Cut(output("python3", append([]string{"-c", peerScript}, args...)...), "\n")
	return outcome{must(strconv.ParseFloat(seconds, 64)), rows}
}

// race prints the best times of gsql on Delta and of another, and their ratio.
func race(name string, own, other func() outcome) {
	best, bestOther := math.Inf(1), math.Inf(1)
	for range *runs {
		a, b := own(), other()
		if a.rows != b.rows || a.rows == "" {
			log.Panicf("gsql on Delta gives\n%.500s\nbut %s gives\n%.500s", a.rows, name, b.rows)
		}
		best, bestOther = min(best, a.seconds), min(bestOther, b.seconds)
	}
	fmt.Printf("gsql on Delta %.3f s, %s %.3f s, ratio %.2f\n", best, name, bestOther, best/bestOther)
}

func scaled(rows float64) int64 { return int64(rows * *scale) }

// sales returns a query that has a row for each id of a relation.
func sales(ids string, salt int) string {
	return fmt.Sprintf(`SELECT id AS txn_id, 'c' || pmod(xxhash64(id, 1), 2000000) AS customer_id, 1 + pmod(xxhash64(id, 2), 350) AS store_id,
		pmod(xxhash64(id, %d), 500000) / 100D AS amount FROM %s`, salt, ids)
}

// createRetail makes 80 million sales in 350 stores below a path, unless they are there.
func createRetail(root string) {
	gsql(fmt.Sprintf("CREATE TABLE IF NOT EXISTS delta.`%[1]s/sales` AS %[2]s; CREATE TABLE IF NOT EXISTS delta.`%[1]s/stores` AS "+
		"SELECT id AS store_id, 'Store ' || id AS store_name, elt(1 + int(id %% 4), 'North', 'South', 'East', 'West') AS region "+
		"FROM range(1, 351)",
		root, sales(fmt.Sprintf("range(%d)", scaled(80e6)), 3)))
}

// retail returns the headline join, given how a table is named. Its sums are whole cents, which every engine prints alike.
func retail(table string) string {
	return fmt.Sprintf("SELECT s.store_name, s.region, CAST(round(sum(t.amount) * 100) AS BIGINT) AS cents FROM "+table+" t JOIN "+table+
		" s ON t.store_id = s.store_id GROUP BY s.store_name, s.region ORDER BY cents DESC, s.store_name", "sales", "stores")
}

// link gives a new folder the files of another that match a pattern. No writer changes a file, so they can be shared.
func link(from, to, pattern string) {
	must(0, os.RemoveAll(to))
	must(0, os.MkdirAll(to, 0o755))
	for _, file := range must(filepath.Glob(filepath.Join(from, pattern))) {
		must(0, os.Link(file, filepath.Join(to, filepath.Base(file))))
	}
}

func join() {
	createRetail("delta")
	link("delta/sales", "plain/sales", "*.parquet")
	link("delta/stores", "plain/stores", "*.parquet")
	race("gsql on Parquet", func() outcome { return gsql(retail("delta.`delta/%s`")) },
		func() outcome { return gsql(retail("parquet.`plain/%s`")) })
}

func joinOnS3() {
	const latency = 30 * time.Millisecond
	server, stop := startMinIO("minio", "lake")
	defer stop()
	createRetail("s3://lake")
	must(0, os.Setenv("AWS_ENDPOINT_URL", startProxy(server, latency)))
	race("DuckDB through s3fs", func() outcome { return gsql(retail("delta.`s3://lake/%s`")) },
		func() outcome { return peer("duckdb", retail("'s3://lake/%s/*.parquet'")) })
}

// merge updates half a million rows, spread over all files, and inserts as many.
func merge() {
	rows := scaled(20e6)
	ids := fmt.Sprintf("range(0, %d, 40)", 2*rows)
	gsql(fmt.Sprintf("CREATE TABLE IF NOT EXISTS delta.`base` AS %s; INSERT OVERWRITE DIRECTORY 'changes' USING parquet %s",
		sales(fmt.Sprintf("range(%d)", rows), 3), sales(ids, 4)))
	onCopy := func(run func() outcome) func() outcome {
		return func() outcome {
			link("base", "target", "*.parquet")
			link("base/_delta_log", "target/_delta_log", "*")
			return outcome{run().seconds, gsql("SELECT count(*), bit_xor(xxhash64(*)) FROM delta.`target`").rows}
		}
	}
	race("delta-rs", onCopy(func() outcome {
		return gsql("MERGE INTO delta.`target` t USING parquet.`changes` s ON t.txn_id = s.txn_id " +
			"WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *")
	}), onCopy(func() outcome { return peer("merge", "target", "changes") }))
}
