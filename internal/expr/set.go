package expr

import (
	"cmp"
	"maps"
	"slices"
)

// Set is a set of columns.
type Set map[*Column]bool

// SetOf returns the set of the given columns.
func SetOf(lists ...[]*Column) Set {
	s := Set{}
	for _, columns := range lists {
		for _, c := range columns {
			s[c] = true
		}
	}
	return s
}

// Used returns the columns that the expressions read from their input.
func Used(exprs ...Expr) Set {
	s := Set{}
	s.AddUsed(exprs...)
	return s
}

// AddUsed adds the columns that the expressions read from their input.
func (s Set) AddUsed(exprs ...Expr) {
	for _, e := range exprs {
		switch e := e.(type) {
		case *Column:
			s[e] = true
		case *Lambda:
			s.AddUsed(e.Body)
			for _, param := range e.Params {
				delete(s, param)
			}
		default:
			s.AddUsed(e.Args()...)
		}
	}
}

// Covers reports whether e reads only columns of s.
func (s Set) Covers(e Expr) bool {
	for c := range Used(e) {
		if !s[c] {
			return false
		}
	}
	return true
}

// Touches reports whether e reads any column of s.
func (s Set) Touches(e Expr) bool {
	return Any(e, func(part Expr) bool {
		c, ok := part.(*Column)
		return ok && s[c]
	})
}

// Sorted returns the columns in the order that they were made.
func (s Set) Sorted() []*Column {
	return slices.SortedFunc(maps.Keys(s), func(a, b *Column) int { return cmp.Compare(a.ID, b.ID) })
}

// Keep returns those of the columns that are in s.
func (s Set) Keep(columns []*Column) []*Column {
	return slices.DeleteFunc(slices.Clone(columns), func(c *Column) bool { return !s[c] })
}
