//go:build !windows

package spool

import (
	"errors"
	"os"
)

// createNameless returns a private file that is gone once it is closed, even if the process is killed.
func createNameless(dir string) (*os.File, error) {
	file, err := os.CreateTemp(dir, "gsql-spill-")
	if err != nil {
		return nil, err
	}
	if err := os.Remove(file.Name()); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}
