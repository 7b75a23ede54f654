package ceiling

import (
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// sampling adds the margin for the luck of both the held-out rows and the new ones.
func (b *batch) sampling() {
	// Both are calibrated; see docs/method.md. Held-out errors are those of slightly other models, which leaves
	// this standard deviation in the logarithm of squared error. A fall below their mean is unsure by a part of itself.
	const unexplained = 0.1
	ofFall := 0.25
	if b.Settings.Picked { // which favours the rows that the loss model rates too low
		ofFall *= 2
	}
	usual := b.mean(func(r *risk.Row) float64 { return r.Usual })
	uneven := b.mean(func(r *risk.Row) float64 { return r.Usual / usual * r.Usual / usual })
	variance := math.Log1p(b.usualVariance) + stats.Square(unexplained*b.Scale()) + stats.Square(ofFall*min(0, math.Log(b.usual/b.Mean)))
	if len(b.rows) < b.ceiling.Rows { // the usual loss is then a sample's mean
		variance += (uneven - 1) / float64(len(b.rows))
	}
	b.allow(Sampling, "", variance)
	// Beyond a variance of 5, most of a gamma's mean lies past its usual quantiles, and they fall again.
	ofMean := min(5, max(b.Variance, NormalVariance(b.Metric)*uneven)*min(1, b.Clustering/float64(b.ceiling.Rows)))
	b.margins = append(b.margins, margin{Sampling, "", max(0, math.Log(stats.GammaQuantile(ofMean, b.Settings.Confidence)))})
}

// NormalVariance is the relative variance of the loss of a normal error. A few rows can agree
// by luck, so losses are taken to vary at least that much.
func NormalVariance(m metric.Metric) float64 {
	if m.Power() == 1 {
		return math.Pi/2 - 1
	}
	return 2
}
