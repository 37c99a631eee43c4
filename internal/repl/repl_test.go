package repl

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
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
