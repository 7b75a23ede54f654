package nets

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// Pooling is how a convolution's units are joined into one output.
type Pooling int

// The kinds of output.
const (
	NoPooling      Pooling = iota // a linear output layer
	MaxPooling                    // the largest unit
	AveragePooling                // the mean of the units
	CustomPooling                 // any other that Theorem 7 allows; see [NewCustomPooled]
)

// A Convolution is a network whose one hidden layer applies the same filter to
// each patch of the input.
type Convolution struct {
	activation       Activation
	patches          *Patches
	filter           []float64
	pooling          Pooling
	output           []float64                     // nil unless the output is linear
	pool             func(units []float64) float64 // nil if it is
	bias, outputBias float64
}

// NewConvolution returns x ↦ Σⱼ output[j]·σ(filter·φⱼ(x)).
func NewConvolution(activation Activation, patches *Patches, filter, output []float64) (*Convolution, error) {
	c, err := newConvolution(activation, patches, filter)
	if err != nil {
		return nil, err
	}
	if len(output) != patches.Len() {
		return nil, fmt.Errorf("there are %d patches, but %d output weights; give one for each", patches.Len(), len(output))
	}
	if err := checkVector("the output weights", output); err != nil {
		return nil, err
	}
	c.output = slices.Clone(output)
	return c, nil
}

// NewPooled returns the largest or the mean of σ(filter·φⱼ(x)) over the patches.
func NewPooled(activation Activation, patches *Patches, filter []float64, pooling Pooling) (*Convolution, error) {
	c, err := newConvolution(activation, patches, filter)
	if err != nil {
		return nil, err
	}
	switch c.pooling = pooling; pooling {
	case MaxPooling:
		c.pool = floats.Max
	case AveragePooling:
		c.output = slices.Repeat([]float64{1 / float64(patches.Len())}, patches.Len())
	default:
		return nil, errors.New("choose nets.MaxPooling or nets.AveragePooling; NewConvolution makes a linear output, and NewCustomPooled any other")
	}
	return c, nil
}

// NewCustomPooled joins the units by any function ρ that moves no more than the
// unit that moves most, which is all that Theorem 7 asks: a minimum, a median, the
// mean of the top few, or a soft maximum. The caller vouches for that, and a ρ
// that visibly breaks it is refused. ρ must be safe for concurrent use, and may
// reorder its argument.
func NewCustomPooled(activation Activation, patches *Patches, filter []float64, rho func(units []float64) float64) (*Convolution, error) {
	c, err := newConvolution(activation, patches, filter)
	if err != nil {
		return nil, err
	}
	if rho == nil {
		return nil, errors.New("a custom pooling needs a function of the units")
	}
	c.pooling, c.pool = CustomPooling, func(units []float64) float64 { return rho(slices.Clone(units)) }
	if err := c.checkPool(); err != nil {
		return nil, err
	}
	return c, nil
}

// checkPool moves every unit by the same amount, at a few scales: up, down, away
// from 0 and at random.
func (c *Convolution) checkPool() error {
	const tries, rounding = 4, 1e-9
	random := rand.New(rand.NewPCG(0, 0))
	for _, size := range []float64{0.01, 1, 10} {
		for try := range tries {
			units := gaussian(random, 1, c.patches.Len(), size).RawRowView(0)
			before := c.pool(units)
			for j, unit := range units {
				units[j] += math.Copysign(size, []float64{1, -1, unit, random.NormFloat64()}[try])
			}
			if moved := math.Abs(c.pool(units) - before); !(moved <= size*(1+rounding)) {
				return fmt.Errorf("the pooling moves by %.4g when no unit moves by more than %g, so Theorem 7 does not cover it", moved, size)
			}
		}
	}
	return nil
}

func newConvolution(activation Activation, patches *Patches, filter []float64) (*Convolution, error) {
	if err := activation.Err(); err != nil {
		return nil, err
	}
	if patches == nil || patches.Len() == 0 {
		return nil, errors.New("a convolution needs patches; make them with nets.Slide")
	}
	if len(filter) != patches.Size() {
		return nil, fmt.Errorf("the filter has %d weights, but a patch has %d inputs", len(filter), patches.Size())
	}
	if err := checkVector("the filter's weights", filter); err != nil {
		return nil, err
	}
	return &Convolution{activation: activation, patches: patches, filter: slices.Clone(filter)}, nil
}

// WithBiases returns the convolution with one bias added to every unit before
// its activation, and another to the output.
func (c *Convolution) WithBiases(hidden, output float64) (*Convolution, error) {
	if err := checkVector("the biases", []float64{hidden, output}); err != nil {
		return nil, err
	}
	biased := *c
	biased.bias, biased.outputBias = hidden, output
	return &biased, nil
}

// Activation returns the hidden units' activation.
func (c *Convolution) Activation() Activation { return c.activation }

// Patches returns the patches.
func (c *Convolution) Patches() *Patches { return c.patches }

// Filter returns a copy of the filter.
func (c *Convolution) Filter() []float64 { return slices.Clone(c.filter) }

// Pooling returns the kind of output.
func (c *Convolution) Pooling() Pooling { return c.pooling }

// Output returns a copy of the output weights: 1/n each under average pooling,
// and nil under any other.
func (c *Convolution) Output() []float64 { return slices.Clone(c.output) }

// Biases returns what [Convolution.WithBiases] was given.
func (c *Convolution) Biases() (hidden, output float64) { return c.bias, c.outputBias }

// Norms returns the norms of the hidden layer's matrix, which has the filter in
// each row at that patch's inputs. Past 1,024 patches, Spectral is an upper
// bound: for a sliding window, at most the sum of the filter's sizes.
func (c *Convolution) Norms() Norms { return c.patches.norms(c.filter) }

// At returns the output for one row.
func (c *Convolution) At(x []float64) float64 {
	if len(x) != c.patches.inputs {
		panic(mat.ErrShape)
	}
	return c.Join(c.units(make([]float64, c.patches.Len()), x)) + c.outputBias
}

// Join returns the output, before its bias, for a value of each hidden unit.
func (c *Convolution) Join(units []float64) float64 {
	if c.pool != nil {
		return c.pool(units)
	}
	return linalg.Dot(c.output, units)
}

// Predict returns the output for each row of x.
func (c *Convolution) Predict(x *mat.Dense) ([]float64, error) {
	if err := CheckInputs(x, c.patches.inputs); err != nil {
		return nil, err
	}
	outputs := make([]float64, dense.Len(x))
	parallel.For(len(outputs), func(i int) { outputs[i] = c.At(x.RawRowView(i)) })
	return outputs, nil
}

// Hidden returns the hidden units' outputs, a row for each row of x.
func (c *Convolution) Hidden(x *mat.Dense) (*mat.Dense, error) {
	if err := CheckInputs(x, c.patches.inputs); err != nil {
		return nil, err
	}
	hidden := mat.NewDense(dense.Len(x), c.patches.Len(), nil)
	for i := range dense.Len(x) {
		c.units(hidden.RawRowView(i), x.RawRowView(i))
	}
	return hidden, nil
}

// Gradient returns the gradient of Σᵢ factors[i]·f(xᵢ) with respect to the filter.
func (c *Convolution) Gradient(x *mat.Dense, factors []float64) ([]float64, error) {
	if err := checkFactors(x, c.patches.inputs, factors); err != nil {
		return nil, err
	}
	gradient, patch, units := make([]float64, len(c.filter)), make([]float64, len(c.filter)), make([]float64, c.patches.Len())
	add := func(row []float64, j int, factor float64) {
		linalg.Axpy(gradient, factor*c.activation.slope(c.sum(j, row)), c.patches.gather(patch, j, row))
	}
	for i, factor := range factors {
		row := x.RawRowView(i)
		weights := c.output
		switch c.pooling {
		case MaxPooling:
			add(row, floats.MaxIdx(c.units(units, row)), factor)
		case CustomPooling:
			weights = fd.Gradient(nil, c.pool, c.units(units, row), &fd.Settings{Formula: fd.Central})
		}
		for j, weight := range weights {
			add(row, j, factor*weight)
		}
	}
	return gradient, nil
}

// units sets dst to the hidden units' outputs for a row, and returns it.
func (c *Convolution) units(dst, row []float64) []float64 {
	for j := range dst {
		dst[j] = c.activation.at(c.sum(j, row))
	}
	return dst
}

func (c *Convolution) sum(j int, row []float64) float64 {
	sum := c.bias
	for k, at := range c.patches.positions[j] {
		sum += c.filter[k] * row[at]
	}
	return sum
}
