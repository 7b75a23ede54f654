package moments

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Weighted returns Σwφφᵀ.
func Weighted(phi *mat.Dense, weights []float64) *mat.Dense {
	n, m := phi.Dims()
	scaled, release := dense.Scratch(n, m)
	defer release()
	rows := 0
	for i, w := range weights {
		if w > 1e-14 { // the rest add nothing, and would be slow denormal numbers
			floats.ScaleTo(scaled.RawRowView(rows), math.Sqrt(w), phi.RawRowView(i))
			rows++
		}
	}
	second := mat.NewDense(m, m, nil)
	linalg.AddGram(second, dense.Rows(scaled, 0, rows))
	return second
}

// Means returns the mean of each of x's columns.
func Means(x *mat.Dense) []float64 {
	mean := make([]float64, dense.Width(x))
	linalg.TMulVec(mean, x, stats.Even(dense.Len(x)))
	return mean
}

// Covariance returns the population covariance of x's columns.
func Covariance(x *mat.Dense) *mat.Dense {
	products, mean := Weighted(x, stats.Even(dense.Len(x))), Means(x)
	Centre(products, mean)
	return products
}

// Centre turns second moments into covariances.
func Centre(second *mat.Dense, mean []float64) {
	for j, v := range mean {
		linalg.Axpy(second.RawRowView(j), -v, mean)
	}
}
