package stats

import (
	"math"
	"slices"
	"testing"

	"github.com/gsql/gsql/internal/value/decimal"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

func TestShares(t *testing.T) {
	hundred := Range{Min: int64(1), Max: int64(100)}
	even := Column{Range: hundred, Distinct: 100}
	halfNull := Column{Range: hundred, Distinct: 100, Nulls: 0.5}
	skewed := Column{Range: hundred, Distinct: 11, Common: []Frequency{{int64(7), 0.8}}}
	doubles := Column{Range: Range{Min: 0.0, Max: 10.0}, Distinct: 1000}
	withNaN := Column{Range: Range{Min: 0.0, Max: math.NaN()}}
	text := Column{Range: Range{Min: "b", Max: "m"}, Distinct: 5}
	for name, c := range map[string]struct{ got, want float64 }{
		"equal":                   {even.EqualShare(int64(5)), 0.01},
		"equal, out of range":     {even.EqualShare(int64(101)), 0},
		"equal, with NULLs":       {halfNull.EqualShare(int64(5)), 0.005},
		"equal, all NULL":         {Column{Range: Range{AllNull: true}}.EqualShare(int64(5)), 0},
		"equal, common":           {skewed.EqualShare(int64(7)), 0.8},
		"equal, rare":             {skewed.EqualShare(int64(8)), 0.02},
		"equal, unknown value":    {skewed.EqualShare(nil), 1.0 / 11},
		"equal, nothing known":    {Column{}.EqualShare(int64(5)), GuessEqual},
		"between":                 {even.BetweenShare(int64(11), int64(30)), 0.2},
		"between, open below":     {even.BetweenShare(nil, int64(10)), 0.1},
		"between, beyond both":    {even.BetweenShare(int64(-5), int64(500)), 1},
		"between, out of range":   {even.BetweenShare(int64(101), nil), 0},
		"between, with NULLs":     {halfNull.BetweenShare(int64(51), nil), 0.25},
		"between doubles":         {doubles.BetweenShare(2.5, 5.0), 0.25},
		"between, a single point": {doubles.BetweenShare(5.0, 5.0), 0.001},
		"between, up to NaN":      {withNaN.BetweenShare(1e300, nil), GuessRange},
		"between strings":         {text.BetweenShare("c", "d"), GuessRange * GuessRange},
		"strings out of range":    {text.BetweenShare("n", nil), 0},
		"between, nothing known":  {Column{}.BetweenShare(int64(1), nil), GuessRange},

		"distinct, all repeat":   {DistinctFromSample(5, 0, 1000, 1e6), 5},
		"distinct, none repeats": {DistinctFromSample(1000, 1000, 1000, 1e6), 1e6},
		"distinct, some repeat":  {DistinctFromSample(60, 50, 100, 200), 80},
		"distinct, whole table":  {DistinctFromSample(60, 50, 100, 100), 60},
		"distinct, no sample":    {DistinctFromSample(0, 0, 0, 100), 0},
	} {
		if !(math.Abs(c.got-c.want) <= 1e-9*c.want) {
			t.Errorf("%s: got %v, want %v", name, c.got, c.want)
		}
	}
}

func TestSpan(t *testing.T) {
	for _, c := range []struct {
		low, high any
		want      float64 // 0 if there is no span
	}{
		{int32(3), int32(3), 1},
		{int64(math.MinInt64), int64(math.MaxInt64), 1 << 64},
		{float32(-1), float32(1.5), 2.5},
		{decimal.Int128{Hi: 1}, decimal.Int128{Hi: 3}, 1 << 65},
		{decimal.Int128{Hi: -1, Lo: math.MaxUint64 - 99}, decimal.Int128{Lo: 100}, 200},
		{1.0, 1.0, 0},
		{0.0, math.Inf(1), 0},
		{"a", "z", 0},
		{int64(1), nil, 0},
	} {
		got, known := Range{Min: c.low, Max: c.high}.Span()
		if known != (c.want > 0) || (known && got != c.want) {
			t.Errorf("%v to %v: got %v, %v, want %v", c.low, c.high, got, known, c.want)
		}
	}
}

func TestSample(t *testing.T) {
	v := vector.New(types.String)
	for _, value := range []string{"bb", "aa", "bb", "cc", "bb", "aa"} {
		v.AppendText(value)
	}
	v.AppendNull()
	v.AppendNull()
	sample := NewSample(types.String)
	sample.Add(v)

	whole := sample.Column(8)
	if whole.Nulls != 0.25 || whole.Distinct != 3 || whole.Width != 5.5 || whole.Range != (Range{Min: "aa", Max: "cc"}) {
		t.Errorf("a sample of every row gave %+v", whole)
	}
	if want := []Frequency{{"bb", 0.375}, {"aa", 0.25}}; !slices.Equal(whole.Common, want) {
		t.Errorf("the common values are %v, want %v", whole.Common, want)
	}
	// A range must bound every value, which the extremes of a part need not.
	if part := sample.Column(8000); part.Range != (Range{}) || part.Distinct <= 3 || part.Distinct >= 4 {
		t.Errorf("a sample of some rows gave %+v", part)
	}
}

func TestSampleOfNeighboursThatRepeat(t *testing.T) {
	const sampled, rows = 6000, 3e6
	for want, value := range map[float64]func(row int64) int64{
		rows / 3: func(row int64) int64 { return row / 3 },
		50:       func(row int64) int64 { return row / 3 % 50 },
		2:        func(row int64) int64 { return row / (sampled / 2) },
	} {
		v, sample := vector.New(types.BigInt), NewSample(types.BigInt)
		for row := range int64(sampled) {
			vector.Append(v, value(row))
		}
		sample.Add(v)
		if got := sample.Column(rows).Distinct; got < 0.99*want || got > 1.01*want {
			t.Errorf("got %v values, want %v", got, want)
		}
	}
}
