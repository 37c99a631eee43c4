// Package stats holds what is known about data, and the arithmetic of
// estimates. It knows no plans and no files.
package stats

// Origin says where a figure came from.
type Origin uint8

// The origins, from the most to the least trusted.
const (
	Exact    Origin = iota // counted: VALUES, range()
	Footer                 // a file's metadata
	Analyzed               // ANALYZE TABLE
	Declared               // table properties
	Sampled
	Derived // estimated from other figures
	Guessed
)

func (o Origin) String() string {
	return [...]string{"exact", "from the file", "from ANALYZE", "declared", "from a sample", "estimated", "guessed"}[o]
}

// Table describes a stored table.
type Table struct {
	Rows    float64
	Origin  Origin
	Columns []Column // one per column of the schema, or none
}

// OffsetWidth is the bytes that the Width of a string counts beside its text.
const OffsetWidth = 4

// Column describes the values of one column. Its zero value knows nothing.
type Column struct {
	Range    Range
	Nulls    float64 // the share of rows, from 0 to 1
	Distinct float64 // 0 if unknown
	Width    float64 // mean bytes of a value in memory; 0 if unknown
	Common   []Frequency
}

// Frequency is a common value, boxed, and its share of the rows.
type Frequency struct {
	Value any
	Share float64
}

// Range bounds the values of a column in some rows. Its zero value knows nothing.
type Range struct {
	// Min and Max are boxed, and nil where unknown. They bound every value that
	// is not NULL in Spark's order, where NaN is the largest.
	Min, Max         any
	NoNulls, AllNull bool
}
