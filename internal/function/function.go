// Package function says what a SQL function is. One entry serves binding, rules,
// constant folding, execution, SHOW FUNCTIONS and the reference page. The
// families are in the packages below this one, and library lists them all.
package function

// Kind says where in a query a function may stand.
type Kind uint8

// The kinds.
const (
	Scalar Kind = iota
	Aggregate
	// Generator makes rows. Its kernel returns an array of structs: each element
	// becomes a row and each field a column.
	Generator
	// Window is computed by the window operator, and only with OVER.
	Window
	// Table stands only in FROM, where the binder gives it a node of its own.
	Table
	// Form is grammar that Spark lists among its functions, such as CASE. It is described, and never called.
	Form
)

// Function is an entry of the function table. Operators are entries too, named by their symbol.
// No other code knows a function by its name: it asks for these properties, or for the Traits.
type Function struct {
	Name    string
	Aliases []string
	Kind    Kind
	Usage   string // "substr(str, pos[, len])"
	Summary string // one sentence
	// MinArgs and MaxArgs are checked before Bind is called.
	MinArgs, MaxArgs int
	// Params names the parameters, where Spark accepts `name => value`. One that
	// a call skips arrives as an Arg with Omitted set.
	Params []string
	// WithKeywords, for a function that takes any names, returns the entry whose Params are those of a call. One by position is "".
	WithKeywords func(params []string) *Function

	// Bind checks the argument types and picks the implementation.
	Bind Binder
	// Rewrite defines a call in terms of other expressions, as one must that skips some of its
	// arguments. Where it returns nil, Bind is used.
	Rewrite func(b Builder, args []Expr) Expr

	Op      Op
	Frame   FrameRule // of a window function
	Combine Combiner  // of an aggregate
	Mapping Mapping
	// FirstLambda is the argument, counted from 0, from which on all are lambdas. It is 0 for a function without any.
	FirstLambda int
	// IsUsers marks an entry that a session has registered.
	IsUsers bool
	// OnlyInFrom marks a generator that Spark has as a table function alone.
	OnlyInFrom bool
	// SeedArg is the argument, counted from 1, that fixes the values of a random function.
	SeedArg int
	// TakesPartition marks a function whose values start anew in each of Spark's partitions.
	// The binder may add the row's partition, an INT, after all other arguments.
	TakesPartition bool

	// Infix marks an operator that is written between its two operands, unless an alias that is a word is used.
	Infix bool
	// Title, if not nil, lays out a call in the name of a result column.
	Title       Title
	aliasTitles map[string]Title
}

// Binder is the Bind of an entry.
type Binder = func(c *Call) (*Bound, error)

// Many is the MaxArgs of a function that takes any number of arguments.
const Many = 1 << 30

// Combiner says how an aggregate follows from its values over the parts of a group.
// An aggregate that has one must skip the rows where its argument is NULL.
type Combiner uint8

// The ways to combine.
const (
	NotCombinable Combiner = iota
	CombineSame            // by the same function, as for min
	CombineCounts          // by their sum, which is 0 for no parts
	CombineMean            // from a sum and a count
)

// Mapping says how a result follows from its argument, and so whether a filter on the result
// could be written on the argument.
type Mapping uint8

// The mappings.
const (
	Opaque     Mapping = iota
	Arithmetic         // the opposite operation undoes it
	Calendar           // a range of results is a range of dates or timestamps
	Scattering         // equal results come from all over the argument's range, as for a hash
)

// Maps returns the entry with a Mapping.
func (f Function) Maps(m Mapping) Function {
	f.Mapping = m
	return f
}

// As returns the entry with an Op.
func (f Function) As(op Op) Function {
	f.Op = op
	return f
}

// CombinedBy returns the entry with a Combiner.
func (f Function) CombinedBy(c Combiner) Function {
	f.Combine = c
	return f
}

// SeededBy returns the entry with a SeedArg.
func (f Function) SeededBy(arg int) Function {
	f.SeedArg = arg
	return f
}

// ByPartition returns the entry with TakesPartition.
func (f Function) ByPartition() Function {
	f.TakesPartition = true
	return f
}
