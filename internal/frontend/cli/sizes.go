package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"github.com/gsql/gsql/internal/frontend/shell"
)

// takeSizes notes whether the first name on the command line is sizes, after which the names are those of tables.
func (c *config) takeSizes(f *pflag.FlagSet) error {
	c.sizing = len(c.scripts) > 0 && c.scripts[0].path == "sizes" && !f.Changed("file")
	if !c.sizing {
		return nil
	}
	if f.Changed("execute") || f.Changed("profile") || f.Changed("format") {
		return errors.New("gsql sizes takes the names of tables, and none of -e, --profile and --format")
	}
	for _, name := range c.scripts[1:] {
		c.tables = append(c.tables, name.path)
	}
	c.scripts = nil
	return nil
}

func runSizes(ctx context.Context, c *config, engine shell.Engine, sh *shell.Shell, console *shell.Console) error {
	for _, s := range c.inits {
		if err := s.run(ctx, sh); err != nil {
			return err
		}
	}
	script, err := engine.Sizes(ctx, c.tables...)
	if err != nil {
		return err
	}
	if script == "" {
		return errors.New("there is no table to measure")
	}
	_, err = io.WriteString(console, script)
	return err
}
