package ceiling

import (
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// notableNovelty is the share of rows with a novelty from which they get a spectral test too.
// Chance gives a few in a thousand.
const notableNovelty = 0.02

// Compared returns the second moments whose ratio a verdict reports.
func (s *Summary) Compared() *moments.Sum {
	if float64(s.novelRows()) < notableNovelty*float64(s.Rows()) {
		return s.Familiar
	}
	whole := moments.NewSum(dense.Len(s.Familiar.Outer))
	whole.Merge(s.Familiar)
	whole.Merge(s.Novel)
	return whole
}

// compare runs the paper's test. Rows with a novelty have been charged for it, so they are kept
// from raising the others' ceiling.
func (b *batch) compare(features *spectral.Features) (err error) {
	// A few rows in a new direction hardly move the means, and ρ sees them.
	const enoughRows, beyondChance = 30, 2
	c, seed, compared := b.ceiling, b.Settings.Seed, b.summary.Compared()
	if b.whole, err = features.Compare(compared, seed); err != nil {
		return err
	}
	if b.familiar = b.whole; compared != b.summary.Familiar && b.summary.Familiar.Rows > 0 {
		if b.familiar, err = features.Compare(b.summary.Familiar, seed); err != nil {
			return err
		}
	}
	if c.Rho, c.Shifted = b.whole.Rho, c.Rows >= enoughRows && b.whole.Excess() > beyondChance; !c.Shifted {
		c.Shifted, err = b.Spectral().Shifted(b.drawn.X, seed)
	}
	return err
}

// spectral allows for what the weights cannot match. Let the true loss over the expected one be 1 + g, with g
// a function of the features that has a mean of 0 and a spread s on the weighted rows. Its mean on the batch
// is then at most s·√(ρ − 1); see docs/method.md.
// Rows with a novelty have a charge and a margin of their own, so their ρ counts by its fourth root.
func (b *batch) spectral() {
	if !b.uses(Spectral) {
		return
	}
	novel := b.mean(func(r *risk.Row) float64 { return r.Usual * one(r.Novelty != risk.None) }) / b.mean(func(r *risk.Row) float64 { return r.Usual })
	familiar := b.familiar.Excess()
	root := (1-novel)*math.Sqrt(familiar) + novel*math.Pow(max(familiar, b.whole.Excess()), 1.0/8)
	deviation := regionSpread * math.Sqrt(max(0, root*root-1))
	b.lift = max(b.lift, b.Scale()*math.Log1p(deviation))
	b.allow(Spectral, "", stats.Square(b.Scale()*math.Log1p(usualDeviations*deviation)/usualDeviations))
}
