package certify

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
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
	s.Moments.Add(l.features, l.view(rows.X, placed))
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
