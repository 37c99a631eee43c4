package shell

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gsql/gsql"
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/base/units"
	"github.com/gsql/gsql/sql"
)

const (
	maxScriptBytes = 4 * sql.MaxStatementBytes
	// eagerBytes bounds the text that is searched again and again for the end of a statement.
	eagerBytes = 256 << 10
)

// ErrExit ends a script that says exit or quit, as spark-sql allows. It is no failure.
var ErrExit = errors.New("exit")

// RunFile runs the script in a file.
func (s *Shell) RunFile(ctx context.Context, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return fmt.Errorf("cannot read the script: %w", err)
	}
	err = s.RunScript(ctx, path, file)
	// The name alone does not tell: a Python notebook runs as far as its cells are SQL.
	if failure, ok := errors.AsType[*sqlerr.Error](err); ok && strings.HasSuffix(path, ".py") && !failure.Pos.InNotebook() {
		failure.Suggestion = "To run a PySpark program, use gsql submit."
	}
	return errors.Join(err, file.Close())
}

// RunScript runs statements until the first error. It does not wait for the end of r,
// so a program can send a statement and read the answer before it sends the next.
func (s *Shell) RunScript(ctx context.Context, name string, r io.Reader) error {
	in := transform.NewReader(cancellable(ctx, r), unicode.BOMOverride(transform.Nop))
	var pending []byte
	chunk := make([]byte, 4096)
	lines := 0
	for {
		n, err := in.Read(chunk)
		pending = append(pending, chunk[:n]...)
		switch {
		case errors.Is(err, io.EOF):
			return s.runText(ctx, name, string(pending), lines)
		case err != nil:
			return fmt.Errorf("cannot read the script: %w", err)
		case len(pending) > maxScriptBytes:
			return sqlerr.FailedToParseTooComplex.New("The script %s is longer than %s.", name, units.Bytes(maxScriptBytes)).
				Suggest("Split it up, or move its data to a file.")
		case len(pending) <= eagerBytes && bytes.HasSuffix(pending, []byte{'\n'}) && isReady(string(pending)):
			if err := s.runText(ctx, name, string(pending), lines); err != nil {
				return err
			}
			lines += bytes.Count(pending, []byte{'\n'})
			pending = pending[:0]
		}
	}
}

// isReady reports whether text can run before the rest of its script has come. A notebook is split as a whole.
func isReady(text string) bool { return !sql.IsNotebook(text) && sql.Complete(text) }

// cancellable returns a reader of r that stops waiting when ctx ends.
func cancellable(ctx context.Context, r io.Reader) io.Reader {
	out, in := io.Pipe()
	context.AfterFunc(ctx, func() { in.CloseWithError(ctx.Err()) })
	go func() {
		_, err := io.Copy(in, r)
		in.CloseWithError(err)
	}()
	return out
}

func (s *Shell) runText(ctx context.Context, name, text string, linesBefore int) error {
	for src := range gsql.Split(name, strings.ReplaceAll(text, "\r\n", "\n")) {
		src.LinesBefore += linesBefore
		if sql.IsExit(src.Text) {
			return ErrExit
		}
		isCell, err := s.notebooks.Run(src, func(path string) error { return s.RunFile(ctx, path) })
		if !isCell {
			err = s.Run(ctx, src)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
