package risk

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/boost"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Measure is what a reference shows in one metric.
type Measure struct {
	*Reference
	Metric metric.Metric
	// Losses are the reference rows', and Usual what the loss model expects of each without having seen it.
	Losses, Usual []float64
	Mean          float64 // of the Losses
	// Variance is that of a loss around its expectation, over the square of the Mean.
	Variance float64
	// GapLosses holds the loss of the user's prediction, were ours the label.
	GapLosses []float64
	// BySite and ByPeriod are nil where the reference has no such parts.
	BySite, ByPeriod *Parts
	Trend            Trend

	lossModel   *boost.Model
	usualGap    float64   // that nearly all reference rows are within
	labels      []float64 // a few quantiles
	novelFlags  []bool
	costs       lazy[costKey, cost]
	levelCosts  lazy[int, levelCost]
	regionShare func() float64
	spreads     func() []spread
}

// In returns the measure in a metric.
func (r *Reference) In(m metric.Metric) *Measure {
	return r.measures.get(m, func() *Measure { return newMeasure(r, m) })
}

// leastLoss stands for the mean loss of a perfect model, so that ratios exist.
const leastLoss = 1e-150

func newMeasure(r *Reference, of metric.Metric) *Measure {
	const quantiles = 16
	m, predictions := &Measure{Reference: r, Metric: of}, r.Predictions()
	for i, label := range r.Labels {
		if m.Losses = append(m.Losses, max(leastLoss, of.Loss(label, predictions[i]))); r.Own() {
			m.GapLosses = append(m.GapLosses, m.gapLoss(predictions[i]-r.Gaps[i], predictions[i]))
		}
	}
	m.Mean, m.usualGap = stats.Mean(m.Losses), stats.Quantile(m.GapLosses, 0.995)
	m.lossModel, m.Usual = boost.CrossFit(m.lossInputs(r.X, predictions, m.GapLosses), m.Losses, r.Units)
	for i, loss := range m.Losses {
		m.Variance += stats.Square((loss-m.Usual[i])/m.Mean) / float64(len(m.Losses))
	}
	sorted := stats.Sorted(r.Labels)
	for q := range quantiles {
		m.labels = append(m.labels, stats.At(sorted, (float64(q)+0.5)/quantiles))
	}
	if r.Sites != nil {
		m.BySite = m.measureParts(holdout.BySite(r.Sites.Of, r.Sites.Names), m.siteRatio)
	}
	m.measureClock()
	m.novelFlags = m.findNovelFlags()
	m.spreads, m.regionShare = sync.OnceValue(m.measureSpreads), sync.OnceValue(m.hideRegions)
	return m
}

func (m *Measure) measureClock() {
	if m.ByPeriod, m.Trend = nil, (Trend{}); m.Clock != nil {
		m.ByPeriod = m.measureParts(holdout.ByTime(m.Clock.Times, m.Clock.Field.Kind == table.Time), m.ApartRatio)
		if m.Clock.Expected || m.ByPeriod.Differ {
			m.Trend = m.measureTrend()
		}
	}
}

// Adopt gives the reference a clock, or none. It is for learning, before anything else uses either.
func (m *Measure) Adopt(clock *Clock) {
	m.Clock = clock
	m.measureClock()
}

// Surprises returns each reference row's loss less what was expected of it, on the scale of
// squared errors with a mean of 1.
func (m *Measure) Surprises() []float64 {
	surprises := make([]float64, len(m.Losses))
	for i, loss := range m.Losses {
		surprises[i] = 1 + (loss-m.Usual[i])/m.Mean/m.Scale()
	}
	return surprises
}

// gapLoss is the loss of the user's prediction, were ours the label. Under MAPE ours may be near 0, where no label is.
func (m *Measure) gapLoss(ours, given float64) float64 {
	if m.Metric == metric.MAPE {
		return math.Abs(ours-given) / max(math.Abs(ours), math.Abs(given), leastLoss)
	}
	return m.Metric.Loss(ours, given)
}

// lossInputs are the encoded inputs, the prediction, and how far that is from ours.
func (m *Measure) lossInputs(x *mat.Dense, predictions, gaps []float64) *mat.Dense {
	known := m.Encoder.Known
	inputs := mat.NewDense(len(predictions), known+2, nil)
	for i, prediction := range predictions {
		row := inputs.RawRowView(i)
		if copy(row[2:], x.RawRowView(i)[:known]); m.Own() {
			row[1] = gaps[i]
		}
		row[0] = prediction
	}
	return inputs
}

// Scale turns a logarithm of squared errors into one of this metric's losses.
func (m *Measure) Scale() float64 { return m.Metric.Power() / 2 }

// Worst returns the greatest loss that a label within the training range allows.
func (m *Measure) Worst(prediction float64) float64 {
	worst := max(m.Metric.Loss(m.Model.Low, prediction), m.Metric.Loss(m.Model.High, prediction))
	if m.Metric == metric.MAPE && m.Model.Low < 0 && m.Model.High > 0 { // a label may lie as near 0 as it likes
		return math.MaxFloat32
	}
	return worst
}

// blind returns the loss to expect if the inputs said nothing of the label.
func (m *Measure) blind(prediction float64) (loss float64) {
	for _, label := range m.labels {
		loss += m.Metric.Loss(label, prediction) / float64(len(m.labels))
	}
	return max(loss, m.Mean)
}
