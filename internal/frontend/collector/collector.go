// Package collector sets up Go's garbage collector for the command. A library must leave its host's alone.
package collector

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/gsql/gsql/internal/base/machine"
	_ "github.com/gsql/gsql/internal/frontend/collector/firstheap" // its init is all it does
)

const (
	// quietHeap is the heap size below which collecting is not worth its time.
	quietHeap = 100 << 20
	// startUpGrowth is in percent, and puts the first collection beyond what start-up allocates.
	startUpGrowth = 150
	// leastGrowth is in percent. Large heaps are buffers without pointers, so collecting them costs less than touching new memory.
	leastGrowth = 25
	// smallestHeap is the heap that Go allows before its first collection, per 100 percent.
	smallestHeap = 4 << 20
	// smallestLimit keeps a tiny --memory-limit from making the collector run without pause.
	smallestLimit = 64 << 20
)

// Libraries allocate enough while they initialise to start a collection, which would add a quarter to
// start-up. This package imports so little that Go initialises it before most of them.
func init() {
	runtime.MemProfileRate = 0
	if !isPacedByUser() {
		debug.SetGCPercent(startUpGrowth)
	}
	go machine.DefaultMemoryLimit() // which reads several files once, and is then at hand for Tune
}

// Tune prepares for running queries in this process, and makes limit bound all of it.
func Tune(limit int64) {
	debug.SetMemoryLimit(max(limit, smallestLimit))
	if !isPacedByUser() {
		pace(0)
	}
}

func isPacedByUser() bool { return os.Getenv("GOGC") != "" }

// pace lets the heap grow to quietHeap or by leastGrowth, and repeats after each collection.
func pace(live uint64) {
	debug.SetGCPercent(max(leastGrowth, int(100*quietHeap/max(live, smallestHeap))-100))
	runtime.AddCleanup(new(*byte), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
