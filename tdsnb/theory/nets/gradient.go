package nets

import (
	"fmt"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
)

// Hidden returns the outputs of the last hidden layer, a row for each row of x.
func (n *Network) Hidden(x *mat.Dense) (*mat.Dense, error) {
	if err := CheckInputs(x, n.Inputs()); err != nil {
		return nil, err
	}
	p := n.newPass(x)
	p.forward()
	return p.inputs[n.Depth()-1], nil
}

// Gradient returns the gradient of Σᵢ factors[i]·f(xᵢ) with respect to each
// layer's weights.
func (n *Network) Gradient(x *mat.Dense, factors []float64) ([]*mat.Dense, error) {
	if err := checkFactors(x, n.Inputs(), factors); err != nil {
		return nil, err
	}
	p := n.newPass(x)
	copy(p.forward(), factors)
	weights, _ := p.backward()
	return weights, nil
}

func checkFactors(x *mat.Dense, inputs int, factors []float64) error {
	if err := CheckInputs(x, inputs); err != nil {
		return err
	}
	if len(factors) != dense.Len(x) {
		return fmt.Errorf("got %d factors for %d rows; give one for each", len(factors), dense.Len(x))
	}
	return checkVector("the factors", factors)
}

// A pass holds what each layer took in and summed, for back-propagation. It can
// run again after the network's weights or its own first inputs are overwritten.
type pass struct {
	*Network
	inputs, summed []*mat.Dense
}

func (n *Network) newPass(x *mat.Dense) pass {
	p := pass{Network: n, inputs: []*mat.Dense{x}}
	for layer := range n.weights {
		p.summed = append(p.summed, mat.NewDense(dense.Len(x), n.units(layer), nil))
		if layer < n.Depth()-1 {
			p.inputs = append(p.inputs, mat.NewDense(dense.Len(x), n.units(layer), nil))
		}
	}
	return p
}

// forward returns the outputs. The caller overwrites them with the objective's
// slope at each, and then calls backward.
func (p pass) forward() []float64 {
	last := p.Depth() - 1
	for layer := range p.weights {
		p.sums(p.summed[layer], layer, p.inputs[layer])
		if layer < last {
			p.inputs[layer+1].Copy(p.summed[layer])
			p.activateRows(layer, p.inputs[layer+1])
		}
	}
	return p.summed[last].RawMatrix().Data
}

func (p pass) backward() (weights []*mat.Dense, biases [][]float64) {
	weights, biases = make([]*mat.Dense, p.Depth()), make([][]float64, p.Depth())
	slopes := p.summed[p.Depth()-1]
	for layer := p.Depth() - 1; ; layer-- {
		weights[layer] = mat.NewDense(p.units(layer), dense.Width(p.weights[layer]), nil)
		linalg.TMul(weights[layer], slopes, p.inputs[layer])
		biases[layer] = make([]float64, p.units(layer))
		for i := range dense.Len(slopes) {
			floats.Add(biases[layer], slopes.RawRowView(i))
		}
		if layer == 0 {
			return weights, biases
		}
		// The layer's inputs have served, so their room takes the slopes below it.
		linalg.Mul(p.inputs[layer], slopes, p.weights[layer])
		slopes = p.inputs[layer]
		for i := range dense.Len(slopes) {
			row, sums := slopes.RawRowView(i), p.summed[layer-1].RawRowView(i)
			for first, a := range p.activations {
				for j := first; j < len(row); j += len(p.activations) {
					row[j] *= a.slope(sums[j])
				}
			}
		}
	}
}
