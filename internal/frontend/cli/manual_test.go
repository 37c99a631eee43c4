//go:build unix

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

const projectRoot = "../../.."

var (
	// exampleBlock has the language, the example, and the name under which the reader is told to save it, if any.
	exampleBlock = regexp.MustCompile("(?ms)^```(sql|console|sh|go)\n(.*?)^```(?:\n\nSave it as `(\\S+)`)?")
	// shellCommand is a line that starts with gsql, and the indented ones that continue it.
	shellCommand  = regexp.MustCompile(`(?m)^gsql .*(\n +.*)*`)
	remoteAddress = regexp.MustCompile(`sc://\S+`)
)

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

// TestManual runs the examples of each page. They start from what docs/testdata has under the page's name.
// A test in examples/ runs the Python.
func TestManual(t *testing.T) {
	for page, text := range manual(t) {
		name := strings.TrimSuffix(path.Base(page), ".md")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			transcript, saved := newReader(t, name), files{}
			for _, block := range exampleBlock.FindAllStringSubmatch(text, -1) {
				if block[3] != "" {
					saved[block[3]] = block[2]
				}
				switch language, example := block[1], block[2]; language {
				case "sql":
					newReader(t, name).runSQL(example)
				case "sh":
					newReader(t, name).runCommands(example, saved)
				case "go":
					findInSources(t, example, goSources[name])
				default:
					transcript.replay(example)
				}
			}
		})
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

// reader is someone who follows a page, in a folder that has the examples.
type reader struct {
	t       *testing.T
	dir     string
	env     []string
	prelude string
}

func newReader(t *testing.T, page string) *reader {
	t.Helper()
	gsql := command(t)
	bin := t.TempDir()
	check(t, os.Symlink(gsql.Path, filepath.Join(bin, "gsql")))
	check(t, os.CopyFS(filepath.Join(gsql.Dir, "examples"), os.DirFS(projectRoot+"/examples")))
	prelude, err := os.ReadFile(projectRoot + "/docs/testdata/" + page + ".sql")
	if !errors.Is(err, fs.ErrNotExist) {
		check(t, err)
	}
	writeFiles(t, gsql.Dir, files{"job.sql": "SELECT 1", "sales.csv": "id,day,amount\n1,31/01/2024,9.50\n"})
	for _, folder := range []string{"acme", "testdata/raw", "testdata/mnt"} {
		check(t, os.MkdirAll(filepath.Join(gsql.Dir, folder), 0o700))
	}
	gsql.Env = append(gsql.Env, "PATH="+bin+":"+os.Getenv("PATH"), "AWS_EC2_METADATA_DISABLED=true", "AWS_ENDPOINT_URL=http://127.0.0.1:1")
	return &reader{t: t, dir: gsql.Dir, env: gsql.Env, prelude: string(prelude)}
}

// run returns what a command prints. Only the findings of gsql check may give it a status other than 0.
func (r *reader) run(line string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "sh", "-c", line)
	cmd.Dir, cmd.Env = r.dir, r.env
	printed, err := cmd.CombinedOutput()
	if err != nil && !regexp.MustCompile(`(?m)^\d+ findings?\.`).Match(printed) {
		r.t.Errorf("%s: %v\n%s", line, err, printed)
	}
	return string(printed)
}

const withTestData = "gsql --mount s3://acme=acme -d documents=documents "

func (r *reader) runPrelude() {
	r.t.Helper()
	writeFiles(r.t, r.dir, files{"prelude.sql": r.prelude})
	r.run(withTestData + "prelude.sql")
	r.run("find . -name '*00000.json' -exec touch -t 202401010000 {} +") // Delta tables get a past to travel to
}

func (r *reader) runSQL(example string) {
	r.t.Helper()
	r.runPrelude()
	writeFiles(r.t, r.dir, files{"example.sql": example})
	r.run(withTestData + "example.sql")
}

// runCommands runs those of gsql that need no Python. gsql serve stands in for every cluster.
func (r *reader) runCommands(example string, saved files) {
	r.t.Helper()
	r.runPrelude()
	writeFiles(r.t, r.dir, saved)
	if remoteAddress.MatchString(example) {
		example = remoteAddress.ReplaceAllLiteralString(example, "'"+r.serve()+"'")
	}
	for _, line := range shellCommand.FindAllString(example, -1) {
		if !strings.HasPrefix(line, "gsql submit") {
			r.run(line)
		}
	}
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

// replay runs each line that follows a $, and compares what it prints with the lines below. A … stands for the rest of a line.
func (r *reader) replay(example string) {
	r.t.Helper()
	for _, step := range strings.Split("\n"+strings.TrimSpace(example), "\n$ ")[1:] {
		line, shown, _ := strings.Cut(step, "\n")
		want := regexp.MustCompile(fmt.Sprintf(`\A%s\z`, strings.ReplaceAll(regexp.QuoteMeta(shown), "…", ".*")))
		if got := strings.TrimSpace(r.run(line)); !want.MatchString(got) {
			r.t.Errorf("%s prints\n%s\nand the page has\n%s", line, got, shown)
		}
	}
}

// TestManualLinks holds that each link leads to a file and a heading, and that the README leads to each page.
func TestManualLinks(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^)#:]*)#?([^):]*)\)`)
	pages := manual(t)
	for page, text := range pages {
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			if _, err := os.Stat(path.Join(projectRoot, target)); err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(pages[target]), anchor) {
				t.Errorf("%s: %s has no heading %s", page, target, anchor)
			}
		}
		if page != "README.md" && !strings.Contains(pages["README.md"], "("+page+")") {
			t.Errorf("the README has no link to %s", page)
		}
	}
}

// anchors returns the names that GitHub gives the headings of a page.
func anchors(text string) []string {
	punctuation := regexp.MustCompile(`[^\w -]`)
	var names []string
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}
