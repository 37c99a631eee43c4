package gsql_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// layers lists the folders from the bottom up. A package belongs to the nearest listed folder at or above it.
// It may import from that folder and from the lines before it, but not from another folder on its own line.
var layers = [][]string{
	{"internal/base"},
	{"internal/value"},
	{"stats"},
	{"internal/storage/store"},
	{"internal/storage/source"},
	{"internal/storage/textfile"},
	{"internal/storage/csv", "internal/storage/hivetext", "internal/storage/json", "internal/storage/parquet", "internal/storage/memory",
		"internal/storage/raw"},
	{"internal/storage/dataset"},
	{"internal/storage/delta"},
	{"internal/function"},
	{"internal/expr"},
	{"sql"},
	{"catalog"},
	{"logical"},
	{"optimizer"},
	{"physical"},
	{"internal/session"},
	{lowestFrontEnd, "internal/frontend/profile", "internal/frontend/notebook", "internal/frontend/sparkpb", "internal/frontend/python",
		"internal/frontend/collector"},
	{"internal/frontend/check", "internal/frontend/sizes"},
	{".", "internal/frontend/remote"},
	{"internal/frontend/shell", "sqldriver"},
	{"internal/frontend/repl", "internal/frontend/connect"},
	{"internal/frontend/cli"},
	{"cmd", "internal/release"},
}

const lowestFrontEnd = "internal/frontend/output"

// layerOf returns the listed folder that a package belongs to, and its line in layers.
func layerOf(t *testing.T, pkg string) (folder string, level int) {
	for level, folders := range slices.Backward(layers) {
		if i := slices.IndexFunc(folders, func(folder string) bool { return isUnder(pkg, folder) }); i >= 0 {
			return folders[i], level
		}
	}
	t.Fatalf("%s is in no layer", pkg)
	return "", 0
}

func isUnder(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func TestImportsFollowTheLayers(t *testing.T) {
	const module, tidb = "github.com/gsql/gsql", "github.com/pingcap/tidb/"
	for _, file := range productFiles() {
		folder, level := layerOf(t, path.Dir(file))
		for _, spec := range must(parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)).Imports {
			imported := must(strconv.Unquote(spec.Path.Value))
			if strings.HasPrefix(imported, tidb) && folder != "sql" {
				t.Errorf("%s imports %s, which only package sql may", file, imported)
			}
			if rest, ours := strings.CutPrefix(imported, module); ours {
				if other, otherLevel := layerOf(t, path.Join(".", rest)); other != folder && otherLevel >= level {
					t.Errorf("%s imports %s, which is not in a lower layer", file, imported)
				}
			}
		}
	}
}

// mayTouchFiles lists the folders and files below the front ends that may use the file system.
var mayTouchFiles = []string{
	"internal/storage/store",
	"catalog/internal/journal",
	"physical/spool",

	// It asks the kernel for the size of this process, which Linux gives only as /proc/self/statm.
	"internal/base/machine/ulimit_linux.go",

	// Only tests import these.
	"internal/session/slt",
	"internal/storage/textfile/texttest",
}

// harmless has, for each package that can reach the file system, the prefixes of the names in it that do not.
var harmless = map[string][]string{
	"os":                       {"Err", "Getenv", "LookupEnv", "Getpagesize", "Getpid", "PathError", "PathSeparator", "TempDir"},
	"syscall":                  {"Errno", "Getrlimit", "Rlimit", "RLIMIT_"},
	"golang.org/x/sys/unix":    {"Syscall", "SYS_MADVISE", "MADV_"}, // the SYS_ number says what a Syscall does
	"golang.org/x/sys/windows": nil,
	"io/ioutil":                nil,
	"os/exec":                  nil,

	"path/filepath": {
		"Abs", "Base", "Clean", "Dir", "Ext", "FromSlash", "Is", "Join", "Match", "Rel", "Separator", "Split", "ToSlash", "VolumeName",
	},
}

func TestOnlyTheStoreTheJournalAndSpillingTouchFiles(t *testing.T) {
	_, frontEnds := layerOf(t, lowestFrontEnd)
	for _, file := range productFiles() {
		_, level := layerOf(t, path.Dir(file))
		if level >= frontEnds || slices.ContainsFunc(mayTouchFiles, func(allowed string) bool { return isUnder(file, allowed) }) {
			continue
		}
		for _, use := range fileSystemUses(must(parser.ParseFile(token.NewFileSet(), file, nil, 0))) {
			t.Errorf("%s uses %s; go through internal/storage/store", file, use)
		}
	}
}

func TestFileSystemUsesAreFound(t *testing.T) {
	const text = `package p; import (system "os"; "path/filepath"); var _ = []any{system.Getenv, system.Stat, filepath.Join, filepath.Glob}`
	got := fileSystemUses(must(parser.ParseFile(token.NewFileSet(), "", text, 0)))
	if !slices.Equal(got, []string{"os.Stat", "path/filepath.Glob"}) {
		t.Errorf("got %v", got)
	}
}

// fileSystemUses returns the names that a file takes from the packages in harmless, other than those listed there.
func fileSystemUses(file *ast.File) (uses []string) {
	imports := map[string]string{} // by the name that the file uses
	for _, spec := range file.Imports {
		imported := must(strconv.Unquote(spec.Path.Value))
		name := path.Base(imported)
		if spec.Name != nil {
			name = spec.Name.Name
		}
		imports[name] = imported
	}
	for node := range ast.Preorder(file) {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		pkg := imports[types.ExprString(selector.X)]
		prefixes, watched := harmless[pkg]
		if watched && !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(selector.Sel.Name, prefix) }) {
			uses = append(uses, pkg+"."+selector.Sel.Name)
		}
	}
	return uses
}

// productFiles lists the Go files of every platform. Tests are left out, since they may drive a package from above.
func productFiles() (files []string) {
	check(filepath.WalkDir(".", func(file string, _ fs.DirEntry, err error) error {
		if file == "bench" { // a module of its own
			return fs.SkipDir
		}
		if strings.HasSuffix(file, ".go") && !strings.HasSuffix(file, "_test.go") {
			files = append(files, filepath.ToSlash(file))
		}
		return err
	}))
	return files
}
