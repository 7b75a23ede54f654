package nets

import (
	"fmt"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// A Network is a fully connected network with one output (Definition C.1). The
// papers' networks have no biases; a trained one may, by [Network.WithBiases].
type Network struct {
	weights     []*mat.Dense
	biases      [][]float64 // an entry for each layer, nil where it has none
	activations []Activation
}

// New returns the network with the given weight matrices, first layer first.
// Each has a row for every unit and a column for every input, and the last has
// one row.
func New(activation Activation, weights ...mat.Matrix) (*Network, error) {
	if err := activation.Err(); err != nil {
		return nil, err
	}
	if len(weights) < 2 {
		return nil, fmt.Errorf("a network needs at least 2 weight matrices, a hidden layer's and the output's; got %d", len(weights))
	}
	n := &Network{biases: make([][]float64, len(weights)), activations: []Activation{activation}}
	for i, w := range weights {
		if err := checkMatrix(fmt.Sprintf("the weights of layer %d", i+1), w); err != nil {
			return nil, err
		}
		if _, inputs := w.Dims(); i > 0 && inputs != n.units(i-1) {
			return nil, fmt.Errorf("layer %d takes %d inputs, but layer %d has %d units; a weight matrix needs a row for each unit and a column for each input",
				i+1, inputs, i, n.units(i-1))
		}
		n.weights = append(n.weights, mat.DenseCopyOf(w))
	}
	if outputs := n.units(n.Depth() - 1); outputs != 1 {
		return nil, fmt.Errorf("the last layer has %d rows, so %d outputs; it must have one", outputs, outputs)
	}
	return n, nil
}

// WithBiases returns the network with a bias added to each unit before its
// activation. It takes a slice for each layer, the output's included, and nil
// for a layer with none.
func (n *Network) WithBiases(biases ...[]float64) (*Network, error) {
	if len(biases) != n.Depth() {
		return nil, fmt.Errorf("got biases for %d layers, but the network has %d; pass nil for a layer with none", len(biases), n.Depth())
	}
	biased := *n
	biased.biases = make([][]float64, len(biases))
	for i, bias := range biases {
		if len(bias) != 0 && len(bias) != n.units(i) {
			return nil, fmt.Errorf("layer %d has %d units, but %d biases", i+1, n.units(i), len(bias))
		}
		if err := checkVector(fmt.Sprintf("the biases of layer %d", i+1), bias); err != nil {
			return nil, err
		}
		if floats.Norm(bias, 1) > 0 {
			biased.biases[i] = slices.Clone(bias)
		}
	}
	return &biased, nil
}

// WithActivations returns the network in which the units of each hidden layer
// take the given activations in turn. The results for Lipschitz networks allow
// each unit its own.
func (n *Network) WithActivations(activations ...Activation) (*Network, error) {
	if len(activations) == 0 {
		return nil, Activation{}.Err()
	}
	if err := checkActivations(activations); err != nil {
		return nil, err
	}
	mixed := *n
	mixed.activations = slices.Clone(activations)
	return &mixed, nil
}

// Inputs returns d, the length of an input row.
func (n *Network) Inputs() int { return dense.Width(n.weights[0]) }

// Units returns k, the width of the first hidden layer.
func (n *Network) Units() int { return n.units(0) }

func (n *Network) units(layer int) int { return dense.Len(n.weights[layer]) }

// Depth returns t, the number of weight matrices.
func (n *Network) Depth() int { return len(n.weights) }

// Weights returns a copy of a layer's weights. Layers count from 0.
func (n *Network) Weights(layer int) *mat.Dense { return mat.DenseCopyOf(n.weights[layer]) }

// Biases returns a copy of a layer's biases, or nil if they are all zero.
func (n *Network) Biases(layer int) []float64 { return slices.Clone(n.biases[layer]) }

// Activation returns the activation of the first unit, and whether every unit
// shares it.
func (n *Network) Activation() (a Activation, shared bool) {
	return n.activations[0], len(n.activations) == 1
}

// String describes the network, as in "8 → 16 → 1, ReLU".
func (n *Network) String() string {
	text := fmt.Sprint(n.Inputs())
	for i := range n.weights {
		text += fmt.Sprintf(" → %d", n.units(i))
	}
	for _, a := range n.activations {
		text += ", " + a.name
	}
	return text
}

// At returns the network's output for one row.
func (n *Network) At(x []float64) float64 {
	for i, w := range n.weights {
		next := make([]float64, n.units(i))
		linalg.MulVec(next, w, x)
		if n.biases[i] != nil {
			floats.Add(next, n.biases[i])
		}
		n.activate(i, next)
		x = next
	}
	return x[0]
}

// Predict returns the network's output for each row of x.
func (n *Network) Predict(x *mat.Dense) ([]float64, error) {
	if err := CheckInputs(x, n.Inputs()); err != nil {
		return nil, err
	}
	outputs := make([]float64, dense.Len(x))
	parallel.Blocks(len(outputs), dense.BlockRows, func(lo, hi int) {
		values := dense.Rows(x, lo, hi)
		for layer := range n.weights {
			next, release := dense.Scratch(hi-lo, n.units(layer))
			defer release()
			n.sums(next, layer, values)
			n.activateRows(layer, next)
			values = next
		}
		mat.Col(outputs[lo:hi], 0, values)
	})
	return outputs, nil
}

// sums sets dst to what a layer's units receive, for each row of its inputs.
func (n *Network) sums(dst *mat.Dense, layer int, inputs *mat.Dense) {
	linalg.MulT(dst, inputs, n.weights[layer])
	if bias := n.biases[layer]; bias != nil {
		for i := range dense.Len(dst) {
			floats.Add(dst.RawRowView(i), bias)
		}
	}
}

// activateRows turns a layer's sums into its outputs, in place.
func (n *Network) activateRows(layer int, sums *mat.Dense) {
	for i := range dense.Len(sums) {
		n.activate(layer, sums.RawRowView(i))
	}
}

func (n *Network) activate(layer int, sums []float64) {
	if layer == n.Depth()-1 {
		return
	}
	for first, a := range n.activations {
		for j := first; j < len(sums); j += len(n.activations) {
			sums[j] = a.at(sums[j])
		}
	}
}
