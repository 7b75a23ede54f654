package ceiling

import (
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

var noveltyKinds = [risk.Novelties]Kind{risk.BeyondRange: BeyondRange, risk.NewCategory: NewCategory, risk.NewBlank: Blanks, risk.Combination: Combination}

// novelty adds what single rows were charged, column by column.
func (b *batch) novelty() { b.eachNovelty(b.summary.Charges, b.add) }

// extrapolation adds the margin for how much more those rows may cost, shared out as their doubt is.
func (b *batch) extrapolation() {
	var total float64
	b.eachNovelty(b.summary.Unsure, func(_ Kind, _ string, loss float64) { total += loss })
	variance := stats.Square(math.Log1p(total/b.ceiling.Loss) / usualDeviations)
	b.eachNovelty(b.summary.Unsure, func(kind Kind, column string, loss float64) {
		if loss > 0 {
			b.allow(kind, column, variance*loss/total)
		}
	})
}

func (b *batch) eachNovelty(sums [][risk.Novelties]float64, visit func(kind Kind, column string, loss float64)) {
	for i := range sums {
		var name string
		if column := i + risk.NoColumn; column >= 0 {
			name = b.Encoder.Columns[column].Field.Name
		}
		for novelty, sum := range sums[i] {
			visit(noveltyKinds[novelty], name, sum/float64(b.ceiling.Rows))
		}
	}
}

// prediction charges the user's model where it parts from ours more than it did on such rows.
// Any two models part where rows are novel, so only what goes beyond those charges is added.
func (b *batch) prediction() {
	if b.Own() {
		b.ceiling.Gap = b.summary.Gap / float64(b.ceiling.Rows)
		gap := b.ceiling.Gap - b.whole.Mean(b.GapLosses)
		b.add(Prediction, "", max(0, b.usual+gap-b.ceiling.Loss))
	}
}
