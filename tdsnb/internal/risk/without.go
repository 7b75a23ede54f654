package risk

import (
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
)

// Without returns the measure that up to so many reference rows make, outside one of their
// parts. Its loss model and the spread of its parts are measured afresh.
func (m *Measure) Without(part int, parts *Parts, most int) *Measure {
	rows := dense.Range(len(m.Labels))
	hidden := make([]bool, len(rows))
	for _, row := range parts.Rows[part] {
		hidden[row] = true
	}
	rows = slices.DeleteFunc(rows, func(row int) bool { return hidden[row] })
	rest := m.subset(rows[:min(len(rows), most)]).In(m.Metric)
	// The other parts' figures come from all of their rows, since a subset would leave them too few.
	others := dense.Where(len(parts.Rows), func(e int) bool { return e != part })
	spread := &Parts{Parts: &holdout.Parts{}}
	spread.pool(dense.Pick(parts.unseen, others), dense.Pick(parts.noise, others), m.Scale())
	rest.Sites, rest.BySite = &Sites{}, spread
	return rest
}

// subset returns the reference that some of the rows would make, with no sites or periods.
func (r *Reference) subset(rows []int) *Reference {
	h := r.HeldOut
	h.X, h.Labels, h.Errors, h.Units = dense.Take(h.X, rows), dense.Pick(h.Labels, rows), dense.Pick(h.Errors, rows), dense.Pick(h.Units, rows)
	h.Sparseness = dense.Pick(h.Sparseness, rows)
	h.Cells = dense.Map(h.Cells, func(cells []float64) []float64 { return dense.Pick(cells, rows) })
	if h.Sites, h.Clock, h.Runs = nil, nil, nil; r.Own() {
		h.Gaps = dense.Pick(h.Gaps, rows)
	}
	return NewReference(h, r.Encoder, r.Model)
}
