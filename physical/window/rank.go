package window

import (
	"github.com/gsql/gsql/internal/vector"
	"github.com/gsql/gsql/logical"
)

// place is where a group of peers lies in its partition.
type place struct {
	size     int // of the partition
	from, to int // rows before the group, and up to its end
	groups   int // before it
}

func (c *Calculator) rank(out *vector.Vector, f logical.WindowFunction) {
	out.Resize(c.rows.Len)
	peer := 0
	eachRange(c.partitions, func(from, to int) {
		for first := peer; int(c.peers[peer]) < to; peer++ {
			at := place{size: to - from, from: int(c.peers[peer]) - from, to: int(c.peers[peer+1]) - from, groups: peer - first}
			if f.Name == "percent_rank" || f.Name == "cume_dist" {
				at.share(vector.Values[float64](out)[from+at.from:from+at.to], f)
			} else {
				at.number(vector.Values[int32](out)[from+at.from:from+at.to], f)
			}
		}
	})
}

func (p place) share(out []float64, f logical.WindowFunction) {
	share := float64(p.to) / float64(p.size)
	if f.Name == "percent_rank" {
		share = float64(p.from) / float64(max(p.size-1, 1))
	}
	for i := range out {
		out[i] = share
	}
}

func (p place) number(out []int32, f logical.WindowFunction) {
	for i := range out {
		switch f.Name {
		case "row_number":
			out[i] = int32(p.from + i + 1)
		case "rank":
			out[i] = int32(p.from + 1)
		case "dense_rank":
			out[i] = int32(p.groups + 1)
		default:
			out[i] = int32(tile(p.from+i, p.size, int(f.N)) + 1)
		}
	}
}

// tile returns a row's bucket among n. The first size%n buckets have one row more.
func tile(row, size, n int) int {
	small, larger := size/n, size%n
	if row < larger*(small+1) {
		return row / (small + 1)
	}
	return larger + (row-larger*(small+1))/small
}
