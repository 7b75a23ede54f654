package ceiling

import (
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A Correction is what the labels of earlier windows say of a later one. The zero one says nothing.
type Correction struct {
	// Ratios holds the loss that the latest labelled windows had over the one that their inputs
	// suggested, the latest last. Each is moved towards 1 by its own uncertainty.
	Ratios []float64
}

// remembered windows speak for the next: enough that one calm window lowers nothing.
const remembered = 3

// Moves reports whether the correction can change a ceiling.
func (c Correction) Moves() bool {
	return slices.ContainsFunc(c.Ratios, func(ratio float64) bool { return ratio != 1 })
}

// After returns the correction for the windows that follow a verdict's.
func (c Correction) After(v *Verdict) Correction {
	o := v.Observed
	if o == nil || len(v.Findings.Vetoes) > 0 { // corrupt cells say nothing of the outcomes
		return c
	}
	expected, ratio := v.Findings.Inputs.Expected, 1.0
	if l := v.Findings.Labelled; !o.Decides {
		expected *= max(1, l.Expected/l.Weight/v.OfRows)
	}
	if low, high := v.Metric.LossOf(o.Low), v.Metric.LossOf(o.High); low > expected {
		ratio = math.Sqrt(low*v.Metric.LossOf(o.Error)) / expected
	} else if o.Decides && high < expected { // labels of unknown origin lower nothing
		ratio = high / expected
	}
	ratios := append(slices.Clone(c.Ratios), ratio)
	return Correction{ratios[max(0, len(ratios)-remembered):]}
}

// correct raises a ceiling by as much as the latest labels, or the middle of the remembered
// ones, were too high. It lowers one only if all were too low, and then only what it allows
// for time: earlier labels say nothing of a fault that has come since.
func (v *Verdict) correct(c Correction) {
	if len(c.Ratios) == 0 {
		return
	}
	if ratio := max(c.Ratios[len(c.Ratios)-1], stats.Quantile(c.Ratios, 0.5)); ratio > 1 {
		// The margin has room for a part of that already.
		v.Expected *= ratio
		v.set(Earlier, max(v.Loss, v.Expected+math.Sqrt(ratio)*(v.Loss-v.Findings.Inputs.Expected)))
	} else if len(c.Ratios) == remembered {
		trend := v.Terms.Loss(Trend)
		less := min(trend, (1-slices.Max(c.Ratios))*v.Expected)
		loss := v.Loss * (1 - less/v.Expected)
		v.Expected -= less
		v.set(Earlier, min(v.Loss, loss))
	}
}
