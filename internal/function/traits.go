package function

// Traits are the facts about a bound function that rules and the evaluator rely on.
type Traits uint32

// The traits. A function without any is deterministic, may fail, and may turn NULL into a value.
const (
	// Strict promises NULL whenever any argument is NULL.
	Strict Traits = 1 << iota
	// Infallible promises that no input raises an error.
	Infallible
	// NeverNull promises a value, whatever the arguments.
	NeverNull
	// Volatile marks a result that may differ between calls with equal arguments.
	Volatile
	// Sequential marks a volatile result that depends on how many rows came before, so that they must come in order.
	Sequential
	// Commutative marks a function whose arguments may come in any order and any nesting.
	Commutative
	// DivisorFirst marks a division: as in Spark, a NULL divisor hides an error in the dividend.
	DivisorFirst
	// Searches marks a test for a pattern in text, which few rows are expected to pass.
	Searches
	// Outer marks a generator that gives a row of NULLs in place of no rows.
	Outer
	// Explodes marks a generator whose last column is each element of its argument, if that is an array.
	Explodes
	// ReadsShape marks a function that asks of its argument only whether it is NULL, and how long.
	ReadsShape
	// Foreign marks a user's code. It runs only on the rows of a running query: never for a constant, or for a dictionary.
	Foreign

	// OrderSensitive marks an aggregate that depends on the order of its rows.
	OrderSensitive
	// DuplicateBlind marks an aggregate that DISTINCT does not change.
	DuplicateBlind
	// SmallState marks an aggregate whose state is cheap to copy.
	SmallState
	// NullOnOverflow marks an aggregate whose NULL for a part of a group may stand for more than its type holds.
	NullOnOverflow
	// OwnOrder marks an aggregate that sorts its rows, so that its window can have neither ORDER BY nor a frame.
	OwnOrder
	// SkipsNulls marks a window function that does not count the rows where its first argument is NULL.
	SkipsNulls
	// ReadsPeers marks a window function that asks which rows sort equal.
	ReadsPeers
)

// Safe are the traits of a function that passes NULL on and never fails.
const Safe = Strict | Infallible

// With adds traits to whatever bind makes.
func With(traits Traits, bind Binder) Binder {
	return func(c *Call) (*Bound, error) {
		bound, err := bind(c)
		if err == nil {
			bound.Traits |= traits
		}
		return bound, err
	}
}

// AtMost sets the MostValues of whatever bind makes.
func AtMost(values float64, bind Binder) Binder {
	return func(c *Call) (*Bound, error) {
		bound, err := bind(c)
		if err == nil {
			bound.MostValues = values
		}
		return bound, err
	}
}
