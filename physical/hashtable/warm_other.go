//go:build !amd64

package hashtable

import "runtime"

// warmRegions reads the hashes' slots in a loop without branches, so that their cache misses overlap.
func warmRegions(regions []slots, hashes []uint64) {
	var sum uint32
	for _, hash := range hashes {
		region := regions[regionOf(hash, regions)]
		sum += region[region.home(hash)].value
	}
	runtime.KeepAlive(sum)
}
