//go:build !linux

package store

import "os"

// readCached reads nothing, as only Linux has a read that never waits.
func readCached(*os.File, []byte, int64) int { return 0 }
