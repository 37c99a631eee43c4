// Package decimal is exact arithmetic on the unscaled integers of Spark's DECIMAL.
package decimal

import (
	"cmp"
	"math/bits"
)

// Int128 is a two's complement integer, laid out as Arrow's Decimal128.
type Int128 struct {
	Lo uint64
	Hi int64
}

// FromInt64 widens n.
func FromInt64(n int64) Int128 { return Int128{Lo: uint64(n), Hi: n >> 63} }

// IsInt64 reports whether a fits an int64, which is then int64(a.Lo).
func (a Int128) IsInt64() bool { return a.Hi == int64(a.Lo)>>63 }

// Add returns a+b, wrapping on overflow.
func (a Int128) Add(b Int128) Int128 {
	lo, carry := bits.Add64(a.Lo, b.Lo, 0)
	hi, _ := bits.Add64(uint64(a.Hi), uint64(b.Hi), carry)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Sub returns a-b, wrapping on overflow.
func (a Int128) Sub(b Int128) Int128 {
	lo, borrow := bits.Sub64(a.Lo, b.Lo, 0)
	hi, _ := bits.Sub64(uint64(a.Hi), uint64(b.Hi), borrow)
	return Int128{Lo: lo, Hi: int64(hi)}
}

// Cmp returns -1, 0 or 1 as a is below, equal to or above b.
func (a Int128) Cmp(b Int128) int {
	if a.Hi != b.Hi {
		return cmp.Compare(a.Hi, b.Hi)
	}
	return cmp.Compare(a.Lo, b.Lo)
}
