package encode

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

const plain, softness, farthest = 4, 2, 1e12

// compress keeps a standardised value within 4 as it is, and lets it grow as a
// logarithm beyond. Order is kept and far values stay far, but none overflows.
func compress(z float64) float64 {
	size := math.Abs(z)
	if size <= plain {
		return z
	}
	return math.Copysign(plain+softness*math.Log1p((min(size, farthest)-plain)/softness), z)
}

// Span returns the training range of a number's coordinate j.
func (e *Encoder) Span(j int) (low, high float64) {
	c := &e.Coordinates[j]
	return e.coordinate(c, e.Columns[c.Column].Low), e.coordinate(c, e.Columns[c.Column].High)
}

// Decode returns the number that coordinate j has the value z for. A coordinate
// that is no number's keeps its value.
func (e *Encoder) Decode(j int, z float64) float64 {
	c := &e.Coordinates[j]
	if c.Role != Value {
		return z
	}
	if size := math.Abs(z); size > plain {
		z = math.Copysign(plain+softness*math.Expm1((size-plain)/softness), z)
	}
	return c.Center + c.Scale*z
}

// sameNumber reports whether a is b, allowing for the rounding of a trip through single precision.
func sameNumber(a, b float64) bool {
	return math.Abs(a-b) <= 1e-7*math.Abs(b)
}

// standardise returns the centre and scale of sorted values that are not all
// equal. Both ignore the outermost values, since a wild one would otherwise
// flatten the whole column.
func standardise(sorted []float64) (center, scale float64) {
	low, high := sorted[0], sorted[len(sorted)-1]
	body := stats.Clip(sorted, max(0.005, 1.5/float64(len(sorted))))
	if body[0] == body[len(body)-1] {
		// Nearly constant: the usual departure from the constant is two units.
		center = body[0]
		others := slices.DeleteFunc(slices.Clone(sorted), func(v float64) bool { return v == center })
		for i, v := range others {
			others[i] = math.Abs(v/2 - center/2)
		}
		return center, max(stats.Quantile(others, 0.5), math.SmallestNonzeroFloat64)
	}
	size := max(floats.Norm(body, math.Inf(1)), 1e-300) // so that no square overflows, and nor does 1/size
	floats.Scale(1/size, body)
	center, scale = stat.PopMeanStdDev(body, nil)
	center, scale = center*size, scale*size
	if !slices.ContainsFunc(sorted, func(v float64) bool { return v != low && v != high }) {
		scale = high/2 - low/2 // a rare yes is no farther from no than a common one
	}
	return center, max(scale, math.SmallestNonzeroFloat64)
}
