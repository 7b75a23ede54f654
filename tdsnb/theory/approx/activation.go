package approx

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/theory/internal/chebyshev"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
	"github.com/tds-learning/tds/tdsnb/theory/tds"
)

// MaxDegree is the highest degree that is built for an activation. The
// coefficients of powers grow as 2.42^degree, and must fit a float64.
const MaxDegree = 512

// A Polynomial stands in for an activation on [−Radius, Radius]. It is the
// activation's Chebyshev series, cut short, which is within a factor of about
// 4 + 0.4·ln(Degree) of the best polynomial of its degree.
type Polynomial struct {
	Degree int
	Radius float64
	// Error is the largest gap on a grid. Bound is proved for the whole interval,
	// and is usually within 1% of Error.
	Error, Bound float64

	activation nets.Activation
	series     []float64
	peak       float64 // bounds the polynomial's size on the interval
}

// Activation returns the shortest Chebyshev series that is proved to be within
// epsilon of σ on [−radius, radius]. Its degree grows as R·log(1/ε) for the sigmoid
// (Theorem C.18), and as R/ε for the ReLU (Corollary C.10).
func Activation(sigma nets.Activation, radius, epsilon float64) (*Polynomial, error) {
	if err := cmp.Or(sigma.Err(), positive("the radius", radius), positive("ε", epsilon)); err != nil {
		return nil, err
	}
	for most := 64; ; most *= 2 {
		g, err := newGrid(sigma.At, radius, most)
		if err != nil {
			return nil, err
		}
		errors, unseen := g.errors(), 0.0 // what the last proof added to the grid's error
		for degree, gap := range errors {
			if gap+unseen > epsilon {
				continue
			}
			p, err := g.cut(sigma, radius, degree, gap)
			if err != nil || p.Bound <= epsilon {
				return p, err
			}
			if unseen = p.Bound - p.Error; unseen > epsilon {
				return nil, fmt.Errorf("what is known of %v on [-%.3g, %.3g] proves no error under %.2g, and %.3g is needed; raise ε, or use ActivationAtDegree",
					sigma, radius, radius, unseen, epsilon)
			}
		}
		if most >= MaxDegree {
			return nil, fmt.Errorf("%v on [-%.3g, %.3g] is still %.3g from its polynomial at the limit of degree %d, and %.3g is needed; raise ε or shrink the radius",
				sigma, radius, radius, floats.Min(errors)+unseen, MaxDegree, epsilon)
		}
	}
}

// ActivationAtDegree returns σ's Chebyshev series on [−radius, radius], cut at
// the given degree.
func ActivationAtDegree(sigma nets.Activation, radius float64, degree int) (*Polynomial, error) {
	if err := cmp.Or(sigma.Err(), positive("the radius", radius)); err != nil {
		return nil, err
	}
	if degree < 0 || degree > MaxDegree {
		return nil, fmt.Errorf("the degree is %d; it must be from 0 to %d", degree, MaxDegree)
	}
	g, err := newGrid(sigma.At, radius, degree)
	if err != nil {
		return nil, err
	}
	return g.cut(sigma, radius, degree, g.errors()[degree])
}

func (g grid) cut(sigma nets.Activation, radius float64, degree int, gap float64) (*Polynomial, error) {
	p := &Polynomial{Degree: degree, Radius: radius, Error: gap, activation: sigma, series: slices.Clone(g.series[:degree+1])}
	if err := p.prove(len(g.nodes) - 1); err != nil {
		return nil, err
	}
	return p, nil
}

// At returns the polynomial's value, by Clenshaw's recurrence.
func (p *Polynomial) At(z float64) float64 {
	u, next, after := z/p.Radius, 0.0, 0.0
	for j := len(p.series) - 1; j > 0; j-- {
		next, after = p.series[j]+2*u*next-after, next
	}
	return p.series[0] + u*next - after
}

// Coefficients returns the coefficients of 1, z, z², …. At high degrees they are
// huge and cancel, so use At for values.
func (p *Polynomial) Coefficients() []float64 {
	coefficients := p.onUnitInterval()
	for n := range coefficients {
		coefficients[n] *= math.Pow(p.Radius, -float64(n))
	}
	return coefficients
}

// onUnitInterval returns the coefficients of the powers of z/Radius.
func (p *Polynomial) onUnitInterval() []float64 {
	coefficients := make([]float64, len(p.series))
	for j, powers := range chebyshev.Unit.Powers(len(p.series) - 1) {
		floats.AddScaled(coefficients[:j+1], p.series[j], powers)
	}
	return coefficients
}

// SquaredNorm returns the sum of the squared coefficients. That is the B of
// Definition 3.3 for p(w·x) with ‖w‖ = 1, under the multinomial kernel.
func (p *Polynomial) SquaredNorm() tds.Big { return fromLog(p.logSquaredNorm(0)) }

// logSquaredNorm returns ln Σ βₙ²·‖v‖²ⁿ, given ln ‖v‖². It is the squared norm of
// p(⟨v, ψ(x)⟩) in the next kernel of the composition.
func (p *Polynomial) logSquaredNorm(logInner float64) float64 {
	terms := p.onUnitInterval()
	for n, beta := range terms {
		terms[n] = 2 * math.Log(math.Abs(beta))
		if n > 0 {
			terms[n] += float64(n) * (logInner - 2*math.Log(p.Radius))
		}
	}
	return floats.LogSumExp(terms)
}

// String gives the degree, the error and the norm.
func (p *Polynomial) String() string {
	return fmt.Sprintf("%v on [-%.3g, %.3g]: degree %d, error at most %.2g, squared norm %v", p.activation, p.Radius, p.Radius, p.Degree, round.Up(p.Bound, 2), p.SquaredNorm())
}

// Figures draws the activation and the polynomial, to a little beyond the radius.
func (p *Polynomial) Figures() []*chart.Figure {
	reach, height := 1.4*p.Radius, 1.6*(p.peak+p.Bound)
	inView := func(z float64) float64 {
		if v := p.At(z); math.Abs(v) <= height {
			return v
		}
		return math.NaN()
	}
	return []*chart.Figure{
		chart.New(fmt.Sprintf("Degree %d is within %.2g of the %v, up to the radius", p.Degree, round.Up(p.Bound, 2), p.activation)).
			Axes("z", "value").
			Curve(p.activation.String(), p.activation.At, -reach, reach, chart.Neutral).
			Curve("polynomial", inView, -reach, reach, chart.Batch, chart.Dashed).
			VLine("−R", -p.Radius).VLine("R", p.Radius),
	}
}

func fromLog(natural float64) tds.Big { return tds.Big{Log10: natural / math.Ln10} }

func positive(name string, value float64) error {
	if value > 0 && !math.IsInf(value, 0) {
		return nil
	}
	return fmt.Errorf("%s is %v; it must be positive and finite", name, value)
}
