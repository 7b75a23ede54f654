package risk

import (
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A Trend is a bias that has grown with time, and is taken to go on growing.
type Trend struct {
	// A row at time t is off by Slope·(t − Origin), in the target's units. The Slope is 0 if there is no trend.
	Slope, Origin float64
}

// measureTrend fits a line to the periods' mean errors.
//
// A season looks like a line for half a cycle, so both halves of the periods must slope
// the same way, and the slope counts only as far as the last period ends up from the first.
func (m *Measure) measureTrend() Trend {
	var times, means []float64
	var noise float64
	errs := stats.Clip(m.Errors, 0.005)
	for _, rows := range m.ByPeriod.Rows {
		mean, variance := stat.MeanVariance(dense.Pick(errs, rows), nil)
		times, means = append(times, stats.Mean(dense.Pick(m.Clock.Times, rows))), append(means, mean)
		noise += variance * m.Clustering / float64(len(rows)*len(m.ByPeriod.Rows))
	}
	k := len(times)
	if k < 2 {
		return Trend{}
	}
	slopeOf := func(lo, hi int) float64 {
		_, slope := stat.LinearRegression(times[lo:hi], means[lo:hi], nil, false)
		return slope
	}
	slope, spread := slopeOf(0, k), float64(k)*stat.PopVariance(times, nil)
	if k > 2 {
		noise = max(noise, (float64(k)*stat.PopVariance(means, nil)-slope*slope*spread)/float64(k-2))
	}
	// As in James and Stein's estimate, a slope within its standard error counts for nothing.
	shrunk := slope * max(0, 1-noise/spread/(slope*slope))
	if k >= 4 {
		if slopeOf(0, k/2+1)*slope <= 0 || slopeOf(k-k/2-1, k)*slope <= 0 {
			return Trend{}
		}
		shrunk *= stats.Clamp((means[k-1]-means[0])/(times[k-1]-times[0])/slope, 0, 1)
	}
	if shrunk == 0 || !stats.Finite(shrunk) {
		return Trend{}
	}
	return m.undiluted(shrunk)
}

// undiluted allows for inputs that have moved with time. The model has put a part of the
// trend down to them, which flattens the errors' line; but they will not carry it on. By Frisch
// and Waugh's theorem, the true slope is the one against the time that the inputs leave unexplained.
func (m *Measure) undiluted(slope float64) Trend {
	const leastUnexplained = 0.25 // or a clock that the inputs give away would multiply noise without limit
	rows := slices.Concat(m.ByPeriod.Rows...)
	slices.Sort(rows)
	times := dense.Pick(m.Clock.Times, rows)
	mean, variance := stat.PopMeanVariance(times, nil)
	guess, err := m.Model.Rehearse(dense.Take(m.X, rows), times)
	if err != nil {
		return Trend{slope, mean}
	}
	unexplained := stats.Clamp(metric.RMSE.Mean(times, guess.Seen)/variance, leastUnexplained, 1)
	return Trend{slope / unexplained, mean + (1-unexplained)*(m.Clock.Last-mean)}
}

// trendLoss is what the trend adds to a row from a new period.
func (m *Measure) trendLoss(tag sample.Tag, prediction float64) float64 {
	time := tag.Time
	if !tag.Timed { // the middle of the stretch ahead that the baseline speaks for
		time = m.Clock.Last + (m.Clock.Last-m.Clock.First)*holdout.LatestShare/2
	}
	return min(m.gapLoss(prediction+m.Trend.Slope*(time-m.Trend.Origin), prediction), m.Worst(prediction))
}
