package risk

import (
	"slices"
	"sort"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A spread is the held-out errors, each over the size that was expected of it, of the rows up to a usual loss.
type spread struct {
	upTo   float64
	sorted []float64
}

// measureSpreads keeps easy and hard rows apart, since their errors differ in shape: near
// a floor such as 0, they all lie on one side.
func (m *Measure) measureSpreads() []spread {
	const fewestRows, mostSpreads = 400, 5 // 400 rows put a 90% interval's coverage within 3 points
	predictions, usual := m.Predictions(), m.KnownUsual()
	order := stats.Order(usual)
	spreads := make([]spread, min(max(1, len(order)/fewestRows), mostSpreads))
	for place, row := range order {
		s := &spreads[place*len(spreads)/len(order)]
		s.upTo, s.sorted = usual[row], append(s.sorted, m.Errors[row]/m.Size(usual[row], predictions[row]))
	}
	for _, s := range spreads {
		slices.Sort(s.sorted)
	}
	return spreads
}

// KnownUsual returns the reference rows' usual losses, with the factors of their own sites and periods.
func (m *Measure) KnownUsual() []float64 {
	usual := slices.Clone(m.Usual)
	for _, parts := range []*Parts{m.BySite, m.ByPeriod} {
		for e := 0; parts != nil && e < len(parts.Rows); e++ {
			for _, row := range parts.Rows[e] {
				usual[row] *= parts.Known[e]
			}
		}
	}
	return usual
}

// Size turns a row's expected loss into an error in the target's units.
func (m *Measure) Size(loss, prediction float64) float64 {
	return max(leastLoss, m.Metric.Error(loss)*m.Metric.Unit(prediction))
}

// Interval returns the labels that a row's is between with some probability, given its loss.
//
// The part of that loss that is usual has the skew of the held-out errors, by their
// conformal quantiles. The rest could lie on either side. If no training label was
// negative, or none positive, neither is an end.
func (m *Measure) Interval(r *Row, loss, coverage float64) (low, high float64) {
	spreads := m.spreads()
	s := spreads[sort.Search(len(spreads)-1, func(i int) bool { return r.Usual <= spreads[i].upTo })].sorted
	rank := max(0, int((1-coverage)/2*float64(len(s)+1))-1)
	usual, whole := m.Size(min(r.Usual, loss), r.Prediction), m.Size(loss, r.Prediction)
	lowest, highest := s[rank]*usual, s[len(s)-1-rank]*usual
	more := (s[len(s)-1-rank] - s[rank]) / 2 * (whole - usual)
	low, high = r.Prediction+lowest-more, r.Prediction+highest+more
	if m.Model.Low >= 0 {
		low, high = max(0, low), max(0, high)
	} else if m.Model.High <= 0 {
		low, high = min(0, low), min(0, high)
	}
	return low, high
}
