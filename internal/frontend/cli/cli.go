// Package cli is the gsql command: its flags, signals and exit status.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"syscall"

	"golang.org/x/term"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/base/machine"
	"github.com/gsql/gsql/internal/frontend/collector"
	"github.com/gsql/gsql/internal/frontend/output"
	"github.com/gsql/gsql/internal/frontend/remote"
	"github.com/gsql/gsql/internal/frontend/repl"
	"github.com/gsql/gsql/internal/frontend/shell"
	"github.com/gsql/gsql/internal/function/library"
	"github.com/gsql/gsql/internal/value/types"
)

// The exit statuses. The last two are what a shell reports for SIGINT and SIGPIPE.
const (
	exitOK          = 0
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
	exitClosedPipe  = 141
)

// Main runs the command and returns its exit status.
func Main(args []string) int {
	machine.GrowStack()
	go library.Prepare()
	// A write to a closed pipe must fail rather than kill, or spill files would stay.
	signal.Ignore(syscall.SIGPIPE)
	c, err := parseArgs(args)
	switch {
	case err != nil:
		fmt.Fprintf(os.Stderr, "gsql: %s\nTry 'gsql --help'.\n", output.Escape(remote.Redact(err.Error())))
		return exitUsage
	case c.help:
		fmt.Print(help())
		return exitOK
	case c.completion != "":
		fmt.Print(c.completion)
		return exitOK
	case c.version:
		fmt.Println(version())
		return exitOK
	}
	console := shell.NewConsole(os.Stdout, os.Stderr)
	var status exitStatus
	switch err := withCPUProfile(os.Getenv("GSQL_CPUPROFILE"), func() error { return run(c, console) }); {
	case err == nil:
		return exitOK
	case errors.As(err, &status):
		return int(status)
	case errors.Is(err, errFindings):
		return exitFailure
	case shell.IsClosedPipe(err):
		return exitClosedPipe
	case errors.Is(err, context.Canceled):
		console.Error(err)
		return exitInterrupted
	default:
		console.Error(err)
		return exitFailure
	}
}

func version() string {
	number := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		number = info.Main.Version
	}
	return "gsql " + number + " (Spark SQL 4.1)"
}

func withCPUProfile(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}

func run(c *config, console *shell.Console) (err error) {
	// The REPL outlives Ctrl-C, so that has a context of its own.
	alive, stop := shell.UntilSignal(context.Background(), syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if c.command == "submit" {
		return runSubmit(alive, c, console)
	}
	ctx, stopInterrupts := shell.UntilSignal(alive, os.Interrupt)
	defer stopInterrupts()
	switch c.command {
	case "serve":
		return runServe(ctx, c, console)
	case "check":
		return runCheck(ctx, c, console)
	}

	engine, err := connect(ctx, c)
	if err != nil {
		return err
	}
	if c.profile != "" {
		engine = &profiler{engine, newProfileFile(c)}
	}
	defer func() { err = errors.Join(err, engine.Close()) }()
	sh := shell.New(engine, console, shell.Options{Print: c.print, Variables: c.variables, Params: c.params, Silent: c.silent})

	if c.database != "" {
		if _, err := sh.Strings(ctx, "USE "+types.QuoteName(c.database)); err != nil {
			return err
		}
	}
	if c.command == "sizes" {
		return runSizes(ctx, c, engine, sh, console)
	}
	interactive := len(c.scripts) == 0 && term.IsTerminal(int(os.Stdin.Fd()))
	if len(c.scripts) == 0 && !interactive {
		c.scripts = []script{{path: stdinPath}}
	}
	for _, s := range append(c.inits, c.scripts...) {
		if err := s.run(ctx, sh); errors.Is(err, shell.ErrExit) {
			return nil
		} else if err != nil {
			return err
		}
	}
	if !interactive {
		return nil
	}
	stopInterrupts()
	if !c.silent {
		console.Note(banner(c))
	}
	return repl.Run(alive, sh)
}

func connect(ctx context.Context, c *config) (shell.Engine, error) {
	if c.remote != "" {
		return shell.Dial(ctx, c.remote, remote.Options{Conf: c.session.Conf, StrictHints: c.session.StrictHints})
	}
	if c.session.MemoryLimit == 0 {
		c.session.MemoryLimit = gsql.DefaultMemoryLimit()
	}
	collector.Tune(c.session.MemoryLimit)
	return shell.Open(c.session)
}

func banner(c *config) string {
	where := ""
	if c.remote != "" {
		server, _, _ := strings.Cut(c.remote, ";") // any of the parameters may be a credential
		where = " on " + strings.TrimSuffix(server, "/")
	}
	return version() + where + ". End a statement with ; or type .help"
}
