package tds

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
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

// leastSquares is the mean squared error of weights w: wᵀGw − 2·wᵀc + mean(y²).
type leastSquares struct {
	g *mat.Dense
	c []float64
}

func newLeastSquares(features kernel.Map, s Sample) (leastSquares, error) {
	g, c := moments.NormalEquations(features, s.X, s.Y)
	p := leastSquares{g: g, c: c}
	g.Scale(1/float64(s.Len()), g)
	floats.Scale(1/float64(s.Len()), c)
	if !stats.Finite(mat.Sum(g) + floats.Sum(c) + linalg.Dot(s.Y, s.Y)) {
		return leastSquares{}, errOverflow
	}
	return p, nil
}

// factor returns the Cholesky whitener of G + μI. Each diagonal entry
// also grows by a trace of itself, which lets a singular G through.
func (p leastSquares) factor(mu float64) (moments.Whitener, error) {
	g := mat.DenseCopyOf(p.g)
	for i := range dense.Len(g) {
		if entry := g.At(i, i)*(1+resolution) + mu; entry > 0 {
			g.Set(i, i, entry)
		} else {
			g.Set(i, i, 1) // a feature that is always 0 gets the weight 0
		}
	}
	w, err := moments.NewWhitener(g, 0)
	if err != nil {
		return w, fmt.Errorf("tds: %w: scale the inputs towards 1, or lower the degree", err)
	}
	return w, nil
}

// inBall returns the best weights of norm at most radius. They are the ridge
// solution w(μ) = (G + μI)⁻¹c for the least μ that fits the ball. As 1/‖w(μ)‖ is
// concave and nearly straight, Newton's method climbs to that μ from 0.
func (p leastSquares) inBall(radius float64) (w []float64, err error) {
	mu, norm := 0.0, 0.0
	for range mostSteps {
		ridge, err := p.factor(mu)
		if err != nil {
			return nil, err
		}
		w = ridge.Solve(p.c)
		if norm = floats.Norm(w, 2); norm <= radius*(1+1e-9) {
			break
		}
		mu += (norm/radius - 1) * norm * norm / linalg.Dot(w, ridge.Solve(w))
	}
	if norm > radius {
		floats.Scale(radius/norm, w)
	}
	return w, nil
}
