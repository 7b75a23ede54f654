package ceiling

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
)

// far adds what single rows were charged.
func (b *batch) far() {
	for i, sum := range b.summary.Charges {
		column, kind := i+risk.NoColumn, BeyondRange
		if column == risk.NoColumn {
			kind = Far
		} else if b.Encoder.Columns[column].Expires {
			kind = Late
		}
		b.add(kind, column, sum/float64(b.ceiling.Rows))
	}
}

// late reports that some rows are past the horizon of a trend.
func (b *batch) late() bool {
	last := len(b.Encoder.Coordinates) - 1
	return b.Encoder.Coordinates[last].Role == encode.Late && mat.Max(b.drawn.X.ColView(last)) > 0
}
