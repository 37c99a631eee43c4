package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/frontend/output"
	"github.com/gsql/gsql/internal/session"
	"github.com/gsql/gsql/internal/storage/store"
)

const usage = `gsql runs Spark SQL on local files and S3.

Usage:
  gsql [flags]               the REPL on a terminal; otherwise a script from stdin
  gsql [flags] FILE.sql...   runs the scripts in order; - is stdin
  gsql [flags] -e 'SQL'
  gsql check [--fix] FILE.sql...
                             reports what would be wasteful on Spark, and runs nothing
  gsql sizes [TABLE...]      prints the sizes of tables, for gsql check -i
  gsql submit [flags] [JOB.py | -m MODULE] [ARG...]
                             runs a PySpark program, or without one, a Python shell
  gsql serve [flags]         serves Spark Connect, and prints the address

Flags:
`

const maxThreads = 1024

// config is the command line, parsed.
type config struct {
	command           string // one of the subcommands, or empty
	session           gsql.Options
	print             output.Options
	inits, scripts    []script
	variables, params map[string]string
	database, remote  string
	silent            bool
	help, version     bool
	fix, sarif        bool     // of gsql check
	tables            []string // of gsql sizes
	profile           string
	completion        string // the script
	serving           serving
}

func (c *config) flags() *pflag.FlagSet {
	f := pflag.NewFlagSet("gsql", pflag.ContinueOnError)
	f.SortFlags = false
	f.SetOutput(io.Discard)
	f.FuncP("execute", "e", "run this `SQL`", func(text string) error {
		c.scripts = append(c.scripts, script{text: text})
		return nil
	})
	f.FuncP("file", "f", "run the script in `FILE`", addFile(&c.scripts))
	f.FuncP("init", "i", "run the script in `FILE` first, also before the REPL", addFile(&c.inits))
	f.Func("format", "print as `NAME`: table (default), line, csv, tsv or jsonl; with check, also sarif", func(name string) (err error) {
		if c.sarif = strings.EqualFold(name, "sarif"); !c.sarif {
			c.print.Format, err = output.ParseFormat(name)
		}
		return err
	})
	f.BoolVar(&c.print.Verbatim, "verbatim", false, "put no ' before csv and tsv text that looks like a formula")
	f.Func("conf", "as SET `KEY=VALUE`", addPair(c.session.Conf))
	f.Func("hiveconf", "the same as --conf `KEY=VALUE`", addPair(c.session.Conf))
	f.FuncP("define", "d", "`NAME=VALUE` is the text for ${NAME}", addPair(c.variables))
	f.Func("hivevar", "the same as -d `NAME=VALUE`", addPair(c.variables))
	f.Func("param", "`NAME=VALUE` is a string for :NAME, never parsed as SQL", addPair(c.params))
	f.StringVar(&c.database, "database", "", "start in the database `NAME`")
	f.StringVar(&c.session.Warehouse, "warehouse", "", "keep tables in `DIR` (default ./gsql-warehouse)")
	f.Func("mount", "`PREFIX=DIR` keeps the paths under PREFIX, such as s3://bucket, in DIR", func(pair string) error {
		return store.AddMount(c.session.Mounts, pair)
	})
	f.IntVar(&c.session.Threads, "threads", 0, "use `N` workers (default: one per core)")
	f.Func("memory-limit", "spill above `SIZE`, such as 2g (default: 60% of memory)", func(size string) (err error) {
		c.session.MemoryLimit, err = units.ParseMemory(size)
		return err
	})
	f.StringVar(&c.session.TempDir, "temp-dir", "", "spill to `DIR` (default: the system's)")
	f.BoolVar(&c.session.StrictHints, "strict-hints", false, "make a hint that is not applied an error")
	f.Func("profile", "write the measured plans as one page to `FILE.html`", c.setProfile)
	f.BoolVar(&c.fix, "fix", false, "with check: add and correct hints in the scripts")
	f.StringVar(&c.remote, "remote", "", "run on the Spark cluster at `sc://HOST:PORT` (or $SPARK_REMOTE)")
	c.serving.addFlags(f)
	f.BoolVarP(&c.silent, "silent", "S", false, "print no banner, progress or timings")
	f.Func("completion", "print a script that completes flags in `SHELL`: bash, zsh or fish", func(shell string) (err error) {
		c.completion, err = completion(shell)
		return err
	})
	f.BoolVarP(&c.help, "help", "h", false, "print this help")
	f.BoolVar(&c.version, "version", false, "print the version")
	return f
}

func newConfig() *config {
	return &config{
		session:   gsql.Options{Conf: map[string]string{}, Mounts: map[string]string{}},
		print:     output.Options{Format: output.Table},
		variables: map[string]string{},
		params:    map[string]string{},
	}
}

func help() string { return usage + newConfig().flags().FlagUsages() }

func parseArgs(args []string) (*config, error) {
	c := newConfig()
	f := c.flags()
	// Parsing stops at each file name, so that files and -e keep their order.
	f.SetInterspersed(false)
	for len(args) > 0 {
		if err := f.Parse(args); err != nil {
			return nil, err
		}
		files := f.Args()
		if len(files) > 0 && len(c.scripts) == 0 && f.ArgsLenAtDash() < 0 && (files[0] == "serve" || files[0] == "submit") {
			return c, c.parseServing(f, files[0], files[1:])
		}
		if f.ArgsLenAtDash() < 0 {
			files = files[:min(len(files), 1)]
		}
		for _, path := range files {
			if err := addFile(&c.scripts)(path); err != nil {
				return nil, err
			}
		}
		args = f.Args()[len(files):]
	}
	if !f.Changed("remote") {
		c.remote = os.Getenv("SPARK_REMOTE")
	}
	if err := c.takeCommand(f); err != nil {
		return nil, err
	}
	return c, c.validate(f)
}

// takeCommand notes whether the first name on the command line is check or sizes. A name after -f is always a file's.
func (c *config) takeCommand(f *pflag.FlagSet) error {
	if len(c.scripts) == 0 || f.Changed("file") {
		return nil
	}
	switch name := c.scripts[0].path; name {
	case "check":
		c.command, c.scripts = name, c.scripts[1:]
		return c.parseCheck(f)
	case "sizes":
		c.command, c.scripts = name, c.scripts[1:]
		return c.parseSizes(f)
	}
	return nil
}

// validate tests what holds for every command.
func (c *config) validate(f *pflag.FlagSet) error {
	for _, own := range [][]string{ // a command, and the flags that only it takes
		{"serve", "listen", "tls-cert", "tls-key", "idle-timeout"}, {"submit", "check", "module"}, {"check", "fix"},
	} {
		if i := slices.IndexFunc(own[1:], f.Changed); i >= 0 && own[0] != c.command {
			return fmt.Errorf("--%s goes with gsql %s", own[i+1], own[0])
		}
	}
	if c.sarif && c.command != "check" {
		return errors.New("--format sarif goes with gsql check")
	}
	if n := c.session.Threads; f.Changed("threads") && (n < 1 || n > maxThreads) {
		return fmt.Errorf("--threads must be from 1 to %d", maxThreads)
	}
	if info, err := os.Stat(c.session.TempDir); err == nil && !info.IsDir() {
		return fmt.Errorf("--temp-dir %s is not a folder", c.session.TempDir)
	}
	for _, local := range []string{"warehouse", "mount", "threads", "memory-limit", "temp-dir"} {
		if c.remote != "" && f.Changed(local) {
			return fmt.Errorf("--%s has no meaning on a cluster (--remote or SPARK_REMOTE)", local)
		}
	}
	return c.checkProfile()
}

func addFile(list *[]script) func(string) error {
	return func(path string) error {
		if path == "" {
			return errors.New("a file name is empty")
		}
		*list = append(*list, script{path: path})
		return nil
	}
}

func addPair(pairs map[string]string) func(string) error {
	return func(pair string) error {
		name, value, ok := strings.Cut(pair, "=")
		name = strings.TrimSpace(name)
		if !ok || name == "" {
			return errors.New("it needs a name, an equals sign and a value")
		}
		pairs[name] = value
		return nil
	}
}

// sessionOptions are for the commands that make sessions without the Go API.
func (c *config) sessionOptions() (session.Options, error) {
	o := c.session
	mounts, err := store.NewMounts(o.Mounts)
	return session.Options{
		Warehouse: o.Warehouse, TempDir: o.TempDir, Mounts: mounts, Threads: o.Threads,
		MemoryLimit: cmp.Or(o.MemoryLimit, gsql.DefaultMemoryLimit()), StrictHints: o.StrictHints, Measure: o.Measure,
	}, err
}
