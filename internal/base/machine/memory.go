// Package machine finds out what the system lets this process use.
package machine

import (
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

// DefaultMemoryLimit returns 60% of the least that the machine, the container and ulimit allow.
func DefaultMemoryLimit() int64 { return int64(min(installed(), roomUnderUlimit()) / 10 * 6) }

var installed = sync.OnceValue(func() uint64 {
	total, err := memlimit.FromSystem()
	if err != nil {
		total = 4 << 30
	}
	if container, err := memlimit.FromCgroup(); err == nil {
		total = min(total, container)
	}
	return total
})
