package moments

import (
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// NormalEquations returns ΦᵀΦ and Φᵀy, where Φ holds the features of x's rows. The
// features are never held whole.
func NormalEquations(features kernel.Map, x *mat.Dense, y []float64) (outer *mat.Dense, target []float64) {
	sum := NewSum(features.Len())
	parts := make([][]float64, len(y)) // by first row, to be added in a fixed order
	sum.add(features, x, func(first int, phi *mat.Dense) {
		parts[first] = make([]float64, features.Len())
		linalg.TMulVec(parts[first], phi, y[first:first+dense.Len(phi)])
	})
	target = make([]float64, features.Len())
	for _, part := range parts {
		if part != nil {
			floats.Add(target, part)
		}
	}
	return sum.Outer, target
}
