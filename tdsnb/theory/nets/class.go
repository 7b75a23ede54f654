package nets

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// A Class is a set of networks without biases, given by the limits that
// Tables 1 and 2 of the paper on distribution shift use.
type Class struct {
	Activation Activation
	Inputs     int     // d
	Units      int     // k, the width of the first hidden layer
	Depth      int     // t, the number of weight matrices
	RowNorm    float64 // the largest Euclidean norm of a first-layer unit's weights
	WeightSum  float64 // W, the sum of the sizes of all later layers' weights
	// Mixed lists the activations that any unit may take in place of Activation,
	// as the last row of Table 1 allows.
	Mixed []Activation
}

// SigmoidLayer returns the first row of Table 1: one hidden layer of sigmoids,
// with first-layer rows of norm at most 1.
func SigmoidLayer(inputs, units int, weightSum float64) Class {
	return SigmoidNets(inputs, units, 2, weightSum)
}

// SingleReLU returns the second row of Table 1: max(w·x, 0) with ‖w‖ at most 1.
func SingleReLU(inputs int) Class { return LipschitzNets(ReLU(), inputs, 1, 2, 1) }

// SigmoidNets returns the third row of Table 1: sigmoid networks of any depth,
// with first-layer rows of norm at most 1.
func SigmoidNets(inputs, units, depth int, weightSum float64) Class {
	return LipschitzNets(Sigmoid(), inputs, units, depth, weightSum)
}

// LipschitzNets returns the last row of Table 1: networks of any depth and any
// Lipschitz activation, with first-layer rows of norm at most 1.
func LipschitzNets(activation Activation, inputs, units, depth int, weightSum float64) Class {
	return Class{Activation: activation, Inputs: inputs, Units: units, Depth: depth, RowNorm: 1, WeightSum: weightSum}
}

// Class returns the smallest class that holds the network's weights. Where
// units differ, Activation is the steepest of theirs and Mixed has them all.
// Biases are no part of a class.
func (n *Network) Class() Class {
	class := Class{Activation: n.steepest(), Inputs: n.Inputs(), Units: n.Units(), Depth: n.Depth(), RowNorm: Radius(n.weights[0])}
	for _, w := range n.weights[1:] {
		class.WeightSum += entrySum(w)
	}
	if len(n.activations) > 1 {
		class.Mixed = slices.Clone(n.activations)
	}
	return class
}

// Activations returns every activation that a unit may take.
func (c Class) Activations() []Activation { return append([]Activation{c.Activation}, c.Mixed...) }

// IsSigmoid reports whether every unit is a [Sigmoid].
func (c Class) IsSigmoid() bool {
	return !slices.ContainsFunc(c.Activations(), func(a Activation) bool { return !a.IsSigmoid() })
}

// largest returns the largest value of a quantity over the class's activations.
func (c Class) largest(quantity func(Activation) float64) (most float64) {
	for _, a := range c.Activations() {
		most = max(most, quantity(a))
	}
	return most
}

// Err says why the class makes no sense, or is nil.
func (c Class) Err() error {
	switch {
	case c.Inputs < 1 || c.Units < 1:
		return fmt.Errorf("the class has %d inputs and %d units; it needs at least one of each", c.Inputs, c.Units)
	case c.Depth < 2:
		return fmt.Errorf("the class has depth %d; one hidden layer is depth 2, and that is the least", c.Depth)
	case !positive(c.RowNorm) || !positive(c.WeightSum):
		return fmt.Errorf("the class has RowNorm %v and WeightSum %v; both must be positive and finite", c.RowNorm, c.WeightSum)
	}
	return checkActivations(c.Activations())
}

// Lipschitz returns the bound of Lemma C.16 on the Lipschitz constant of every
// network in the class: √k·RowNorm·(W·L)^(t−1), where L is the activation's.
func (c Class) Lipschitz() float64 {
	perLayer := c.WeightSum * c.largest(func(a Activation) float64 { return a.lipschitz(math.Inf(1)) })
	return math.Sqrt(float64(c.Units)) * c.RowNorm * math.Pow(perLayer, float64(c.Depth-1))
}

// Range returns a bound on |f(x)| for every f in the class and ‖x‖ ≤ radius.
// It is the r of Assumption 4.5.
func (c Class) Range(radius float64) float64 {
	if c.IsSigmoid() {
		return c.WeightSum
	}
	bound := c.RowNorm * radius
	for range c.Depth - 1 {
		bound = c.WeightSum * c.largest(func(a Activation) float64 { return math.Abs(a.at(0)) + a.lipschitz(bound)*bound })
	}
	return bound
}

// maxWeights is the most weights that are drawn or read for a network: 1 GB.
const maxWeights = 1 << 27

// Random draws a network on the edge of the class, to serve as a teacher. Its
// first-layer rows point in uniform directions and have norm RowNorm. Every
// hidden layer has Units units, and the later layers share WeightSum equally
// among Gaussian weights. The first output weight is positive. Mixed activations
// are taken in turn.
func (c Class) Random(seed uint64) (*Network, error) {
	if err := c.Err(); err != nil {
		return nil, err
	}
	k := float64(c.Units)
	if count := k * (float64(c.Inputs) + k*float64(c.Depth-2) + 1); count > maxWeights {
		return nil, fmt.Errorf("a network of this class has %.3g weights; the limit is %d", count, maxWeights)
	}
	random := rand.New(rand.NewPCG(seed, 0))
	first := gaussian(random, c.Units, c.Inputs, 1)
	for i := range c.Units {
		row := first.RawRowView(i)
		floats.Scale(c.RowNorm/floats.Norm(row, 2), row)
	}
	weights := []mat.Matrix{first}
	share := c.WeightSum / float64(c.Depth-1)
	for layer := 1; layer < c.Depth; layer++ {
		units := c.Units
		if layer == c.Depth-1 {
			units = 1
		}
		w := gaussian(random, units, c.Units, 1)
		w.Scale(math.Copysign(share/entrySum(w), w.At(0, 0)), w)
		weights = append(weights, w)
	}
	n, err := New(c.Activation, weights...)
	if err != nil || len(c.Mixed) == 0 {
		return n, err
	}
	return n.WithActivations(c.Mixed...)
}

func gaussian(random *rand.Rand, rows, columns int, deviation float64) *mat.Dense {
	values := make([]float64, rows*columns)
	for i := range values {
		values[i] = deviation * random.NormFloat64()
	}
	return mat.NewDense(rows, columns, values)
}
