package analytic

import (
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// ranking is the Bind of a function that follows from where a row lies in its partition.
func ranking[T int32 | float64](result *types.Type, fill func(out []T, rows *function.WindowRows)) function.Binder {
	newKernel := func() function.WindowKernel {
		return func(out *vector.Vector, rows *function.WindowRows) error {
			out.Resize(rows.Len)
			fill(vector.Values[T](out), rows)
			return nil
		}
	}
	return func(*function.Call) (*function.Bound, error) {
		return &function.Bound{
			Result: result, Traits: function.Infallible | function.NeverNull,
			NewWindowKernel: newKernel,
		}, nil
	}
}

// peerRanking is ranking for a function that asks which rows sort equal.
func peerRanking[T int32 | float64](result *types.Type, fill func(out []T, rows *function.WindowRows)) function.Binder {
	return function.With(function.ReadsPeers, ranking(result, fill))
}

func rowNumber(out []int32, rows *function.WindowRows) {
	for i, start := range rows.Partition.Start {
		out[i] = int32(rows.First + i - start + 1)
	}
}

func rank(out []int32, rows *function.WindowRows) {
	for i, start := range rows.Partition.Start {
		out[i] = int32(rows.Peers.Start[i] - start + 1)
	}
}

func denseRank(out []int32, rows *function.WindowRows) {
	for i, groups := range rows.PeerGroups {
		out[i] = int32(groups + 1)
	}
}

func percentRank(out []float64, rows *function.WindowRows) {
	for i, start := range rows.Partition.Start {
		out[i] = float64(rows.Peers.Start[i]-start) / float64(max(rows.Partition.End[i]-start-1, 1))
	}
}

func cumulativeShare(out []float64, rows *function.WindowRows) {
	for i, start := range rows.Partition.Start {
		out[i] = float64(rows.Peers.End[i]-start) / float64(rows.Partition.End[i]-start)
	}
}

func bindTile(c *function.Call) (*function.Bound, error) {
	n, err := positiveArg(c, 0)
	if err != nil {
		return nil, err
	}
	return ranking(types.Int, func(out []int32, rows *function.WindowRows) {
		// A bucket's number changes seldom, and is then found by division.
		bucket, end := 0, 0
		for i, start := range rows.Partition.Start {
			if row := rows.First + i; row >= end {
				bucket, end = tile(row-start, rows.Partition.End[i]-start, n)
				end += start
			}
			out[i] = int32(bucket + 1)
		}
	})(c)
}

// tile returns a row's bucket among n, and the row after its last. The first size%n buckets have one row more.
func tile(row, size, n int) (bucket, end int) {
	small, larger := size/n, size%n
	if row < larger*(small+1) {
		bucket = row / (small + 1)
	} else {
		bucket = larger + (row-larger*(small+1))/small
	}
	return bucket, (bucket+1)*small + min(bucket+1, larger)
}
