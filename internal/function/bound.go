package function

import (
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// Bound is a function resolved for its argument types. Each worker calls one of
// the constructors for itself, so what they return may keep scratch buffers.
type Bound struct {
	// Args are the types that the binder casts the arguments to. A nil list or
	// element leaves them as they are.
	Args   []*types.Type
	Result *types.Type
	Traits Traits
	// MostValues, if not 0, bounds the distinct results, whatever the input.
	MostValues float64
	// RowsEach, if not 0, is how many rows a generator makes of one.
	RowsEach float64
	// Layout, if not empty, takes the place of the entry's Title, which does not see constants or WITHIN GROUP.
	Layout Layout
	// RowOffset is how far after the current row lies the one that a window function without a frame reads.
	RowOffset int
	// Replaced holds, by position, boxed values of the types in Args that take the place of constant arguments.
	Replaced map[int]any

	NewKernel       func() Kernel
	NewLambdaKernel func(lambdas []Lambda) Kernel // for a function with lambda arguments, in their order
	NewAccumulator  func() Accumulator
	NewWindowKernel func() WindowKernel

	// NewJointKernel, beside NewKernel, is for an infallible call whose second and last argument is constant.
	// Its kernel computes the calls for several such constants, and does once what they have in common.
	NewJointKernel func(constants []any) JointKernel
	// Prepared says that Bind has taken in every argument but the first, which is all that the kernel is given.
	Prepared bool

	TookIgnoreNulls, TookOrder bool
}

// Kernel appends n rows to out, which arrives empty, or makes it Borrow them.
// The arguments are flat, read-only and n rows long, constants too; a lambda's
// element is nil. A kernel sets the NULLs of out itself, and never fails on
// what lies under a NULL.
type Kernel = func(out *vector.Vector, args []*vector.Vector, n int) error

// JointKernel is a Kernel with a result for each of several constants.
type JointKernel = func(outs []*vector.Vector, arg *vector.Vector)

// Lambda evaluates a body once per element of the params, which have equal
// lengths. rows[i] is the kernel's row that element i belongs to, for the
// columns that the body uses. The result is flat and valid until the next call.
type Lambda func(params []*vector.Vector, rows []uint32) (*vector.Vector, error)

// Accumulator holds one aggregate's state for many groups, numbered from 0.
type Accumulator interface {
	// Grow makes sure that there are n groups. A new one has seen no rows.
	Grow(n int)
	// Update adds row i of the flat args to groups[i]. A nil groups means that
	// all n rows belong to group 0.
	Update(groups []uint32, args []*vector.Vector, n int) error
	// Merge adds group from[i] of other to group to[i], for each i in order, as if
	// its rows came after those seen so far. It leaves from[i] as it is and shares
	// no mutable memory with it. other has the same constructor, and may be the receiver.
	Merge(other Accumulator, from, to []uint32) error
	// Finish appends the results of groups [from, to) to out. More rows may
	// follow. Calls for disjoint ranges may run at the same time.
	Finish(out *vector.Vector, from, to int) error
	// Size returns the bytes held, in constant time.
	Size() int64
}
