package temporal

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/value/datetime"
	"github.com/gsql/gsql/internal/value/types"
	"github.com/gsql/gsql/internal/value/vector"
)

func randomTimestamps() *vector.Vector {
	random := rand.New(rand.NewPCG(1, 2))
	v := vector.Of(types.Timestamp, int64(0), int64(math.MaxInt64))
	for range 20000 {
		vector.Append(v, random.Int64N(6000*datetime.MicrosPerDay)-3000*datetime.MicrosPerDay)
	}
	return v
}

func TestRememberedDaysAgreeWithThePattern(t *testing.T) {
	in, zone := randomTimestamps(), time.FixedZone("", 19800)
	for text, dateOnly := range map[string]bool{
		"": true, "yyyy-MM": true, "EEEE, MMMM d, yyyy": true, "G Q D F[ g]": true,
		"d a": false, "d[ h]": false, "d S": false, "d z": false, "d X": false, "d O": false,
	} {
		pattern, err := datetime.PatternRules{}.Compile(text)
		if err != nil || pattern.IsDateOnly() != dateOnly {
			t.Fatalf("%q should show only the date: %v (%v)", text, dateOnly, err)
		}
		if !dateOnly {
			continue
		}
		out := vector.New(types.String)
		if err := newDayFormatter(pattern, 1, zone).kernel(out, []*vector.Vector{in}, in.Len); err != nil {
			t.Fatal(err)
		}
		for i, micros := range vector.Values[int64](in) {
			if want := string(pattern.Append(nil, micros, zone)); out.Text(i) != want {
				t.Fatalf("%q writes %q, want %q", text, out.Text(i), want)
			}
		}
	}
}

func TestTruncationInUTCAgreesWithOtherZones(t *testing.T) {
	in, zone := randomTimestamps(), time.FixedZone("", 0)
	for name, unit := range units {
		if longerThanDay(unit) {
			continue
		}
		out := vector.New(types.Timestamp)
		if err := truncInUTC(out, in, unit); err != nil {
			t.Fatal(err)
		}
		for i, micros := range vector.Values[int64](in) {
			if want, err := truncTimestamp(micros, unit, zone); err != nil || out.Value(i) != want {
				t.Fatalf("the %s of %d is %d, want %d (%v)", name, micros, out.Value(i), want, err)
			}
		}
		_, want := truncTimestamp(math.MinInt64, unit, zone)
		if got := truncInUTC(out, vector.Of(types.Timestamp, int64(math.MinInt64)), unit); (got == nil) != (want == nil) {
			t.Errorf("the %s of the first timestamp: %v, want %v", name, got, want)
		}
	}
}
