package nets

import (
	"errors"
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
		if err := CheckMatrix(fmt.Sprintf("the weights of layer %d", i+1), w); err != nil {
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
	for _, a := range activations {
		if err := a.Err(); err != nil {
			return nil, err
		}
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
		n.finish(i, next)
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
		for i, w := range n.weights {
			next, release := dense.Scratch(hi-lo, n.units(i))
			defer release()
			linalg.MulT(next, values, w)
			for row := range hi - lo {
				n.finish(i, next.RawRowView(row))
			}
			values = next
		}
		mat.Col(outputs[lo:hi], 0, values)
	})
	return outputs, nil
}

// finish turns a layer's weighted sums into its outputs, in place.
func (n *Network) finish(layer int, sums []float64) {
	if bias := n.biases[layer]; bias != nil {
		floats.Add(sums, bias)
	}
	if layer == n.Depth()-1 {
		return
	}
	for first, a := range n.activations {
		for j := first; j < len(sums); j += len(n.activations) {
			sums[j] = a.at(sums[j])
		}
	}
}

// CheckInputs returns an error unless x has rows of the given length, all finite.
func CheckInputs(x *mat.Dense, inputs int) error {
	if err := CheckMatrix("the input rows", x); err != nil {
		return err
	}
	if columns := dense.Width(x); columns != inputs {
		return fmt.Errorf("the input rows have %d columns, but the network takes %d", columns, inputs)
	}
	return nil
}

// CheckMatrix returns an error, which begins with what, if m is empty or holds
// a value that is not finite.
func CheckMatrix(what string, m mat.Matrix) error {
	d, isDense := m.(*mat.Dense)
	if m == nil || isDense && (d == nil || d.IsEmpty()) {
		return errors.New(what + " are missing")
	}
	rows, columns := m.Dims()
	if rows == 0 || columns == 0 {
		return errors.New(what + " are missing")
	}
	row := make([]float64, columns)
	for i := range rows {
		if j := firstNotFinite(mat.Row(row, i, m)); j >= 0 {
			return fmt.Errorf("%s hold %v at row %d, column %d; every value must be finite", what, row[j], i+1, j+1)
		}
	}
	return nil
}

func checkVector(what string, values []float64) error {
	if j := firstNotFinite(values); j >= 0 {
		return fmt.Errorf("%s hold %v at position %d; every value must be finite", what, values[j], j+1)
	}
	return nil
}

func firstNotFinite(values []float64) int {
	return slices.IndexFunc(values, func(v float64) bool { return !finite(v) })
}
