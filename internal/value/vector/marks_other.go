//go:build !amd64

package vector

func gatherSomeMarks(_, _ []bool, _ []uint32) int { return 0 }
