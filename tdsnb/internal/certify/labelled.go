package certify

import "math"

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
