package approx

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/dsp/fourier"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/theory/internal/chebyshev"
)

// A grid holds a function's values at the points radius·cos(πi/n), which
// include both ends of the interval and its centre.
type grid struct {
	nodes, values []float64 // the nodes run from 1 to −1
	series        []float64 // the function's Chebyshev coefficients
}

// nodesPerDegree puts 32 points on each half wave of the error. A polynomial's
// peak is then missed by about 0.1% at most.
const nodesPerDegree = 32

// newGrid samples f finely enough for polynomials up to the degree.
func newGrid(f func(float64) float64, radius float64, degree int) (grid, error) {
	n := 2048
	for n < nodesPerDegree*degree {
		n *= 2
	}
	g, err := sample(f, radius, n)
	if err != nil {
		return grid{}, err
	}
	g.series = fourier.NewDCT(n+1).Transform(nil, g.values)[:degree+1]
	for j := range g.series {
		g.series[j] /= float64(n)
	}
	g.series[0] /= 2
	return g, nil
}

// sample returns a grid of n steps, with no series.
func sample(f func(float64) float64, radius float64, n int) (grid, error) {
	g := grid{nodes: make([]float64, n+1), values: make([]float64, n+1)}
	for i := range g.nodes {
		g.nodes[i] = math.Sin(math.Pi * float64(n-2*i) / float64(2*n)) // exactly 0 at the centre
		g.values[i] = f(radius * g.nodes[i])
		if v := g.values[i]; !stats.Finite(v) {
			return grid{}, fmt.Errorf("the activation is %v at %g; choose a smaller radius", v, radius*g.nodes[i])
		}
	}
	return g, nil
}

// errors returns the largest error of the series when it is cut at each degree.
func (g grid) errors() []float64 {
	worst, terms := make([]float64, len(g.series)), make([]float64, len(g.series))
	for i, rest := range g.values {
		chebyshev.Values(terms, g.nodes[i])
		for j, term := range terms {
			rest -= g.series[j] * term
			if size := math.Abs(rest); size > worst[j] {
				worst[j] = size
			}
		}
	}
	return worst
}
