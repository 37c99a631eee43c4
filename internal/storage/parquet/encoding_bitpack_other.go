//go:build !amd64

package parquet

func unpack(dst []uint32, src []byte, first, width int) uint32 {
	return unpackGo(dst, src, first, width)
}

func spread(dst, src []uint32, nulls []bool) { spreadGo(dst, src, nulls) }

func unpackBits(dst, src []byte, flip byte) { unpackBitsGo(dst, src, flip) }

func expandRuns(dst []uint32, in []byte, size int) (filled, used int, largest uint32) {
	return expandRunsGo(dst, in, size)
}
