// Package interrupt lets a caller stop waiting for work that cannot be stopped.
package interrupt

import (
	"context"

	"github.com/gsql/gsql/internal/base/machine"
	"github.com/gsql/gsql/internal/base/sqlerr"
)

// Do returns what work returns, or its panic as an error. If ctx ends first it returns
// at once and leaves work to finish alone, so work must change nothing that others use.
func Do[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var result T
	var err error
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer sqlerr.Recover(&err)
		machine.GrowStack()
		result, err = work()
	}()
	select {
	case <-done:
		return result, err
	case <-ctx.Done():
		return *new(T), ctx.Err()
	}
}
