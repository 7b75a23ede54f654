package approx

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/internal/chebyshev"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
	"github.com/tds-learning/tds/tdsnb/theory/tds"
)

// maxTerms is the most terms that [Uniform] fits.
const maxTerms = 1024

// A Multivariate is a polynomial of a junta's few directions.
type Multivariate struct {
	Degree int
	Radius float64
	// Error is the largest gap from the junta at 8,192 points of the ball, drawn
	// apart from those that were fitted. The true maximum may be a little larger.
	Error float64

	junta     *nets.Junta
	monomials *kernel.Monomials
	terms     *chebyshev.Products
	series    []float64 // each term's weight
	probe     probe
}

// Uniform returns a polynomial that is within epsilon of the junta at every point
// tried, on the ball of the given radius. Theorem C.9 says that one exists for the
// whole ball, of degree O(LRk/ε) for an L-Lipschitz function of k directions, but
// not how to find it. Uniform tries degrees that rise by a quarter at a time.
// It stops at degree 43 in two directions, 16 in three, and 10 in four.
func Uniform(junta *nets.Junta, radius, epsilon float64) (*Multivariate, error) {
	if err := cmp.Or(checkBall(junta, radius), positive("ε", epsilon)); err != nil {
		return nil, err
	}
	highest := highestDegree(junta.Dimension())
	for degree := 0; ; degree = min(highest, degree+1+degree/4) {
		m, err := UniformAtDegree(junta, radius, degree)
		if err != nil || m.Error <= epsilon {
			return m, err
		}
		if degree == highest {
			return nil, fmt.Errorf("the error is still %.3g at degree %d, the limit in %d directions, and %.3g is needed; raise ε, or use Layerwise for a network",
				m.Error, degree, junta.Dimension(), epsilon)
		}
	}
}

// UniformAtDegree returns a polynomial of the given degree whose largest gap
// from the junta on the ball is close to the least possible.
func UniformAtDegree(junta *nets.Junta, radius float64, degree int) (*Multivariate, error) {
	if err := checkBall(junta, radius); err != nil {
		return nil, err
	}
	k := junta.Dimension()
	if highest := highestDegree(k); degree < 0 || degree > highest {
		return nil, fmt.Errorf("the degree is %d; in %d directions it must be from 0 to %d", degree, k, highest)
	}
	monomials, err := kernel.NewMonomials(k, degree)
	if err != nil {
		return nil, err
	}
	m := &Multivariate{Degree: degree, Radius: radius, junta: junta, monomials: monomials}
	m.terms = m.termsWithin(radius)

	const pointsPerTerm = 8
	points := ballPoints(max(probePoints, pointsPerTerm*monomials.Len()), k, radius, fitStream)
	design, values := kernel.Features(m.terms, points), make([]float64, dense.Len(points))
	for i := range values {
		z := points.RawRowView(i)
		if values[i] = junta.Link(z); !stats.Finite(values[i]) {
			return nil, fmt.Errorf("the function is %v at %.3g; it must be finite on the ball", values[i], z)
		}
	}
	m.series = minimax(design, values)
	m.probe = newProbe(junta, radius, 2*probePoints, m.projected)
	m.Error = m.probe.worst()
	return m, nil
}

func checkBall(junta *nets.Junta, radius float64) error {
	if junta == nil {
		return errors.New("no junta was given; a network's Junta method makes one")
	}
	return positive("the radius", radius)
}

func highestDegree(directions int) int {
	degree := 0
	for degree < MaxDegree && math.Round(kernel.CountMonomials(directions, degree+1)) <= maxTerms {
		degree++
	}
	return degree
}

// minimax returns weights for the design's columns whose largest residual is
// small. It is Lawson's method: least squares, again and again, with more weight
// on the rows that were missed.
func minimax(design *mat.Dense, values []float64) []float64 {
	const (
		rounds = 8     // later rounds gain little, and begin to neglect the gaps between the points
		ridge  = 1e-13 // products of Chebyshev polynomials are nearly dependent on a ball
		floor  = 0.1   // of the largest residual, so that no row's weight falls to 0
	)
	rows, columns := design.Dims()
	best, least := make([]float64, columns), floats.Norm(values, math.Inf(1))
	roots, residuals, right := make([]float64, rows), make([]float64, rows), make([]float64, columns)
	floats.AddConst(1, roots)
	weighted, gram := mat.NewDense(rows, columns, nil), mat.NewDense(columns, columns, nil)
	for round := 0; round < rounds && least > 0; round++ {
		for i, root := range roots {
			floats.ScaleTo(weighted.RawRowView(i), root, design.RawRowView(i))
		}
		gram.Zero()
		linalg.AddGram(gram, weighted)
		dense.AddDiagonal(gram, ridge*mat.Trace(gram))
		factor, ok := linalg.Cholesky(gram)
		if !ok {
			break
		}
		inverse, half, weights := linalg.InvertLower(factor), make([]float64, columns), make([]float64, columns)
		linalg.TMulVec(right, weighted, floats.MulTo(residuals, roots, values))
		linalg.MulVec(half, inverse, right)
		linalg.TMulVec(weights, inverse, half)

		linalg.MulVec(residuals, design, weights)
		floats.Sub(residuals, values)
		worst := floats.Norm(residuals, math.Inf(1))
		if worst < least {
			best, least = weights, worst
		}
		for i, r := range residuals {
			roots[i] *= math.Sqrt(max(floor, math.Abs(r)/worst))
		}
	}
	return best
}

func (m *Multivariate) termsWithin(radius float64) *chebyshev.Products {
	return chebyshev.NewProducts(m.monomials, slices.Repeat([]chebyshev.Interval{{Reach: radius}}, m.junta.Dimension()))
}

func (m *Multivariate) projected(z []float64) float64 {
	terms := mat.NewDense(1, len(m.series), nil)
	m.terms.Apply(terms, mat.NewDense(1, len(z), z))
	return linalg.Dot(terms.RawRowView(0), m.series)
}

// At returns the polynomial's value at a whole row.
func (m *Multivariate) At(x []float64) float64 { return m.projected(m.junta.Project(x)) }

// Coefficients returns the coefficient of each monomial of the projected row, in
// the order of [kernel.NewMonomials].
func (m *Multivariate) Coefficients() []float64 { return m.terms.Expand(m.series, m.monomials) }

// SquaredNorm returns the polynomial's squared norm under the multinomial kernel
// of its degree: Σ q_α²·α!/|α|!, over its monomials. It is the exact value of
// what Lemma C.12 bounds, and does not depend on the number of inputs.
func (m *Multivariate) SquaredNorm() tds.Big {
	logFactorial := func(n int) float64 {
		v, _ := math.Lgamma(float64(n + 1))
		return v
	}
	terms := m.termsWithin(1).Expand(m.series, m.monomials) // of z/Radius, which cannot overflow
	for i := range terms {
		factors, powers := m.monomials.Factors(i), make([]int, m.junta.Dimension())
		for _, direction := range factors {
			powers[direction]++
		}
		terms[i] = 2*math.Log(math.Abs(terms[i])) - logFactorial(len(factors)) - 2*float64(len(factors))*math.Log(m.Radius)
		for _, power := range powers {
			terms[i] += logFactorial(power)
		}
	}
	return fromLog(floats.LogSumExp(terms))
}

// String gives the degree, the error and the norm.
func (m *Multivariate) String() string {
	return fmt.Sprintf("degree %d in %d directions (%d terms): error %.2g measured; squared norm %v",
		m.Degree, m.junta.Dimension(), len(m.series), round.Up(m.Error, 2), m.SquaredNorm())
}

// Figures draws the gap at each point that was tried.
func (m *Multivariate) Figures() []*chart.Figure { return []*chart.Figure{m.probe.figure(m.Degree)} }

// Envelope returns Lemma C.8's bound on a polynomial of k variables, at a point
// that is some times the radius from the centre, if its size is at most peak on
// the ball:
//
//	peak · (2(k+ℓ))^(3ℓ) · k^(ℓ/2) · times^ℓ
//
// Where times is at most 1, this is Lemma C.6's bound on the sum of the
// coefficients' sizes, for a radius of at least 1.
func Envelope(k, degree int, peak, times float64) tds.Big {
	perDegree := 3*math.Log(2*float64(k+degree)) + math.Log(float64(k))/2 + math.Log(max(times, 1))
	return fromLog(math.Log(peak) + float64(degree)*perDegree)
}
