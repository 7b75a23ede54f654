package capacity

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// Of returns the smallest class that holds a network, on inputs that reach as far
// as the rows of x. [nets.Rows] makes x of a table.
//
// The paper's networks have no biases, and its upper bounds need σ(0) = 0. So Of
// rewrites the network without changing any output. The first layer's biases
// become the weights of one more input, which is always 1. With one hidden layer,
// σ becomes σ − σ(0), and the difference joins the output's bias in the class's
// Offset. A deeper network that would need more than that is refused.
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
		c.Width = max(c.Width, dense.Len(plain.Weights(layer)))
	}
	return c.around(x)
}

// rewrite returns a network without biases and with σ(0) = 0, whose output plus
// the offset is the given network's.
func rewrite(network *nets.Network) (plain *nets.Network, offset float64, err error) {
	sigma, shared := network.Activation()
	if !shared {
		return nil, 0, errors.New("the network's units differ in their activations, but the theorems take one for all")
	}
	last := network.Depth() - 1
	if last > 1 && sigma.At(0) != 0 {
		return nil, 0, fmt.Errorf("%v is %g at 0, and centring it would put biases in the later hidden layers, which no theorem covers; use one hidden layer, or an activation that is 0 at 0",
			sigma, sigma.At(0))
	}
	weights := make([]mat.Matrix, network.Depth())
	for layer := range weights {
		weights[layer] = network.Weights(layer)
		if layer > 0 && layer < last && network.Biases(layer) != nil {
			return nil, 0, fmt.Errorf("hidden layer %d has biases, and only the first layer's can be folded into the input; train the later hidden layers without them", layer+1)
		}
	}
	if biases := network.Biases(0); biases != nil {
		var wider mat.Dense
		wider.Augment(weights[0], mat.NewVecDense(len(biases), biases))
		weights[0] = &wider
	}
	plain, err = nets.New(sigma.Centred(), weights...)
	return plain, floats.Sum(network.Biases(last)) + sigma.At(0)*mat.Sum(weights[last]), err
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
	if c.Pooling == nets.NoPooling {
		c.Output = floats.Norm(plain.Output(), 2)
	}
	return c.around(x)
}

// rewriteConvolution is rewrite for a convolution. Both kinds of pooling pass a
// constant through unchanged.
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
	if c.Pooling() == nets.NoPooling {
		origin *= floats.Sum(c.Output())
	}
	plain, err = convolve(c.Activation().Centred(), patches, filter, c.Pooling(), c.Output())
	return plain, offset + origin, err
}

// convolve makes a convolution with either kind of output.
func convolve(sigma nets.Activation, patches *nets.Patches, filter []float64, pooling nets.Pooling, output []float64) (*nets.Convolution, error) {
	if pooling == nets.NoPooling {
		return nets.NewConvolution(sigma, patches, filter, output)
	}
	return nets.NewPooled(sigma, patches, filter, pooling)
}

// around completes a real network's class with the radius of its rows.
func (c Class) around(x *mat.Dense) (Class, error) {
	c.Radius = math.Hypot(nets.Radius(x), math.Sqrt(float64(c.Ones)))
	if c.Frobenius == 0 || c.Output == 0 || c.Radius == 0 {
		return Class{}, errors.New("the input rows, the hidden weights or the output weights are all zero, so the network is a constant and has no capacity to bound")
	}
	return c.settled()
}
