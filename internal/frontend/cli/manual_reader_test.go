//go:build unix

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// runsHeavyExamples is set by the build tag spark.
var runsHeavyExamples bool

func skipUnlessHeavy(t *testing.T) {
	t.Helper()
	if !runsHeavyExamples {
		t.Skip("it needs PySpark, Spark or 1.4 GB of tables: use -tags spark")
	}
}

// reader is someone who follows a page, in a folder that has the examples.
type reader struct {
	t    *testing.T
	page string
	dir  string
	env  []string
}

func newReader(t *testing.T, page string) *reader {
	t.Helper()
	gsql := command(t)
	bin := t.TempDir()
	check(t, os.Symlink(gsql.Path, filepath.Join(bin, "gsql")))
	check(t, os.CopyFS(filepath.Join(gsql.Dir, "examples"), os.DirFS(projectRoot+"/examples")))
	writeFiles(t, gsql.Dir, files{"job.sql": "SELECT 1", "sales.csv": "id,day,amount\n1,31/01/2024,9.50\n"})
	for _, folder := range []string{"acme", "testdata/raw", "testdata/mnt"} {
		check(t, os.MkdirAll(filepath.Join(gsql.Dir, folder), 0o700))
	}
	gsql.Env = append(gsql.Env, "PATH="+bin+":"+os.Getenv("PATH"), "PYTHONWARNINGS=ignore",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=http://127.0.0.1:1")
	return &reader{t: t, page: page, dir: gsql.Dir, env: gsql.Env}
}

// run returns what a command prints. Only the findings of gsql check may give it a status other than 0.
// gsql serve stands in for every cluster.
func (r *reader) run(line string) string {
	r.t.Helper()
	line = regexp.MustCompile(`sc://\S+`).ReplaceAllStringFunc(line, func(string) string { return "'" + r.serve() + "'" })
	cmd := exec.CommandContext(r.t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = r.dir, r.env
	printed, err := cmd.CombinedOutput()
	if err != nil && !regexp.MustCompile(`(?m)^\d+ findings?\.`).Match(printed) {
		r.t.Errorf("%s: %v\n%s", line, err, printed)
	}
	return string(printed)
}

// serve starts a server on loopback for the rest of the test, and returns its address.
func (r *reader) serve() string {
	r.t.Helper()
	server := command(r.t, "serve", "--listen", "127.0.0.1:0")
	server.Dir, server.Env = r.dir, r.env
	printed, err := server.StdoutPipe()
	check(r.t, err)
	check(r.t, server.Start())
	r.t.Cleanup(func() { _ = server.Wait() }) // the end of the test has killed it
	address, err := bufio.NewReader(printed).ReadString('\n')
	check(r.t, err)
	return strings.TrimSpace(address)
}

const withTestData = "gsql --mount s3://acme=acme -d documents=documents "

// runPrelude runs what docs/testdata has under the page's name.
func (r *reader) runPrelude() {
	r.t.Helper()
	prelude, err := os.ReadFile(projectRoot + "/docs/testdata/" + r.page + ".sql")
	if errors.Is(err, fs.ErrNotExist) {
		return
	}
	check(r.t, err)
	writeFiles(r.t, r.dir, files{"prelude.sql": string(prelude)})
	r.run(withTestData + "prelude.sql")
	r.run("find . -name '*00000.json' -exec touch -t 202401010000 {} +") // Delta tables get a past to travel to
}

// expect runs a command, and compares what it prints with what the page shows, if that is anything.
func (r *reader) expect(line, shown string) {
	r.t.Helper()
	if got := r.run(line); shown != "" {
		r.compare(line, got, shown)
	}
}

// compare lets a … stand for the rest of a line, and passes over what depends on how the workers were scheduled.
func (r *reader) compare(line, got, shown string) {
	r.t.Helper()
	timed := regexp.MustCompile(`([Tt]ime|busiest worker|[Pp]eak memory[a-z ]*): [\d.]+ ?[a-zA-Zµ%]+`)
	steady := func(text string) string { return timed.ReplaceAllString(strings.TrimSpace(text), "$1: ?") }
	want := regexp.MustCompile(fmt.Sprintf(`\A%s\z`, strings.ReplaceAll(regexp.QuoteMeta(steady(shown)), "…", ".*")))
	if !want.MatchString(steady(got)) {
		r.t.Errorf("%s prints\n%s\nand the page has\n%s", line, got, shown)
	}
}

// replay runs each line that follows a $, and compares what it prints with the lines below.
func (r *reader) replay(example string) {
	r.t.Helper()
	for _, step := range strings.Split("\n"+strings.TrimSpace(example), "\n$ ")[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		r.compare(line, r.run(line), shown)
	}
}

// retailWarehouse returns what gives the warehouse of examples/retail_full.sql, which it writes on first use.
func retailWarehouse(t *testing.T) func(*testing.T) string {
	r := newReader(t, "")
	write := sync.OnceFunc(func() { r.run("gsql examples/retail_full.sql") })
	return func(t *testing.T) string {
		skipUnlessHeavy(t)
		write()
		return filepath.Join(r.dir, "gsql-warehouse")
	}
}

// linkWarehouse gives the reader a copy of a warehouse. gsql changes no file in place, so they can be shared.
func (r *reader) linkWarehouse(from string) {
	r.t.Helper()
	check(r.t, fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		to := filepath.Join(r.dir, "gsql-warehouse", name)
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.Mkdir(to, 0o700)
		}
		return os.Link(filepath.Join(from, name), to)
	}))
}

// runInClone runs a developer's script. Its Spark gets ports of its own, and of the tests that it names only one is run.
func runInClone(t *testing.T, script string) {
	t.Helper()
	const sparkScript = "scripts/spark-connect.sh"
	cmd := exec.CommandContext(t.Context(), "sh", "-ec", script)
	cmd.Dir = projectRoot
	if strings.Contains(script, sparkScript) {
		skipUnlessHeavy(t)
		free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		check(t, err)
		check(t, free.Close())
		cmd.Env = append(os.Environ(), fmt.Sprint("SPARK_CONNECT_PORT=", free.Addr().(*net.TCPAddr).Port), "TMPDIR="+t.TempDir(),
			"GOFLAGS=-count=1 -run=TestSparkHints")
		stop := exec.Command(filepath.Join(projectRoot, sparkScript), "stop")
		stop.Env = cmd.Env
		defer func() { check(t, stop.Run()) }() // the script may fail before its own stop
	}
	if printed, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%s: %v\n%s", script, err, printed)
	}
}
