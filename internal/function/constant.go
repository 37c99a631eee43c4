package function

import "github.com/gsql/gsql/internal/vector"

// ConstantText is the kernel constructor of a function that gives s for every row.
func ConstantText(s string) func() Kernel {
	return Shared(func(out *vector.Vector, _ []*vector.Vector, n int) error {
		for range n {
			out.AppendText(s)
		}
		return nil
	})
}
