package datetime

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/gsql/gsql/internal/value/types"
)

func mustPattern(t testing.TB, text string) *Pattern {
	t.Helper()
	p, err := new(PatternRules).Compile(text)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestTextRoundTrips(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	zone := mustZone(t, "America/St_Johns")
	patterns := []*Pattern{mustPattern(t, "yyyy-MM-dd'T'HH:mm:ss.SSSSSSXXXXX"), mustPattern(t, "G y D hh a m s SSSSSSSSS O")}
	values := []int64{math.MinInt64, math.MaxInt64, 0}
	for range 5000 {
		values = append(values, int64(random.Uint64())>>random.IntN(40))
	}
	for _, n := range values {
		text := string(AppendTimestamp(nil, n, time.UTC))
		if got, ok := ParseTimestamp(text, time.UTC); !ok || got != n {
			t.Fatalf("%s gives %d, want %d", text, got, n)
		}
		text = string(AppendDate(nil, int32(n)))
		if got, ok := ParseDate(text); !ok || got != int32(n) {
			t.Fatalf("%s gives %d, want %d", text, got, int32(n))
		}
		for _, p := range patterns {
			text = string(p.Append(nil, n, zone))
			if got, err := p.Parse(text, time.UTC); err != nil || got != n {
				t.Fatalf("%s gives %d, %v; want %d", text, got, err, n)
			}
		}
		checkIntervalRoundTrips(t, n)
	}
}

func checkIntervalRoundTrips(t *testing.T, n int64) {
	text := string(AppendDayTime(nil, n, types.DayTime))
	if got, err := ParseDayTime(text, types.DayTime); err != nil || got != n {
		t.Fatalf("%s gives %d, %v; want %d", text, got, err, n)
	}
	text = string(AppendYearMonth(nil, int32(n), types.YearMonth))
	if got, err := ParseYearMonth(text, types.YearMonth); err != nil || got != int32(n) {
		t.Fatalf("%s gives %d, %v; want %d", text, got, err, int32(n))
	}
	want := types.Interval{Months: int32(n), Days: int32(n >> 32), Micros: n}
	text = string(AppendInterval(nil, want))
	if got, err := ParseInterval(text); err != nil || got != want {
		t.Fatalf("%s gives %v, %v; want %v", text, got, err, want)
	}
}

func TestParseIntervalErrors(t *testing.T) {
	for text, class := range map[string]string{
		"": "INPUT_IS_EMPTY", "intervals": "INVALID_PREFIX", "day": "UNRECOGNIZED_NUMBER", "1": "MISSING_UNIT", "1day": "INVALID_VALUE",
		"1 fortnight": "INVALID_UNIT", "1.5 days": "INVALID_FRACTION", "0.1234567890 seconds": "INVALID_PRECISION",
		"2147483648 days": "ARITHMETIC_EXCEPTION",
	} {
		if _, err := ParseInterval(text); err == nil || !strings.Contains(err.Error(), class) {
			t.Errorf("%q: got %v, want %s", text, err, class)
		}
	}
}

// Whatever a pattern of random pieces accepts must be a real date and time, and nothing may panic.
func TestRandomPatternsAndTexts(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	join := func(pieces []string) string {
		var s string
		for range random.IntN(5) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	letters := strings.Fields("y yy M MMM d D g G H h k K a m s S SSS X x Z O z zzzz VV E Q F [ ] ' - : é")
	texts := append(strings.Fields("0 1 12 60 2024 999999999999 - + : . T Z GMT PM AD Jan é İ \xff ' interval day"), " ")
	for range 30000 {
		text := join(texts)
		if days, ok := ParseDate(text); ok && len(text) < 4 {
			t.Fatalf("%q is taken as day %d", text, days)
		}
		ParseTimestamp(text, time.UTC)
		_, _ = ParseInterval(text)
		_, _ = ParseDayTime(text, types.DayTime)
		if p, err := new(PatternRules).Compile(join(letters)); err == nil {
			for _, s := range []string{text, string(p.Append(nil, int64(random.Uint64()), time.UTC))} {
				if r, ok := p.Read(s); ok && (r.Clock < 0 || r.Clock >= MicrosPerDay) {
					t.Fatalf("%q by %q gives %v", s, p.text, r)
				}
			}
		}
	}
}

func TestCommonFormsDoNotAllocate(t *testing.T) {
	zone, p, buffer := mustZone(t, "Europe/Paris"), mustPattern(t, "dd/MMM/yyyy[ HH:mm:ss Z]"), make([]byte, 0, 64)
	allocations := testing.AllocsPerRun(10, func() {
		ParseDate("2024-03-09")
		ParseTimestamp("2024-03-09 10:11:12.5", zone)
		ParseTimestamp("2024-03-09T10:11:12+05:30", zone)
		p.Read("09/Mar/2024 10:11:12 -0700")
		p.Append(buffer, 1e15, zone)
		AppendTimestamp(buffer, 1e15, zone)
	})
	if allocations != 0 {
		t.Errorf("%v allocations", allocations)
	}
}

func BenchmarkParseTimestamp(b *testing.B) {
	for b.Loop() {
		ParseTimestamp("2024-03-09 10:11:12", time.UTC)
	}
}

func BenchmarkPatternRead(b *testing.B) {
	p := mustPattern(b, "yyyy-MM-dd HH:mm:ss")
	for b.Loop() {
		p.Read("2024-03-09 10:11:12")
	}
}
