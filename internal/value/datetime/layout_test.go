package datetime

import (
	"math/rand/v2"
	"testing"
	"time"
)

func TestLayoutsAgreeWithItems(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	parts := []string{"yyyy", "MM", "dd", "HH", "mm", "ss", "S", "SSS", "SSSSSS", "-", "-", "+", ".", " ", "'T'", "年", "1"}
	laidOut := 0
	for range 20000 {
		text := ""
		for range 1 + random.IntN(7) {
			text += parts[random.IntN(len(parts))]
		}
		fast, err := new(PatternRules).Compile(text)
		if err != nil || fast.layout == nil {
			continue
		}
		laidOut++
		general := *fast
		general.layout = nil
		for range 10 {
			micros := random.Int64N(12000*365*MicrosPerDay) - 2500*365*MicrosPerDay
			if random.IntN(4) == 0 {
				micros = []int64{firstLaidOutDay, lastLaidOutDay + 1}[random.IntN(2)]*MicrosPerDay - random.Int64N(2)
			}
			written := fast.Append(nil, micros, time.UTC)
			if want := general.Append(nil, micros, time.UTC); string(written) != string(want) {
				t.Fatalf("%s writes %s, want %s", text, written, want)
			}
			if random.IntN(2) == 0 {
				written[random.IntN(len(written))] = "0123469-+ t"[random.IntN(11)]
			}
			got, ok := fast.Read(string(written))
			if want, wantOK := general.Read(string(written)); ok != wantOK || ok && got != want {
				t.Fatalf("%s reads %s as %v, %v; want %v, %v", text, written, got, ok, want, wantOK)
			}
		}
	}
	if laidOut < 1000 {
		t.Errorf("only %d patterns have a layout", laidOut)
	}
}
