package function

// Op names the few functions whose meaning the binder and the rules reason with.
type Op uint8

// The ops. Each belongs to one entry.
const (
	NoOp Op = iota

	OpEqual
	OpNullSafeEqual
	OpLess
	OpLessOrEqual
	OpGreater
	OpGreaterOrEqual
	OpIn
	OpNot
	OpIsNull
	OpIsNotNull

	OpCount
	OpRowNumber
	OpRank
	OpDenseRank

	OpField    // struct.field
	OpElement  // array[index] or map[key]
	OpJSONPath // text:name, which Databricks has and Spark refuses
	OpStruct
	OpArray
	OpNegate
	OpLike
	OpGrouping
	OpGroupingID
	OpTimeWindow
	OpSessionWindow
	OpInputFileName
	OpInputBlockStart
	OpInputBlockLength
	OpPartitionID
)

// IsComparison reports whether op is one of = <=> < <= > >=.
func (op Op) IsComparison() bool { return op.Mirror() != NoOp }

// IsUniversal reports whether op computes the same under any semantics.
func (op Op) IsUniversal() bool {
	switch op {
	case OpIn, OpNot, OpIsNull, OpIsNotNull, OpCount, OpRowNumber, OpRank, OpDenseRank:
		return true
	default:
		return op.IsComparison()
	}
}

var mirrors = map[Op]Op{
	OpEqual: OpEqual, OpNullSafeEqual: OpNullSafeEqual,
	OpLess: OpGreater, OpLessOrEqual: OpGreaterOrEqual, OpGreater: OpLess, OpGreaterOrEqual: OpLessOrEqual,
}

// Mirror returns the comparison that holds with the operands swapped, or NoOp.
func (op Op) Mirror() Op { return mirrors[op] }

var opposites = map[Op]Op{
	OpLess: OpGreaterOrEqual, OpLessOrEqual: OpGreater, OpGreater: OpLessOrEqual, OpGreaterOrEqual: OpLess,
	OpIsNull: OpIsNotNull, OpIsNotNull: OpIsNull,
}

// Opposite returns the test that is NOT op, or NoOp.
func (op Op) Opposite() Op { return opposites[op] }
