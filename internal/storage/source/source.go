// Package source is the contract between file formats and the engine.
package source

import (
	"context"
	"time"

	"github.com/gsql/gsql/internal/value/dialect"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/stats"
)

// Table is a fixed set of rows whose columns are known. None of its files need be open yet.
// Its methods may be called concurrently.
type Table interface {
	Format() string // "parquet", "csv", "json", "memory"
	Schema() []types.Field
	// Partitions returns what can rule out files before they are opened, or nil if nothing can.
	Partitions() *Partitions
	// Plan reads the metadata of some files: those of the listed rows of Partitions, which ascend, or all if that is nil.
	Plan(ctx context.Context, files []uint32) (Scan, error)
}

// Stored is a Table that lies in files, by whose size Spark plans.
type Stored interface {
	// FileBytes returns the size of the files that Plan would read for the same argument.
	FileBytes(files []uint32) int64
	// PartitionColumns returns the indexes in the schema of the columns that name folders.
	PartitionColumns() []int
}

// Watched is a Table that wants to know what a statement reads of it, to tell whether a concurrent write concerns that.
type Watched interface {
	// Watch is called for each scan. mayRead reports whether the scan would open any of some other files of the table.
	Watch(mayRead func(*Partitions) bool)
}

// Partitions are the values of a table's partition columns.
type Partitions struct {
	Columns []int         // by their index in the schema
	Values  *vector.Batch // those columns, with a row for each file
	// Range, if not nil, bounds any column of the schema within a file.
	Range func(file, column int) stats.Range
}

// Scan is the rows of a table that a query needs, cut into splits that workers read side by side.
// Its methods may be called concurrently.
type Scan interface {
	Schema() []types.Field
	// IsColumnar reports whether a column that is not read costs nothing, so that reading the rows twice may pay.
	IsColumnar() bool
	// Rows returns the number of rows, without reading them.
	Rows() (float64, stats.Origin)
	// ColumnStats returns what metadata tells about a column. It is cheap, and
	// asked only for columns that a query uses.
	ColumnStats(column int) stats.Column
	// Splits returns the number of splits. In order, they hold the rows in order.
	Splits() int
	// Range bounds a column within one split, so that the engine can skip it.
	Range(split, column int) stats.Range
	// NewReader returns one worker's reader. Only the listed columns will be read.
	NewReader(columns []int, batchSize int) Reader
	// ReaderMemory returns about how many bytes one reader of the columns holds, going by metadata.
	ReaderMemory(columns []int) int64
}

// Deferred is a Scan that opens its files only when it is asked for its splits, ranges or readers.
type Deferred interface {
	// ExpectedSplits estimates Splits, and opens nothing.
	ExpectedSplits() int
}

// ExpectedSplits is that of a Deferred, and Splits for any other scan.
func ExpectedSplits(s Scan) int {
	if deferred, ok := s.(Deferred); ok {
		return deferred.ExpectedSplits()
	}
	return s.Splits()
}

// Reader reads one split after another and keeps its buffers between them.
type Reader interface {
	// Open starts a split, abandoning the rest of the one before.
	Open(ctx context.Context, split int) error
	// Next moves to the next batch and returns its rows: at most batchSize, fewer
	// where values are large, and 0 at the end of the split.
	Next() (int, error)
	// Read returns a column (by its index in the schema) of the current batch: all
	// rows if rows is nil, else only the listed ones, which ascend. It is called
	// at most once per column and batch, and what is never asked for need not be
	// decoded. The vector may be dictionary-encoded, and is valid until Next.
	Read(column int, rows []uint32) (*vector.Vector, error)
	Close() error
}

// Options are what a format needs to read or write files.
type Options struct {
	// Values are the user's options, with keys in lower case. One that the format
	// does not know is an error.
	Values map[string]string
	// Schema is the declared columns, or nil to take them from the files.
	Schema []types.Field
	// Physical, if not nil, says for each column of Schema how Parquet files know it.
	Physical []Physical
	// Detect is set for FROM 'file': find the header, separator and types.
	Detect bool
	// BinaryAsString is set if Parquet's byte arrays without an annotation are strings.
	BinaryAsString bool
	// TimestampType is how Parquet stores the timestamps that are written: INT96, TIMESTAMP_MILLIS, or else microseconds.
	TimestampType string
	// Mode is that of CSV and JSON files without the option, or empty for FAILFAST.
	Mode string
	// TimestampNTZ is set if a timestamp that names no zone is inferred as one without.
	TimestampNTZ bool
	TimeParser   dialect.TimeParser
	// Casing is how the names in files are matched with columns.
	Casing  types.Casing
	Zone    *time.Location
	Threads int
	// MemoryLimit is that of a whole query, or 0 for none. A reader spends time to stay well below it.
	MemoryLimit int64
	// WrittenAtOnce is set for a file that gets all its rows and is closed before Buffered is asked.
	// Its writer may then use buffers of any size that an earlier one left.
	WrittenAtOnce bool
}

// Files is a Scan of a list of files.
type Files interface {
	Scan
	// File returns the index in that list of the file that holds a split.
	File(split int) int
}

// Writer writes one file. It is used by one goroutine at a time.
type Writer interface {
	// Write adds rows, whose columns may be dictionary-encoded. It does not keep b.
	Write(b *vector.Batch) error
	// Buffered returns the bytes held in memory.
	Buffered() int64
	// Close writes what is left. It does not close the file.
	Close() error
}

// Summarizer is a Writer that knows, once it is closed, what it has written.
type Summarizer interface {
	Summaries() []Summary // by column
}

// Summary describes the values of a column in a file. It is zero for a nested one.
type Summary struct {
	Known    bool
	Nulls    int64
	Min, Max any // bounds, which need not be among the values; nil if there are none
}
