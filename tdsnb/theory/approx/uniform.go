package approx

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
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

	junta  *nets.Junta
	powers [][]int   // each term's degree in each direction
	series []float64 // each term's weight; a term is a product of Chebyshev polynomials
	probe  probe
}

// Uniform returns a polynomial that is within epsilon of the junta on the ball
// of the given radius. Theorem C.9 says that one exists, of degree O(LRk/ε) for
// an L-Lipschitz function of k directions, but not how to find it. Uniform tries
// degrees that rise by a quarter at a time, and returns the first that is enough.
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
	m := &Multivariate{Degree: degree, Radius: radius, junta: junta}
	for i := range monomials.Len() {
		powers := make([]int, k)
		for _, direction := range monomials.Factors(i) {
			powers[direction]++
		}
		m.powers = append(m.powers, powers)
	}

	const pointsPerTerm = 8
	points := ballPoints(max(probePoints, pointsPerTerm*len(m.powers)), k, radius, fitStream)
	design, values := mat.NewDense(dense.Len(points), len(m.powers), nil), make([]float64, dense.Len(points))
	for i := range values {
		z := points.RawRowView(i)
		m.terms(design.RawRowView(i), z)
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

// terms sets dst to each term's value at a projected row.
func (m *Multivariate) terms(dst, z []float64) {
	stride := m.Degree + 1
	values := make([]float64, len(z)*stride)
	for j, v := range z {
		chebyshevValues(values[j*stride:][:stride], v/m.Radius)
	}
	for i, powers := range m.powers {
		dst[i] = 1
		for j, power := range powers {
			dst[i] *= values[j*stride+power]
		}
	}
}

func (m *Multivariate) projected(z []float64) float64 {
	terms := make([]float64, len(m.series))
	m.terms(terms, z)
	return linalg.Dot(terms, m.series)
}

// At returns the polynomial's value at a whole row.
func (m *Multivariate) At(x []float64) float64 { return m.projected(m.junta.Project(x)) }

// Coefficients returns the coefficient of each monomial of the projected row, in
// the order of [kernel.NewMonomials].
func (m *Multivariate) Coefficients() []float64 {
	coefficients := m.onUnitBall()
	for i, powers := range m.powers {
		for _, power := range powers {
			coefficients[i] *= math.Pow(m.Radius, -float64(power))
		}
	}
	return coefficients
}

// onUnitBall returns the coefficients of the monomials of z/Radius.
func (m *Multivariate) onUnitBall() []float64 {
	chebyshev, coefficients := chebyshevPowers(m.Degree), make([]float64, len(m.powers))
	for i, monomial := range m.powers {
		for t, term := range m.powers {
			share := m.series[t]
			for j := 0; j < len(term) && share != 0; j++ {
				if monomial[j] > term[j] {
					share = 0
				} else {
					share *= chebyshev[term[j]][monomial[j]]
				}
			}
			coefficients[i] += share
		}
	}
	return coefficients
}

// SquaredNorm returns the polynomial's squared norm under the multinomial kernel
// of its degree: Σ q_α²·α!/|α|!, over its monomials. It is the exact value of
// what Lemma C.12 bounds, and does not depend on the number of inputs.
func (m *Multivariate) SquaredNorm() tds.Big {
	logFactorial := func(n int) float64 {
		v, _ := math.Lgamma(float64(n + 1))
		return v
	}
	terms := m.onUnitBall()
	for i, powers := range m.powers {
		terms[i] = 2 * math.Log(math.Abs(terms[i]))
		degree := 0
		for _, power := range powers {
			terms[i] += logFactorial(power)
			degree += power
		}
		terms[i] -= logFactorial(degree) + 2*float64(degree)*math.Log(m.Radius)
	}
	return fromLog(floats.LogSumExp(terms))
}

// String gives the degree, the error and the norm.
func (m *Multivariate) String() string {
	return fmt.Sprintf("degree %d in %d directions (%d terms): error %.2g measured; squared norm %v",
		m.Degree, m.junta.Dimension(), len(m.series), m.Error, m.SquaredNorm())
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
