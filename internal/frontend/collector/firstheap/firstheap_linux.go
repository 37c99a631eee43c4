//go:build amd64 || arm64

package firstheap

import (
	"syscall"
	"unsafe"
)

const (
	// stackSize is the power of two that Go gives a stack with the frame of growStack.
	stackSize = 16 << 20
	// regionSize is that of the pieces in which Go maps its heap.
	regionSize = 4 << 20
)

// growStack has a large frame, and does not touch it.
func growStack()

// Advice holds only for memory that is mapped, and Go maps its heap as it needs it. A
// stack is the one way to have it map more and get that back without a collection.
func init() {
	tops := make(chan uintptr)
	go func() {
		growStack()
		var top byte
		tops <- uintptr(unsafe.Pointer(&top))
	}()
	end := (<-tops + regionSize - 1) &^ (regionSize - 1)
	const size = stackSize + 2*regionSize
	// Advice changes no byte, and without it gsql is only slower.
	_, _, _ = syscall.RawSyscall(syscall.SYS_MADVISE, end-size, size, syscall.MADV_HUGEPAGE)
}
