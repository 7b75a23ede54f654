package nets

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/adam"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Training holds the settings of [Train]. The zero value is a small ReLU network.
type Training struct {
	Activation Activation // zero means ReLU
	Hidden     []int      // each hidden layer's width; nil means one layer of 32
	Steps      int        // zero means 2,000
	Decay      float64    // the penalty on half the sum of squared weights
	Seed       uint64
}

// Train fits a network with biases to the rows of x by least squares. It takes
// Adam steps on 64 random rows at a time, at a rate that falls from 0.01 to 0,
// which suits inputs and labels of about unit size. It is here to give the
// bounds a real network to examine, and is no rival to a training framework.
func Train(x *mat.Dense, y []float64, settings Training) (*Network, error) {
	if err := checkMatrix("the input rows", x); err != nil {
		return nil, err
	}
	if len(y) != dense.Len(x) {
		return nil, fmt.Errorf("got %d labels for %d rows; give one for each", len(y), dense.Len(x))
	}
	if err := checkVector("the labels", y); err != nil {
		return nil, err
	}
	random := rand.New(rand.NewPCG(settings.Seed, 0))
	n, err := settings.start(dense.Width(x), random)
	if err != nil {
		return nil, err
	}
	const batch, firstRate = 64, 0.01
	steps := cmp.Or(settings.Steps, 2000)
	p, labels := n.newPass(mat.NewDense(batch, n.Inputs(), nil)), make([]float64, batch)
	fresh := []adam.Optimizer{adam.Customary()}
	forWeights, forBiases := slices.Repeat(fresh, n.Depth()), slices.Repeat(fresh, n.Depth())
	for step := range steps {
		for i := range labels {
			row := random.IntN(len(y))
			p.inputs[0].SetRow(i, x.RawRowView(row))
			labels[i] = y[row]
		}
		residuals := p.forward()
		floats.Sub(residuals, labels)
		floats.Scale(1.0/batch, residuals)
		weights, biases := p.backward()
		rate := firstRate * (1 - float64(step)/float64(steps))
		for layer, w := range n.weights {
			values, gradient := w.RawMatrix().Data, weights[layer].RawMatrix().Data
			floats.AddScaled(gradient, settings.Decay, values)
			forWeights[layer].Step(values, gradient, rate)
			forBiases[layer].Step(n.biases[layer], biases[layer], rate)
		}
	}
	if slices.ContainsFunc(n.weights, func(w *mat.Dense) bool { return !stats.Finite(mat.Sum(w)) }) {
		return nil, errors.New("training overflowed; scale the inputs and the labels to about unit size")
	}
	return n, nil
}

// start returns a random network whose biases are allocated, and zero.
func (t Training) start(inputs int, random *rand.Rand) (*Network, error) {
	if t.Steps < 0 || !(t.Decay >= 0) || !stats.Finite(t.Decay) {
		return nil, fmt.Errorf("training has %d steps and a decay of %v; neither may be negative or infinite", t.Steps, t.Decay)
	}
	if t.Activation.at == nil && t.Activation.err == nil {
		t.Activation = ReLU()
	}
	if len(t.Hidden) == 0 {
		t.Hidden = []int{32}
	}
	var weights []mat.Matrix
	for layer, units := range slices.Concat(t.Hidden, []int{1}) {
		if units < 1 || float64(units)*float64(inputs) > maxWeights {
			return nil, fmt.Errorf("hidden layer %d has %d units; it needs at least one, and at most %d weights", layer+1, units, maxWeights)
		}
		weights = append(weights, gaussian(random, units, inputs, 1/math.Sqrt(float64(inputs))))
		inputs = units
	}
	n, err := New(t.Activation, weights...)
	if err != nil {
		return nil, err
	}
	for layer := range n.biases {
		n.biases[layer] = make([]float64, n.units(layer))
	}
	return n, nil
}
