package parquet

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/gsql/gsql/internal/base/sqlerr"
)

// The classes of error for damage.
var (
	inFooter = sqlerr.FailedReadFileCannotReadFileFooter
	inPages  = sqlerr.FailedReadFile
)

// failure is the one value that the package panics with. The decoders check their input at every step, and
// returning errors from there would cost the inner loops their inlining. Each entry to them defers catch.
type failure struct{ error }

// damage is an error that says what is wrong with a malformed file.
type damage string

func (d damage) Error() string { return string(d) }

const (
	cutOff     damage = "its data ends too soon"
	longNumber damage = "a number is too long"
)

func require(ok bool, otherwise damage) {
	if !ok {
		panic(failure{otherwise})
	}
}

func must(err error) {
	if err != nil {
		panic(failure{err})
	}
}

// catch, when deferred, turns a failure into an error.
func catch(err *error) {
	switch cause := recover().(type) {
	case nil:
	case failure:
		*err = cause.error
	default:
		panic(cause) // a bug
	}
}

// nameFile, when deferred before catch, makes an error tell which file it is about.
func nameFile(err *error, path string, class *sqlerr.Class) {
	if *err != nil {
		*err = readError(*err, path, class)
	}
}

func readError(cause error, path string, class *sqlerr.Class) error {
	if e, ok := errors.AsType[*sqlerr.Error](cause); ok {
		named := *e
		named.Message = "Cannot read " + path + ". " + e.Message
		return &named
	}
	if errors.Is(cause, context.Canceled) || errors.Is(cause, context.DeadlineExceeded) {
		return cause
	}
	if errors.Is(cause, fs.ErrNotExist) {
		return sqlerr.FailedReadFileFileNotExist.New("The file %s no longer exists.", path)
	}
	if e, ok := errors.AsType[*fs.PathError](cause); ok {
		return class.New("Cannot read %s: %w.", path, e.Err)
	}
	if errors.Is(cause, io.EOF) || errors.Is(cause, io.ErrUnexpectedEOF) {
		cause = cutOff
	}
	return class.New("%s is damaged or is not a Parquet file: %w.", path, cause)
}
