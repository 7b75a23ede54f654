package capacity

import (
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// Of returns the smallest class that holds a network, on inputs that reach as far
// as the rows of x. [nets.Rows] makes x of a table.
//
// The paper's networks have no biases, and its upper bounds need σ(0) = 0. So Of
// rewrites the network without changing any output. The first layer's biases
// become the weights of one more input, which is always 1. With one hidden layer,
// σ becomes σ − σ(0), and the difference joins the output's bias in the class's
// Offset. A deeper network keeps its σ and its later biases, and the class's
// reports say which theorems that rules out.
func Of(network *nets.Network, x *mat.Dense) (Class, error) {
	if network == nil {
		return Class{}, errors.New("no network was given")
	}
	if err := nets.CheckInputs(x, network.Inputs()); err != nil {
		return Class{}, err
	}
	plain, offset, err := rewrite(network)
	if err != nil {
		return Class{}, err
	}
	last := plain.Depth() - 1
	c := Class{Inputs: plain.Inputs(), Depth: plain.Depth(), Output: plain.Norms(last).Frobenius, Ones: plain.Inputs() - network.Inputs(), Offset: offset}
	c.Activation, _ = plain.Activation()
	for layer := range last {
		norms := plain.Norms(layer)
		c.Spectral, c.Frobenius = max(c.Spectral, norms.Spectral), max(c.Frobenius, norms.Frobenius)
		c.Width, c.LaterBiases = max(c.Width, dense.Len(plain.Weights(layer))), max(c.LaterBiases, floats.Norm(plain.Biases(layer), 2))
	}
	return c.around(x)
}

// OfModel is [Of] for a model and a table. The class gives the target in its own
// units, so that is what ε is in.
func OfModel(model *nets.Model, rows *table.Table) (Class, error) {
	x, err := model.Rows(rows)
	if err != nil {
		return Class{}, err
	}
	c, err := Of(model.Network, x)
	if err != nil {
		return Class{}, err
	}
	c.Output, c.Offset = model.Scale*c.Output, model.Scaling().TargetMean+model.Scale*c.Offset
	return c.settled()
}

// rewrite returns a network whose output plus the offset is the given network's.
// With one hidden layer, it has no biases and σ(0) = 0.
func rewrite(network *nets.Network) (plain *nets.Network, offset float64, err error) {
	sigma, shared := network.Activation()
	if !shared {
		return nil, 0, errors.New("the network's units differ in their activations, but the theorems take one for all")
	}
	last := network.Depth() - 1
	weights, later := make([]mat.Matrix, network.Depth()), make([][]float64, network.Depth())
	for layer := range weights {
		if weights[layer] = network.Weights(layer); layer > 0 && layer < last {
			later[layer] = network.Biases(layer)
		}
	}
	if biases := network.Biases(0); biases != nil {
		var wider mat.Dense
		wider.Augment(weights[0], mat.NewVecDense(len(biases), biases))
		weights[0] = &wider
	}
	if offset = floats.Sum(network.Biases(last)); last == 1 {
		sigma, offset = sigma.Centred(), offset+sigma.At(0)*mat.Sum(weights[last])
	}
	if plain, err = nets.New(sigma, weights...); err != nil {
		return nil, 0, err
	}
	plain, err = plain.WithBiases(later...)
	return plain, offset, err
}

// OfConvolution is [Of] for a convolution. A hidden bias becomes one more weight
// of the filter, which meets a constant input of each patch's own, so that the
// overlap stays as it was.
func OfConvolution(convolution *nets.Convolution, x *mat.Dense) (Class, error) {
	if convolution == nil {
		return Class{}, errors.New("no convolution was given")
	}
	patchRadius, err := convolution.Patches().Radius(x)
	if err != nil {
		return Class{}, err
	}
	plain, offset, err := rewriteConvolution(convolution)
	if err != nil {
		return Class{}, err
	}
	norms, patches := plain.Norms(), plain.Patches()
	c := Class{
		Activation: plain.Activation(), Patches: patches, Pooling: plain.Pooling(), Ones: patches.Inputs() - dense.Width(x), Offset: offset,
		Spectral: norms.Spectral, Frobenius: norms.Frobenius, Output: 1, PatchRadius: math.Hypot(patchRadius, float64(patches.Size()-convolution.Patches().Size())),
	}
	switch c.Pooling {
	case nets.NoPooling:
		c.Output = floats.Norm(plain.Output(), 2)
	case nets.CustomPooling:
		c.Pool = plain.Join
	}
	return c.around(x)
}

// rewriteConvolution is rewrite for a convolution.
func rewriteConvolution(c *nets.Convolution) (plain *nets.Convolution, offset float64, err error) {
	patches, filter := c.Patches(), c.Filter()
	bias, offset := c.Biases()
	if bias != 0 {
		positions := make([][]int, patches.Len())
		for j := range positions {
			positions[j] = append(patches.Patch(j), patches.Inputs()+j)
		}
		filter = append(filter, bias)
		if patches, err = nets.NewPatches(patches.Inputs()+patches.Len(), positions); err != nil {
			return nil, 0, err
		}
	}
	origin := c.Activation().At(0)
	atOrigin := c.Join(slices.Repeat([]float64{origin}, patches.Len()))
	// The other outputs pass a constant through, but a custom one must be given it back.
	pool := func(units []float64) float64 {
		raised := slices.Clone(units)
		floats.AddConst(origin, raised)
		return c.Join(raised) - atOrigin
	}
	plain, err = Class{Activation: c.Activation().Centred(), Patches: patches, Pooling: c.Pooling(), Pool: pool}.convolve(filter, c.Output())
	return plain, offset + atOrigin, err
}

// convolve makes a convolution with the class's kind of output.
func (c Class) convolve(filter, output []float64) (*nets.Convolution, error) {
	switch c.Pooling {
	case nets.NoPooling:
		return nets.NewConvolution(c.Activation, c.Patches, filter, output)
	case nets.CustomPooling:
		return nets.NewCustomPooled(c.Activation, c.Patches, filter, c.Pool)
	}
	return nets.NewPooled(c.Activation, c.Patches, filter, c.Pooling)
}

// around completes a real network's class with the radius of its rows.
func (c Class) around(x *mat.Dense) (Class, error) {
	c.Radius = math.Hypot(nets.Radius(x), math.Sqrt(float64(c.Ones)))
	if c.Frobenius == 0 || c.Output == 0 || c.Radius == 0 {
		return Class{}, errors.New("the input rows, the hidden weights or the output weights are all zero, so the network is a constant and has no capacity to bound")
	}
	return c.settled()
}
