package session

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gsql/gsql/internal/base/machine"
	"github.com/gsql/gsql/physical/memory"
	"github.com/gsql/gsql/physical/threads"
)

// Pool is the threads and the memory that some sessions share.
type Pool struct {
	threads *threads.Pool
	memory  *memory.Pool
	kept    *atomic.Int64
}

// Kept counts the bytes of the rows that the sessions keep between statements, as in caches.
func (p *Pool) Kept() *atomic.Int64 { return p.kept }

var processPool = sync.OnceValue(func() *Pool {
	limit := machine.DefaultMemoryLimit()
	return &Pool{threads: threads.NewPool(runtime.GOMAXPROCS(0)), memory: memory.NewPool(limit), kept: new(atomic.Int64)}
})

// With returns a pool that has threads or memory of its own where the figure is not 0, and otherwise shares p's.
// A nil p stands for the pool of the whole process.
func (p *Pool) With(threadCount int, memoryLimit int64) *Pool {
	if p == nil {
		p = processPool()
	}
	derived := *p
	if threadCount > 0 {
		derived.threads = threads.NewPool(threadCount)
	}
	if memoryLimit > 0 {
		derived.memory, derived.kept = memory.NewPool(memoryLimit), new(atomic.Int64)
	}
	return &derived
}
