package repl

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gsql/gsql/internal/frontend/output"
	"github.com/gsql/gsql/internal/frontend/shell"
)

func TestDraftEndsOnItsLastLine(t *testing.T) {
	for _, text := range []string{
		"SELECT 1; -- done", "SELECT 1 -- ;\n\n;", "SELECT ';\n;\n';", "SELECT 1; SELECT\n2;",
		"SELECT /*+ A(b;\n) */ `;\n` /* ;\n*/;", "/* ;\n*/ SELECT 1; /*\n*/\n;",
	} {
		var d draft
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			if ended := d.add(line); ended != (i == len(lines)-1) {
				t.Errorf("%q: line %d gave %v", text, i+1, ended)
			}
		}
		if got := d.take(); got != text+"\n" {
			t.Errorf("%q became %q", text, got)
		}
	}
}

func TestLongHistoryIsTrimmed(t *testing.T) {
	path := filepath.Join(t.TempDir(), "history")
	t.Setenv("GSQL_HISTORY", path)
	h, _, err := openHistory()
	for i := 0; err == nil && i < 3*historyLimit; i++ {
		err = h.add(fmt.Sprintf("SELECT\n%d;", i))
	}
	if err != nil {
		t.Fatal(err)
	}
	_, entries, err := openHistory()
	if err != nil || len(entries) != historyLimit || entries[0] != fmt.Sprintf("SELECT\n%d;", 2*historyLimit) {
		t.Fatalf("got %d entries and %v", len(entries), err)
	}
	if data, err := os.ReadFile(path); err != nil || strings.Count(string(data), "\n") != historyLimit {
		t.Errorf("the file has %d bytes, and the error %v", len(data), err)
	}
}

func TestCursorAmongWideCharacters(t *testing.T) {
	for _, c := range []struct{ before, after, want string }{
		{"a", "日本", "\r\x1b[7C"},
		{"日", "本語日本語日本語", "\r\x1b[1A\x1b[8C"},
		{"a日本語日本語日", "本", "\r\x1b[2C"},
		{"", "日本語日本語日", " \r\x1b[1A\x1b[6C"},
	} {
		var shown strings.Builder
		if _, err := io.WriteString(cursorWriter{&shown}, moveBack(c.before, c.after, 20)+"\b\b"); err != nil || shown.String() != c.want {
			t.Errorf("between %q and %q got %q (%v), want %q", c.before, c.after, shown.String(), err, c.want)
		}
	}
}

func TestPastedCRLF(t *testing.T) {
	got, err := io.ReadAll(&pasteReader{in: iotest.OneByteReader(strings.NewReader("a\r\n\nb\r\r"))})
	if err != nil || string(got) != "a\r\nb\r\r" {
		t.Errorf("got %q (%v)", got, err)
	}
}

func TestDraftReadsOnUntilTheEndOfAScript(t *testing.T) {
	lines := []string{
		"BEGIN", "DECLARE i INT DEFAULT 0;", "l: LOOP", "SET i = i + 1; -- END;", "IF i > 2 THEN LEAVE l; END", "IF;", "END LOOP l;",
		"BEGIN SELECT 'a", "END;'; /* b", "; */ END;", "END", ";",
	}
	var d draft
	for range 2 {
		for i, line := range lines {
			if ended := d.add(line); ended != (i == len(lines)-1) {
				t.Fatalf("after %q: ended is %v", line, ended)
			}
		}
		d.take()
	}
}

func TestExpandedWithABadWordKeepsTheFormat(t *testing.T) {
	r := &repl{shell: &shell.Shell{}}
	r.shell.Print.Format = output.JSONL
	if err := r.switchExpanded(t.Context(), "maybe"); err == nil || r.shell.Print.Format != output.JSONL {
		t.Errorf("the error is %v, and the format %s", err, r.shell.Print.Format)
	}
}
