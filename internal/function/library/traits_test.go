package library

import (
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/function/nullability"
	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/datetime"
	"github.com/gsql/gsql/internal/value/dialect"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
	"github.com/gsql/gsql/internal/value/vector/vectortest"
	"github.com/gsql/gsql/sql"
)

var trials = flag.Int("trials", 40, "the random calls to run of each function")

const (
	rowsPerTrial     = 12
	attemptsPerTrial = 50 // most random argument lists do not bind
)

var argumentTypes = []*types.Type{
	types.Null, types.Boolean, types.TinyInt, types.SmallInt, types.Int, types.Int, types.BigInt, types.Float, types.Double,
	types.Decimal(4, 2), types.Decimal(18, 0), types.Decimal(38, 0), types.Decimal(38, 37), types.String, types.String, types.String,
	types.Binary, types.Date, types.Timestamp, types.TimestampNTZ, types.YearMonth, types.DayTime, types.Calendar,
}

// edges are texts that mean something to some function, or that are the ends of some type.
var edges = []string{
	"", " ", "0", "1", "-1", "2", "3", "16", "-40", "256", "0.5", "127", "-128", "32767", "-32768", "2147483647", "-2147483648",
	"9223372036854775807", "-9223372036854775808", "99.99", "999999999999999999", "99999999999999999999999999999999999999",
	"NaN", "-Infinity", "1e308", "true", "a", "é😀", "\xff\xc3", "(", `\`, "%", "%d", "%s", "a,b:c", "(a*)b", "$1", "$.a", `{"a":[1]}`,
	"a INT", "utf-8", "hex", "999", "http://h/p?q=1", "HOST", "0123456789abcdef", "UTC", "Asia/Tokyo", "yyyy-MM-dd", "YEAR", "second", "mon",
	"2024-03-10 02:30:00", "0001-01-01", "+5881580-07-11", "-5877641-06-23", "+294247-01-10 04:00:54Z", "-290308-12-22",
}

// trial is a bound call with its arguments, which are cast as it asks.
type trial struct {
	call  *function.Call
	bound *function.Bound
	args  []*vector.Vector
}

func (tr trial) String() string {
	text := tr.call.Name
	for i, arg := range tr.args {
		values := make([]any, arg.Len)
		for row := range values {
			values[row] = arg.Value(row)
		}
		text += fmt.Sprintf("\n\t%s, constant=%v: %.300s", tr.call.Args[i].Type, tr.call.Args[i].Constant, fmt.Sprint(values))
	}
	return text
}

// The optimizer moves an Infallible call to rows that the query excludes, and takes a
// Strict one as proof that its arguments are not NULL.
func TestTraitsAreHonest(t *testing.T) {
	zone, err := datetime.LoadZone("America/New_York")
	if err != nil {
		t.Fatal(err)
	}
	env := &function.Env{Semantics: dialect.Semantics{Zone: zone}, Now: time.Unix(1e9, 0), MemoryLimit: 1, ParseType: sql.ParseType}
	older := *env
	older.NonANSI, older.KeepDecimalScale, older.TimeParser = true, true, dialect.LegacyParser
	t.Run("ANSI", func(t *testing.T) { checkTraits(t, env) })
	t.Run("older", func(t *testing.T) { checkTraits(t, &older) })
}

func checkTraits(t *testing.T, env *function.Env) {
	for _, f := range All() {
		if f.Bind == nil || f.Kind == function.Window {
			continue
		}
		t.Run(f.Name, func(t *testing.T) {
			r, ran := rand.New(rand.NewPCG(1, 2)), 0
			for range attemptsPerTrial * *trials {
				if tr, ok := randomTrial(r, f, env); ok {
					tr.check(t)
					tr.checkNullability(t, &f)
					ran++
				}
				if ran == *trials {
					break
				}
			}
		})
	}
}

func randomTrial(r *rand.Rand, f function.Function, env *function.Env) (tr trial, ok bool) {
	tr.call = &function.Call{Name: f.Name, Env: env}
	for i := range f.MinArgs + r.IntN(min(f.MaxArgs-f.MinArgs, 4)+1) {
		arg := function.Arg{Type: vectortest.Type(r, argumentTypes, r.IntN(3)), Constant: r.IntN(3) == 0}
		if i > 0 && r.IntN(3) == 0 {
			arg.Type = tr.call.Args[i-1].Type
		}
		if r.IntN(6) == 0 {
			arg.Type, arg.Constant = types.String, true // many functions need a constant text
		}
		if arg.Constant {
			arg.Value = randomColumn(r, arg.Type, 1).Value(0)
		}
		tr.call.Args = append(tr.call.Args, arg)
	}
	var err error
	if tr.bound, err = f.Bind(tr.call); err != nil {
		return tr, false
	}
	for i, arg := range tr.call.Args {
		to := arg.Type
		if i < len(tr.bound.Args) && tr.bound.Args[i] != nil {
			to = tr.bound.Args[i]
		}
		column := vector.Of(arg.Type, slices.Repeat([]any{arg.Value}, rowsPerTrial)...)
		if !arg.Constant {
			column = randomColumn(r, arg.Type, rowsPerTrial)
		}
		if column, err = converted(column, to, cast.Options{Semantics: env.Semantics, Try: !arg.Constant && !to.IsNested()}); err != nil {
			return tr, false
		}
		tr.args = append(tr.args, column)
	}
	return tr, tr.bound.NewLambdaKernel == nil
}

func converted(column *vector.Vector, to *types.Type, o cast.Options) (*vector.Vector, error) {
	newKernel, err := cast.New(column.Type, to, o)
	if err != nil {
		return nil, err
	}
	out := vector.New(to)
	return out, newKernel()(out, []*vector.Vector{column}, column.Len)
}

// randomColumn mixes edges with random values, and leaves some of them under NULLs.
func randomColumn(r *rand.Rand, t *types.Type, n int) *vector.Vector {
	column, random := vector.New(t), vectortest.Batch(r, []types.Field{{Type: t}}, n).Columns[0]
	for i := range n {
		value := random.Value(i)
		for range 8 * vector.Bit(!t.IsNested() && r.IntN(8) > 0) {
			options := cast.Options{Semantics: dialect.Semantics{Zone: time.UTC}, Try: true}
			if edge, err := cast.Value(edges[r.IntN(len(edges))], types.String, t, options); err == nil && edge != nil {
				value = edge
				break
			}
		}
		column.AppendValue(value)
	}
	if !t.IsNested() && r.IntN(3) == 0 {
		column.SetNull(r.IntN(n))
	}
	return column
}

// run returns the results of rows [from, to), or the aggregate of those rows.
func (tr trial) run(t *testing.T, from, to int) (*vector.Vector, error) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Fatalf("panic: %v in %s", cause, tr)
		}
	}()
	out, args := vector.New(tr.bound.Result), make([]*vector.Vector, len(tr.args))
	for i, arg := range tr.args {
		args[i] = new(vector.Vector)
		args[i].Slice(arg, from, to)
	}
	if tr.bound.NewAccumulator == nil {
		return out, tr.bound.NewKernel()(out, args, to-from)
	}
	accumulator := tr.bound.NewAccumulator()
	accumulator.Grow(1)
	if err := accumulator.Update(nil, args, to-from); err != nil {
		return nil, err
	}
	return out, accumulator.Finish(out, 0, 1)
}

func (tr trial) check(t *testing.T) {
	traits := tr.bound.Traits
	all, batchErr := tr.run(t, 0, rowsPerTrial)
	if batchErr != nil && traits&function.Infallible != 0 {
		t.Fatalf("Infallible, but fails with %v: %s", batchErr, tr)
	}
	if tr.bound.NewAccumulator != nil {
		return
	}
	for i := range rowsPerTrial {
		if batchErr != nil && !function.AnyNull(tr.args, i) {
			continue
		}
		one, err := tr.run(t, i, i+1)
		switch failure, _ := errors.AsType[*sqlerr.Error](err); {
		case failure != nil && failure.Class == "CAST_INVALID_INPUT" && batchErr != nil:
			// Some kernels cast a string themselves, which fails as the cast of an argument would.
		case traits&function.Strict != 0 && function.AnyNull(tr.args, i) && (err != nil || !one.IsNull(0)):
			t.Fatalf("Strict, but row %d is not NULL (error %v): %s", i, err, tr)
		case batchErr != nil || traits&function.Volatile != 0:
		case err != nil || all.Len != rowsPerTrial || vector.Compare(one, 0, all, i) != 0:
			t.Fatalf("row %d alone differs from the same row in a batch (error %v): %s", i, err, tr)
		}
	}
}

// checkNullability holds that a result which the schema calls never NULL has no NULL.
func (tr trial) checkNullability(t *testing.T, f *function.Function) {
	if f.FirstLambda > 0 {
		return
	}
	call := nullability.Call{Function: f, Bound: tr.bound, NonANSI: tr.call.Env.NonANSI}
	for _, arg := range tr.args {
		call.Args = append(call.Args, nullability.Unknown(arg.Type).If(!slices.Contains(arg.Nulls, true)))
	}
	shape := call.Result()
	if !shape.Type.Equal(tr.bound.Result) {
		t.Fatalf("the shape is of %s, and the result is %s: %s", shape.Type, tr.bound.Result, tr)
	}
	all, err := tr.run(t, 0, rowsPerTrial)
	if err == nil && shape.NotNull && f.Kind != function.Generator && slices.Contains(all.Nulls, true) {
		t.Fatalf("never NULL, but is: %s", tr)
	}
}
