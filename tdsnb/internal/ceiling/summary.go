package ceiling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
)

// A Summary is what a test needs of all the rows of a batch. Summaries made
// through the same features merge.
type Summary struct {
	Moments *moments.Sum
	Far     int
	// FarRows holds the positions of the first few far rows, which a sample may miss.
	FarRows []int
	// Charges sums what rows beyond the reach are charged: for no column, and then for each.
	Charges []float64
	// Gap sums the squared differences between the user's predictions and ours.
	Gap float64
}

// NewSummary returns the summary of no rows.
func (j *Judge) NewSummary(features *spectral.Features) *Summary {
	return &Summary{Moments: features.NewSum(), Charges: make([]float64, 1+len(j.Encoder.Columns))}
}

// Add adds rows to a summary.
func (j *Judge) Add(s *Summary, features *spectral.Features, rows sample.Rows) {
	placed := j.Place(rows.X)
	far, charges := j.Charges(rows, placed)
	var positions []int
	for i, charge := range charges {
		if s.Charges[charge.Column-risk.NoColumn] += charge.Loss; far[i] {
			positions = append(positions, rows.Tags[i].Position)
		}
	}
	s.addFar(len(positions), positions)
	features.Add(s.Moments, rows.X, placed)
	if j.Own() {
		s.Gap += math.Pow(floats.Distance(rows.Given(), j.Model.Predict(rows.X), 2), 2)
	}
}

func (s *Summary) addFar(count int, positions []int) {
	const mostListed = 16
	s.Far += count
	s.FarRows = append(s.FarRows, positions[:min(len(positions), mostListed)]...)
	slices.Sort(s.FarRows)
	s.FarRows = s.FarRows[:min(len(s.FarRows), mostListed)]
}

// Merge adds the summary of other rows. The order does not matter.
func (s *Summary) Merge(other *Summary) {
	s.addFar(other.Far, other.FarRows)
	s.Moments.Merge(other.Moments)
	floats.Add(s.Charges, other.Charges)
	s.Gap += other.Gap
}
