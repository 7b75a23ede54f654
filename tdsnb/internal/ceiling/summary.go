package ceiling

import (
	"cmp"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
)

// A Summary is what a test needs of all the rows of a batch, since a sample could miss
// the few that matter. Summaries made through the same features merge, in any order.
type Summary struct {
	// Novel has the rows with a novelty, and is nil if there are none. Familiar has the rest.
	Familiar, Novel *moments.Sum
	Far             int
	// FarRows holds the positions of the first few far rows.
	FarRows []int
	// Charges sums the rows' charges by their novelty: for no column, and then for each.
	Charges [][risk.Novelties]float64
	// Unsure sums how much more those may be, likewise.
	Unsure [][risk.Novelties]float64
	// For the user's model, these sum each row's gap and the worst loss that it could have.
	Gap, Worst float64
}

// NewSummary returns the summary of no rows.
func NewSummary(m *risk.Measure, features *spectral.Features) *Summary {
	columns := 1 + len(m.Encoder.Columns)
	return &Summary{Familiar: features.NewSum(), Charges: make([][risk.Novelties]float64, columns), Unsure: make([][risk.Novelties]float64, columns)}
}

// Rows returns how many have been added.
func (s *Summary) Rows() int { return s.Familiar.Rows + s.novelRows() }

func (s *Summary) novelRows() int {
	if s.Novel == nil {
		return 0
	}
	return s.Novel.Rows
}

// Add adds rows.
func (s *Summary) Add(m *risk.Measure, features *spectral.Features, rows sample.Rows) {
	placed := m.Place(rows.X)
	s.add(m, features, rows, placed, m.Charges(rows, placed))
}

// AddMeasured is Add for rows whose measure is at hand.
func (s *Summary) AddMeasured(m *risk.Measure, features *spectral.Features, rows sample.Rows, measured []risk.Row) {
	s.add(m, features, rows, m.Place(rows.X), dense.Map(measured, func(r risk.Row) risk.Charge { return r.Charge }))
}

func (s *Summary) add(m *risk.Measure, features *spectral.Features, rows sample.Rows, placed *mat.Dense, charges []risk.Charge) {
	var far, familiar, novel []int
	for i, c := range charges {
		if c.Far {
			far = append(far, rows.Tags[i].Position)
		}
		if m.Own() {
			s.Gap, s.Worst = s.Gap+c.Gap, s.Worst+m.Worst(rows.Tags[i].Given)
		}
		if c.Novelty == risk.None {
			familiar = append(familiar, i)
		} else {
			novel = append(novel, i)
			s.Charges[c.Column-risk.NoColumn][c.Novelty] += c.Loss
			s.Unsure[c.Column-risk.NoColumn][c.Novelty] += c.Unsure
		}
	}
	s.addFar(len(far), far)
	features.Add(s.Familiar, rows.X, placed, familiar)
	if len(novel) > 0 && s.Novel == nil {
		s.Novel = features.NewSum()
	}
	features.Add(s.Novel, rows.X, placed, novel)
}

func (s *Summary) addFar(count int, positions []int) {
	const mostListed = 16
	s.Far, s.FarRows = s.Far+count, slices.Sorted(slices.Values(append(s.FarRows, positions...)))
	s.FarRows = s.FarRows[:min(len(s.FarRows), mostListed)]
}

// Merge adds the summary of other rows.
func (s *Summary) Merge(other *Summary) {
	s.addFar(other.Far, other.FarRows)
	s.Familiar.Merge(other.Familiar)
	if other.Novel != nil {
		s.Novel = cmp.Or(s.Novel, moments.NewSum(dense.Len(s.Familiar.Outer)))
		s.Novel.Merge(other.Novel)
	}
	for i := range s.Charges {
		floats.Add(s.Charges[i][:], other.Charges[i][:])
		floats.Add(s.Unsure[i][:], other.Unsure[i][:])
	}
	s.Gap, s.Worst = s.Gap+other.Gap, s.Worst+other.Worst
}
