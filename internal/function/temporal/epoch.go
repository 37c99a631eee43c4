package temporal

import (
	"math"

	"github.com/gsql/gsql/internal/datetime"
	"github.com/gsql/gsql/internal/decimal"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
)

func epochFunctions() []function.Function {
	seconds := each(func(micros int64) int64 { return datetime.FloorDiv(micros, datetime.MicrosPerSecond) })
	millis := each(func(micros int64) int64 { return datetime.FloorDiv(micros, datetime.MicrosPerMilli) })
	return []function.Function{
		entry("unix_date(date)", "The days since 1970-01-01.", 1, 1, sinceEpoch(types.Date, types.Int, relabel)),
		entry("unix_seconds(timestamp)", "The seconds since the epoch, rounded down.", 1, 1, sinceEpoch(types.Timestamp, types.BigInt, seconds)),
		entry("unix_millis(timestamp)", "The milliseconds since the epoch, rounded down.", 1, 1, sinceEpoch(types.Timestamp, types.BigInt, millis)),
		entry("unix_micros(timestamp)", "The microseconds since the epoch.", 1, 1, sinceEpoch(types.Timestamp, types.BigInt, relabel)),
		entry("date_from_unix_date(days)", "The date some days after 1970-01-01.", 1, 1, function.Signature(types.Date, safe, function.Shared(relabel), types.Int)),
		entry("timestamp_seconds(seconds)", "The timestamp some seconds after the epoch; they may have a fraction.", 1, 1, bindTimestampSeconds),
		entry("timestamp_millis(milliseconds)", "The timestamp some milliseconds after the epoch.", 1, 1, afterEpoch(datetime.MicrosPerMilli)),
		entry("timestamp_micros(microseconds)", "The timestamp some microseconds after the epoch.", 1, 1, afterEpoch(1)),
	}
}

func sinceEpoch(source, result *types.Type, kernel function.Kernel) binder {
	return func(c *function.Call) (*function.Bound, error) {
		if err := expectKind(c, 0, source.SQL(), source.Kind); err != nil {
			return nil, err
		}
		return bound(c, result, safe, function.Shared(kernel), source)
	}
}

func afterEpoch(unit int64) binder {
	return func(c *function.Call) (*function.Bound, error) {
		if err := expectKind(c, 0, "an integer", types.KindTinyInt, types.KindSmallInt, types.KindInt, types.KindBigInt); err != nil {
			return nil, err
		}
		if unit == 1 {
			return bound(c, types.Timestamp, safe, function.Shared(relabel), types.BigInt)
		}
		traits := safe
		if kindOf(c.Args[0]) == types.KindBigInt {
			traits = function.Strict
		}
		kernel := function.Map1(func(n int64) (int64, error) { return datetime.Checked(datetime.Scale(n, unit)) })
		return bound(c, types.Timestamp, traits, kernel, types.BigInt)
	}
}

func bindTimestampSeconds(c *function.Call) (*function.Bound, error) {
	switch t := c.Args[0].Type; {
	case t == nil || !t.IsNumeric() && t.Kind != types.KindNull:
		return nil, c.WrongType(0, "a number")
	case t.IsFloating():
		return bound(c, types.Timestamp, safe, function.Map1(floatSeconds), types.Double)
	case t.Kind == types.KindDecimal:
		kernel := function.Map1(func(seconds decimal.Int128) (int64, error) { return decimalSeconds(seconds, t.Scale) })
		return bound(c, types.Timestamp, function.Strict, kernel, types.Decimal(types.MaxPrecision, t.Scale))
	}
	return afterEpoch(datetime.MicrosPerSecond)(c)
}

// floatSeconds saturates, as Java's conversion to long does.
func floatSeconds(seconds float64) (int64, error) {
	switch micros := seconds * datetime.MicrosPerSecond; {
	case math.IsNaN(seconds) || math.IsInf(seconds, 0):
		return 0, function.ErrNull
	case micros >= math.MaxInt64:
		return math.MaxInt64, nil
	default:
		return int64(max(micros, math.MinInt64)), nil
	}
}

func decimalSeconds(seconds decimal.Int128, scale int) (int64, error) {
	micros, ok := decimal.Rescale(seconds, scale, 6)
	if !ok || !micros.IsInt64() {
		return 0, datetime.ErrOverflow
	}
	if scale > 6 {
		if back, _ := decimal.Rescale(micros, 6, scale); back != seconds {
			return 0, sqlerr.New("ARITHMETIC_OVERFLOW", "%s seconds is not a whole number of microseconds.", decimal.Append(nil, seconds, scale))
		}
	}
	return int64(micros.Lo), nil
}
