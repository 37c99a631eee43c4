package gsql_test

import (
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const differencesPage = "docs/spark.md"

// caseFile is a kind of file that holds cases.
type caseFile struct {
	path, start     *regexp.Regexp // start matches the first line of a case
	comment         string
	onlyDifferences bool
}

var caseFiles = []caseFile{
	{regexp.MustCompile(`^testdata/sql/(hive/)?differences\.txt$`), regexp.MustCompile(`^(query|error|plan)\b`), "# ", true},
	{regexp.MustCompile(`^testdata/pyspark/differences\.py$`), regexp.MustCompile(`^@case$`), "# ", true},
	{regexp.MustCompile(`^testdata/sql/.*\.slt$`), regexp.MustCompile(`^(query|error|plan)\b`), "# ", false},
	{regexp.MustCompile(`^testdata/pyspark/[^/]*\.py$`), regexp.MustCompile(`^\S`), "# ", false},
	{regexp.MustCompile(`_test\.go$`), regexp.MustCompile(`^func Test`), "// ", false},
}

// TestEachDifferenceHasACase ties the list of differences from Spark to cases that run.
// A case names an entry in a comment above it: the page's path, a colon, and words that only that entry has.
func TestEachDifferenceHasACase(t *testing.T) {
	page, err := os.ReadFile(differencesPage)
	if err != nil {
		t.Fatal(err)
	}
	entries, held := entriesOf(string(page)), map[string]bool{}
	for _, m := range mentions(t) {
		var named []string
		for _, entry := range entries {
			if strings.Contains(entry, m.words) {
				named = append(named, entry)
				held[entry] = true
			}
		}
		if len(named) != 1 {
			t.Errorf("%s: %d entries of %s have the words %q, want one", m.file, len(named), differencesPage, m.words)
		}
	}
	for _, entry := range entries {
		if !held[entry] {
			t.Errorf("no case names this entry of %s:\n%s", differencesPage, entry)
		}
	}
}

// entriesOf returns each table row, bullet and paragraph as one line,
// but not the page's opening, nor a paragraph that ends in a colon and so only leads into others.
func entriesOf(page string) []string {
	_, sections, _ := strings.Cut(page, "\n#")
	var entries []string
	for block := range strings.SplitSeq("#"+strings.TrimSpace(sections), "\n\n") {
		switch {
		case strings.HasPrefix(block, "|"):
			entries = append(entries, strings.Split(block, "\n")[2:]...)
		case strings.HasPrefix(block, "- "):
			entries = append(entries, strings.Split(block, "\n- ")...)
		case !strings.HasPrefix(block, "#") && !strings.HasSuffix(block, ":"):
			entries = append(entries, block)
		}
	}
	for i, entry := range entries {
		entries[i] = strings.ReplaceAll(entry, "\n", " ")
	}
	return entries
}

type mention struct{ file, words string }

// mentions returns what the project's cases quote from the page.
func mentions(t *testing.T) []mention {
	var found []mention
	err := fs.WalkDir(os.DirFS("."), ".", func(file string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && file == ".git" {
			return fs.SkipDir
		}
		if i := slices.IndexFunc(caseFiles, func(k caseFile) bool { return k.path.MatchString(file) }); i >= 0 {
			found = append(found, caseFiles[i].mentions(t, file)...)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return found
}

// mentions fails for a quote that stands above no case, and for a known difference without a quote.
func (k caseFile) mentions(t *testing.T, file string) []mention {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var found []mention
	isQuoted := false
	for i, line := range strings.Split(string(text), "\n") {
		if comment, ok := strings.CutPrefix(line, k.comment); ok {
			if words, ok := strings.CutPrefix(comment, differencesPage+": "); ok {
				found, isQuoted = append(found, mention{file, words}), true
			}
			continue
		}
		if isQuoted && !k.start.MatchString(line) {
			t.Errorf("%s:%d: no case stands below the quote", file, i+1)
		}
		if !isQuoted && k.onlyDifferences && k.start.MatchString(line) {
			t.Errorf("%s:%d: the case names no entry of %s", file, i+1, differencesPage)
		}
		isQuoted = false
	}
	return found
}
