package machine

import "runtime"

// GrowStack gives a new goroutine the stack that planning or a pipeline takes. That costs little while
// the stack is nearly empty, where each later doubling would copy and adjust every frame.
//
//go:noinline
func GrowStack() {
	var frame [24 << 10]byte
	runtime.KeepAlive(&frame)
}
