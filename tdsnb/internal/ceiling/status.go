package ceiling

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tds-learning/tds/tdsnb/internal/audit"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/veto"
)

// Status is the decision on a batch.
type Status string

// The statuses.
const (
	Accepted  Status = "accepted"
	Rejected  Status = "rejected"
	Undecided Status = "undecided"
)

// Findings are all that a test found of a batch.
type Findings struct {
	// Inputs is the ceiling that the inputs alone give.
	Inputs   Ceiling
	Vetoes   []veto.Veto
	Labelled Labelled
	// Untested rows had no inputs, or no prediction. They are in no figure.
	Untested int
	// Earlier is what the labels of earlier windows say of this one.
	Earlier Correction
}

// A Verdict is a ceiling, with what vetoes, labels and the limit make of it.
type Verdict struct {
	Ceiling
	Findings Findings
	Status   Status
	// Vetoes are those that labels have not overridden.
	Vetoes   []veto.Veto
	Observed *Observed
	Trusted  Trusted
	// LabelsNeeded would settle a verdict that is not accepted. It is 0 if labels have.
	LabelsNeeded int
}

// mostUntested is the share of a batch that may go untested. More is no mishap in a few rows, but a broken feed.
const mostUntested = 0.1

// Decide weighs findings against the limit.
func Decide(m *risk.Measure, f Findings, s Settings) *Verdict {
	v, limit := &Verdict{Ceiling: f.Inputs, Findings: f, Vetoes: f.Vetoes}, s.Metric.LossOf(s.Limit)
	v.correct(f.Earlier)
	if f.Labelled.Rows > 0 {
		v.observe(m, f.Labelled, s)
	}
	switch o := v.Observed; {
	case len(v.Vetoes) > 0 || o != nil && o.Refutes && !o.Decides:
		v.Status = Rejected
	case v.Value() <= s.Limit:
		v.Status, v.Trusted = Accepted, Trusted{Cut: noCut, Rows: v.Rows - v.Far, Ceiling: v.Value()}
		if o != nil && o.Decides && 2*v.Far > v.Rows { // so the labels are mostly theirs
			v.Trusted.Rows, v.Trusted.Far = v.Rows, true
		}
	case o != nil && o.Decides:
		if v.Status = Undecided; o.Low > s.Limit {
			v.Status = Rejected
		}
	case v.onlyNoise(limit):
		v.Status = Undecided
	default:
		v.Status = Rejected
	}
	if float64(f.Untested) > mostUntested*float64(f.Untested+v.Rows) {
		v.Status, v.Vetoes = Rejected, append(slices.Clip(v.Vetoes), veto.Veto{Kind: veto.Untested, Column: risk.NoColumn})
	} else if v.Status != Accepted && (v.Observed == nil || !v.Observed.Decides || v.Status == Undecided) {
		v.LabelsNeeded = v.labelsNeeded(m, limit, s)
	}
	return v
}

// labelsNeeded takes the truth to be as far from the limit as the estimate is, or as it is from the estimate half of the time.
func (v *Verdict) labelsNeeded(m *risk.Measure, limit float64, s Settings) int {
	expected := v.Expected
	for _, found := range v.Vetoes { // the estimate takes corrupt cells for true
		expected *= math.Pow(1+found.Harm/max(stats.Square(stats.RMS(m.Errors)), found.Harm/1e6, 1e-300), m.Scale())
	}
	l, gap := v.Findings.Labelled, math.Log(expected/limit)
	gap = math.Copysign(max(math.Abs(gap), distuv.UnitNormal.Quantile(0.75)*math.Sqrt(v.estimateVariance())), gap)
	return max(audit.Needed(math.Exp(gap), lossVariance(m), audit.Confidence(s.Confidence, l.Round+1), v.Rows), min(v.Rows, l.Drawn()+audit.Fewest))
}

// onlyNoise reports that the ceiling would be within the limit if rows were more, or their errors lighter in the tail.
func (v *Verdict) onlyNoise(limit float64) bool {
	// The margins share one root, so the others would have more of it without sampling's.
	centre := v.Loss - v.Terms.Loss(Sampling, Spectral)
	if !v.Shifted {
		centre = min(centre, v.Terms.Loss()-v.Terms.Loss(Sampling, Spectral, Mix))
	} else {
		centre = max(centre, v.Expected) * math.Exp(math.Sqrt(v.Doubt))
	}
	return float64(v.Far) < notableNovelty*float64(v.Rows) && centre <= limit
}
