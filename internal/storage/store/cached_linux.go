package store

import (
	"os"
	"unsafe"

	"golang.org/x/sys/unix"
)

// longestUnannounced keeps the collector from waiting long for a read.
const longestUnannounced = 1 << 20

// readCached fills the start of p with what the page cache has, and returns how much. It never waits for
// a disk, so Go need not be told. Go would hand the processor to another thread for each read, and take it back.
func readCached(f *os.File, p []byte, offset int64) (n int) {
	raw, err := f.SyscallConn()
	if err != nil || len(p) == 0 || offset < 0 {
		return 0
	}
	_ = raw.Control(func(fd uintptr) { // an ordinary read follows, and reports any error
		buffer := unix.Iovec{Base: &p[0]}
		buffer.SetLen(min(len(p), longestUnannounced))
		low, high := uintptr(offset), uintptr(offset>>32)
		read, _, errno := unix.RawSyscall6(unix.SYS_PREADV2, fd, uintptr(unsafe.Pointer(&buffer)), 1, low, high, unix.RWF_NOWAIT)
		if errno == 0 {
			n = int(read)
		}
	})
	return n
}
