package risk

import (
	"math"
	"math/rand/v2"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// adrift returns the loss that a Gaussian process gains at a row, over its step beyond the reach.
func (m *Measure) adrift(prediction, squared float64) float64 {
	return m.blind(prediction) * math.Pow(-math.Expm1(-max(0, squared-m.Reach*m.Reach)), m.Scale())
}

// hideRegions hides each of a few regions of the rows in turn. It returns the share of [Measure.adrift] that they lost.
func (m *Measure) hideRegions() float64 {
	const regions, judgedRows = 8, 64
	const usualShare, usualRows = 0.5, 3 // the middle of its range, until more rows than these say otherwise
	placed, rehearsal := m.Spectral().Placed, m.rehearsal()
	if rehearsal == nil {
		return 1
	}
	var added, allowed, beyond float64
	index := nearest.New(placed)
	for _, rows := range nearest.Regions(placed, (len(m.Labels)+regions-1)/regions, rand.New(rand.NewPCG(0, 0))) {
		judged := rows[:min(len(rows), judgedRows)]
		squared := make([]float64, len(judged))
		index.Each(dense.Take(placed, judged), func(i int, distances []float64) {
			for _, row := range rows {
				distances[row] = math.Inf(1)
			}
			squared[i] = linalg.Min(distances)
		})
		for i, prediction := range rehearsal.Without(rows, dense.Take(m.X, judged)) {
			if label := m.Labels[judged[i]]; squared[i] > m.Reach*m.Reach {
				added += m.Metric.Loss(label, prediction) - m.Metric.Loss(label, rehearsal.Seen[judged[i]])
				allowed, beyond = allowed+m.adrift(prediction, squared[i]), beyond+1
			}
		}
	}
	if beyond == 0 {
		return usualShare
	}
	return (beyond*stats.Clamp(added/allowed, 0, 1) + usualRows*usualShare) / (beyond + usualRows)
}
