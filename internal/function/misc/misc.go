// Package misc holds the functions that report on the session, make identifiers or raise errors.
package misc

import (
	"encoding/binary"
	"os/user"
	"sync/atomic"

	"github.com/google/uuid"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/twister"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// sparkVersion has Spark's form: the release whose answers gsql gives, and then what built it.
const sparkVersion = "4.1.2 gsql"

// Functions returns the family's entries.
func Functions() []function.Function {
	return []function.Function{
		{Name: "typeof", Usage: "typeof(expr)", Summary: "The name of the type.", MinArgs: 1, MaxArgs: 1, Rewrite: typeOf},
		{Name: "version", Usage: "version()",
			Summary: "The release of Spark that gsql follows, and then the word gsql.", Bind: function.Fixed(types.String, sparkVersion)},
		{Name: "current_catalog", Usage: "current_catalog()",
			Summary: "The name of the catalog in use.", Bind: func(c *function.Call) (*function.Bound, error) {
				return function.Fixed(types.String, c.Env.Catalog)(c)
			}},
		{Name: "current_database", Aliases: []string{"current_schema"}, Usage: "current_database()", Summary: "The name of the database in use.",
			Title: function.ShownAs("current_schema"),
			Bind: func(c *function.Call) (*function.Bound, error) {
				return function.Fixed(types.String, c.Env.Database)(c)
			}},
		{Name: "current_user", Aliases: []string{"user", "session_user"}, Usage: "current_user()",
			Summary: "The name of the operating system's user.", Bind: bindUser},
		{Name: "uuid", Usage: "uuid([seed])", Summary: "A random UUID of version 4.", MaxArgs: 1, SeedArg: 1,
			Title: function.ShowsFirst(0), Bind: bindUUID},
		{Name: "monotonically_increasing_id", Usage: "monotonically_increasing_id()", TakesPartition: true,
			Summary: "A number that no other row gets, and that increases in the order of the rows.", Bind: bindIncreasingID},
		{Name: "spark_partition_id", Usage: "spark_partition_id()", Op: function.OpPartitionID,
			Summary: "The partition that `range` or a DataFrame's `repartition` has put the row in. Otherwise 0.",
			Bind:    function.Fixed(types.Int, int32(0)), Title: function.UpperCase},
		{Name: "raise_error", Usage: "raise_error(message)", Summary: "Fails the query with the message.", MinArgs: 1, MaxArgs: 1,
			Title: function.LaidOut(1, "raise_error(USER_RAISED_EXCEPTION, map(errorMessage, $1))"),
			Bind:  function.Signature(types.Null, 0, function.Shared(raiseError), types.String)},
		{Name: "assert_true", Usage: "assert_true(condition[, message])", Summary: "NULL if the condition is true, and otherwise an error.",
			Title:   function.LaidOut(1, "assert_true($1, '$1' is not true!)"),
			MinArgs: 1, MaxArgs: 2, Bind: function.Signature(types.Null, 0, function.Shared(assertTrue), types.Boolean, types.String)},
	}
}

// typeOf never evaluates its argument.
func typeOf(b function.Builder, args []function.Expr) function.Expr {
	return b.Literal(types.String, args[0].Type().String())
}

func bindUser(c *function.Call) (*function.Bound, error) {
	current, err := user.Current()
	if err != nil {
		return nil, sqlerr.CannotFindUser.New("The operating system has no name for this user: %w.", err)
	}
	return function.Fixed(types.String, current.Username)(c)
}

func bindUUID(c *function.Call) (*function.Bound, error) {
	if len(c.Args) > 0 {
		return bindSeededUUID(c)
	}
	kernel := func(out *vector.Vector, _ []*vector.Vector, n int) error {
		for range n {
			out.AppendText(uuid.NewString())
		}
		return nil
	}
	return &function.Bound{Result: types.String, Traits: function.Volatile | function.Infallible, NewKernel: function.Shared(kernel)}, nil
}

func bindSeededUUID(c *function.Call) (*function.Bound, error) {
	value, err := c.Constant(0, types.BigInt)
	seed, _ := value.(int64)
	newKernel := func() function.Kernel {
		source := twister.New(seed)
		return func(out *vector.Vector, _ []*vector.Vector, n int) error {
			const version, variant = 4 << 12, 2 << 62
			for range n {
				var id uuid.UUID
				binary.BigEndian.PutUint64(id[:], source.Uint64()&^0xF000|version)
				binary.BigEndian.PutUint64(id[8:], source.Uint64()<<2>>2|variant)
				out.AppendText(id.String())
			}
			return nil
		}
	}
	return &function.Bound{Result: types.String, Traits: function.Volatile | function.Infallible, NewKernel: newKernel}, err
}

// bindIncreasingID takes its numbers from one counter, a batch at a time.
func bindIncreasingID(c *function.Call) (*function.Bound, error) {
	const traits = function.Volatile | function.Sequential | function.Infallible
	if len(c.Args) > 0 {
		return &function.Bound{Result: types.BigInt, Traits: traits, NewKernel: countingByPartition}, nil
	}
	var taken atomic.Int64
	kernel := func(out *vector.Vector, _ []*vector.Vector, n int) error {
		first := taken.Add(int64(n)) - int64(n)
		out.Resize(n)
		ids := vector.Values[int64](out)
		for i := range ids {
			ids[i] = first + int64(i)
		}
		return nil
	}
	return &function.Bound{Result: types.BigInt, Traits: traits, NewKernel: function.Shared(kernel)}, nil
}

func countingByPartition() function.Kernel {
	const rowBits = 33
	counters := function.PerPartition[int64]{New: func(id int32) int64 { return int64(id) << rowBits }}
	return func(out *vector.Vector, args []*vector.Vector, n int) error {
		partitions := vector.Values[int32](args[0])
		return function.Fill(out, nil, n, func(row int) (int64, error) {
			next := counters.Of(partitions[row])
			*next++
			return *next - 1, nil
		})
	}
}

func userError(messages *vector.Vector, row int) error {
	if messages.IsNull(row) {
		return sqlerr.UserRaisedException.New("null")
	}
	return sqlerr.UserRaisedException.New("%s", messages.Text(row))
}

func raiseError(_ *vector.Vector, args []*vector.Vector, n int) error {
	if n == 0 {
		return nil
	}
	return userError(args[0], 0)
}

func assertTrue(out *vector.Vector, args []*vector.Vector, n int) error {
	for i, holds := range vector.Values[bool](args[0]) {
		switch {
		case holds && !args[0].IsNull(i):
		case len(args) == 2:
			return userError(args[1], i)
		default:
			return sqlerr.UserRaisedException.New("The condition of `assert_true` is not true.")
		}
	}
	out.AppendNulls(n)
	return nil
}
