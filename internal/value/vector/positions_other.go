//go:build !amd64

package vector

func matchSome([]uint32, []bool, bool) (read, n int) { return 0, 0 }
