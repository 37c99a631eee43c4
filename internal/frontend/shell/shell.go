// Package shell runs statements and scripts for a person: it fills in variables, prints
// results, and reports warnings, progress and timings. The REPL and the command share it.
package shell

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"time"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/frontend/notebook"
	"github.com/gsql/gsql/internal/frontend/output"
)

// Options are what the command line says about running statements.
type Options struct {
	Print output.Options
	// Variables are the text for ${NAME}, and Params the values of :NAME.
	Variables, Params map[string]string
	// Silent turns off progress and timings.
	Silent bool
}

// Shell runs statements one at a time. Its fields may change between them.
type Shell struct {
	Options
	Console *Console
	// Timer reports the time of each query and slow command, and with Interactive of every command.
	Timer, Interactive bool
	engine             Engine
	notebooks          notebook.Stack
	file               *os.File // that results go to, or nil
}

// New returns a shell that prints to console.
func New(engine Engine, console *Console, o Options) *Shell {
	o.Print.Terminal, o.Print.Color = console.out.terminal, console.out.color
	return &Shell{Options: o, Console: console, Timer: console.err.terminal && !o.Silent, engine: engine}
}

// UntilSignal returns a context that the first of the signals cancels. A second one kills the process.
func UntilSignal(ctx context.Context, signals ...os.Signal) (context.Context, context.CancelFunc) {
	ctx, stop := signal.NotifyContext(ctx, signals...)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// Run runs one statement and prints its result.
func (s *Shell) Run(ctx context.Context, src *gsql.Source) (err error) {
	defer func() {
		if err != nil && ctx.Err() != nil {
			err = ctx.Err()
		}
		err = sqlerr.WithPos(err, sqlerr.Pos{Source: src})
	}()
	defer sqlerr.Recover(&err)
	setting := func(key string) (string, bool, error) { return s.engine.Setting(ctx, key) }
	if src, err = expand(src, setting, s.Variables); err != nil {
		return err
	}
	if !s.Silent {
		s.Console.watch(s.engine.Progress)
		defer s.Console.hideProgress()
	}
	start := time.Now()
	result, err := s.engine.Query(ctx, src, s.Params)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, result.Close()) }()
	early := s.warn(result, 0)
	summary, err := result.Print(s.destination(ctx))
	s.warn(result, early)
	if err == nil {
		s.report(result, summary, time.Since(start))
	}
	return err
}

// warn prints the warnings after those already shown, and returns how many there are now.
func (s *Shell) warn(result Result, shown int) int {
	warnings := result.Warnings()
	for _, w := range warnings[min(shown, len(warnings)):] {
		s.Console.Warn(w)
	}
	return len(warnings)
}

func (s *Shell) report(result Result, summary output.Summary, took time.Duration) {
	if n := summary.GuardedCells; n > 0 {
		s.Console.Warn(gsql.Warning{Message: fmt.Sprintf(
			"An apostrophe was put before %s that a spreadsheet would run as a formula. --verbatim turns this off.",
			units.Count(float64(n), "cell"))})
	}
	if cuts := shortening(summary); cuts != "" {
		s.Console.Note("Shortened: " + cuts + ". .fit off shows everything.")
	}
	switch affected, isWrite := result.RowsAffected(); {
	case !s.Timer && isWrite && s.Interactive:
		s.Console.Note(units.Count(float64(affected), "row") + " affected")
	case !s.Timer:
	case isWrite && (s.Interactive || took >= time.Second):
		s.Console.Note(units.Count(float64(affected), "row") + " affected in " + units.Duration(took))
	case result.Schema().NumFields() > 0 && !result.IsPlan():
		s.Console.Note(units.Count(float64(summary.Rows), "row") + " in " + units.Duration(took))
	case s.Interactive || took >= time.Second:
		s.Console.Note("Done in " + units.Duration(took))
	}
}

func shortening(summary output.Summary) string {
	var cuts []string
	add := func(n int64, noun, fate string) {
		if n > 0 {
			cuts = append(cuts, units.Count(float64(n), noun)+" "+fate)
		}
	}
	add(summary.HiddenRows, "row", "hidden")
	add(summary.HiddenColumns, "column", "hidden")
	add(summary.CutCells, "cell", "cut")
	return strings.Join(cuts, ", ")
}

// Strings runs a statement of the shell's own, and returns its few rows as text.
func (s *Shell) Strings(ctx context.Context, statement string) ([][]string, error) {
	return textRows(ctx, s.engine, statement)
}

func textRows(ctx context.Context, engine Engine, statement string) ([][]string, error) {
	result, err := engine.Query(ctx, &gsql.Source{Text: statement}, nil)
	if err != nil {
		return nil, err
	}
	var rows [][]string
	for result.Next() {
		record := result.Record()
		for i := range int(record.NumRows()) {
			var row []string
			for _, column := range record.Columns() {
				row = append(row, strings.Clone(column.ValueStr(i)))
			}
			rows = append(rows, row)
		}
	}
	return rows, errors.Join(result.Err(), result.Close())
}
