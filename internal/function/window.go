package function

import "github.com/gsql/gsql/internal/value/vector"

// FrameRule says which frames a window function may be given.
type FrameRule uint8

// The rules.
const (
	AnyFrame       FrameRule = iota
	RowsToCurrent            // only ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW
	RangeToCurrent           // only the same with RANGE
	NoFrame
)

// WindowKernel computes a window function for some rows. out arrives empty. The kernel
// belongs to one worker.
type WindowKernel = func(out *vector.Vector, rows *WindowRows) error

// WindowRows are consecutive rows of sorted partitions. Rows are numbered from 0 across all the partitions.
type WindowRows struct {
	First, Len int
	// Partition and Peers give each row's partition, and the rows that sort equal to it.
	// Peers and PeerGroups are filled in only for a function that has ReadsPeers.
	Partition, Peers Spans
	// PeerGroups counts, for each row, the groups of peers before its own in its partition.
	PeerGroups []int
	// Frame is filled in only for a function that takes AnyFrame.
	Frame Spans
	// Args are the flat arguments in these rows.
	Args []*vector.Vector
	// Values reads the first argument in other rows.
	Values WindowValues
}

// Spans has a range of rows for each row. End is the row after the last.
type Spans struct{ Start, End []int }

// WindowValues reaches the rows that a function counts: all, or under SkipsNulls those that have a value.
type WindowValues interface {
	// CountBefore replaces each of some rising row numbers by how many counted rows come before it.
	CountBefore(rows []int) error
	// Fetch makes row i of out the value of the counted row with ordinals[i], which rise. Where that
	// row is outside span i, it is row i of fallback, or NULL if fallback is nil.
	Fetch(out *vector.Vector, ordinals []int, within Spans, fallback *vector.Vector) error
}
