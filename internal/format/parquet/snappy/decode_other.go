//go:build !amd64

package snappy

// decodeSome decodes nothing here, which leaves the whole block to the library.
func decodeSome(_, _ []byte, start int) (end, used int) { return start, 0 }
