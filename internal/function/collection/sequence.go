package collection

import (
	"cmp"
	"time"

	"github.com/gsql/gsql/internal/cast"
	"github.com/gsql/gsql/internal/datetime"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/sqlerr"
	"github.com/gsql/gsql/internal/types"
	"github.com/gsql/gsql/internal/vector"
)

// stepper appends to dst the sequence for row i of args.
type stepper func(dst *vector.Vector, args []*vector.Vector, i int) error

func bindSequence(c *function.Call) (*function.Bound, error) {
	t, args := cast.Common(c.Args[0].Type, c.Args[1].Type), make([]*types.Type, len(c.Args))
	if t != nil && len(args) > 2 && !c.Args[2].Type.IsInterval() {
		t = cast.Common(t, c.Args[2].Type)
		args[2] = t
	}
	args[0], args[1] = t, t
	var step stepper
	switch takesInterval := len(args) > 2 && args[2] == nil; {
	case t == nil:
	case t.IsIntegral() && !takesInterval:
		step = map[types.Kind]stepper{types.KindTinyInt: integers[int8], types.KindSmallInt: integers[int16],
			types.KindInt: integers[int32], types.KindBigInt: integers[int64]}[t.Kind]
	case t.IsDatetime() && (takesInterval || len(args) == 2):
		step = instants(t, c.Env.Zone)
	}
	if step == nil {
		return nil, sqlerr.New("DATATYPE_MISMATCH.SEQUENCE_WRONG_INPUT_TYPES", "`%s` needs integers, or dates or timestamps with an interval as the step.", c.Name)
	}
	return bound(types.ArrayOf(t), function.Strict, function.Shared(func(out *vector.Vector, args []*vector.Vector, n int) error {
		return function.FillNested(out, args, n, func(i int) error { return step(out.Children[0], args, i) })
	}), args...), nil
}

// sequenceLength counts the values from start to stop, and checks that dst has room for them.
func sequenceLength(dst *vector.Vector, start, stop, step int64) (int, error) {
	direction := cmp.Compare(stop, start)
	if direction == 0 {
		return 1, nil
	}
	if cmp.Compare(step, 0) != direction {
		return 0, sqlerr.New("INVALID_PARAMETER_VALUE.STEP", "The step of `sequence` does not lead from its start to its stop.")
	}
	steps := uint64((stop-start)*int64(direction)) / uint64(step*int64(direction))
	if steps >= uint64(max(maxElements-dst.Len, 0)) {
		return 0, tooManyElements("sequence")
	}
	return int(steps) + 1, nil
}

// unitStep is the default step.
func unitStep[T vector.Integer](start, stop T) T { return T(1 - 2*vector.Bit(start > stop)) }

func integers[T vector.Integer](dst *vector.Vector, args []*vector.Vector, i int) error {
	start, stop := vector.Values[T](args[0])[i], vector.Values[T](args[1])[i]
	step := unitStep(start, stop)
	if len(args) > 2 {
		step = vector.Values[T](args[2])[i]
	}
	count, err := sequenceLength(dst, int64(start), int64(stop), int64(step))
	dst.Resize(dst.Len + count)
	values := vector.Values[T](dst)[dst.Len-count:]
	for k := range values {
		values[k] = start + T(k)*step
	}
	return err
}

func intervalAt(v *vector.Vector, i int) types.Interval {
	switch v.Type.Kind {
	case types.KindYearMonth:
		return types.Interval{Months: vector.Values[int32](v)[i]}
	case types.KindDayTime:
		micros := vector.Values[int64](v)[i]
		return types.Interval{Days: int32(micros / datetime.MicrosPerDay), Micros: micros % datetime.MicrosPerDay}
	}
	return vector.Values[types.Interval](v)[i]
}

// instants steps through dates or timestamps. Each value is start plus a multiple
// of the step, so a month after January 31 is clipped without shifting later ones.
func instants(t *types.Type, zone *time.Location) stepper {
	dates := t.Kind == types.KindDate
	if t.Kind != types.KindTimestamp {
		zone = time.UTC
	}
	read := func(v *vector.Vector, i int) int64 {
		if dates {
			return int64(intAt(v, i)) * datetime.MicrosPerDay
		}
		return vector.Values[int64](v)[i]
	}
	return func(dst *vector.Vector, args []*vector.Vector, i int) error {
		start, stop := read(args[0], i), read(args[1], i)
		step := types.Interval{Days: int32(unitStep(start, stop))}
		if len(args) > 2 {
			step = intervalAt(args[2], i)
		}
		if dates && step.Months == 0 && step.Days == 0 {
			return sqlerr.New("INVALID_PARAMETER_VALUE.STEP", "The step of a `sequence` of dates must be at least a day.")
		}
		return walk(dst, start, stop, step, zone, func(micros int64) {
			if dates {
				vector.Append(dst, int32(datetime.FloorDiv(micros, datetime.MicrosPerDay)))
			} else {
				vector.Append(dst, micros)
			}
		})
	}
}

func walk(dst *vector.Vector, start, stop int64, step types.Interval, zone *time.Location, emit func(micros int64)) error {
	const shortestMonth, longestStep = 28, 1 << 62
	days := float64(step.Months)*shortestMonth + float64(step.Days)
	estimate := int64(min(max(days*datetime.MicrosPerDay+float64(step.Micros), -longestStep), longestStep))
	count, err := sequenceLength(dst, start, stop, estimate)
	if err != nil {
		return err
	}
	// Daylight saving can shorten steps, so the estimate may be a little low.
	at, direction := start, cmp.Compare(stop, start)
	for k := 1; k <= 2*count && cmp.Compare(stop, at) != -direction || k == 1; k++ {
		emit(at)
		offset := types.Interval{Months: step.Months * int32(k), Days: step.Days * int32(k), Micros: step.Micros * int64(k)}
		if at, err = datetime.AddInterval(start, offset, zone); err != nil || direction == 0 {
			break
		}
	}
	return err
}
