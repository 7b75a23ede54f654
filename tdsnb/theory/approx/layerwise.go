package approx

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
	"github.com/tds-learning/tds/tdsnb/theory/tds"
)

// A Composition is a network with a polynomial in place of each hidden layer's
// activation, and so is itself a polynomial of the input.
type Composition struct {
	// Layers holds the polynomial of each hidden layer.
	Layers []*Polynomial
	// Degree is the product of the layers' degrees.
	Degree int
	// Bound limits the error on the whole ball. It is the layers' proved
	// errors, grown by the weights that follow each.
	Bound float64
	// Error is the largest gap from the network at 4,096 points of the ball.
	Error float64
	// SquaredNorm bounds the polynomial's squared norm under Kernel: the B of
	// Definition 3.3.
	SquaredNorm tds.Big
	Kernel      kernel.Composed

	weights []*mat.Dense
	probe   probe
}

// Layerwise returns a polynomial that is within epsilon of the network on the
// ball of the given radius, built as in Theorem C.19. The paper does this for
// sigmoids; it works for any Lipschitz activation that all units share. The
// network must have no biases.
func Layerwise(network *nets.Network, radius, epsilon float64) (*Composition, error) {
	if network == nil {
		return nil, errors.New("no network was given")
	}
	sigma, shared := network.Activation()
	if !shared {
		return nil, errors.New("the network's units differ in their activations; use Uniform on its Junta")
	}
	var weights []*mat.Dense
	var gains []float64
	for layer := range network.Depth() {
		if network.Biases(layer) != nil {
			return nil, fmt.Errorf("layer %d has biases, which Theorem C.19 does not allow; use Uniform on the network's Junta", layer+1)
		}
		weights = append(weights, network.Weights(layer))
		gains = append(gains, mat.Norm(weights[layer], math.Inf(1)))
	}
	c, err := compose([]nets.Activation{sigma}, nets.Radius(weights[0]), gains[1:], radius, epsilon)
	if err != nil {
		return nil, err
	}
	junta, err := network.Junta()
	if err != nil {
		return nil, err
	}
	c.weights = weights
	lift := mat.DenseCopyOf(junta.Projection().T())
	c.probe = newProbe(junta, radius, probePoints, func(z []float64) float64 {
		x := make([]float64, network.Inputs())
		linalg.MulVec(x, lift, z)
		return c.At(x)
	})
	c.Error = c.probe.worst()
	return c, nil
}

// compose chooses each layer's polynomial for every network whose first-layer
// rows have norm at most rowNorm, and whose later layers have rows whose sizes
// sum to at most their gains. The layers share epsilon equally. Where units
// choose among several activations, each figure is that of the worst.
func compose(activations []nets.Activation, rowNorm float64, gains []float64, radius, epsilon float64) (*Composition, error) {
	if err := cmp.Or(positive("the radius", radius), positive("ε", epsilon)); err != nil {
		return nil, err
	}
	lipschitz := 0.0
	for _, sigma := range activations {
		if lipschitz = max(lipschitz, sigma.Lipschitz(math.Inf(1))); len(gains) > 1 && math.IsInf(lipschitz, 1) {
			return nil, fmt.Errorf("%v is not Lipschitz, so errors cannot be carried through more than one hidden layer", sigma)
		}
	}
	c := &Composition{Degree: 1}
	reach, logNorm := rowNorm*radius, 2*math.Log(rowNorm)
	for i, gain := range gains {
		growth := gain
		for _, later := range gains[i+1:] {
			growth *= lipschitz * later
		}
		// A layer of zeros reaches nowhere, and passes no error on.
		const tiny = 1e-100
		degree, gap, peak, logOuter := 0, 0.0, 0.0, math.Inf(-1)
		for _, sigma := range activations {
			q, err := Activation(sigma, max(reach, tiny), epsilon/(float64(len(gains))*max(growth, tiny)))
			if err != nil {
				return nil, fmt.Errorf("hidden layer %d: %w", i+1, err)
			}
			c.Layers = append(c.Layers, q)
			degree, gap, peak, logOuter = max(degree, q.Degree), max(gap, q.Bound), max(peak, q.peak), max(logOuter, q.logSquaredNorm(logNorm))
		}
		if float64(c.Degree)*float64(degree) > maxCount {
			return nil, fmt.Errorf("the degree passes %.3g at hidden layer %d; raise ε or take fewer layers", maxCount, i+1)
		}
		c.Kernel.Degrees, c.Degree = append(c.Kernel.Degrees, degree), c.Degree*degree
		if i > 0 {
			c.Bound *= lipschitz
		}
		c.Bound = gain * (c.Bound + gap)
		reach, logNorm = gain*peak, 2*math.Log(gain)+logOuter
	}
	c.SquaredNorm = fromLog(logNorm)
	return c, nil
}

// At returns the polynomial's value at one row.
func (c *Composition) At(x []float64) float64 {
	for layer, w := range c.weights {
		units, _ := w.Dims()
		next := make([]float64, units)
		linalg.MulVec(next, w, x)
		if layer < len(c.Layers) {
			for j, z := range next {
				next[j] = c.Layers[layer].At(z)
			}
		}
		x = next
	}
	return x[0]
}

// String gives the degrees, the errors and the norm.
func (c *Composition) String() string {
	return fmt.Sprintf("degree %d (by layer %v): error %.2g measured, at most %.2g; squared norm at most %v",
		c.Degree, c.Kernel.Degrees, round.Up(c.Error, 2), round.Up(c.Bound, 2), roundUp(c.SquaredNorm))
}

// roundUp keeps a bound true at the three digits that a Big prints.
func roundUp(b tds.Big) tds.Big {
	if !stats.Finite(b.Log10) {
		return b
	}
	decades := math.Floor(b.Log10)
	return tds.Big{Log10: decades + math.Log10(round.Up(math.Pow(10, b.Log10-decades), 3))}
}

// Figures draws the gap at each point that was tried, against the bound.
func (c *Composition) Figures() []*chart.Figure {
	return []*chart.Figure{c.probe.figure(c.Degree).HLine("bound", c.Bound, chart.Bad).HLine("−bound", -c.Bound, chart.Bad)}
}
