package ceiling

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tds-learning/tds/tdsnb/internal/audit"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Labelled is the rows of a batch that have labels.
type Labelled struct {
	audit.Labelled
	// Round counts the looks at an audit, and is 0 if the labels are from none.
	Round int
	// Blanks holds the rows of an audit's sheet that were left blank, each at its worst.
	Blanks audit.Labelled
	// Guess is the batch's mean of the guesses that the sums hold, or 0 if those are the rows' expected losses.
	Guess float64
}

// Drawn returns how many rows an audit drew.
func (l Labelled) Drawn() int {
	if l.Round == 0 {
		return 0
	}
	return l.Rows + l.Blanks.Rows
}

// Observed is what the rows of a batch that have labels show. Package tdsnb describes its fields.
type Observed struct {
	Rows  int     `json:"rows"`
	Error float64 `json:"error"`
	RMSE  float64 `json:"rmse"`
	Low   float64 `json:"low"`
	High  float64 `json:"high"`

	Bias      float64 `json:"bias"`
	BiasLow   float64 `json:"bias_low"`
	BiasHigh  float64 `json:"bias_high"`
	MeanLabel float64 `json:"mean_label"`

	Before  float64 `json:"ceiling_before"`
	Refutes bool    `json:"refutes"`
	Lowers  bool    `json:"lowers"`
	Decides bool    `json:"decides"`
	Round   int     `json:"round,omitempty"`
	Blank   int     `json:"blank,omitempty"`
}

// Refuted reports whether labels show more error than the inputs allow.
func (v *Verdict) Refuted() bool { return v.Observed != nil && v.Observed.Refutes }

// lossVariance is the relative variance of a row's loss, given its expectation. Rows count by
// that expectation, as they do in a mean.
func lossVariance(m *risk.Measure) float64 {
	var variance float64
	for i, loss := range m.Losses {
		variance += stats.Square(loss-m.Usual[i]) / m.Usual[i] / m.Mean / float64(len(m.Losses))
	}
	// Beyond four times the normal's, the variance is itself a row or two's, which no sample of fifty would hold.
	return stats.Clamp(variance, NormalVariance(m.Metric), 4*NormalVariance(m.Metric))
}

// observe adds the term by which labels move the ceiling.
func (v *Verdict) observe(m *risk.Measure, l Labelled, s Settings) {
	whole, fair := l.Rows == v.Rows, l.Round > 0 || s.RandomLabels && l.Rows >= audit.Fewest
	ratio, variance := l.Ratio(lossVariance(m))
	guess, left := cmp.Or(l.Guess, v.OfRows), 1-float64(l.Rows)/float64(v.Rows)
	loss, confidence := l.Loss/l.Weight, s.Confidence
	switch {
	case whole:
		variance = 0
	case l.Round > 0: // its chances allow for the rows that are left
		loss, confidence = ratio*guess, audit.Confidence(s.Confidence, l.Round)
	case fair:
		loss, variance = ratio*guess, variance*left
	default:
		variance *= m.Clustering
	}
	bias, spread := l.Bias()
	reach := spread * distuv.StudentsT{Sigma: 1, Nu: float64(max(1, l.Rows-1))}.Quantile((1+s.Confidence)/2)
	tail := 1 - confidence // one-sided where the labels decide, as the ceiling is
	if !fair {
		tail /= 2
	}
	low, high := loss*audit.Factor(variance, tail), loss*audit.Factor(variance, 1-tail)
	if all := l.Labelled; l.Blanks.Rows > 0 {
		all.Merge(l.Blanks)
		worst, ofWorst := all.Ratio(lossVariance(m))
		low, high = low*l.Expected/all.Expected, max(high, worst*guess*audit.Factor(ofWorst, confidence))
	}
	o := &Observed{
		Rows: l.Rows, Before: v.Value(), Error: m.Metric.Error(loss), RMSE: math.Sqrt(l.MissSquared / l.Weight), Low: m.Metric.Error(low), High: m.Metric.Error(high),
		Bias: bias, BiasLow: bias - reach, BiasHigh: bias + reach, MeanLabel: l.Label / l.Weight, Decides: whole || fair, Round: l.Round, Blank: l.Blanks.Rows,
	}
	if m.Metric == metric.RMSE {
		o.RMSE = o.Error
	}
	// Labels of unknown origin may be on the rows that were expected to be worst.
	allowed := v.Loss
	if !o.Decides {
		allowed *= max(1, l.Expected/l.Weight/guess)
	}
	o.Refutes = loss > allowed*stats.GammaQuantile(variance, s.Confidence)
	before := v.Loss
	switch v.Observed = o; {
	case o.Decides:
		v.decideBy(loss, high, variance, l.Round == 0 && !whole)
	case o.Refutes:
		v.Expected = max(v.Expected, loss)
		v.set(Labels, max(v.Loss, (1-left)*loss+left*high))
	default:
		// The rest keep their part of the ceiling, and the luck of fewer rows counts for more.
		rest, luck := max(left, 1-l.Expected/guess/float64(v.Rows)), min(v.Terms.Loss(Sampling), v.Loss)
		v.Expected = (1-left)*loss + rest*v.Expected
		v.set(Labels, (1-left)*loss+rest*(v.Loss-luck)+math.Sqrt(rest)*luck)
	}
	o.Lowers = o.Decides && v.Loss < before
}

// decideBy takes the ceiling from labels that stand for the whole batch. They need no assumption
// about the inputs, so they override a veto.
func (v *Verdict) decideBy(loss, high, variance float64, random bool) {
	// The estimate weighs the labels against the inputs, each by its precision, while the two agree.
	estimate := loss
	if gap := math.Log(v.Expected / loss); len(v.Vetoes) == 0 && loss > 0 {
		estimate *= math.Exp(gap * variance / (variance + max(v.estimateVariance(), gap*gap-variance)))
	}
	switch {
	case !random && estimate > loss: // the draw may have missed the large losses that the inputs point to
		high *= estimate / loss
	case random && len(v.Vetoes) == 0 && loss <= v.Loss: // labels that came with the batch turn no accept into a doubt, unless they show more error
		high = min(high, v.Loss)
	}
	v.Expected, v.Vetoes = min(estimate, high), nil
	v.set(Labels, high)
}

// estimateVariance is that of the logarithm of the loss that the inputs suggest.
func (v *Verdict) estimateVariance() float64 {
	const leastSpread = 0.2 // in logarithms of squared error; calibrated
	return v.Doubt + stats.Square(leastSpread*v.Metric.Power()/2)
}
