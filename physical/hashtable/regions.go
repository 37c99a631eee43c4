package hashtable

import (
	"iter"
	"slices"

	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/physical/threads"
)

// blockRows is how many rows of a build side one task sorts into regions.
const blockRows = 4 * buildStep

// regionRows lists the rows of each region of an index, block by block, so that no region has to look at all.
type regionRows []struct{ ends, rows []uint32 }

// sortByRegion sorts rows [1, n). choose gives each row of a block its region, or regions to leave it out.
func sortByRegion(n, regions int, parallel threads.Parallel, choose func(targets []uint32, from int)) regionRows {
	blocks := make(regionRows, (n-1+blockRows-1)/blockRows)
	parallel(len(blocks), func(i int) {
		from := 1 + i*blockRows
		targets := make([]uint32, min(blockRows, n-from))
		choose(targets, from)
		ends, rows := GroupBy(nil, nil, targets, vector.Sequence(nil, 0, len(targets)), regions+1)
		for at := range rows {
			rows[at] += uint32(from)
		}
		blocks[i].ends, blocks[i].rows = append([]uint32{0}, ends...), rows
	})
	return blocks
}

// of yields the ascending rows of a region in each block, the last block first.
func (r regionRows) of(region int) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		for _, block := range slices.Backward(r) {
			if !yield(block.rows[block.ends[region]:block.ends[region+1]]) {
				return
			}
		}
	}
}

// backward yields the rows of a region in steps, the last step first. The rows of a step ascend.
func (r regionRows) backward(region int, poll func()) iter.Seq[[]uint32] {
	return func(yield func([]uint32) bool) {
		for own := range r.of(region) {
			poll()
			for end := len(own); end > 0; end -= warmStep {
				if !yield(own[max(end-warmStep, 0):end]) {
					return
				}
			}
		}
	}
}

// GroupBy sorts rows by their target, and returns where each target's rows end.
func GroupBy(ends, grouped, targets, rows []uint32, n int) (_, _ []uint32) {
	ends = vector.Extended(ends[:0], n)
	grouped = vector.Resized(grouped[:0], len(rows))
	// One target, as sorted keys often have, would make each row wait for the count of the row before.
	if len(rows) > 0 && !slices.ContainsFunc(rows, func(row uint32) bool { return targets[row] != targets[rows[0]] }) {
		for target := int(targets[rows[0]]); target < n; target++ {
			ends[target] = uint32(len(rows))
		}
		copy(grouped, rows)
		return ends, grouped
	}
	for _, row := range rows {
		ends[targets[row]]++
	}
	total := uint32(0)
	for target, count := range ends {
		ends[target] = total
		total += count
	}
	for _, row := range rows {
		end := &ends[targets[row]]
		grouped[*end] = row
		*end++
	}
	return ends, grouped
}
