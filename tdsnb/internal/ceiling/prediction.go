package ceiling

import (
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// prediction charges the user's model where it parts from ours more than it did.
func (b *batch) prediction() {
	if b.Own() {
		b.add(Prediction, risk.NoColumn, max(0, b.summary.Gap/float64(b.ceiling.Rows)-linalg.Dot(b.Weights, stats.Squares(b.Gaps))))
	}
}
