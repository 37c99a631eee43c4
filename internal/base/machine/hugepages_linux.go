package machine

import (
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	// regionBits is the size of the pieces in which Go maps its heap. Each is two huge pages.
	regionBits = 22
	// smallestAdvised is where buffers start to be what makes the heap grow.
	smallestAdvised = 2 << 10
)

// advised remembers some regions, to spare system calls.
var advised [1024]atomic.Uintptr

// AdviseHugePages spares a large buffer, and those that come to lie beside it, most of their page
// faults and TLB misses. Many systems give huge pages only on request, and Go never asks.
func AdviseHugePages[T any](buffer []T) {
	var element T
	if size := uintptr(cap(buffer)) * unsafe.Sizeof(element); size >= smallestAdvised {
		advise(uintptr(unsafe.Pointer(unsafe.SliceData(buffer))), size)
	}
}

func advise(start, size uintptr) {
	first, last := start>>regionBits, (start+size-1)>>regionBits
	isNew := false
	for region := first; region <= last; region++ {
		if known := &advised[region%uintptr(len(advised))]; known.Load() != region {
			known.Store(region)
			isNew = true
		}
	}
	if isNew {
		// Advice changes no byte, and without it gsql is only slower.
		_, _, _ = unix.Syscall(unix.SYS_MADVISE, first<<regionBits, (last-first+1)<<regionBits, unix.MADV_HUGEPAGE)
	}
}
