package capacity

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// A Class is the set of networks x ↦ uᵀσ(Wx), without biases, whose norms keep
// to its limits.
type Class struct {
	Activation nets.Activation
	// Inputs is d and Width is n. Patches, if there are any, set both.
	Inputs, Width int
	// Depth counts the weight matrices. Zero means 2, for one hidden layer. Every
	// hidden layer has the same limits, and at most Width units.
	Depth int

	// Output is b, the limit on ‖u‖. A pooled class has none.
	Output float64
	// Spectral and Frobenius limit those norms of W. Zero means no limit, but one
	// of them is needed. The paper writes B for either.
	Spectral, Frobenius float64
	// Radius is b_x, the limit on the Euclidean norm of an input row.
	Radius float64

	// Patches, unless nil, make the hidden layer a convolution.
	Patches *nets.Patches
	// Pooling takes the place of a convolution's output layer.
	Pooling nets.Pooling
	// Pool is the function of [nets.CustomPooling], and must be 0 at 0. Theorem 7 is
	// the same for all, so only [Class.Rademacher] needs it.
	Pool func(units []float64) float64
	// PatchRadius limits the norm of each patch of a row. Zero means Radius.
	PatchRadius float64

	// Ones counts the last inputs that are always 1, and carry biases. They are
	// part of Inputs and Radius, and are not among the columns of the caller's rows.
	Ones int
	// Offset is a constant added to every output. It is held fixed, so it changes
	// no bound.
	Offset float64
	// LaterBiases limits the norm of the biases in each hidden layer after the first.
	// No theorem covers a class that has them.
	LaterBiases float64

	Constants Constants
}

// Constants are those that the paper calls universal and leaves open. Zero means
// 1, which is a placeholder: a [Bound] that uses one is marked UpToConstant.
type Constants struct {
	Theorem1      float64 // c, in the number of points
	Theorem1Floor float64 // c′, in the least number of points for which it holds
	Theorem2      float64 // c
	// Theorem3 is all that Ω̃ hides, logarithms included. With the next two it also
	// serves Corollary 1.
	Theorem3          float64
	Theorem3Floor     float64 // the least d, and the least number of points for each input
	Theorem3Threshold float64 // what Õ hides in the threshold β = Õ(B·b_x/√(dn))
	Theorem7          float64 // c
}

// settled returns the class with its defaults filled in, or why it makes no sense.
func (c Class) settled() (Class, error) {
	if err := c.Activation.Err(); err != nil {
		return c, err
	}
	c.Depth, c.PatchRadius = cmp.Or(c.Depth, 2), cmp.Or(c.PatchRadius, c.Radius)
	if p := c.Patches; p != nil {
		c.Inputs, c.Width = cmp.Or(c.Inputs, p.Inputs()), cmp.Or(c.Width, p.Len())
		if c.Inputs != p.Inputs() || c.Width != p.Len() || c.Depth != 2 {
			return c, fmt.Errorf("the patches make one hidden layer of %d units on %d inputs, but the class has Width %d, Inputs %d and Depth %d; leave those at zero",
				p.Len(), p.Inputs(), c.Width, c.Inputs, c.Depth)
		}
	}
	switch {
	case c.Inputs < 1 || c.Width < 1 || c.Depth < 2:
		return c, fmt.Errorf("the class has %d inputs, width %d and depth %d; it needs at least 1, 1 and 2", c.Inputs, c.Width, c.Depth)
	case c.Ones < 0 || c.Ones >= c.Inputs:
		return c, fmt.Errorf("the class has %d constant inputs of %d; at least one input must be free", c.Ones, c.Inputs)
	case !(c.LaterBiases >= 0) || c.LaterBiases > 0 && c.Depth == 2:
		return c, fmt.Errorf("LaterBiases is %v; it must be 0, or above 0 with a second hidden layer", c.LaterBiases)
	case c.Pool != nil && (c.Pooling != nets.CustomPooling || c.Pool(make([]float64, c.Width)) != 0):
		return c, errors.New("a Pool needs nets.CustomPooling, and must be 0 where every unit is")
	case c.Spectral == 0 && c.Frobenius == 0:
		return c, errors.New("the class puts no limit on the hidden weights; set Spectral, Frobenius or both")
	case c.Pooling != nets.NoPooling && c.Patches == nil:
		return c, errors.New("pooling needs Patches; make them with nets.Slide")
	case c.Pooling == nets.AveragePooling:
		c.Output = 1 / math.Sqrt(float64(c.Width)) // an average is the output layer 1/n, …, 1/n
	case c.Pooling == nets.MaxPooling || c.Pooling == nets.CustomPooling:
		c.Output = 1
	case c.Pooling != nets.NoPooling:
		return c, fmt.Errorf("pooling %d is not one of the nets package's kinds", c.Pooling)
	}
	k := &c.Constants
	for _, constant := range []*float64{&k.Theorem1, &k.Theorem1Floor, &k.Theorem2, &k.Theorem3, &k.Theorem3Floor, &k.Theorem3Threshold, &k.Theorem7} {
		*constant = cmp.Or(*constant, 1)
		if err := positive("one of the Constants", *constant); err != nil {
			return c, err
		}
	}
	return c, cmp.Or(positive("Output", c.Output), positive("Radius", c.Radius), positive("PatchRadius", c.PatchRadius),
		positive("Spectral", cmp.Or(c.Spectral, 1)), positive("Frobenius", cmp.Or(c.Frobenius, 1)))
}

// free returns the class without its constant inputs, whose radius is what the rows
// have left. Its networks are those with no weight on the constants, so what it
// shatters, the class does. A lower bound cannot use more: its points must differ.
func (c Class) free() Class {
	if c.Ones > 0 {
		c.Radius = math.Sqrt(max(0, squared(c.Radius)*(1-0x1p-50)-float64(c.Ones))) // less its rounding
		c.Inputs, c.Ones = c.Inputs-c.Ones, 0
	}
	return c
}

// limits returns the two limits on W, with +Inf for one that is absent.
func (c Class) limits() (spectral, frobenius float64) {
	return cmp.Or(c.Spectral, math.Inf(1)), cmp.Or(c.Frobenius, math.Inf(1))
}

// tighter returns the smaller limit. No spectral norm in the class is above it,
// and every matrix with a Frobenius norm up to it keeps to both limits.
func (c Class) tighter() float64 { return min(c.limits()) }

// rootRank is the most that a Frobenius norm can be, in spectral norms.
func (c Class) rootRank() float64 { return math.Sqrt(float64(min(c.Width, c.Inputs))) }

// innerSpectral returns the radius of the largest spectral ball that keeps to
// both limits. A lower bound for that ball holds for the class.
func (c Class) innerSpectral() float64 {
	spectral, frobenius := c.limits()
	return min(spectral, frobenius/c.rootRank())
}

// String describes the class in a sentence.
func (c Class) String() string {
	c, err := c.settled()
	if err != nil {
		return "Not a class: " + err.Error()
	}
	layers := "One hidden layer"
	if c.Depth > 2 {
		layers = fmt.Sprintf("%d hidden layers", c.Depth-1)
	}
	if c.Patches != nil {
		layers = map[nets.Pooling]string{nets.NoPooling: "A", nets.MaxPooling: "A max-pooled", nets.AveragePooling: "An average-pooled", nets.CustomPooling: "A pooled"}[c.Pooling] + " convolution"
	}
	var limits []string
	add := func(when bool, name string, limit float64) {
		if when {
			limits = append(limits, fmt.Sprintf("%s %.3g", name, limit))
		}
	}
	add(c.Spectral > 0, "spectral norm", c.Spectral)
	add(c.Frobenius > 0, "Frobenius norm", c.Frobenius)
	add(c.Pooling == nets.NoPooling, "output norm", c.Output)
	add(c.LaterBiases > 0, "later biases of norm", c.LaterBiases)
	add(true, "input radius", c.Radius)
	add(c.PatchRadius < c.Radius, "patch radius", c.PatchRadius)
	return fmt.Sprintf("%s of width %s (%v) on %s inputs, up to %s.",
		layers, count(float64(c.Width)), c.Activation, count(float64(c.Inputs)), strings.Join(limits, ", "))
}

func positive(name string, value float64) error {
	if !(value > 0 && value <= math.MaxFloat64) {
		return fmt.Errorf("%s is %v; give a finite number above 0", name, value)
	}
	return nil
}
