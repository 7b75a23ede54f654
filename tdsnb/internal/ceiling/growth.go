package ceiling

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
)

// growth adds the terms for what the weights cannot match: the second moments, and the
// distances to training rows.
func (b *batch) growth() {
	// The weights miss a little of any shift. This much covers most of that on real tables.
	const leastGrowth = 1.06
	spectral, sparseness, loss := max(leastGrowth, b.Rho/b.Chance), max(1, b.sparseness()), b.ceiling.Terms.Loss()
	b.ceiling.Growth = spectral * sparseness
	b.add(Spectral, risk.NoColumn, loss*(spectral-1))
	b.add(Sparseness, risk.NoColumn, loss*spectral*(sparseness-1))
}

// sparseness compares the batch's mean, less two standard errors, with the
// reference's. It sees what no smooth feature does: held-out rows that had close
// relatives in the training table, where the new rows have none.
func (b *batch) sparseness() float64 {
	values := b.SparsenessOf(b.drawn.Head(1024).X)
	usual, variance := stat.PopMeanVariance(b.Sparseness, b.Weights)
	margin := 2 * math.Sqrt(max(0, variance)*(1/float64(len(values))+linalg.Dot(b.Weights, b.Weights)))
	return stat.Mean(values, nil) / (usual + margin)
}
