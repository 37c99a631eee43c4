//go:build unix

package cli

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/creack/pty"
)

const (
	ctrlC, ctrlD, up = "\x03", "\x04", "\x1b[A"
	endlessQuery     = "SELECT max(hash(id)) FROM range(1000000000000000);"
	// promptShown is what the REPL sends once for each line that it asks for.
	promptShown = "\x1b[?2004h"
)

// terminal is gsql on a pseudo-terminal of 60 columns.
type terminal struct {
	t      *testing.T
	cmd    *exec.Cmd
	tty    *os.File
	unread string
}

func start(t *testing.T, cmd *exec.Cmd) *terminal {
	t.Helper()
	tty, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 24, Cols: 60})
	check(t, err)
	t.Cleanup(func() { check(t, tty.Close()) })
	return &terminal{t: t, cmd: cmd, tty: tty}
}

// startREPL returns a terminal without colour, at its first prompt.
func startREPL(t *testing.T, cmd *exec.Cmd) *terminal {
	t.Helper()
	cmd.Env = append(cmd.Env, "NO_COLOR=1")
	term := start(t, cmd)
	term.await("gsql> ")
	return term
}

func (term *terminal) press(keys string) {
	term.t.Helper()
	_, err := io.WriteString(term.tty, keys)
	check(term.t, err)
}

// await returns the output up to and including text.
func (term *terminal) await(text string) string {
	term.t.Helper()
	for chunk := make([]byte, 4096); ; {
		if before, after, found := strings.Cut(term.unread, text); found {
			term.unread = after
			return before + text
		}
		n, err := term.tty.Read(chunk)
		term.unread += string(chunk[:n])
		if err != nil {
			term.t.Fatalf("%q never came (%v): %q", text, err, term.unread)
		}
	}
}

// enter sends a line and checks that each of want appears before the next prompt.
func (term *terminal) enter(line string, want ...string) string {
	term.t.Helper()
	term.press(line + "\r")
	got := term.await(promptShown) + term.await("> ")
	for _, text := range want {
		if !strings.Contains(got, text) {
			term.t.Errorf("%q: want %q in %q", line, text, got)
		}
	}
	return got
}

func (term *terminal) exits(status int) {
	term.t.Helper()
	_, _ = io.Copy(io.Discard, term.tty) // Linux ends a terminal's output with an error
	err := term.cmd.Wait()
	if term.cmd.ProcessState.ExitCode() != status {
		term.t.Errorf("want the status %d, got %v", status, err)
	}
}

func TestStatementsAndErrors(t *testing.T) {
	term := startREPL(t, command(t))
	term.enter("-- a comment", "gsql> ")
	term.enter("SELECT 'a;", "   '> ")
	term.enter("b' AS text,", "   -> ")
	term.enter("NULL AS n, 'NULL' AS s;", `| a;\nb | NULL | 'NULL' |`, "1 row in ")
	term.enter("SELECT oops;", "[UNRESOLVED_COLUMN", "^")
	term.enter("SELECT id, repeat('x', 100) AS s FROM range(1000);", "| 999 |", "x… |", "960 rows hidden, 40 cells cut")
	term.press(ctrlD)
	term.exits(exitOK)
}

func TestCommands(t *testing.T) {
	cmd := command(t, "-i", "init.sql")
	writeFiles(t, cmd.Dir, files{
		"init.sql": "CREATE TEMP VIEW sales AS SELECT 1.5 AS amount", "my file.sql": "SELECT amount * 2 AS twice FROM sales",
	})
	term := startREPL(t, cmd)
	term.enter(".help", ".schema [TABLE]")
	term.enter(".tables", "| sales ")
	term.enter(".schema", "sales", "decimal(2,1)")
	term.enter(".tabels", "did you mean .tables?")
	term.enter(".read ~/init.sql", "ALREADY_EXISTS")
	term.enter(".fit off")
	term.enter("SELECT id FROM range(100);", "| 50 |")
	term.enter(".format csv")
	term.enter(".timer off")
	if got := term.enter(".read my file.sql", "twice\r\n3.0\r\n"); strings.Contains(got, "1 row") {
		t.Errorf("the timer is still on: %q", got)
	}
	term.enter("SELECT concat(chr(27), ']0;title') AS s;", `\x1b]0;title`)
	term.press("exit;\r")
	term.exits(exitOK)
}

func TestCompletion(t *testing.T) {
	cmd := command(t)
	writeFiles(t, cmd.Dir, files{"stores.csv": ""})
	term := startREPL(t, cmd)
	term.enter("CREATE TEMP VIEW transactions AS SELECT 1 AS store_number;")
	for typed, want := range map[string]string{
		"sele":                  "select",
		"SELECT * FROM tr":      "FROM transactions",
		"SELECT t.sto":          "t.store_number",
		"select regexp_rep":     "regexp_replace",
		"SELECT /*+ SHUFFLE_H":  "SHUFFLE_HASH",
		"SELECT * FROM 'stores": "'stores.csv",
		".sch":                  ".schema",
	} {
		term.press(typed)
		term.await(typed)
		term.press("\t")
		term.await(want)
		term.press(ctrlC)
		term.await(promptShown)
		term.await("gsql> ")
	}
	term.press("SELECT regexp_\t")
	term.await("regexp_substr")
	term.press(ctrlC)
	term.await(promptShown)
	term.await("gsql> ")
	term.enter("SELECT 'sel\tx' AS a,\tstore_number\tFROM transactions;", `| sel\tx |`)
	term.press("\x1b[200~SELECT 'sel\t")
	term.await("'sel ")
	term.enter("' AS a;\x1b[201~", `| sel\t |`)
	term.enter("SELECT 1 AS")
	term.enter("quit", "   -> ")
	term.press(".quit\r")
	term.await("was not run")
	term.exits(exitOK)
}

func TestHistory(t *testing.T) {
	first := command(t)
	term := startREPL(t, first)
	term.enter("SELECT 6 * -- times")
	term.enter("7 AS answer;", "42")
	term.enter("SET my.password=hunter2;")
	term.press(ctrlD)
	term.exits(exitOK)

	path := filepath.Join(first.Dir, ".gsql_history")
	info, err := os.Stat(path)
	check(t, err)
	if info.Mode().Perm() != 0o600 {
		t.Errorf("the history has the mode %v", info.Mode())
	}
	second := command(t)
	second.Env = append(second.Env, "GSQL_HISTORY="+path)
	term = startREPL(t, second)
	term.enter(up, "times↵7", "42")
	term.press(ctrlD)
	term.exits(exitOK)
}

func TestColour(t *testing.T) {
	colour := regexp.MustCompile("\x1b\\[[0-9;]*m")
	for _, noColor := range []string{"", "1"} {
		cmd := command(t)
		cmd.Env = append(cmd.Env, "NO_COLOR="+noColor)
		term := start(t, cmd)
		term.await("gsql> ")
		if got := term.enter("SELECT NULL; SELECT oops;"); colour.MatchString(got) != (noColor == "") {
			t.Errorf("NO_COLOR=%s gave %q", noColor, got)
		}
		check(t, cmd.Process.Signal(syscall.SIGTERM))
		term.exits(exitInterrupted)
	}
}

func TestInterruptWhileNobodyReads(t *testing.T) {
	spill := t.TempDir()
	cmd := command(t, "--temp-dir", spill, "--memory-limit", "4m", "-e", "SELECT id FROM range(1000000) ORDER BY hash(id)")
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	_, err = stdout.Read(make([]byte, 1))
	check(t, err)
	check(t, cmd.Process.Signal(os.Interrupt))
	err = cmd.Wait()
	if cmd.ProcessState.ExitCode() != exitInterrupted {
		t.Errorf("got %v", err)
	}
	if left, err := os.ReadDir(spill); len(left) > 0 || err != nil {
		t.Errorf("the spill folder holds %v (%v)", left, err)
	}
}

func TestInterrupt(t *testing.T) {
	term := startREPL(t, command(t))
	term.press(endlessQuery + "\r")
	term.await("0% |")
	term.press(ctrlC)
	term.await("Cancelled.")
	term.await("gsql> ")
	term.enter("SELECT 6 * 7;", "42")
	term.press(ctrlD)
	term.exits(exitOK)

	term = start(t, command(t, "-e", endlessQuery))
	term.await("0% |")
	term.press(ctrlC)
	term.exits(exitInterrupted)
}

func TestHabitsFromOtherShells(t *testing.T) {
	cmd := command(t)
	writeFiles(t, cmd.Dir, files{"editor.sh": `text=$(sed s/41/42/ "$1"); echo "$text" > "$1"`, "in.csv": "id,day\n1,2024-01-31\n"})
	cmd.Env = append(cmd.Env, "VISUAL=sh editor.sh")
	term := startREPL(t, cmd)
	term.enter("DESCRIBE 'in.csv';", "| day      | date ")
	term.enter("CREATE TABLE t USING delta AS SELECT id FROM range(5);", "5 rows affected")
	term.enter("DELETE FROM t WHERE id = 3;", "1 row affected")
	term.enter(`\x`)
	term.enter("SELECT 41 AS n, 'a' AS longer;", "-[ ROW 1 ]-\r\nn      | 41\r\nlonger | a\r\n")
	term.enter(`\e`, "n      | 42")
	term.enter("SELECT 41 + 1", "   -> ")
	term.enter(".edit", "   -> ")
	term.enter("AS n;", "n | 43")
	term.enter(".output out.csv")
	term.enter("SELECT id FROM range(100);", "100 rows in ")
	term.enter(".output")
	term.enter("SELECT sum(id) AS total FROM 'out.csv';", "total | 4950")
	term.press(ctrlD)
	term.exits(exitOK)
}

func TestBashCompletesFlags(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip(err)
	}
	script, err := completion("bash")
	check(t, err)
	for words, want := range map[string]string{
		"--mem": "--memory-limit", "--format j": "jsonl", "--completion z": "zsh", "su": "submit", "check su": "",
		"--format = j": "jsonl", "--completion =": "bash zsh fish", "--format=j": "--format=jsonl",
	} {
		ask := "COMP_WORDS=(gsql " + words + "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _gsql; echo ${COMPREPLY[*]}"
		got, err := exec.CommandContext(t.Context(), "bash", "-c", script+ask).Output()
		if err != nil || strings.TrimSpace(string(got)) != want {
			t.Errorf("%s: got %q and %v, want %q", words, got, err, want)
		}
	}
}
