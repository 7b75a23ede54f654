// Package round cuts a bound to a few digits on the side where it stays true.
package round

import "math"

// Up returns the least number of that many significant digits that is at least
// x, which must not be negative.
func Up(x float64, digits int) float64 { return directed(x, digits, 1) }

// Down is [Up] for a lower bound.
func Down(x float64, digits int) float64 { return directed(x, digits, -1) }

func directed(x float64, digits int, side float64) float64 {
	unit := math.Pow(10, math.Floor(math.Log10(x))+1-float64(digits))
	if !(unit > 0) || math.IsInf(unit, 0) {
		return x
	}
	const noise = 1e-12 // so that a computed 0.1 stays 0.1
	return side * math.Ceil(side*x/unit*(1-side*noise)) * unit
}
