package tds

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/internal/chebyshev"
)

// FitPolynomial solves the program of Algorithm 2, and clips the result to ±m:
//
//	minimise mean (y − p(x))²  over p up to a degree, with no coefficient above b in size
//
// The mean is within gap of its least value: gap is the fit's measured error, less
// a lower bound on every allowed polynomial's that makes room for rounding. Where
// floating point cannot tell the polynomials apart on these rows and b is vast,
// that lower bound is 0.
func FitPolynomial(s Sample, degree int, b, m float64) (h *Hypothesis, gap float64, err error) {
	if err := cmp.Or(positive("B", b), positive("M", m), s.checkLabelled("the training sample")); err != nil {
		return nil, 0, err
	}
	monomials, err := newMonomials(Number(float64(s.Len())), s.Inputs(), degree, "lower the degree")
	if err != nil {
		return nil, 0, err
	}
	h, floor, err := fitFreely(s, monomials, degree)
	if err != nil {
		return nil, 0, err
	}
	loss := math.Inf(1)
	if !slices.ContainsFunc(h.Coefficients, func(c float64) bool { return !(math.Abs(c) <= b) }) {
		if loss, err = h.Loss(s); err != nil {
			return nil, 0, err
		}
	}
	if labels := floats.Norm(s.Y, 2) / math.Sqrt(float64(s.Len())); loss*loss-floor*floor > solved*labels*labels {
		problem, err := newTriangle(monomials, degree, s)
		if err != nil {
			return nil, 0, err
		}
		weights, boxFloor := problem.inBox(b)
		boxed := &Hypothesis{Coefficients: slices.Clone(weights), M: math.Inf(1), inputs: s.Inputs(), features: monomials, weights: weights}
		boxLoss, err := boxed.Loss(s)
		if err != nil {
			return nil, 0, err
		}
		if floor = max(floor, boxFloor); boxLoss < loss {
			h, loss = boxed, boxLoss
		}
	}
	h.M = m
	return h, max(0, loss*loss-floor*floor), nil
}

// solved is the gap at which a fit is left alone, as a share of mean(y²).
const solved = 1e-10

// fitFreely ignores the bound on the coefficients, and works in Chebyshev
// polynomials on the rows' own ranges. It returns an unclipped fit, and a loss that
// no polynomial of the degree is below.
func fitFreely(s Sample, monomials *kernel.Monomials, degree int) (h *Hypothesis, floor float64, err error) {
	products, err := productsFor(s, degree)
	if err != nil {
		return nil, 0, err
	}
	problem, err := newTriangle(products, degree, s)
	if err != nil {
		return nil, 0, err
	}
	// No product is above 1 in size, so rounding turns their span by this sine at most.
	inverse := linalg.InvertLower(mat.DenseCopyOf(problem.r.T()))
	turn := 2 * problem.rounding * math.Sqrt(float64(products.Len())) * mat.Norm(inverse, 2)
	independent := turn < 1 && stats.Finite(mat.Sum(inverse))
	if !independent {
		// This keeps the weights of directions that are only rounding, 10⁻¹⁶, near 1.
		const damping = 1e-8
		problem = problem.damped(slices.Repeat([]float64{damping}, products.Len()))
	}
	weights := problem.solve(blas.NoTrans, problem.target)
	if independent {
		blur := problem.rounding * (floats.Norm(weights, 1) + problem.labels)
		floor = max(0, problem.rest*math.Sqrt(1-turn*turn)-blur)
	}
	return &Hypothesis{
		Coefficients: products.Expand(weights, monomials), M: math.Inf(1),
		inputs: s.Inputs(), features: products, weights: weights,
	}, floor, nil
}

// productsFor returns products that span the polynomials on a sample's rows. A
// column with q distinct values has no use for powers from q up.
func productsFor(s Sample, degree int) (*chebyshev.Products, error) {
	box, distinct := make([]chebyshev.Interval, s.Inputs()), make([]int, s.Inputs())
	for j := range box {
		column, seen := s.Column(j), map[float64]bool{}
		for i := 0; i < len(column) && len(seen) <= degree; i++ {
			seen[column[i]] = true
		}
		low, high := floats.Min(column)/2, floats.Max(column)/2
		box[j], distinct[j] = chebyshev.Interval{Centre: high + low, Reach: cmp.Or(high-low, 1)}, len(seen)
	}
	needed, err := kernel.SomeMonomials(s.Inputs(), func(factors []int) bool {
		input := factors[len(factors)-1]
		return len(factors) <= degree && len(factors)-slices.Index(factors, input) < distinct[input]
	})
	if err != nil {
		return nil, err
	}
	return chebyshev.NewProducts(needed, box), nil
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
