package ceiling

import (
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// regionSpread is how far the loss model is off in one region, in logarithms of squared error. It is calibrated; see docs/method.md.
const regionSpread = 0.3

// mix adds the term for having more of the rows on which the model did worse, or better.
//
// The loss model gives their mean. It is then checked on the reference rows that the
// weights pick out, and corrected as far as those rows can be believed.
func (b *batch) mix() {
	weights, expected := b.whole.Weights, b.Usual
	if b.mean(func(r *risk.Row) float64 { return one(r.Site >= 0 || r.Period >= 0) }) > 0.5 {
		expected = b.KnownUsual()
	}
	loss, usual := b.whole.Mean(b.Losses), b.whole.Mean(expected)
	var noise float64
	for i, w := range weights {
		noise += b.Clustering * stats.Square(w*(b.Losses[i]/loss-expected[i]/usual))
	}
	prior := stats.Square(regionSpread * b.Scale())
	belief := prior / (prior + noise)
	b.usual = b.mean(func(r *risk.Row) float64 { return r.Usual }) * math.Pow(loss/usual, belief)
	b.usualVariance = max(noise*belief*float64(len(weights)), b.Clustering*b.Variance) / float64(len(b.Losses))
	if !b.uses(Mix) {
		b.usual = b.ceiling.Loss
	} else {
		b.ceiling.set(Mix, b.usual)
	}
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
