package approx

import (
	"fmt"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

const probePoints = 4096

// Points that fit a polynomial and points that judge it come from separate streams.
const (
	fitStream = iota
	probeStream
)

// ballPoints returns points of a ball, the centre first. They crowd towards the
// surface as Chebyshev's nodes do, since a polynomial strays there first.
func ballPoints(count, dimension int, radius float64, stream uint64) *mat.Dense {
	random := rand.New(rand.NewPCG(0, stream))
	points := mat.NewDense(count, dimension, nil)
	for i := 1; i < count; i++ {
		row := points.RawRowView(i)
		for j := range row {
			row[j] = random.NormFloat64()
		}
		floats.Scale(radius*math.Sin(math.Pi/2*float64(i)/float64(count-1))/floats.Norm(row, 2), row)
	}
	return points
}

// A probe holds a function's values on a ball, and a polynomial's gaps from them.
type probe struct{ values, gaps []float64 }

// newProbe compares a junta's link with a polynomial of the projected row. By
// Corollary 4.3, what holds on this ball holds on the ball of whole rows.
func newProbe(junta *nets.Junta, radius float64, count int, polynomial func(z []float64) float64) probe {
	points := ballPoints(count, junta.Dimension(), radius, probeStream)
	p := probe{values: make([]float64, count), gaps: make([]float64, count)}
	parallel.For(count, func(i int) {
		z := points.RawRowView(i)
		p.values[i] = junta.Link(z)
		p.gaps[i] = polynomial(z) - p.values[i]
	})
	return p
}

func (p probe) worst() float64 {
	worst := 0.0
	for _, gap := range p.gaps {
		worst = max(worst, math.Abs(gap))
	}
	return worst
}

func (p probe) figure(degree int) *chart.Figure {
	return chart.New(fmt.Sprintf("Degree %d is within %.2g at every point tried", degree, round.Up(p.worst(), 2))).
		Axes("the network's output", "polynomial − network").
		Points("points of the ball", p.values, p.gaps, chart.Batch)
}
