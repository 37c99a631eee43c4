package sql

import (
	"slices"
	"testing"
)

func TestSpans(t *testing.T) {
	got := slices.Collect(Spans("a/*+b*/ -- c\n1`d`'e''f'\"g"))
	want := []Span{
		{WordSpan, 0, "a", false}, {SymbolSpan, 1, "/*+", true}, {WordSpan, 4, "b", true}, {SymbolSpan, 5, "*/", true},
		{BlankSpan, 7, " -- c\n", false}, {NumberSpan, 13, "1", false}, {QuotedNameSpan, 14, "`d`", false},
		{StringSpan, 17, "'e''f'", false}, {UnclosedSpan, 23, `"g`, false},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
