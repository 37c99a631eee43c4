// Package firstheap, when imported, puts the first megabytes of Go's heap on huge pages. That spares a short
// query half its page faults. It imports so little that Go initialises it before the libraries that fill them.
package firstheap
