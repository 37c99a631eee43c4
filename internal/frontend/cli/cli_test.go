package cli

import (
	"bufio"
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// asCommand makes the test binary behave as gsql.
const asCommand = "GSQL_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		os.Exit(Main(os.Args[1:]))
	}
	os.Exit(m.Run())
}

// command returns gsql, with an empty folder as its home and working directory.
func command(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, self, args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(os.Environ(), asCommand+"=1", "HOME="+cmd.Dir, "TZ=UTC", "TERM=xterm",
		"SPARK_REMOTE=", "NO_COLOR=", "GSQL_HISTORY=", "REGION=north")
	return cmd
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type files = map[string]string

func writeFiles(t *testing.T, dir string, contents files) {
	t.Helper()
	for name, text := range contents {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
}

func TestCommandLine(t *testing.T) {
	const windowsScript = "-- é\r\nSELECT 'é\r\n' AS a;\r\nSELECT oops;\r\n"
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windowsScript)
	check(t, err)
	for name, c := range map[string]struct {
		args           []string
		stdin          string
		files          files
		stdout, stderr string // stderr need only be contained, but is empty if this is
		status         int
	}{
		"stdin":        {stdin: "SET a=b; SELECT 1 AS a; -- done;\nSELECT ';' AS b", stdout: `{"a":1} {"b":";"}`},
		"empty script": {stdin: "-- nothing\n;"},
		"order of scripts": {
			args:   []string{"a.sql", "-e", "SELECT 2 AS n", "-i", "init.sql", "-", "-f", "a.sql", "--", "-b.sql"},
			files:  files{"init.sql": "CREATE TEMP VIEW v AS SELECT 1 AS n", "a.sql": "SELECT * FROM v", "-b.sql": "SELECT 4 AS n"},
			stdin:  "SELECT 3 AS n",
			stdout: `{"n":1} {"n":2} {"n":3} {"n":1} {"n":4}`,
		},
		"stops at the first error": {
			args: []string{"a.sql"}, files: files{"a.sql": "SELECT 1 AS a;\n\nSELECT idd\n  FROM range(1);\nSELECT 2;"},
			stdout: `{"a":1}`, stderr: "  at a.sql:3:8\n    SELECT idd\n           ^\n", status: 1,
		},
		"a PySpark program as a script": {
			args: []string{"job.py"}, files: files{"job.py": "import pyspark"}, stderr: "use gsql submit", status: 1,
		},
		"an ORC file": {
			args: []string{"-e", "FROM 'a.orc'"}, files: files{"a.orc": "ORC and more"}, stderr: "not support the orc format", status: 1,
		},
		"lines of a long script": {stdin: strings.Repeat("SET a=b;\n", 2000) + "SELEC", stderr: "<stdin>:2001:1", status: 1},
		"exit": {
			args: []string{"-", "-e", "SELECT 3"}, stdin: "SELECT 1 AS exit; -- enough\nExit; SELECT 2", stdout: `{"exit":1}`,
		},
		"forged warning":    {stdin: `SELECT raise_error('a\nwarning: b')`, stderr: "a\n  warning: b\n", status: 1},
		"missing script":    {args: []string{"absent.sql"}, stderr: "absent.sql", status: 1},
		"UTF-16":            {stdin: utf16, stdout: `{"a":"é\n"}`, stderr: "<stdin>:4:8", status: 1},
		"UTF-8 with a mark": {stdin: "\ufeff" + windowsScript, stdout: `{"a":"é\n"}`, stderr: "<stdin>:4:8", status: 1},
		"Latin-1":           {stdin: "SELECT 1 /* \xe9 */ AS a; SELECT '\xe9'", stdout: `{"a":1}`, stderr: "not UTF-8", status: 1},
		"variables": {
			args: []string{"-d", "a=1", "--hivevar", "b=${a}+1", "--conf", "my.key=x=y"},
			stdin: "SELECT ${hivevar:b} AS b, /* ${no} */ '${env:REGION} ${my.key}' AS s; " +
				"SET a=5; SELECT ${a} AS a; SET hivevar:c=6; SELECT ${c} AS c",
			stdout: `{"b":2,"s":"north x=y"} {"a":5} {"c":6}`,
		},
		"undefined variable": {
			args: []string{"-d", "day=1"}, stdin: "SELECT '${dya}'", stderr: "${dya} is not defined.\n  at <stdin>:1:9", status: 1,
		},
		"circular variable": {args: []string{"-d", "a=${b}", "-d", "b=${a}"}, stdin: "SELECT ${a}", stderr: "in terms of itself", status: 1},
		"parameter":         {args: []string{"--param", "p=' OR ${x}"}, stdin: "SELECT :p AS p", stdout: `{"p":"' OR ${x}"}`},
		"setting": {
			args: []string{"--conf", "spark.sql.session.timeZone=+02:00"}, stdin: "SELECT timestamp_seconds(0) AS t",
			stdout: `{"t":"1970-01-01 02:00:00"}`,
		},
		"refused setting":  {args: []string{"--conf", "spark.sql.session.timeZone=Mars"}, stderr: "Mars", status: 1},
		"missing database": {args: []string{"--database", "absent"}, stderr: "[SCHEMA_NOT_FOUND]", status: 1},
		"warning":          {args: []string{"-S"}, stdin: "SELECT /*+ BROADCAST(t) */ 1 AS a", stdout: `{"a":1}`, stderr: "warning: <stdin>:1:"},
		"strict hints":     {args: []string{"--strict-hints"}, stdin: "SELECT /*+ BROADCAST(t) */ 1", stderr: "BROADCAST(t)", status: 1},
		"formula":          {args: []string{"--format=csv"}, stdin: "SELECT '=A1' a, -1 b", stdout: "a,b '=A1,-1", stderr: "--verbatim"},
		"verbatim":         {args: []string{"--format=csv", "--verbatim"}, stdin: "SELECT '=A1' a", stdout: "a =A1"},
		"unknown flag":     {args: []string{"--fromat"}, stderr: "--fromat", status: 2},
		"unknown format":   {args: []string{"--format", "xml"}, stderr: "jsonl", status: 2},
		"no threads":       {args: []string{"--threads", "0"}, stderr: "--threads", status: 2},
		"no size":          {args: []string{"--memory-limit", "lots"}, stderr: "512m", status: 2},
		"no value":         {args: []string{"-d", "name"}, stderr: "equals sign", status: 2},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cmd := command(t, append([]string{"--format", "jsonl"}, c.args...)...)
			writeFiles(t, cmd.Dir, c.files)
			var stderr strings.Builder
			cmd.Stdin = strings.NewReader(c.stdin)
			cmd.Stderr = &stderr
			stdout, err := cmd.Output()
			if cmd.ProcessState.ExitCode() != c.status {
				t.Errorf("want the status %d, got %v", c.status, err)
			}
			if got := strings.ReplaceAll(strings.TrimSpace(string(stdout)), "\n", " "); got != c.stdout {
				t.Errorf("want the output %s, got %s", c.stdout, got)
			}
			if got := stderr.String(); !strings.Contains(got, c.stderr) || c.stderr == "" && got != "" {
				t.Errorf("want the message %q, got %q", c.stderr, got)
			}
		})
	}
}

func TestPlainText(t *testing.T) {
	for script, start := range map[string]string{
		"EXPLAIN SELECT 1": "== Physical Plan ==\n",
		"CREATE TABLE t (a INT) USING parquet; SHOW CREATE TABLE t": "CREATE TABLE ",
	} {
		stdout, err := command(t, "-e", script).Output()
		check(t, err)
		if !strings.HasPrefix(string(stdout), start) {
			t.Errorf("%s gave %s", script, stdout)
		}
	}
}

func TestDocsListEveryFlag(t *testing.T) {
	docs, err := os.ReadFile("../../../docs/cli.md")
	check(t, err)
	for word := range strings.FieldsSeq(help()) {
		if strings.HasPrefix(word, "--") && !strings.Contains(string(docs), "`"+word) {
			t.Errorf("docs/cli.md lacks %s", word)
		}
	}
}

func TestAnswersBeforeInputEnds(t *testing.T) {
	cmd := command(t, "--format", "jsonl")
	stdin, err := cmd.StdinPipe()
	check(t, err)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = io.WriteString(stdin, "SELECT 1 AS a;\n")
	check(t, err)
	if line, err := bufio.NewReader(stdout).ReadString('\n'); line != `{"a":1}`+"\n" {
		t.Errorf("got %q and %v", line, err)
	}
	check(t, stdin.Close())
	check(t, cmd.Wait())
}

func TestClosedPipe(t *testing.T) {
	cmd := command(t, "-e", "SELECT id FROM range(1000000000000000)")
	var stderr strings.Builder
	cmd.Stderr = &stderr
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = stdout.Read(make([]byte, 1))
	check(t, err)
	check(t, stdout.Close())
	err = cmd.Wait()
	if cmd.ProcessState.ExitCode() != exitClosedPipe || stderr.Len() > 0 {
		t.Errorf("got %v and %q", err, stderr.String())
	}
}

func TestProfileKeepsSecretVariables(t *testing.T) {
	gsql := command(t, "--profile", "p.html", "--format", "csv", "--conf", "my.token=abc", "-e", "SELECT '${my.token}' a")
	printed, err := gsql.CombinedOutput()
	if err != nil || string(printed) != "a\nabc\n" {
		t.Errorf("%v: %s", err, printed)
	}
}
