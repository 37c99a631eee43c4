package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/catalog/settings"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/internal/expr"
	advice "github.com/gsql/gsql/internal/frontend/check"
	"github.com/gsql/gsql/internal/frontend/output"
	"github.com/gsql/gsql/internal/frontend/shell"
	"github.com/gsql/gsql/internal/value/types"
)

// errFindings ends gsql check with a failure that has already been explained.
var errFindings = errors.New("there are findings")

// parseCheck tests the scripts and flags of gsql check, which ignores SPARK_REMOTE.
func (c *config) parseCheck(f *pflag.FlagSet) error {
	c.remote = ""
	isNoFile := func(s script) bool { return s.path == "" || s.path == stdinPath }
	switch {
	case c.help:
		return nil
	case len(c.scripts) == 0:
		return errors.New("gsql check needs a script")
	case c.fix && slices.ContainsFunc(c.scripts, isNoFile):
		return errors.New("--fix changes files, so it cannot take -e or stdin")
	case c.print.Format != output.Table && c.print.Format != output.JSONL:
		return errors.New("gsql check prints text, or with --format jsonl or sarif")
	case f.Changed("remote") || f.Changed("profile"):
		return errors.New("gsql check plans on local files and runs nothing, so it takes neither --remote nor --profile")
	}
	return nil
}

// readAll reads each script once, however often and by whatever names it is given.
func readAll(list []script) (files []*advice.File, scripts []advice.Script, err error) {
	for i, s := range list {
		if slices.ContainsFunc(list[:i], func(earlier script) bool { return sameFile(earlier.path, s.path) }) {
			continue
		}
		file, err := s.read()
		if err != nil {
			return nil, nil, err
		}
		files = append(files, file)
		scripts = append(scripts, file.Script)
	}
	return files, scripts, nil
}

func (c *config) checkOptions() (o advice.Options, err error) {
	o = advice.Options{
		Conf:   c.session.Conf,
		Params: expr.Params{Named: map[string]*expr.Literal{}},
		Expand: func(src *gsql.Source, set *settings.Settings) (*gsql.Source, error) {
			return shell.Expand(src, set, c.variables)
		},
	}
	if o.Session, err = c.sessionOptions(); err != nil {
		return o, err
	}
	for name, value := range c.params {
		o.Params.Named[name] = expr.Text(value)
	}
	_, o.Prelude, err = readAll(c.inits)
	if c.database != "" {
		o.Prelude = slices.Insert(o.Prelude, 0, advice.Script{Text: "USE " + types.QuoteName(c.database)})
	}
	return o, err
}

func runCheck(ctx context.Context, c *config, console *shell.Console) error {
	options, err := c.checkOptions()
	if err != nil {
		return err
	}
	files, scripts, err := readAll(c.scripts)
	if err != nil {
		return err
	}
	var findings []advice.Finding
	if c.fix {
		findings, err = fixFiles(ctx, files, scripts, options, console)
	} else {
		findings, err = advice.Run(ctx, scripts, options)
	}
	if err == nil && c.sarif {
		err = advice.WriteSARIF(console, findings)
	}
	if err != nil || len(findings) == 0 {
		return err
	}
	return cmp.Or(printFindings(findings, c, console), errFindings)
}

func fixFiles(
	ctx context.Context, files []*advice.File, scripts []advice.Script, o advice.Options, console *shell.Console,
) ([]advice.Finding, error) {
	outcome, err := advice.Fix(ctx, scripts, o)
	if err != nil {
		return nil, err
	}
	for i, file := range files {
		if text := outcome.Scripts[i].Text; text != file.Text {
			if err := file.Save(text); err != nil {
				return nil, err
			}
		}
		for _, change := range outcome.Changes {
			if change.File == file.Name {
				console.Note(fmt.Sprintf("%s:%d: fixed [%s]: %s is now %s", file.Name, change.Line, change.Rule, change.Old, change.New))
			}
		}
		if slices.ContainsFunc(outcome.Remaining, func(f advice.Finding) bool { return f.File == file.Name && f.Err != nil }) {
			console.Note(file.Name + " has an error, so it is left as it is.")
		}
	}
	return outcome.Remaining, nil
}

func printFindings(findings []advice.Finding, c *config, console *shell.Console) (err error) {
	for _, f := range findings {
		if f.Err != nil {
			console.Error(f.Err)
		}
		if c.print.Format == output.JSONL {
			err = f.WriteJSON(console)
		} else if f.Err == nil && !c.sarif {
			err = f.WriteText(console)
		}
		if err != nil {
			return err
		}
	}
	summary := units.Count(float64(len(findings)), "finding") + "."
	if !c.fix && slices.ContainsFunc(findings, advice.Finding.Fixable) {
		summary += " gsql check --fix writes the hints that it is sure of."
	}
	if !c.silent && c.print.Format != output.JSONL {
		console.Note(summary)
	}
	return nil
}
