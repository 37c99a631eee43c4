package datetime

import (
	"testing"
	"time"
)

func FuzzPattern(f *testing.F) {
	for _, pattern := range []string{"yyyy-MM-dd HH:mm:ss.SSS", "E, d MMM yy[ h:mm a] XXX", "'Q'Q G D VV zzzz O"} {
		f.Add(pattern, "2024-02-29 13:05:09.120", int64(1709211909120000))
	}
	f.Fuzz(func(t *testing.T, pattern, text string, micros int64) {
		p, err := new(PatternRules).Compile(pattern)
		if err != nil || p.CheckParsing() != nil {
			return
		}
		for _, s := range []string{text, string(p.Append(nil, micros, time.UTC))} {
			_, err := p.Parse(s, time.UTC)
			if _, read := p.Read(s); err == nil && !read {
				t.Errorf("%q parses but cannot be read", s)
			}
		}
	})
}
