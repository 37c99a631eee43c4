package numeric

import "math"

// power corrects math.Pow, whose error shows where the result is exact:
// it makes 64^1.5 511.9999999999999, which casts to 511.
func power(x, y float64) float64 {
	if math.Abs(x) == 1 && (math.IsNaN(y) || math.IsInf(y, 0)) {
		return math.NaN()
	}
	if y == 2 {
		return x * x
	}
	estimate := math.Pow(x, y)
	if size := math.Abs(estimate); y == 0 || y == 0.5 || math.IsNaN(size) || size < 0x1p-1000 || size > 0x1p1000 {
		return estimate
	}
	baseHigh, baseLow := preciseLog(math.Abs(x))
	gotHigh, gotLow := preciseLog(math.Abs(estimate))
	relativeError := math.FMA(y, baseHigh, -gotHigh) + (y*baseLow - gotLow)
	return math.FMA(estimate, relativeError, estimate)
}

// preciseLog returns ln(x) as a sum of two doubles, good to about 60 bits.
func preciseLog(x float64) (high, low float64) {
	m, exponent := math.Frexp(x)
	if m < math.Sqrt2/2 {
		m, exponent = 2*m, exponent-1
	}
	// ln(m) = 2(s + s^3/3 + s^5/5 + ...) with s = (m-1)/(m+1). Only s itself needs two doubles.
	sumHigh, sumLow := exactSum(m, 1)
	s := (m - 1) / sumHigh
	sLow := (math.FMA(-s, sumHigh, m-1) - s*sumLow) / sumHigh
	var tail float64
	for k := 25.0; k > 1; k -= 2 {
		tail = (tail + 1/k) * (s * s)
	}
	const ln2High = 0x1.62e42fep-1 // short, so that its product with the exponent is exact
	high, low = exactSum(float64(exponent)*ln2High, 2*s)
	return exactSum(high, low+float64(exponent)*(math.Ln2-ln2High)+2*(sLow/(1-s*s)+s*tail))
}

// exactSum returns a+b rounded, and what the rounding lost.
func exactSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}
