package risk

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
)

// Distances from the nearest training row, as multiples of the reach.
const (
	farFactor  = 1.5 // beyond which a row is far
	lostFactor = 2   // from which it is charged in full
)

// A Charge is squared error that a row is given for its distance, or for a column that is beyond its range.
type Charge struct {
	Column int
	Loss   float64
}

// NoColumn is the column of what no single one accounts for.
const NoColumn = -1

// Far reports which rows are far from every reference row.
func (r *Reference) Far(rows sample.Rows) []bool {
	far, _ := r.Charges(rows, r.Place(rows.X))
	return far
}

// Charges finds the far rows, and the squared error to charge to each row.
//
// The second moments hide a handful of rows, and one wild row can carry most of a
// batch's error. So a row at twice the reach is charged the worst error that a label
// within the training range allows, and a row between the reach and there a part of that.
// A row beyond a column's range is charged for that at least.
func (r *Reference) Charges(rows sample.Rows, placed *mat.Dense) (far []bool, charges []Charge) {
	const farOvershoot = 5 // baselines
	squared := r.neighbors.Closest(placed, r.Reach*r.Reach)
	overshoots, columns := r.Overshoots(rows.X)
	far, charges = make([]bool, rows.Len()), make([]Charge, rows.Len())
	if beyond := dense.Where(rows.Len(), func(i int) bool { return squared[i] > r.Reach*r.Reach || overshoots[i] > 0 }); len(beyond) > 0 {
		outer := rows.Take(beyond)
		caps := r.smoothCaps(outer.X, dense.Pick(squared, beyond))
		for k, prediction := range r.Predict(outer) {
			i := beyond[k]
			distance := math.Sqrt(squared[i]) / r.Reach
			way := min(1, max(0, distance-1)/(lostFactor-1))
			worst := max(prediction-r.Model.Low, r.Model.High-prediction)
			far[i] = distance > farFactor || overshoots[i] > farOvershoot*r.baseline
			charges[i] = Charge{NoColumn, min(way*way*way*worst*worst, caps[k])}
			if loss := math.Pow(min(overshoots[i], worst), 2); loss > charges[i].Loss {
				charges[i] = Charge{columns[i], loss}
			}
		}
	}
	// The gap charges for a wild prediction; here it only loses its trust.
	for i, tag := range rows.Tags {
		far[i] = far[i] || r.Wild(tag.Given)
	}
	return far, charges
}

// smoothCaps limits the charge on rows that are only a short step out, within the
// width of the test's kernel. With one or two columns the reach is tiny, and an ordinary
// tail lies many reaches away. The cap is an error of twice what the model typically
// changes by over such a step.
func (r *Reference) smoothCaps(x *mat.Dense, squared []float64) []float64 {
	caps := make([]float64, len(squared))
	floats.AddConst(math.Inf(1), caps)
	short := dense.Where(len(squared), func(i int) bool { return squared[i] < 1 && !r.flagged(x.RawRowView(i)) })
	if len(short) > 0 {
		for k, sparseness := range r.SparsenessOf(dense.Take(x, short)) {
			caps[short[k]] = 4 * r.baseline * r.baseline * sparseness / r.Model.Noise
		}
	}
	return caps
}

// flagged reports whether an encoded row has a flag that no training row has.
func (r *Reference) flagged(row []float64) bool { return floats.Sum(row[r.Encoder.Known:]) > 0 }

// Overshoots returns the error on each row if the label kept its usual slope in each
// number beyond that number's training range, where the model levels off. Distance
// misses this when the tail is compressed, or other columns make the reach large. Under a
// trend, a late date overshoots too. It also returns the last column that overshoots in each row.
func (r *Reference) Overshoots(x *mat.Dense) (errs []float64, columns []int) {
	errs, columns = make([]float64, dense.Len(x)), make([]int, dense.Len(x))
	for j, c := range r.Encoder.Coordinates {
		if c.Role == encode.Late {
			// The baseline b covers one horizon, and each further one is taken to add b/2 to
			// the error. After h of them its square has grown by b²(h + h²/4).
			for i := range errs {
				if late := x.RawRowView(i)[j]; late > 0 {
					errs[i], columns[i] = errs[i]+r.baseline*math.Sqrt(late+late*late/4), c.Column
				}
			}
		}
		if c.Role != encode.Value {
			continue
		}
		column := &r.Encoder.Columns[c.Column]
		low, high := r.Encoder.Span(j)
		// Shuffling a column moves it by √2 standard deviations. An idle one has no slope.
		slope := math.Sqrt(max(0, r.Geometry.Effects[c.Column]-idleEffect*r.baseline*r.baseline)/2) / c.Scale
		for i := range errs {
			if z := x.RawRowView(i)[j]; (z < low || z > high) && slope > 0 {
				value := r.Encoder.Decode(j, z)
				errs[i], columns[i] = errs[i]+slope*max(0, value-column.High, column.Low-value), c.Column
			}
		}
	}
	return errs, columns
}

// Wild reports whether a prediction of the user's is well outside the range of the
// labels and of the predictions on held-out rows.
func (r *Reference) Wild(given float64) bool {
	return r.Own() && (given < r.Given[0]-2*r.baseline || given > r.Given[1]+2*r.baseline)
}
