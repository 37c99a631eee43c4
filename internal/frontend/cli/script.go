package cli

import (
	"context"
	"os"
	"strings"

	advice "github.com/gsql/gsql/internal/frontend/check"
	"github.com/gsql/gsql/internal/frontend/shell"
)

// A script is a file, or else the text of -e.
type script struct{ path, text string }

const stdinPath = "-"

func (s script) run(ctx context.Context, sh *shell.Shell) error {
	switch s.path {
	case "":
		return sh.RunScript(ctx, "", strings.NewReader(s.text))
	case stdinPath:
		return sh.RunScript(ctx, "<stdin>", os.Stdin)
	}
	return sh.RunFile(ctx, s.path)
}

func (s script) read() (*advice.File, error) {
	switch s.path {
	case "":
		return advice.Read("<-e>", strings.NewReader(s.text))
	case stdinPath:
		return advice.Read("<stdin>", os.Stdin)
	}
	return advice.Open(s.path)
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
