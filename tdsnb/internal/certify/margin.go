package certify

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tds-learning/tds/tdsnb/internal/linalg"
)

// normalSquares is the variance of the squares of standard normal errors. A few
// rows can agree by luck, so losses are taken to vary at least that much.
const normalSquares = 2

// spread returns the weighted mean of some losses and, relative to its square, the
// variance of that mean and the variance of one loss.
func spread(losses, weights []float64) (mean, ofMean, ofLoss float64) {
	if mean = linalg.Dot(weights, losses); mean > 0 {
		for i, w := range weights {
			relative := losses[i]/mean - 1
			ofMean += w * w * relative * relative
			ofLoss += w * relative * relative
		}
	}
	return mean, max(ofMean, normalSquares*linalg.Dot(weights, weights)), max(ofLoss, normalSquares)
}

// gammaQuantile returns a quantile of the gamma distribution of mean 1 and the given variance.
func gammaQuantile(variance, p float64) float64 {
	return distuv.Gamma{Alpha: 1 / variance, Beta: 1 / variance}.Quantile(p)
}

// boundLoss returns the weighted mean of the squared held-out errors, and a bound
// on the mean of so many new ones. It allows for the sampling of both sets, and a swing.
func (r *Reference) boundLoss(weights []float64, rows int, swing, confidence float64) (mean, bound float64) {
	mean, ofMean, ofLoss := spread(squares(r.Errors), weights)
	variance := r.Clustering*ofMean + ofLoss*min(1, r.Clustering/float64(rows)) + swing
	// Squared errors are skewed. The two-sided normal quantile allows for that when
	// rows are many, and the gamma quantile when they are few.
	normal := 1 + distuv.UnitNormal.Quantile((1+confidence)/2)*math.Sqrt(variance)
	return mean, mean * max(normal, gammaQuantile(variance, confidence))
}
