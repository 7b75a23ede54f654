package certify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
)

// Distances from the nearest training row, as multiples of the reach.
const (
	farFactor  = 1.5 // beyond which a row is far
	lostFactor = 2   // from which it is charged in full
)

// A Summary is what a test needs of all the rows of a batch. Summaries made
// through the same lens merge.
type Summary struct {
	Moments *moments.Sum
	Far     int
	// FarRows holds the positions of the first few far rows, which a sample may miss.
	FarRows []int
	// Penalty sums the squared errors that are charged to rows beyond the reach.
	Penalty float64
	// Gap sums the squared differences between the user's predictions and ours.
	Gap float64
}

// NewSummary returns the summary of no rows.
func (l *Lens) NewSummary() *Summary { return &Summary{Moments: moments.NewSum(l.features.Len())} }

// Add adds rows to a summary.
func (l *Lens) Add(s *Summary, rows Rows) {
	placed := l.ref.Place(rows.X)
	far, penalties := l.ref.outskirts(rows, placed)
	positions := dense.Where(len(far), func(i int) bool { return far[i] })
	for i := range positions {
		positions[i] += s.Moments.Rows
	}
	s.addFar(len(positions), positions)
	s.Moments.Add(l.features, l.view(rows.X, placed), nil)
	s.Penalty += floats.Sum(penalties)
	if rows.Given != nil {
		s.Gap += math.Pow(floats.Distance(rows.Given, l.ref.Model.Predict(rows.X), 2), 2)
	}
}

func (s *Summary) addFar(count int, positions []int) {
	const mostListed = 16
	s.Far += count
	s.FarRows = append(s.FarRows, positions[:min(len(positions), mostListed)]...)
	slices.Sort(s.FarRows)
	s.FarRows = s.FarRows[:min(len(s.FarRows), mostListed)]
}

// Merge adds the summary of other rows. As in [Sample.Merge], the order does not matter.
func (s *Summary) Merge(other *Summary) {
	s.addFar(other.Far, other.FarRows)
	s.Moments.Merge(other.Moments)
	s.Penalty += other.Penalty
	s.Gap += other.Gap
}

// outskirts finds the far rows, and the squared error to charge to each row.
//
// The second moments hide a handful of rows, and one wild row can carry most of a
// batch's error. So a row at twice the reach is charged the worst error that a label
// within the training range allows, and a row between the reach and there a part of that.
func (r *Reference) outskirts(rows Rows, placed *mat.Dense) (far []bool, penalties []float64) {
	squared := r.neighbors.Closest(placed, r.Reach*r.Reach)
	far, penalties = make([]bool, rows.Len()), make([]float64, rows.Len())
	beyond := dense.Where(rows.Len(), func(i int) bool { return squared[i] > r.Reach*r.Reach })
	if len(beyond) > 0 {
		predictions := r.Predict(rows.Take(beyond))
		for k, i := range beyond {
			distance := math.Sqrt(squared[i]) / r.Reach
			way := min(1, (distance-1)/(lostFactor-1))
			worst := max(predictions[k]-r.Model.Low, r.Model.High-predictions[k])
			far[i], penalties[i] = distance > farFactor, way*way*way*worst*worst
		}
	}
	// The gap charges for a wild prediction; here it only loses its trust.
	for i, given := range rows.Given {
		far[i] = far[i] || r.Wild(given)
	}
	return far, penalties
}

// Wild reports whether a prediction of the user's is well outside the range of the
// labels and of the predictions on held-out rows.
func (r *Reference) Wild(given float64) bool {
	return given < r.Given[0]-2*r.baseline || given > r.Given[1]+2*r.baseline
}
