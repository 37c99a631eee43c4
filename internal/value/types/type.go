// Package types describes Spark's data types and how their values are stored.
package types

import "slices"

// Kind is a type without its parameters.
type Kind uint8

// The kinds. Their order means nothing.
const (
	KindNull Kind = iota
	KindBoolean
	KindTinyInt
	KindSmallInt
	KindInt
	KindBigInt
	KindDecimal // unscaled: an int64 up to 18 digits, a decimal.Int128 above
	KindFloat
	KindDouble
	KindString
	KindBinary
	KindDate         // int32 days since 1970-01-01
	KindTimestamp    // int64 microseconds since the epoch
	KindTimestampNTZ // int64 microseconds since the epoch, on a clock without a zone
	KindYearMonth    // int32 months
	KindDayTime      // int64 microseconds
	KindCalendar     // an Interval
	KindArray
	KindMap
	KindStruct
	KindVariant // bytes, as package variant describes them
)

// widening is the order in which Spark's types of one family widen.
var widening = []Kind{KindNull, KindBoolean, KindTinyInt, KindSmallInt, KindInt, KindBigInt, KindDecimal, KindFloat, KindDouble, KindDate}

func (k Kind) rank() int {
	if i := slices.Index(widening, k); i >= 0 {
		return i
	}
	return len(widening)
}

// WiderThan orders two numeric kinds or two datetime kinds, of which the timestamps are equally wide.
// Every other kind is wider than BOOLEAN, which is wider than NULL.
func (k Kind) WiderThan(other Kind) bool { return k.rank() > other.rank() }

// Limits of DECIMAL.
const (
	MaxPrecision       = 38
	MaxNarrowPrecision = 18 // the most digits that are stored in an int64
)

// Type is a data type. Types are immutable; compare them with Equal.
type Type struct {
	Kind             Kind
	Precision, Scale int     // DECIMAL
	From, To         Unit    // year-month and day-time intervals
	Key              *Type   // MAP
	Elem             *Type   // an ARRAY's elements, a MAP's values
	Fields           []Field // STRUCT
	// Length and Padded mark a declared VARCHAR(n) or CHAR(n). In a query both are plain strings.
	Length int
	Padded bool
	// ElemNotNull is to Elem what NotNull is to a Field. Neither changes which types are equal.
	ElemNotNull bool
}

// Unit is a field of an interval type.
type Unit uint8

// The units, from the largest.
const (
	Year Unit = iota
	Month
	Day
	Hour
	Minute
	Second
)

// The types that have no parameters, and the widest interval types.
var (
	Null         = &Type{Kind: KindNull}
	Boolean      = &Type{Kind: KindBoolean}
	TinyInt      = &Type{Kind: KindTinyInt}
	SmallInt     = &Type{Kind: KindSmallInt}
	Int          = &Type{Kind: KindInt}
	BigInt       = &Type{Kind: KindBigInt}
	Float        = &Type{Kind: KindFloat}
	Double       = &Type{Kind: KindDouble}
	String       = &Type{Kind: KindString}
	Binary       = &Type{Kind: KindBinary}
	Date         = &Type{Kind: KindDate}
	Timestamp    = &Type{Kind: KindTimestamp}
	TimestampNTZ = &Type{Kind: KindTimestampNTZ}
	Calendar     = &Type{Kind: KindCalendar}
	Variant      = &Type{Kind: KindVariant}
	YearMonth    = IntervalOf(Year, Month)
	DayTime      = IntervalOf(Day, Second)
)

// Decimal returns DECIMAL(precision, scale).
func Decimal(precision, scale int) *Type {
	return &Type{Kind: KindDecimal, Precision: precision, Scale: scale}
}

// IntervalOf returns INTERVAL from TO to.
func IntervalOf(from, to Unit) *Type {
	if from <= Month {
		return &Type{Kind: KindYearMonth, From: from, To: to}
	}
	return &Type{Kind: KindDayTime, From: from, To: to}
}

// ArrayOf returns ARRAY<elem>.
func ArrayOf(elem *Type) *Type { return &Type{Kind: KindArray, Elem: elem} }

// MapOf returns MAP<key, value>.
func MapOf(key, value *Type) *Type { return &Type{Kind: KindMap, Key: key, Elem: value} }

// WithElemNotNull returns an array or map type with that mark.
func (t *Type) WithElemNotNull(notNull bool) *Type {
	marked := *t
	marked.ElemNotNull = notNull
	return &marked
}

// StructOf returns STRUCT<fields>.
func StructOf(fields ...Field) *Type { return &Type{Kind: KindStruct, Fields: fields} }

// IsIntegral reports whether t is one of the four integer types.
func (t *Type) IsIntegral() bool {
	return t.Kind == KindTinyInt || t.Kind == KindSmallInt || t.Kind == KindInt || t.Kind == KindBigInt
}

// IsFloating reports whether t is FLOAT or DOUBLE.
func (t *Type) IsFloating() bool { return t.Kind == KindFloat || t.Kind == KindDouble }

// IsNumeric reports whether t is an integer, decimal or floating type.
func (t *Type) IsNumeric() bool { return t.IsIntegral() || t.Kind == KindDecimal || t.IsFloating() }

// IsDatetime reports whether t is DATE or one of the timestamps.
func (t *Type) IsDatetime() bool {
	return t.Kind == KindDate || t.Kind == KindTimestamp || t.Kind == KindTimestampNTZ
}

// IsInterval reports whether t is one of the three interval kinds.
func (t *Type) IsInterval() bool { return t.IsANSIInterval() || t.Kind == KindCalendar }

// IsANSIInterval reports whether t is a year-month or day-time interval, which is stored as one integer.
func (t *Type) IsANSIInterval() bool { return t.Kind == KindYearMonth || t.Kind == KindDayTime }

// IsNested reports whether t is an array, map or struct.
func (t *Type) IsNested() bool {
	return t.Kind == KindArray || t.Kind == KindMap || t.Kind == KindStruct
}

// Children returns the types directly inside t, in the order of a vector's children.
func (t *Type) Children() []*Type {
	switch t.Kind {
	case KindArray:
		return []*Type{t.Elem}
	case KindMap:
		return []*Type{t.Key, t.Elem}
	default:
		var children []*Type
		for _, f := range t.Fields {
			children = append(children, f.Type)
		}
		return children
	}
}

// Contains reports whether t, or any type inside it, is of the kind.
func (t *Type) Contains(kind Kind) bool {
	return t.Kind == kind || slices.ContainsFunc(t.Children(), func(c *Type) bool { return c.Contains(kind) })
}

// Orderable reports whether values of t can be sorted.
func (t *Type) Orderable() bool {
	return !t.Contains(KindMap) && !t.Contains(KindCalendar) && !t.Contains(KindVariant)
}

// Equal reports whether t and u are the same type, with the same field names.
func (t *Type) Equal(u *Type) bool {
	if t == u {
		return true
	}
	if t == nil || u == nil {
		return false
	}
	return t.Kind == u.Kind && t.Precision == u.Precision && t.Scale == u.Scale && t.From == u.From && t.To == u.To &&
		t.Key.Equal(u.Key) && t.Elem.Equal(u.Elem) &&
		slices.EqualFunc(t.Fields, u.Fields, func(a, b Field) bool { return a.Name == b.Name && a.Type.Equal(b.Type) })
}

// LimitsLength reports whether t has a CHAR or VARCHAR at any depth.
func (t *Type) LimitsLength() bool {
	return t.Length > 0 || t.Padded || slices.ContainsFunc(t.Children(), (*Type).LimitsLength)
}

// Plain returns t with CHAR and VARCHAR, at any depth, replaced by STRING.
func (t *Type) Plain() *Type {
	if t.Kind == KindString {
		return String
	}
	return t.MapChildren((*Type).Plain)
}

// MapChildren returns t with what change makes of each of its Children, in their order. The fields of a struct are a copy.
func (t *Type) MapChildren(change func(*Type) *Type) *Type {
	switch t.Kind {
	case KindArray:
		return ArrayOf(change(t.Elem)).WithElemNotNull(t.ElemNotNull)
	case KindMap:
		return MapOf(change(t.Key), change(t.Elem)).WithElemNotNull(t.ElemNotNull)
	case KindStruct:
		fields := slices.Clone(t.Fields)
		for i := range fields {
			fields[i].Type = change(fields[i].Type)
		}
		return StructOf(fields...)
	default:
		return t
	}
}

// Zip descends through the arrays and maps that t and u both have, and puts in them what combine makes of the types inside.
func Zip(t, u *Type, combine func(t, u *Type) *Type) *Type {
	switch {
	case t.Kind == KindArray && u.Kind == KindArray:
		return ArrayOf(Zip(t.Elem, u.Elem, combine))
	case t.Kind == KindMap && u.Kind == KindMap:
		return MapOf(Zip(t.Key, u.Key, combine), Zip(t.Elem, u.Elem, combine))
	}
	return combine(t, u)
}
