package hashtable

// warmRegions starts to fetch the hashes' slots, so that their cache misses overlap.
//
//go:noescape
func warmRegions(regions []slots, hashes []uint64)
