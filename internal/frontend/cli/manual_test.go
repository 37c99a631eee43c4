//go:build unix

package cli

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const projectRoot = "../../.."

// blockStart names a block, or a command in one, by its page and its first words.
type blockStart struct{ page, words string }

func (s blockStart) matches(page, text string) bool {
	return s.page == page && strings.HasPrefix(text, s.words)
}

// notRun has all that the manual shows and no test runs, with the reason.
var notRun = map[blockStart]string{
	{"README", "go test ./..."}:          "it would run this test again",
	{"cli", "gsql      "}:                "a synopsis",
	{"development", "micromamba create"}: "it needs the network",
	{"go", "go get"}:                     "it needs the network",
	{"performance", "go build -o gsql"}:  "it would replace the binary in the clone",
	{"performance", "go run . -gsql"}:    "a benchmark of several minutes",
	{"pyspark", "pip install"}:           "a synopsis, whose first line needs the network",
	{"remote", "hint BROADCAST(s)"}:      "only Spark gives this warning, which TestSparkHints in package remote compares",
	{"tables", "gsql-warehouse/\n"}:      "a sketch of a folder",
}

// excerpts are the outputs that follow no example, each with a command that prints it among other things.
var excerpts = map[blockStart]string{
	{"README", "== Physical Plan"}: "gsql examples/retail_full.sql",
	{"README", "warning:"}: `gsql --database retail -e "EXPLAIN SELECT /*+ BROADCAST(stores) */ *
		FROM transactions t JOIN stores s USING (store_id)"`,
	{"cli", "[UNRESOLVED_COLUMN"}: `printf '\nSELECT amout FROM sales' > report.sql && ! gsql report.sql`,
	{"lake", "Scan delta"}: `gsql -e "CREATE TABLE sales (id BIGINT, amount DOUBLE) USING delta;
		BEGIN FOR f AS SELECT * FROM range(12) DO INSERT INTO sales VALUES (f.id * 90, 9.5); END FOR; END;
		EXPLAIN SELECT * FROM sales WHERE id > 900"`,
}

// goSources are the files that the Go blocks are taken from, by page. Those of go.md are Example functions, which go test runs.
var goSources = map[string][]string{
	"go":          {"example_test.go", "sqldriver/driver_test.go"},
	"development": {"internal/function/text/length.go"},
}

// manual returns the text of each page, by its path in the project.
func manual(t *testing.T) map[string]string {
	t.Helper()
	project := os.DirFS(projectRoot)
	docs, err := fs.Glob(project, "docs/*.md")
	check(t, err)
	pages := map[string]string{}
	for _, page := range append(docs, "README.md", "CHANGELOG.md") {
		text, err := fs.ReadFile(project, page)
		check(t, err)
		pages[page] = string(text)
	}
	return pages
}

// block is a piece of code or output in a page.
type block struct {
	language, text string
	// output is a text block that follows at once.
	output string
	// flags are given as "With `--flag`" in the line before, and file as "Save it as `name`" in the line after.
	flags, file string
}

func blocksOf(page string) (blocks []block) {
	fenced := " *```(?P<language>\\w*)\n(?P<fenced>(?s:.*?))^ *```(?:\n\n```text\n(?P<output>(?s:.*?))^```)?"
	indented := "\n(?P<indented>(?: {4}.*\n)+)"
	pattern := regexp.MustCompile("(?m)^(?:With `(?P<flags>--[^`]+)`.*\n\n)?(?:" + fenced + "|" + indented + ")" +
		"(?:\n\nSave it as `(?P<file>\\S+)`)?")
	for _, match := range pattern.FindAllStringSubmatch(page, -1) {
		group := func(name string) string { return match[pattern.SubexpIndex(name)] }
		text := group("fenced") + regexp.MustCompile(`(?m)^ {4}`).ReplaceAllString(group("indented"), "")
		blocks = append(blocks, block{group("language"), text, group("output"), group("flags"), group("file")})
	}
	return blocks
}

// commandsOf returns each line of a shell's block, with the indented ones that continue it.
func commandsOf(text string) []string {
	return regexp.MustCompile(`(?m)^\S.*(\n +.*)*`).FindAllString(text, -1)
}

func lookUp(list map[blockStart]string, page, text string) string {
	for start, value := range list {
		if start.matches(page, text) {
			return value
		}
	}
	return ""
}

// TestManual runs every block of every page, but for those in notRun.
func TestManual(t *testing.T) {
	retail, pages := retailWarehouse(t), map[string][]block{}
	for file, text := range manual(t) {
		page, blocks := strings.TrimSuffix(path.Base(file), ".md"), blocksOf(text)
		pages[page] = blocks
		t.Run(page, func(t *testing.T) {
			t.Parallel()
			transcript, saved := newReader(t, page), files{}
			for _, b := range blocks {
				if b.file != "" {
					saved[b.file] = b.text
				}
				if b.language == "console" { // these continue one another
					transcript.replay(b.text)
					continue
				}
				t.Run(b.language, func(t *testing.T) { tryBlock(t, page, b, saved, retail) })
			}
		})
	}
	for _, list := range []map[blockStart]string{notRun, excerpts} {
		for start := range list {
			begins := func(text string) bool { return start.matches(start.page, text) }
			inBlock := func(b block) bool { return begins(b.text) || slices.ContainsFunc(commandsOf(b.text), begins) }
			if !slices.ContainsFunc(pages[start.page], inBlock) {
				t.Errorf("%s no longer has %q", start.page, start.words)
			}
		}
	}
}

func tryBlock(t *testing.T, page string, b block, saved files, retail func(*testing.T) string) {
	r, excerptOf := newReader(t, page), lookUp(excerpts, page, b.text)
	if (page == "README" || page == "hints") && (b.language == "sql" || excerptOf != "") {
		r.linkWarehouse(retail(t))
		b.flags += " --database retail --threads 2" // as on the machine that the figures come from
	}
	r.runPrelude()
	writeFiles(t, r.dir, saved)
	switch {
	case b.language == "sh":
		runShell(r, page, b)
	case lookUp(notRun, page, b.text) != "":
		t.Skip(lookUp(notRun, page, b.text))
	case b.language == "sql":
		writeFiles(t, r.dir, files{"example.sql": b.text})
		r.expect(withTestData+b.flags+` -e "$(cat example.sql)"`, b.output)
	case b.language == "python":
		skipUnlessHeavy(t)
		writeFiles(t, r.dir, files{"example.py": b.text})
		r.expect("gsql submit example.py", b.output)
	case b.language == "go" && b.output == "":
		findInSources(t, b.text, goSources[page])
	case excerptOf != "":
		if got := r.run(excerptOf); !strings.Contains(got, b.text) {
			t.Errorf("%s prints\n%s\nand the page has\n%s", excerptOf, got, b.text)
		}
	default:
		t.Errorf("nothing runs this block. Give it a language, or list it in excerpts or notRun:\n%s", b.text)
	}
}

// runShell runs a block that uses go as one script in the clone, and any other command by command in the reader's folder.
func runShell(r *reader, page string, b block) {
	commands := commandsOf(b.text)
	inClone := slices.ContainsFunc(commands, func(command string) bool { return regexp.MustCompile(`^(\w+=\S+ )?go `).MatchString(command) })
	commands = slices.DeleteFunc(commands, func(command string) bool { return lookUp(notRun, page, command) != "" })
	if b.output != "" {
		r.t.Errorf("a shell's output belongs in a console block:\n%s", b.output)
	}
	if inClone {
		runInClone(r.t, strings.Join(commands, "\n"))
		return
	}
	for _, command := range commands {
		if strings.HasPrefix(command, "gsql submit") {
			skipUnlessHeavy(r.t)
		}
		r.run(command)
	}
}

func findInSources(t *testing.T, example string, sources []string) {
	t.Helper()
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	for _, source := range sources {
		text, err := os.ReadFile(path.Join(projectRoot, source))
		check(t, err)
		if strings.Contains(words(string(text)), words(example)) {
			return
		}
	}
	t.Errorf("none of %v has\n%s", sources, example)
}
