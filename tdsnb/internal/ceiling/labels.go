package ceiling

import (
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/risk"
)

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

// Merge adds the errors on other rows.
func (l *Labelled) Merge(other Labelled) {
	l.Rows, l.Squares, l.Fourths = l.Rows+other.Rows, l.Squares+other.Squares, l.Fourths+other.Fourths
}

// Observed is the error on the rows of a batch that have labels.
type Observed struct {
	Rows int     `json:"rows"`
	RMSE float64 `json:"rmse"`
	// Low and High bound the error on rows like these, at the verdict's confidence.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Refutes reports that the error is credibly above the ceiling that the inputs
	// gave. The batch is then rejected, and its ceiling is at least High.
	Refutes bool `json:"refutes"`
	// Lowers reports that the ceiling comes from these labels.
	Lowers bool `json:"lowers"`
}

// Refuted reports whether labels show more error than the inputs allow.
func (v *Verdict) Refuted() bool { return v.Observed != nil && v.Observed.Refutes }

// observe adds the term by which labels raise the ceiling or, if they are a random sample, lower it.
func (v *Verdict) observe(l Labelled, clustering float64, s Settings) {
	const fewestToLower = 30
	rows, before := float64(l.Rows), v.Terms.Loss()
	mean, share, variance := l.Squares/rows, min(1, clustering/rows), v.LossVariance
	if mean > 0 {
		variance = max(variance, l.Fourths/rows/mean/mean-1)
	}
	tail, whole := (1-s.Confidence)/2, l.Rows == v.Rows
	high := mean / max(gammaQuantile(variance*share, tail), 1e-12)
	o := &Observed{
		Rows: l.Rows, RMSE: math.Sqrt(mean), Low: math.Sqrt(mean / gammaQuantile(variance*share, 1-tail)), High: math.Sqrt(high),
		Refutes: mean > before*gammaQuantile(v.LossVariance*share, s.Confidence) || whole && mean > max(before, s.Limit*s.Limit),
	}
	after := before
	// A sample can miss the few far rows, so their charge stays.
	switch lower := high + v.Terms.Loss(charges...); {
	case o.Refutes:
		v.Estimate, after = o.RMSE, max(before, high)
	case whole && mean > before:
		after = mean
	case s.RandomLabels && l.Rows >= fewestToLower && lower < before:
		v.Estimate, after, o.Lowers = o.RMSE, lower, true
	}
	if v.Observed = o; after != before {
		v.Terms = append(slices.Clip(v.Terms), Term{Labels, risk.NoColumn, after - before})
	}
}
