package repl

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/frontend/output"
	"github.com/gsql/gsql/internal/frontend/shell"
	"github.com/gsql/gsql/internal/value/types"
)

type command struct {
	name, argument, purpose string
	run                     func(r *repl, ctx context.Context, argument string) error
}

func commands() []command {
	return []command{
		{".help", "", "show this list", (*repl).help},
		{".tables", "", "list the tables and views", (*repl).listTables},
		{".schema", "[TABLE]", "show the columns of one table, or of all", (*repl).showSchema},
		{".read", "FILE", "run a script", (*repl).readFile},
		{".edit", "", "change the statement in $EDITOR", (*repl).edit},
		{".output", "[FILE]", "send results to a file, or to the screen again", (*repl).setOutput},
		{".format", "[NAME]", "set or show the format: table, line, csv, tsv or jsonl", (*repl).setFormat},
		{".expanded", "on|off", "switch between table and line, which suits wide rows", (*repl).switchExpanded},
		{".fit", "on|off", "shorten tables to fit the terminal", (*repl).setFit},
		{".maxrows", "N", "show at most N rows of a fitted table", (*repl).setMaxRows},
		{".timer", "on|off", "show how long each statement takes", (*repl).setTimer},
		{".quit", "", "leave; so do exit, quit and Ctrl-D", func(*repl, context.Context, string) error { return shell.ErrExit }},
	}
}

func commandNames() (names []string) {
	for _, c := range commands() {
		names = append(names, c.name)
	}
	return names
}

// habits are what people type in spark-sql, psql and DuckDB.
var habits = map[string]string{
	"exit": ".quit", "quit": ".quit", ".exit": ".quit", ".q": ".quit", `\q`: ".quit",
	"help": ".help", `\?`: ".help", `\dt`: ".tables", `\d`: ".schema", `\i`: ".read", ".mode": ".format",
	`\e`: ".edit", `\o`: ".output", `\x`: ".expanded", `\timing`: ".timer",
}

// parseCommand reports whether line is for the REPL rather than SQL.
func parseCommand(line string) (c command, argument string, ok bool) {
	line = strings.TrimRight(strings.TrimSpace(line), "; ")
	name := line
	if end := strings.IndexFunc(line, unicode.IsSpace); end >= 0 {
		name, argument = line[:end], strings.TrimSpace(line[end:])
	}
	name = strings.ToLower(name)
	if habits[name] != "" {
		name = habits[name]
	}
	for _, c := range commands() {
		if c.name == name {
			return c, argument, true
		}
	}
	c.run = func(*repl, context.Context, string) error {
		if nearest := sqlerr.Nearest(name, commandNames()); nearest != "" {
			return fmt.Errorf("there is no command %s; did you mean %s?", name, nearest)
		}
		return fmt.Errorf("there is no command %s; .help lists them", name)
	}
	return c, "", strings.HasPrefix(name, ".") || strings.HasPrefix(name, `\`)
}

// isQuit reports whether line leaves even in the middle of a statement, where exit and quit may be names.
func isQuit(line string) bool {
	c, _, _ := parseCommand(line)
	return c.name == ".quit" && strings.ContainsAny(line, `.\`)
}

func (r *repl) help(context.Context, string) error {
	text := "End a statement with a semicolon. Tab completes, Up and Ctrl-R recall, Ctrl-C cancels.\n\n"
	for _, c := range commands() {
		text += fmt.Sprintf("%-16s %s\n", c.name+" "+c.argument, c.purpose)
	}
	_, err := fmt.Fprint(r.shell.Console, text)
	return err
}

// show prints all of the answer to a statement that a command stands for.
func (r *repl) show(ctx context.Context, statement string) error {
	defer func(timer bool) { r.shell.Timer = timer }(r.shell.Timer)
	r.shell.Timer = false
	r.shell.Print.MaxRows = 0
	return r.shell.Run(ctx, &gsql.Source{Text: statement})
}

func (r *repl) listTables(ctx context.Context, _ string) error { return r.show(ctx, "SHOW TABLES") }

func (r *repl) showSchema(ctx context.Context, table string) error {
	if table != "" {
		return r.show(ctx, "DESCRIBE TABLE "+table)
	}
	tables, err := tableNames(ctx, r.shell)
	for _, table := range tables {
		r.shell.Console.Note(table)
		// A view whose files are gone must not hide the tables after it.
		err := r.show(ctx, "DESCRIBE TABLE "+types.QuoteName(table))
		if ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			r.shell.Console.Error(err)
		}
	}
	return err
}

func (r *repl) readFile(ctx context.Context, path string) error {
	path = strings.Trim(path, `'"`)
	if path == "" {
		return errors.New(".read needs the name of a file")
	}
	return r.shell.RunFile(ctx, expandHome(path))
}

// expandHome does for ~/ what a shell would have done.
func expandHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

func (r *repl) setFormat(_ context.Context, name string) error {
	if name == "" {
		r.shell.Console.Note(string(r.shell.Print.Format))
		return nil
	}
	format, err := output.ParseFormat(name)
	if err == nil {
		r.shell.Print.Format = format
	}
	return err
}

func (r *repl) switchExpanded(_ context.Context, word string) error {
	expanded := r.shell.Print.Format == output.Line
	if err := setSwitch(&expanded, word); err != nil {
		return err
	}
	r.shell.Print.Format = output.Table
	if expanded {
		r.shell.Print.Format = output.Line
	}
	return nil
}

func (r *repl) setOutput(_ context.Context, path string) error {
	if strings.HasPrefix(path, "|") {
		return errors.New(".output takes a file, not a command")
	}
	return r.shell.Redirect(expandHome(strings.Trim(path, `'"`)))
}

func (r *repl) setMaxRows(_ context.Context, number string) error {
	n, err := strconv.Atoi(number)
	if err != nil || n < 1 || n > 10_000 {
		return errors.New(".maxrows needs a number from 1 to 10000; .fit off shows every row")
	}
	r.maxRows = n
	return nil
}

func (r *repl) setFit(_ context.Context, word string) error { return setSwitch(&r.fit, word) }

func (r *repl) setTimer(_ context.Context, word string) error { return setSwitch(&r.shell.Timer, word) }

// setSwitch flips the switch if there is no word.
func setSwitch(on *bool, word string) error {
	switch strings.ToLower(word) {
	case "":
		*on = !*on
	case "on":
		*on = true
	case "off":
		*on = false
	default:
		return errors.New("this command needs on or off")
	}
	return nil
}
