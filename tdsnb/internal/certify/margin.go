package certify

import (
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tds-learning/tds/tdsnb/internal/linalg"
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

// Labelled adds up the errors on the rows of a batch that have labels.
type Labelled struct {
	Rows             int
	Squares, Fourths float64
}

// Add adds one row's error.
func (l *Labelled) Add(err float64) {
	err = min(math.Abs(err), 1e70) // its fourth power must not overflow
	l.Rows, l.Squares, l.Fourths = l.Rows+1, l.Squares+err*err, l.Fourths+err*err*err*err
}

// An Observation is what some labels say of a certificate.
type Observation struct {
	RMSE, Low, High float64
	// Refutes reports that errors within the ceiling would rarely look so large.
	Refutes bool
}

// Observe compares the errors on labelled rows with a certificate.
func (r *Reference) Observe(c *Certificate, l Labelled, confidence float64) Observation {
	rows := float64(l.Rows)
	mean, share := l.Squares/rows, min(1, r.Clustering/rows)
	_, _, expected := spread(squares(r.Errors), c.Weights)
	ofLoss := expected
	if mean > 0 {
		ofLoss = max(expected, l.Fourths/rows/mean/mean-1)
	}
	tail := (1 - confidence) / 2
	return Observation{
		RMSE:    math.Sqrt(mean),
		Low:     math.Sqrt(mean / gammaQuantile(ofLoss*share, 1-tail)),
		High:    math.Sqrt(mean / max(gammaQuantile(ofLoss*share, tail), 1e-12)),
		Refutes: mean > c.Ceiling*c.Ceiling*gammaQuantile(expected*share, confidence),
	}
}

// A Swing says how much the mean loss of a run of consecutive rows varies beyond
// chance, as when each day has weather that no column records.
type Swing struct {
	Rows     float64 // the length of the run
	Variance float64 // relative to the square of the mean loss
}

// Swings measures those of errors that are in the table's order, where each stands for so many of its rows.
func Swings(errs []float64, rowsEach float64) []Swing {
	const fewestRuns, significant = 20, 4
	losses := stats.Clip(squares(errs), 0.001)
	mean, total := stat.PopMeanVariance(losses, nil)
	var swings []Swing
	for _, length := range []int{8, 32, 128} {
		means := make([]float64, len(losses)/length)
		if len(means) < fewestRuns {
			break
		}
		for i := range means {
			means[i] = stat.Mean(losses[i*length:(i+1)*length], nil)
		}
		chance := total / float64(length)
		if excess := stat.Variance(means, nil) - chance; excess > significant*chance*math.Sqrt(2/float64(len(means))) {
			swings = append(swings, Swing{float64(length) * rowsEach, excess / (mean * mean)})
		}
	}
	return swings
}

// swing returns the variance to add for a batch of so many consecutive rows.
func (r *Reference) swing(rows int) (variance float64) {
	for _, s := range r.Swings {
		variance = max(variance, s.Variance*min(1, s.Rows/float64(rows)))
	}
	return variance
}
