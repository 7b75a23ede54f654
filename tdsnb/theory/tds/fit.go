package tds

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// FitKernel solves the convex program of Algorithm 1, and clips the result to ±m:
//
//	minimise Σ (y − Σ a_z·k(z, x))²  subject to  aᵀKa ≤ b
//
// Both sums run over the sample's rows, and K is their kernel matrix.
func FitKernel(k kernel.Kernel, s Sample, b, m float64) (*Hypothesis, error) {
	if err := cmp.Or(
		checkKernel(k), positive("B", b), positive("M", m), s.checkLabelled("the reference sample"),
		within(Number(float64(s.Len())), MaxReference, "reference rows", "use fewer"),
	); err != nil {
		return nil, err
	}
	// In orthonormal coordinates w, the constraint is the ball ‖w‖² ≤ b.
	span, err := newBasis(k, s.X)
	if err != nil {
		return nil, err
	}
	problem, err := newLeastSquares(span, s)
	if err != nil {
		return nil, err
	}
	weights, err := problem.inBall(math.Sqrt(b))
	if err != nil {
		return nil, err
	}
	h := &Hypothesis{Coefficients: make([]float64, s.Len()), M: m, inputs: s.Inputs(), features: span, weights: weights}
	a := make([]float64, span.Len())
	linalg.TMulVec(a, span.gram.W, weights)
	for i, row := range span.points {
		h.Coefficients[row] = a[i]
	}
	return h, nil
}

// FitPolynomial solves the program of Algorithm 2, and clips the result to ±m:
//
//	minimise mean (y − p(x))²  over p up to a degree, with no coefficient above b in size
//
// The mean is proved to be within gap of its least value.
func FitPolynomial(s Sample, degree int, b, m float64) (h *Hypothesis, gap float64, err error) {
	if err := cmp.Or(positive("B", b), positive("M", m), s.checkLabelled("the training sample")); err != nil {
		return nil, 0, err
	}
	features, err := newMonomials(Number(float64(s.Len())), s.Inputs(), degree, "lower the degree")
	if err != nil {
		return nil, 0, err
	}
	problem, err := newLeastSquares(features, s)
	if err != nil {
		return nil, 0, err
	}
	weights, gap, err := problem.inBox(b)
	if err != nil {
		return nil, 0, err
	}
	return &Hypothesis{
		Coefficients: append([]float64{}, weights...), M: m,
		inputs: s.Inputs(), features: features, weights: weights,
	}, gap, nil
}

// newMonomials returns the monomials up to a degree, if their second moments
// over that many rows are within the limits.
func newMonomials(rows Big, inputs, degree int, remedy string) (*kernel.Monomials, error) {
	size := monomials(inputs, degree)
	if err := cmp.Or(
		atLeast("the degree", degree, 0),
		within(size, kernel.MaxMonomials, "monomials as features", remedy),
		affordable(rows, inputs, size, remedy),
	); err != nil {
		return nil, err
	}
	return kernel.NewMonomials(inputs, degree)
}

// leastSquares is the mean squared error of weights w: wᵀGw − 2·wᵀc + mean(y²).
type leastSquares struct {
	g      *mat.Dense
	c      []float64
	labels float64 // mean(y²)
}

func newLeastSquares(features kernel.Map, s Sample) (leastSquares, error) {
	g, c := moments.NormalEquations(features, s.X, s.Y)
	p := leastSquares{g: g, c: c, labels: linalg.Dot(s.Y, s.Y) / float64(s.Len())}
	g.Scale(1/float64(s.Len()), g)
	floats.Scale(1/float64(s.Len()), c)
	if !stats.Finite(mat.Sum(g) + floats.Sum(c) + p.labels) {
		return leastSquares{}, errOverflow
	}
	return p, nil
}

// slope returns Gw − c, which is half the gradient.
func (p leastSquares) slope(w []float64) []float64 {
	slope := make([]float64, len(w))
	linalg.MulVec(slope, p.g, w)
	linalg.Axpy(slope, -1, p.c)
	return slope
}
