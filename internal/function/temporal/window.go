package temporal

import (
	"github.com/gsql/gsql/internal/base/sqlerr"
	"github.com/gsql/gsql/internal/function"
	"github.com/gsql/gsql/internal/value/datetime"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

// maxOverlap is the most windows that may hold one row: a week sliding by the minute fits.
const maxOverlap = 16384

func windowFunctions() []function.Function {
	window := function.Entry("window(time, duration[, slide[, start]])", 2, 4, bindWindow,
		"A row for each tumbling or sliding window of time that holds a timestamp.").As(function.OpTimeWindow)
	window.Kind = function.Generator
	return []function.Function{
		window,
		function.Entry("window_time(window)", 1, 1, bindWindowTime, "The last microsecond of a window of time."),
	}
}

// boundsType returns the timestamp type in a window, or nil if t is no window.
func boundsType(t *types.Type) *types.Type {
	for _, bounds := range []*types.Type{types.Timestamp, types.TimestampNTZ} {
		if t.Equal(windowType(bounds)) {
			return bounds
		}
	}
	return nil
}

func windowType(bounds *types.Type) *types.Type {
	return types.StructOf(types.Field{Name: "start", Type: bounds}, types.Field{Name: "end", Type: bounds})
}

func bindWindowTime(c *function.Call) (*function.Bound, error) {
	result := boundsType(c.Args[0].Type)
	if result == nil {
		return nil, c.WrongType(0, "the result of `window`")
	}
	lastMicro := each(func(end int64) int64 { return end - 1 })
	kernel := func(out *vector.Vector, args []*vector.Vector, n int) error {
		return lastMicro(out, args[0].Children[1:], n)
	}
	return bound(c, result, function.Safe, function.Shared(kernel), nil)
}

// windows start every slide from start, and last for duration. All are microseconds.
type windows struct{ duration, slide, start int64 }

func bindWindow(c *function.Call) (*function.Bound, error) {
	var lengths [3]int64
	for i, arg := range c.Args[1:] {
		var err error
		if lengths[i], err = windowLength(arg); err != nil {
			return nil, err
		}
	}
	w := windows{lengths[0], lengths[1], lengths[2]}
	if len(c.Args) == 2 {
		w.slide = w.duration
	}
	if err := w.check(); err != nil {
		return nil, err
	}
	// A window of an earlier grouping stands for its last microsecond.
	source := c.Args[0].Type
	bounds := boundsType(c.Args[0].Type)
	if bounds == nil {
		source = timestampLike(c.Args[0])
		bounds = source
	}
	result := types.ArrayOf(types.StructOf(types.Field{Name: "window", Type: windowType(bounds)}))
	if source != bounds {
		source = nil
	}
	generator, err := bound(c, result, function.Infallible, function.Shared(w.kernel), source, nil)
	if err != nil {
		return nil, err
	}
	generator.RowsEach = float64(w.duration) / float64(w.slide)
	return generator, nil
}

// windowLength reads a constant interval text, or a count of microseconds.
func windowLength(arg function.Arg) (int64, error) {
	if micros, ok := vector.AsInt64(arg.Value); ok && arg.Constant && arg.Type.IsIntegral() {
		return micros, nil
	}
	text, ok := arg.Text()
	if !ok {
		return 0, sqlerr.MismatchUnexpectedInputType.New("The lengths of `window` must be constant strings such as '10 minutes', or integers.")
	}
	v, err := datetime.ParseInterval(text)
	if err != nil || !datetime.Accumulate(&v.Micros, int64(v.Days), datetime.MicrosPerDay) {
		return 0, sqlerr.CannotParseInterval.New("'%s' is not a length of time such as '10 minutes'.", text)
	}
	if v.Months != 0 {
		return 0, sqlerr.CannotParseInterval.New("A window cannot be measured in months or years, which vary in length.").
			Suggest("Group by date_trunc instead.")
	}
	return v.Micros, nil
}

func (w windows) check() error {
	switch {
	case w.duration <= 0 || w.slide <= 0:
		return sqlerr.MismatchValueOutOfRange.New("The duration and the slide of `window` must be positive.")
	case w.slide > w.duration:
		return sqlerr.MismatchParameterConstraintViolation.New("The slide of `window` must not be longer than its duration.")
	case w.start >= w.slide || w.start <= -w.slide:
		return sqlerr.MismatchParameterConstraintViolation.New("The start of `window` must be shorter than its slide.")
	case (w.duration-1)/w.slide >= maxOverlap:
		return sqlerr.Unsupported("more than %d overlapping windows", maxOverlap)
	}
	return nil
}

func (w windows) kernel(out *vector.Vector, args []*vector.Vector, n int) error {
	times := args[0]
	lead := int64(0)
	if times.Type.Kind == types.KindStruct {
		times = times.Children[1]
		lead = 1
	}
	element := out.Children[0]
	window := element.Children[0]
	starts, ends := window.Children[0], window.Children[1]
	overlap := int((w.duration-1)/w.slide + 1)
	starts.Resize(overlap * (n - vector.CountMarks(times.Nulls)))
	values, made := vector.Values[int64](starts), 0
	for i, micros := range vector.Values[int64](times)[:n] {
		if !times.IsNull(i) {
			micros -= lead
			for age := uint64(datetime.FloorMod(micros-w.start, w.slide)); age < uint64(w.duration); age += uint64(w.slide) {
				values[made] = micros - int64(age)
				made++
			}
		}
		out.Offsets = append(out.Offsets, uint32(made))
	}
	starts.Resize(made)
	ends.Resize(made)
	endValues := vector.Values[int64](ends)
	for i, start := range values[:made] {
		endValues[i] = start + w.duration
	}
	out.Len = n
	element.Len = made
	window.Len = made
	return nil
}
