// Package regress fits the model, and measures its errors on rows held out of
// everything that it learned.
//
// Both methods are ridge regression on a feature map. The kernel method learns a
// metric by gradient descent, then uses the kernel's values at landmarks, over the whole table and in patches. The
// polynomial method uses monomials. With m features a fit costs n·m², and held-out
// errors follow from it in closed form.
package regress

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// Data is the training rows.
type Data struct {
	X          *mat.Dense
	Y          []float64
	Owners     []int  // the table's column for each of X's
	Continuous []bool // which of X's columns are not indicators
	// Duplicates and Groups each part the rows. Duplicates are near-identical rows; the rows
	// of a group are held out together. Groups come in the order to hold them out.
	Duplicates, Groups [][]int
	Within             bool
	// Thorough asks for every row's held-out error, up to [MostHeldOut], where half of the rows' would be quicker.
	Thorough bool
	Seed     uint64
}

// A Model predicts labels from encoded rows.
type Model struct {
	Metric *Metric
	// Landmarks are the kernel method's, embedded. Terms are the polynomial
	// method's monomials, by their factors. A model has one or the other.
	Landmarks *mat.Dense
	Terms     [][]int
	Weights   []float64
	Patches   Patches   // whose values are added
	Slopes    []float64 // of a straight line in the encoded inputs that is added; nil for none
	Mean      float64
	Noise     float64 // the labels' noise variance over the kernel's, by the marginal likelihood
	Low, High float64 // the range of the labels, to which predictions are clipped

	features kernel.Map
}

// A Fit is a model, and its errors y − ŷ on some of the rows while held out.
type Fit struct {
	Model
	Rows   []int
	Errors []float64
	// Within holds the errors when only a row's duplicates are held out with it. It is nil unless Data asks for them.
	Within []float64
}

// Weight returns about how far the prediction moves with one of the encoded inputs, in the labels' range.
func (m *Model) Weight(input int) float64 {
	if m.Slopes == nil {
		return m.Metric.Scales[input]
	}
	return m.Metric.Scales[input] + math.Abs(m.Slopes[input])/(m.High-m.Low)
}

// Predict returns a label for each row of x.
func (m *Model) Predict(x *mat.Dense) []float64 {
	const rowsAtOnce = 16 * dense.BlockRows // which gives each patch enough for a product
	predictions := make([]float64, dense.Len(x))
	parallel.Blocks(len(predictions), rowsAtOnce, func(lo, hi int) {
		rows, part := dense.Rows(x, lo, hi), predictions[lo:hi]
		u := rows
		if m.Terms == nil {
			u = m.Metric.Embed(rows)
		}
		dense.EachBlock(u, m.features.Len(), func(first int, block, phi *mat.Dense) {
			m.features.Apply(phi, block)
			linalg.MulVec(part[first:first+dense.Len(block)], phi, m.Weights)
		})
		m.Patches.addTo(part, u)
		for i, v := range part {
			part[i] = stats.Clamp(m.Mean+v+floats.Dot(m.Slopes, rows.RawRowView(i)[:len(m.Slopes)]), m.Low, m.High)
		}
	})
	return predictions
}
