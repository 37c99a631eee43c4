package collector

import (
	"math"
	"runtime/debug"
	"testing"
)

func TestTuneLeavesThePaceToGOGC(t *testing.T) {
	t.Setenv("GOGC", "77")
	before := debug.SetGCPercent(77)
	Tune(math.MaxInt64)
	if got := debug.SetGCPercent(before); got != 77 {
		t.Errorf("the collector runs at %d%%", got)
	}
}
