package cli

import (
	"context"
	"errors"
	"io"

	"github.com/spf13/pflag"

	"github.com/gsql/gsql/internal/frontend/shell"
)

// parseSizes takes the names after gsql sizes for those of tables.
func (c *config) parseSizes(f *pflag.FlagSet) error {
	if f.Changed("execute") || f.Changed("profile") || f.Changed("format") {
		return errors.New("gsql sizes takes the names of tables, and none of -e, --profile and --format")
	}
	for _, name := range c.scripts {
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
