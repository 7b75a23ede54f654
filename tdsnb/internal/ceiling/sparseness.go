package ceiling

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// sparseness allows for rows that lie farther from the training rows than held-out ones did.
// It sees what no smooth feature does: held-out rows that had close relatives in the
// training table, where the new rows have none. A few far rows count for little, and two standard errors are taken off.
func (b *batch) sparseness() {
	const enoughRows = 1024
	// Leaving out a site or period has measured what its rows lose with their relatives.
	unmeasured := func(r *risk.Row) bool { return r.Site != risk.New && r.Period != risk.New }
	rows := dense.Where(min(len(b.rows), enoughRows), func(i int) bool {
		r := &b.rows[i]
		return r.Novelty == risk.None || r.Novelty == risk.Combination && unmeasured(r)
	})
	if len(rows) == 0 {
		return
	}
	values, weights := b.SparsenessOf(dense.Take(b.drawn.X, rows)), b.familiar.Weights
	usual, variance := stat.PopMeanVariance(b.Sparseness[:len(weights)], weights)
	margin := 2 * math.Sqrt(max(0, variance)*(1/float64(len(values))+linalg.Dot(weights, weights)))
	factor := math.Pow(stats.Mean(stats.Clip(values, notableNovelty))/(usual+margin), b.Scale())
	share := float64(len(rows)) / float64(min(len(b.rows), enoughRows))
	// Only what goes beyond these rows' charges so far is added. A charge for a novel cell is on other rows.
	charged := b.ceiling.Loss
	b.eachNovelty(b.summary.Charges, func(kind Kind, _ string, loss float64) { charged -= loss * one(kind != Combination && b.uses(kind)) })
	b.add(Sparseness, "", max(0, b.usual*(1+share*(factor-1))-charged))
	// The nearest row understates what a whole set of relatives tells. The factor is calibrated; see docs/method.md.
	further := 1.5 * b.mean(func(r *risk.Row) float64 { return one(unmeasured(r)) })
	b.allow(Sparseness, "", stats.Square(further*math.Log(max(1, 1+share*(factor-1)))/usualDeviations))
}
