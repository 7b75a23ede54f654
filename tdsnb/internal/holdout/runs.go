package holdout

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A RunVariance says how much the mean loss of a run of consecutive rows varies beyond
// chance, as when each day has weather that no column records.
type RunVariance struct {
	Rows     float64 // the length of the run
	Variance float64 // relative to the square of the mean loss
}

// RunVariances measures those of losses that are in the table's order, where each stands for so many of its rows.
func RunVariances(losses []float64, rowsEach float64) []RunVariance {
	const fewestRuns, significant = 20, 4
	losses = stats.Clip(losses, 0.001)
	mean, total := stat.PopMeanVariance(losses, nil)
	var runs []RunVariance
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
			runs = append(runs, RunVariance{float64(length) * rowsEach, excess / (mean * mean)})
		}
	}
	return runs
}

// RunsVariance returns the variance to add for a batch of so many consecutive rows.
func RunsVariance(runs []RunVariance, rows int) (variance float64) {
	for _, run := range runs {
		variance = max(variance, run.Variance*min(1, run.Rows/float64(rows)))
	}
	return variance
}
