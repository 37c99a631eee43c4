// Package nullability says which results Spark's schemas declare never NULL, at any depth.
// Spark calls much nullable that never is NULL, and programs that compare schemas depend on that. No plan relies on these answers.
package nullability

import (
	"slices"

	"github.com/gsql/gsql/internal/value/cast"
	"github.com/gsql/gsql/internal/value/types"
)

// Shape is a value's type, in which the marks for NULL are true, and whether the value itself is never NULL.
// The marks in the type of an expression are not to be trusted: a call takes its type from any one of its arguments.
type Shape struct {
	Type    *types.Type
	NotNull bool
}

// Unknown is the shape of a value that may be NULL, as may all its parts.
func Unknown(t *types.Type) Shape { return marked(t, false) }

// Full is the shape of a value that has no NULL anywhere.
func Full(t *types.Type) Shape { return marked(t, true) }

func marked(t *types.Type, notNull bool) Shape {
	return Shape{Type: t, NotNull: notNull}.withParts(func(_ int, part Shape) Shape { return marked(part.Type, notNull) })
}

// OrNull returns the shape of a value that is s or NULL.
func (s Shape) OrNull() Shape { return s.If(false) }

// If returns s, which is never NULL just if notNull holds.
func (s Shape) If(notNull bool) Shape { return Shape{Type: s.Type, NotNull: notNull} }

// Part returns the shape of the i-th of the type's Children.
func (s Shape) Part(i int) Shape {
	switch t := s.Type; {
	case t.Kind == types.KindStruct:
		return Shape{Type: t.Fields[i].Type, NotNull: t.Fields[i].NotNull}
	case t.Kind == types.KindMap && i == 0:
		return Shape{Type: t.Key, NotNull: true}
	case t.IsNested():
		return Shape{Type: t.Elem, NotNull: t.ElemNotNull}
	}
	return Shape{Type: types.Null} // of an untyped NULL that stands for a collection
}

// elem returns the shape of an array's elements or a map's values.
func (s Shape) elem() Shape { return s.Part(1) }

func (s Shape) withParts(change func(i int, part Shape) Shape) Shape {
	if !s.Type.IsNested() {
		return s
	}
	t := *s.Type
	t.Fields = slices.Clone(t.Fields)
	for i := range s.Type.Children() {
		switch part := change(i, s.Part(i)); {
		case t.Kind == types.KindStruct:
			t.Fields[i].Type, t.Fields[i].NotNull = part.Type, part.NotNull
		case t.Kind == types.KindMap && i == 0:
			t.Key = part.Type
		default:
			t.Elem, t.ElemNotNull = part.Type, part.NotNull
		}
	}
	return Shape{Type: &t, NotNull: s.NotNull}
}

// alike reports whether the parts of two nested types correspond.
func alike(a, b *types.Type) bool {
	return a.IsNested() && a.Kind == b.Kind && len(a.Fields) == len(b.Fields)
}

// Either returns the shape of a value of type t that is one of the choices.
func Either(t *types.Type, choices ...Shape) Shape {
	either := Full(t)
	for _, choice := range choices {
		either = either.or(choice)
	}
	return either
}

func (s Shape) or(other Shape) Shape {
	s.NotNull = s.NotNull && other.NotNull
	switch {
	case other.Type.Kind == types.KindNull:
		return s
	case !alike(s.Type, other.Type):
		return Unknown(s.Type).If(s.NotNull)
	}
	return s.withParts(func(i int, part Shape) Shape { return part.or(other.Part(i)) })
}

// Converted returns the shape of a value after an implicit cast.
func Converted(s Shape, to *types.Type) Shape {
	notNull := s.NotNull && !mayGiveNull(s.Type, to)
	switch {
	case s.Type.Kind == types.KindNull:
		return Full(to).If(notNull)
	case !alike(s.Type, to):
		return Unknown(to).If(notNull)
	}
	return Shape{Type: to, NotNull: notNull}.withParts(func(i int, part Shape) Shape { return Converted(s.Part(i), part.Type) })
}

// Cast returns the shape of a value after CAST or TRY_CAST. A part is never NULL only where the written type says so too.
func Cast(s Shape, to *types.Type, try bool) Shape {
	if try {
		return Unknown(to).If(s.NotNull && (cast.UpCast(s.Type, to) || s.Type.Kind == types.KindString && to.Kind == types.KindBinary))
	}
	return Converted(s, to).or(Shape{Type: to, NotNull: true})
}

// mayGiveNull reports whether a cast could give NULL for a value without ANSI mode, which is what Spark asks in any mode.
func mayGiveNull(from, to *types.Type) bool {
	switch {
	case from.Kind == types.KindNull || from.Equal(to):
		return false
	case from.Kind == types.KindVariant:
		return true
	case to.Kind == types.KindString:
		return false
	case from.Kind == types.KindString:
		return to.Kind != types.KindBinary
	case from.Kind == types.KindDate:
		return to.Kind != types.KindTimestamp
	case to.Kind == types.KindDate:
		return from.Kind != types.KindTimestamp
	case to.Kind == types.KindDecimal && from.Kind == types.KindDecimal:
		spare := (to.Precision - to.Scale) - (from.Precision - from.Scale)
		return spare < 0 || spare == 0 && to.Scale < from.Scale // rounding may carry
	case to.Kind == types.KindDecimal:
		return !cast.Lossless(from, to)
	case to.IsIntegral():
		return from.IsFloating() || from.Kind == types.KindDecimal || from.Kind == types.KindTimestamp && to.Kind != types.KindBigInt
	}
	return from.IsFloating() && to.Kind == types.KindTimestamp
}
