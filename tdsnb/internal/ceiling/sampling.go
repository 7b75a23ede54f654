package ceiling

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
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

// sampling adds the margin for the luck of both the held-out rows and the new ones.
func (b *batch) sampling() {
	var runs float64
	if b.ceiling.Shifted { // so it is no random sample, and may be one stretch of time
		runs = holdout.RunsVariance(b.Runs, b.ceiling.Rows)
	}
	mean, ofMean, ofLoss := spread(stats.Squares(b.Errors), b.Weights)
	variance := b.Clustering*ofMean + ofLoss*min(1, b.Clustering/float64(b.ceiling.Rows)) + runs
	// Squared errors are skewed. The two-sided normal quantile allows for that when
	// rows are many, and the gamma quantile when they are few.
	normal := 1 + distuv.UnitNormal.Quantile((1+b.Confidence)/2)*math.Sqrt(variance)
	b.ceiling.LossVariance = ofLoss
	b.add(Sampling, risk.NoColumn, mean*(max(normal, gammaQuantile(variance, b.Confidence))-1))
}
