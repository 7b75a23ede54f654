package ceiling

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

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

// spectral allows for what the weights cannot match. If the true loss over the expected one
// is a function of the features, its mean can grow by √ρ at most. That extreme is taken to be
// passed one time in ten. Rows with a novelty have a charge and a margin of their own, and get a quarter of this one.
func (b *batch) spectral() {
	if !b.uses(Spectral) {
		return
	}
	novel := b.mean(func(r *risk.Row) float64 { return r.Usual * one(r.Novelty != risk.None) }) / b.mean(func(r *risk.Row) float64 { return r.Usual })
	familiar := math.Sqrt(b.familiar.Excess())
	growth := b.Scale() * math.Log((1-novel)*familiar+novel*math.Pow(max(b.familiar.Excess(), b.whole.Excess()), 1.0/8))
	b.lift = max(b.lift, growth)
	b.allow(Spectral, "", stats.Square(growth/distuv.UnitNormal.Quantile(0.9)))
}
