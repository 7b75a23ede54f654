// Package ceiling bounds a model's error on a batch, as a list of terms, and decides its status.
//
// The terms up to [Trend] make the batch's expected loss. The rest is a margin for what
// is unknown: e to the root of a sum of squares, of which each has its share.
// docs/method.md states the bound and its assumptions.
//
// It needs two passes. The first gives landmarks. The second adds every row to a
// [Summary], and keeps a fair sample. Both merge across threads or machines.
package ceiling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// UsualConfidence is the default, and that of a backtest.
const UsualConfidence = 0.95

// usualDeviations turns a bound that is passed one time in twenty into a standard deviation.
var usualDeviations = distuv.UnitNormal.Quantile(UsualConfidence)

// Settings are the choices in a test.
type Settings struct {
	Metric                 metric.Metric
	Confidence, Limit      float64
	Seed                   uint64
	RandomLabels, NoLabels bool
	Coverage               float64       // of each row's interval
	Kernel                 kernel.Kernel `cbor:"-"` // nil for the model's own kind of features
	// Without lists the kinds of term to leave out, for an ablation.
	Without []Kind
	// Picked reports that the rows are a part of a batch, chosen for their low expected loss.
	Picked bool
}

// A Ceiling is the bound on some rows' error.
type Ceiling struct {
	Metric    metric.Metric
	Rows, Far int
	FarRows   []int // the positions of a few
	Terms     Terms
	// Loss is the mean loss that the terms add up to, and Expected the likeliest.
	Loss, Expected float64
	// OfRows is the mean of the rows' own expected losses, before any allowance for the batch.
	OfRows float64
	// Doubt is the variance of the logarithm of the loss, apart from that of sampling.
	Doubt float64
	// Shifted reports whether the inputs differ by more than chance.
	Shifted bool
	Rho     float64
	// Gap is the mean loss of the user's predictions, were ours the labels.
	Gap float64
}

// Value returns the ceiling, in the metric's units.
func (c *Ceiling) Value() float64 { return c.Metric.Error(c.Loss) }

// set makes the loss a given one, by a term that makes up the difference.
func (c *Ceiling) set(kind Kind, loss float64) {
	c.Terms, c.Loss = c.Terms.with(kind, "", loss-c.Loss), loss
}

// A batch is what the terms read, and what they leave for later ones.
type batch struct {
	*risk.Measure
	Settings Settings
	summary  *Summary
	drawn    sample.Rows
	rows     []risk.Row // of the drawn rows
	ceiling  *Ceiling

	// familiar compares the rows that have no novelty, and whole all of them.
	familiar, whole *spectral.Comparison
	usual           float64 // the mean loss on held-out rows like these
	usualVariance   float64 // of its logarithm
	lift            float64 // the logarithm of the largest factor on it that sites, periods or the spectral test suggest
	margins         []margin
}

// A margin is the logarithm of the factor that one unknown calls for, alone.
type margin struct {
	kind   Kind
	column string
	size   float64
}

func (b *batch) uses(kind Kind) bool { return !slices.Contains(b.Settings.Without, kind) }

func (b *batch) add(kind Kind, column string, loss float64) {
	if c := b.ceiling; b.uses(kind) {
		c.Terms, c.Loss = c.Terms.with(kind, column, loss), c.Loss+loss
	}
}

// allow adds the margin for an unknown factor whose logarithm has some variance.
func (b *batch) allow(kind Kind, column string, variance float64) {
	if b.uses(kind) {
		b.margins = append(b.margins, margin{kind, column, distuv.UnitNormal.Quantile(b.Settings.Confidence) * math.Sqrt(variance)})
		if kind != Sampling {
			b.ceiling.Doubt += variance
		}
	}
}

// Bound returns the ceiling of the rows that were summed, given a fair sample of them and its measure.
func Bound(m *risk.Measure, features *spectral.Features, summary *Summary, drawn sample.Rows, rows []risk.Row, s Settings) (*Ceiling, error) {
	c := &Ceiling{Metric: m.Metric, Rows: summary.Rows(), Far: summary.Far, FarRows: summary.FarRows}
	b := &batch{Measure: m, Settings: s, summary: summary, drawn: drawn, rows: rows, ceiling: c}
	if err := b.compare(features); err != nil {
		return nil, err
	}
	b.add(Baseline, "", m.Metric.LossOf(m.Baseline(m.Metric)))
	for _, term := range []func(){b.mix, b.novelty, b.prediction, b.sparseness, b.trend, b.parts, b.extrapolation, b.spectral, b.sampling, b.shareMargin, b.labelRange} {
		term()
	}
	c.OfRows = b.mean(func(r *risk.Row) float64 { return r.Expected() })
	return c, nil
}

// BoundRows makes both passes over rows that are in memory and in random order, with so many as landmarks.
func BoundRows(m *risk.Measure, rows sample.Rows, measured []risk.Row, landmarks int, s Settings) (*Ceiling, error) {
	features, err := spectral.NewFeatures(m.Spectral(), dense.Head(rows.X, landmarks), landmarks, s.Kernel)
	if err != nil {
		return nil, err
	}
	summary := NewSummary(m, features)
	summary.AddMeasured(m, features, rows, measured)
	return Bound(m, features, summary, rows, measured, s)
}

func (b *batch) mean(of func(*risk.Row) float64) (mean float64) {
	for i := range b.rows {
		mean += of(&b.rows[i]) / float64(len(b.rows))
	}
	return mean
}

func (b *batch) shareMargin() {
	var squares float64
	for _, m := range b.margins {
		squares += m.size * m.size
	}
	// The estimate goes half way, in logarithms, to what sites, periods or the spectral test allow.
	b.ceiling.Expected = max(b.ceiling.Expected, b.usual*math.Exp(b.lift/2))
	rise := b.ceiling.Loss * math.Expm1(math.Sqrt(squares))
	for _, m := range b.margins {
		if m.size > 0 {
			b.add(m.kind, m.column, rise*(m.size*m.size/squares))
		}
	}
}

// labelRange keeps the ceiling within what the labels' range and the predictions allow.
func (b *batch) labelRange() {
	c, worst := b.ceiling, b.summary.Worst/float64(b.ceiling.Rows)
	if !b.Own() {
		worst = b.mean(func(r *risk.Row) float64 { return b.Worst(r.Prediction) })
	}
	if worst < c.Loss && b.uses(LabelRange) {
		c.set(LabelRange, worst)
	}
	c.Expected = min(c.Expected, c.Loss)
}
