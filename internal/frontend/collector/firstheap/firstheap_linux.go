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
	// usedSize is about what start-up and a small query allocate.
	usedSize = 7 << 20
	// populateWrite is MADV_POPULATE_WRITE, which package syscall lacks.
	populateWrite = 23
)

// next is where the heap goes on. A buffer of this size has pages of its own.
var next []byte

// growStack has a large frame, and does not touch it.
func growStack()

// Advice holds only for memory that is mapped, and Go maps its heap as it needs it. A
// stack is the one way to have it map more and get that back without a collection.
func init() {
	next = make([]byte, 40<<10)
	tops := make(chan uintptr)
	go func() {
		growStack()
		var top byte
		tops <- uintptr(unsafe.Pointer(&top))
	}()
	end := (<-tops + regionSize - 1) &^ (regionSize - 1)
	const size = stackSize + 2*regionSize
	advise(end-size, size, syscall.MADV_HUGEPAGE)
	// Another core is idle while the libraries initialise, and can take their page faults for them.
	go advise(uintptr(unsafe.Pointer(&next[0])), usedSize, populateWrite)
}

// Advice changes no byte, and without it gsql is only slower.
func advise(start, size, advice uintptr) {
	_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, start, size, advice)
}
