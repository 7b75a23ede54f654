// Package audit chooses the rows of a batch to label, and says what labels show.
package audit

import (
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Labelled adds up the rows of a batch that have labels. Sums over parts of a batch merge.
type Labelled struct {
	Rows int
	// Each row stands for the inverse of its chance, and these sums are weighted by that.
	Weight, Loss, Expected, Miss, Label, MissSquared float64
	// These are weighted by its square, and by the chance of not being drawn. They give variances.
	Losses, Cross, Expecteds, Weights, Misses, MissSquares float64
}

// A Row is a row that has a label.
type Row struct {
	Label, Prediction float64
	Loss              float64
	// Expected is any guess at the loss that was made without the label.
	Expected float64
	// Chance is the row's chance of having been drawn, or 0 if all rows had the same.
	Chance float64
}

// Add adds one row.
func (l *Labelled) Add(r Row) {
	w, w2, miss := 1.0, 1.0, r.Prediction-r.Label
	if miss = stats.Clamp(miss, -1e70, 1e70); r.Chance > 0 {
		w, w2 = 1/r.Chance, (1-r.Chance)/(r.Chance*r.Chance)
	}
	l.Merge(Labelled{
		1, w, w * r.Loss, w * r.Expected, w * miss, w * r.Label, w * miss * miss,
		w2 * r.Loss * r.Loss, w2 * r.Loss * r.Expected, w2 * r.Expected * r.Expected, w2, w2 * miss, w2 * miss * miss,
	})
}

// Merge adds other rows.
func (l *Labelled) Merge(o Labelled) {
	*l = Labelled{
		l.Rows + o.Rows, l.Weight + o.Weight, l.Loss + o.Loss, l.Expected + o.Expected, l.Miss + o.Miss, l.Label + o.Label, l.MissSquared + o.MissSquared,
		l.Losses + o.Losses, l.Cross + o.Cross, l.Expecteds + o.Expecteds, l.Weights + o.Weights, l.Misses + o.Misses, l.MissSquares + o.MissSquares,
	}
}

// Ratio returns the rows' loss over what was expected of them, and that ratio's variance
// over its square. Few labels often miss the rare large losses that carry the mean, so one
// row's relative variance is taken to be at least the given one.
func (l *Labelled) Ratio(least float64) (ratio, variance float64) {
	ratio, variance = l.Loss/l.Expected, least*l.Expecteds/l.Expected/l.Expected
	if l.Loss > 0 {
		variance = max(variance, (l.Losses/l.Loss-2*l.Cross/l.Expected+ratio*l.Expecteds/l.Expected)/l.Loss)
	}
	return ratio, variance
}

// Bias returns the mean of prediction less label, and its standard error.
func (l *Labelled) Bias() (bias, standardError float64) {
	bias = l.Miss / l.Weight
	return bias, math.Sqrt(max(0, l.MissSquares-2*bias*l.Misses+bias*bias*l.Weights)) / l.Weight
}

// Factor returns what a measured mean loss must be multiplied by to exceed the true one with
// probability p. It takes the measurement to have a gamma distribution of some relative variance.
func Factor(variance, p float64) float64 { return 1 / max(stats.GammaQuantile(variance, 1-p), 1e-12) }

// Confidence returns that of one look at a growing audit, such that all looks hold together
// with the given one. Each spends three quarters of the risk that is left.
func Confidence(overall float64, round int) float64 {
	return 1 - (1-overall)*0.75*math.Pow(0.25, float64(round-1))
}

// Needed returns about how many labels would show on which side of the limit a loss is,
// if it is so many times the limit and one row's relative variance is as given.
func Needed(times, variance, confidence float64, rows int) int {
	const step = 10
	for labels := Fewest; labels < rows; labels += max(step, labels/4/step*step) {
		ofMean := variance * (1/float64(labels) - 1/float64(rows))
		if times*Factor(ofMean, confidence) <= 1 || times*Factor(ofMean, 1-confidence) > 1 {
			return labels
		}
	}
	return rows
}

// Fewest labels can bound a loss. Under that, one row in ten could go unseen.
const Fewest = 30
