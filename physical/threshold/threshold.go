// Package threshold holds the sizes at which operators change to another algorithm.
// None of them may change an answer. Tests lower them, so that small tables enter every path.
package threshold

// Set is all the thresholds. Sizes in batches follow the batch size.
type Set struct {
	// TaskBatches makes a task long enough to pay for claiming it.
	TaskBatches int

	// ParallelMergeGroups is how many groups one worker merges faster than several would.
	// Above SerialMergeGroups it never merges alone.
	ParallelMergeGroups, SerialMergeGroups int
	// With more than LookedUpGroups to merge, up to LookedUpTables tables are searched for each other's groups.
	LookedUpGroups, LookedUpTables int
	// StretchGroups is the mean length from which workers' stretches of ascending keys are handed on without a merge.
	StretchGroups int
	// FinishedBytes is the size of the states, such as the values behind medians, that one task merges or turns into results.
	FinishedBytes int64
	// PartitionGroups keeps an aggregate's table for one partition in the processor's cache.
	PartitionGroups int
	// CachedGroups is the size at which a worker's table may leave its further rows to the partitions.
	CachedGroups int
	// CachedCodes is the largest dictionary whose codes are mapped straight to groups,
	// and CachedCombinations the largest product of several.
	CachedCodes, CachedCombinations int
	// NarrowCombinations is the largest product of the ranges of integer keys that are mapped straight to groups.
	NarrowCombinations int
	// InterningRows is the smallest batch that starts interning: with fewer rows, columns may share codes by chance.
	InterningRows int
	// InterningTrial is how many rows show whether keys repeat enough for interning to pay.
	InterningTrial int

	// Integer keys are indexed by their value if their range is below DirectRange, or DirectRangePerRow for each row.
	// Below RankedRangePerRow they are indexed by their rank, and above it by a hash.
	DirectRange, DirectRangePerRow, RankedRangePerRow int
	// RegionRows is the smallest part of a hash index that a worker builds alone.
	RegionRows int
	// ParallelCopyBytes is the size from which workers share the copying of a build side.
	ParallelCopyBytes int64
	// PartitionBytes is the size at which the table of a join's partition still fits the processor's cache.
	PartitionBytes int64
	// PartitionDictionaryRows bounds the partitions whose columns are worth remembering as
	// dictionaries downstream, where batches of different partitions take turns.
	PartitionDictionaryRows int
	// NarrowingRows is the size below which a join's table is itself a good enough dictionary.
	NarrowingRows int
	// SwapBatches is the size of a build side below which starting over with the other costs more than it saves.
	SwapBatches int
	// SearchedChain is how many rows with one key are quicker to search than to test one by one.
	SearchedChain int

	// A runtime filter is a bitmap if its range is below BitmapRange plus BitmapRangePerValue for each value.
	BitmapRange, BitmapRangePerValue int
	// BloomValues is the size above which a Bloom filter would miss the cache too often to pay.
	BloomValues int
	// RuntimeFilterTrial is how many rows show whether a runtime filter pays.
	RuntimeFilterTrial int

	// InsertionSortRows is the size up to which insertion sort beats radix sort.
	InsertionSortRows int
	// RunBatches keeps the sort of one run short enough to stay near the cache.
	RunBatches int
	// RangeBatches is the smallest range of a sort that a task merges, and so the smallest of its files if it is written.
	RangeBatches int
	// MergedRuns is the most runs that are merged at once.
	MergedRuns int
	// BucketBatches is the size of a window's bucket that sorts within the processor's cache.
	BucketBatches int
	// GroupLimitTrial is how many rows show whether dropping low ranks before a window pays.
	GroupLimitTrial int
}

// Default returns the thresholds that are fastest.
func Default() *Set {
	return &Set{
		TaskBatches: 16,

		ParallelMergeGroups: 1 << 13,
		SerialMergeGroups:   1 << 18,
		LookedUpGroups:      1 << 12,
		LookedUpTables:      4,
		StretchGroups:       1 << 10,
		FinishedBytes:       1 << 22,
		PartitionGroups:     1 << 15,
		CachedGroups:        1 << 16,
		CachedCodes:         1 << 20,
		CachedCombinations:  1 << 16,
		NarrowCombinations:  1 << 19,
		InterningRows:       64,
		InterningTrial:      1 << 15,

		DirectRange:             1 << 17,
		DirectRangePerRow:       4,
		RankedRangePerRow:       128,
		RegionRows:              1 << 14,
		ParallelCopyBytes:       1 << 20,
		PartitionBytes:          4 << 20,
		PartitionDictionaryRows: 1 << 12,
		NarrowingRows:           1 << 19,
		SwapBatches:             64,
		SearchedChain:           8,

		BitmapRange:         1 << 23,
		BitmapRangePerValue: 512,
		BloomValues:         1 << 22,
		RuntimeFilterTrial:  4096,

		InsertionSortRows: 24,
		RunBatches:        32,
		RangeBatches:      128,
		MergedRuns:        128,
		BucketBatches:     8,
		GroupLimitTrial:   1 << 20,
	}
}

// Lowest returns thresholds that tables of a few rows lie on both sides of.
func Lowest() *Set {
	return &Set{
		TaskBatches: 1,

		ParallelMergeGroups: 1,
		SerialMergeGroups:   2,
		LookedUpGroups:      1,
		LookedUpTables:      3,
		StretchGroups:       1,
		FinishedBytes:       256,
		PartitionGroups:     1,
		CachedGroups:        1,
		CachedCodes:         16,
		CachedCombinations:  4,
		NarrowCombinations:  40,
		InterningRows:       1,
		InterningTrial:      16,

		DirectRange:             2,
		DirectRangePerRow:       0,
		RankedRangePerRow:       2,
		RegionRows:              1,
		ParallelCopyBytes:       0,
		PartitionBytes:          128,
		PartitionDictionaryRows: 2,
		NarrowingRows:           2,
		SwapBatches:             0,
		SearchedChain:           0,

		BitmapRange:         4,
		BitmapRangePerValue: 0,
		BloomValues:         12,
		RuntimeFilterTrial:  4,

		InsertionSortRows: 2,
		RunBatches:        1,
		RangeBatches:      1,
		MergedRuns:        2,
		BucketBatches:     1,
		GroupLimitTrial:   4,
	}
}
