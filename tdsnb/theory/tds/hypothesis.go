package tds

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// Clip is cl_M: it returns the point of [−m, m] nearest to y.
func Clip(y, m float64) float64 { return max(-m, min(m, y)) }

// A Hypothesis is a weighted sum of features, clipped to [−M, M].
type Hypothesis struct {
	// Coefficients has an entry for each reference row after [FitKernel], and for
	// each of the kernel package's Monomials after [FitPolynomial]. It is for
	// reading: predictions use a better conditioned form of the same function.
	Coefficients []float64
	M            float64

	inputs   int
	features kernel.Map
	weights  []float64
}

// Predict returns the hypothesis's value at each row of x.
func (h *Hypothesis) Predict(x *mat.Dense) ([]float64, error) {
	if h == nil || h.features == nil {
		return nil, errors.New("tds: there is no hypothesis, as after a rejection: check Accepted first")
	}
	if err := (Sample{X: x}).check("the sample"); err != nil {
		return nil, err
	}
	if dense.Width(x) != h.inputs {
		return nil, fmt.Errorf("tds: the hypothesis takes %d columns, and was given %d", h.inputs, dense.Width(x))
	}
	values := make([]float64, dense.Len(x))
	dense.EachBlock(x, len(h.weights), func(first int, block, phi *mat.Dense) {
		h.features.Apply(phi, block)
		linalg.MulVec(values[first:first+dense.Len(block)], phi, h.weights)
	})
	for i, value := range values {
		if math.IsNaN(value) {
			return nil, fmt.Errorf("tds: the features of row %d overflow: it lies too far from the training rows", i+1)
		}
		values[i] = Clip(value, h.M)
	}
	return values, nil
}

// At returns the value at one row, or NaN where [Hypothesis.Predict] would fail.
func (h *Hypothesis) At(x ...float64) float64 {
	if len(x) > 0 {
		if values, err := h.Predict(mat.NewDense(1, len(x), x)); err == nil {
			return values[0]
		}
	}
	return math.NaN()
}

// Loss returns the root mean squared error on a labelled sample.
func (h *Hypothesis) Loss(s Sample) (float64, error) {
	predictions, err := h.Predict(s.X)
	if err := cmp.Or(err, s.checkLabelled("the sample")); err != nil {
		return 0, err
	}
	return floats.Distance(predictions, s.Y, 2) / math.Sqrt(float64(s.Len())), nil
}

// String says what kind of function this is.
func (h *Hypothesis) String() string {
	if h == nil {
		return "No hypothesis."
	}
	return fmt.Sprintf("A weighted sum of %d features, clipped to ±%g.", len(h.weights), h.M)
}
