package spectral

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// bounded scales monomials, and shrinks a row of them that is longer than longestRow.
//
// On heavy tails, a high moment is decided by one or two rows, and two samples of the
// same data never agree. Kernel features have a length of at most 1 by nature. These
// get nearly the same, so μ means the same; the far rows that this hides are charged apart.
type bounded struct {
	*kernel.Monomials
	scales []float64
}

const longestRow = 1.25

func (b bounded) Apply(dst, x *mat.Dense) {
	b.Monomials.Apply(dst, x)
	for i := range dense.Len(dst) {
		row := dst.RawRowView(i)[1:] // the constant stays
		floats.Mul(row, b.scales[1:])
		if length := math.Sqrt(floats.Dot(row, row)); length > longestRow {
			floats.Scale(longestRow/length, row)
		}
	}
}

// monomialFeatures uses the model's monomials, and every flag. The monomials of each degree
// share the same total mean square, so μ damps the many of high degree most, and
// three training rows in four have a length within 1.
func monomialFeatures(r *Reference) (*Features, error) {
	terms := slices.Clone(r.polynomial.Terms)
	known := r.polynomial.Known
	for flag := known; flag < dense.Width(r.X); flag++ {
		terms = append(terms, []int{flag})
	}
	monomials, err := regress.Monomials(dense.Width(r.X), terms)
	if err != nil {
		return nil, err
	}
	ofDegree := map[int]float64{}
	for _, term := range r.polynomial.Terms {
		ofDegree[len(term)]++
	}
	const probeRows = 2048
	phi, size := kernel.Features(monomials, dense.Head(r.X, probeRows)), monomials.Len()
	scales, lengths := make([]float64, size), make([]float64, dense.Len(phi))
	for j := 1; j < size; j++ {
		values := mat.Col(nil, j, phi)
		scales[j] = 1 / math.Sqrt(max(1, ofDegree[len(monomials.Factors(j))])) / max(stats.RMS(stats.Clip(values, 0.01)), 0.3)
		for i, v := range values {
			lengths[i] += v * v * scales[j] * scales[j]
		}
	}
	floats.Scale(1/math.Sqrt(max(stats.Quantile(lengths, 0.75), 1)), scales)
	for j := range size {
		if factors := monomials.Factors(j); len(factors) == 1 && factors[0] >= known {
			scales[j] = r.polynomial.Flags[factors[0]]
		}
	}
	identity := mat.NewDense(size, size, nil)
	dense.AddDiagonal(identity, 1)
	return &Features{ref: r, raw: bounded{monomials, scales}, encoded: true, whitener: func() (moments.Whitener, error) { return moments.Whitener{W: identity}, nil }}, nil
}
