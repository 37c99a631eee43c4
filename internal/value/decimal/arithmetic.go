package decimal

import "math/bits"

// The functions here round once, from the exact result. Their boolean is false
// when that has more than 38 digits; callers check a smaller precision with Fits.

// Rounding says what happens to digits that are dropped.
type Rounding uint8

// The modes, named as in Java.
const (
	HalfUp Rounding = iota // ties go away from zero
	HalfEven
	Down // towards zero
	Floor
	Ceiling
)

// Rescale moves a from one scale to another, rounding half up.
func Rescale(a Int128, from, to int) (Int128, bool) { return Round(a, from, to, HalfUp) }

// Round moves a from one scale to another. Either may be negative.
func Round(a Int128, from, to int, mode Rounding) (Int128, bool) {
	switch drop := from - to; {
	case !a.IsInt64() || drop > maxNarrowDigits || drop < -maxNarrowDigits:
	case drop <= 0:
		return Mul64(int64(a.Lo), int64(powers[-drop].Lo)), true
	case mode == HalfUp:
		unit := powers[drop].Lo
		return Int128{Lo: (a.Abs().Lo + unit/2) / unit}.negIf(a.Hi), true
	}
	u, fits := magnitude(a).scaleDown(from-to, mode, a.Hi < 0).scaleUp(to - from)
	result, ok := u.signed(a.Hi >> 63)
	return result, ok && fits
}

// Sum returns a+b at the given scale, which is at most the larger of theirs.
func Sum(a Int128, aScale int, b Int128, bScale, scale int) (Int128, bool) {
	exact := max(aScale, bScale)
	u, _ := magnitude(a).scaleUp(exact - aScale)
	v, _ := magnitude(b).scaleUp(exact - bScale)
	total := u.add(v)
	sign := a.Hi >> 63
	if a.Hi^b.Hi < 0 {
		var below bool
		total, below = u.sub(v)
		if below {
			total, _ = v.sub(u)
			sign = ^sign
		}
	}
	return total.scaleDown(exact-scale, HalfUp, false).signed(sign)
}

// Product returns a*b/10^drop, rounded half up.
func Product(a, b Int128, drop int) (Int128, bool) {
	return product(a, b).scaleDown(drop, HalfUp, false).signed((a.Hi ^ b.Hi) >> 63)
}

// Quotient returns a*10^shift/b, rounded HalfUp or Down. b is not zero, and shift may be negative.
func Quotient(a, b Int128, shift int, mode Rounding) (Int128, bool) {
	if x, y := a.Abs(), b.Abs(); x.Hi|y.Hi == 0 && uint(shift) <= MaxDigits && mode == HalfUp {
		quotient, fits := wordQuotient(x.Lo, powers[shift], y.Lo)
		return quotient.negIf((a.Hi ^ b.Hi) >> 63), fits && quotient.Fits(MaxDigits)
	}
	u, fits := magnitude(a).scaleUp(shift)
	if !fits {
		return Int128{}, false
	}
	v := magnitude(b)
	quotient, rest := u.divide(v)
	if shift < 0 {
		quotient = quotient.scaleDown(-shift, mode, false)
	} else if _, belowHalf := rest.add(rest).sub(v); mode == HalfUp && !belowHalf {
		quotient = quotient.add(uint256{w0: 1})
	}
	return quotient.signed((a.Hi ^ b.Hi) >> 63)
}

// wordQuotient returns x*factor/y, rounded half up, and whether that fits 127 bits.
func wordQuotient(x uint64, factor Int128, y uint64) (Int128, bool) {
	carry, low := mulAdd(x, factor.Lo, y/2)
	top, middle := mulAdd(x, uint64(factor.Hi), carry)
	if top >= y {
		return Int128{}, false
	}
	var upper uint64
	if top != 0 || middle >= y {
		upper, middle = bits.Div64(top, middle, y)
	}
	lower, _ := bits.Div64(middle, low, y)
	return Int128{Lo: lower, Hi: int64(upper)}, int64(upper) >= 0
}

// Remainder returns a%b, which has the sign of a, at the larger of their scales. b is not zero.
func Remainder(a Int128, aScale int, b Int128, bScale int) Int128 {
	u, _ := magnitude(a).scaleUp(bScale - aScale)
	v, _ := magnitude(b).scaleUp(aScale - bScale)
	if v.w2|v.w3 != 0 {
		return a
	}
	_, rest := u.divide(v)
	result, _ := rest.signed(a.Hi >> 63)
	return result
}
