package ceiling

import (
	"math"
	"slices"
	"sort"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Trusted is the rows of an accepted batch that are not far, or else the part of a batch that is within a cut.
type Trusted struct {
	Cut     Cut
	Rows    int
	Ceiling float64
	// Far reports that far rows are trusted too, since labels have spoken for them.
	Far bool
}

// A Cut says which rows are in a part. No far row is.
type Cut struct {
	// Loss is the most that a row may be expected to have.
	Loss float64
	// Overrun lists the ends of ranges that have far cells beyond them. Cells that are just
	// beyond one may be the near end of the same fault, so they are out too.
	Overrun []End
}

// An End is the top or bottom of a column's training range.
type End struct {
	Column int
	Below  bool
}

// noCut sets aside only far rows.
var noCut = Cut{Loss: math.MaxFloat64}

// widestCut returns the cut that leaves out no row of a sample for its loss.
func widestCut(measured []risk.Row) Cut {
	cut := noCut
	for i := range measured {
		if r := &measured[i]; r.Far && r.Novelty == risk.BeyondRange && !cut.Overruns(r) {
			cut.Overrun = append(cut.Overrun, End{r.Column, r.Below})
		}
	}
	return cut
}

func (c Cut) at(loss float64) Cut { return Cut{loss, c.Overrun} }

// Overruns reports whether a row is beyond one of the Overrun ends.
func (c Cut) Overruns(r *risk.Row) bool {
	return r.Novelty == risk.BeyondRange && slices.Contains(c.Overrun, End{r.Column, r.Below})
}

func (c Cut) keeps(r *risk.Row) bool { return !r.Far && !c.Overruns(r) && r.Expected() <= c.Loss }

// Holds reports whether a row is trusted.
func (t Trusted) Holds(r *risk.Row) bool { return t.Far || t.Rows > 0 && t.Cut.keeps(r) }

// Part returns the rows within a cut, and their measure.
func Part(rows sample.Rows, measured []risk.Row, cut Cut) (sample.Rows, []risk.Row) {
	kept := dense.Where(len(measured), func(i int) bool { return cut.keeps(&measured[i]) })
	return rows.Take(kept), dense.Pick(measured, kept)
}

// MostCuts is how many [Verdict.Cuts] may return.
const MostCuts = 3

// fewestTrusted rows can pass as a batch with some room.
const fewestTrusted = 30

// Rough returns the ceiling of the rows of a sample that are within a cut, by a rough
// test. It is nil if they are too few.
func Rough(m *risk.Measure, rows sample.Rows, measured []risk.Row, cut Cut, s Settings) (*Ceiling, error) {
	if rows, measured = Part(rows, measured, cut); rows.Len() < fewestTrusted {
		return nil, nil
	}
	s.Picked = true
	return BoundRows(m, rows, measured, spectral.RoughLandmarks, s)
}

// risks returns the expected losses of the rows within a cut, in rising order.
func (c Cut) risks(measured []risk.Row) (risks []float64) {
	for i := range measured {
		if c.keeps(&measured[i]) {
			risks = append(risks, measured[i].Expected())
		}
	}
	slices.Sort(risks)
	return risks
}

// Salvageable reports that no row is trusted yet, and some may be. After a veto or against
// the labels, the rows that look ordinary are as wrong as the rest.
func (v *Verdict) Salvageable() bool {
	return v.Trusted.Rows == 0 && len(v.Findings.Vetoes) == 0 && !v.Refuted()
}

// Cuts returns those under which a part of a batch is likely to pass, the loosest first.
// It finds the largest such part of a fair sample by bisection.
func (v *Verdict) Cuts(m *risk.Measure, rows sample.Rows, measured []risk.Row, s Settings) ([]Cut, error) {
	const steps = 5 // to within 3% of the rows
	widest := widestCut(measured)
	risks := widest.risks(measured)
	if !v.Salvageable() || len(risks) < fewestTrusted || m.MostStray(measured) {
		return nil, nil
	}
	cutAt := func(share float64) Cut {
		if share == 1 {
			return widest
		}
		// Half way to the next row, so that rounding moves no row across it.
		last := max(0, int(share*float64(len(risks)))-1)
		next := sort.SearchFloat64s(risks, risks[last]*(1+1e-9))
		return widest.at((risks[last] + risks[min(next, len(risks)-1)]*(1+1e-9)) / 2)
	}
	passing, failing, share := 0.0, 1.0, 1.0
	if v.Far == 0 {
		share = 0.5
	}
	for range steps + 1 {
		c, err := Rough(m, rows, measured, cutAt(share), s)
		if err != nil {
			return nil, err
		}
		// The luck of few rows can fail a part that is too small, and a smaller one would not help.
		switch {
		case c != nil && v.passes(c, s):
			passing = share
		case c == nil:
			return v.cutsBelow(passing, cutAt), nil
		default:
			failing = share
		}
		if share = (passing + failing) / 2; passing == 1 {
			break
		}
	}
	return v.cutsBelow(passing, cutAt), nil
}

// cutsBelow leaves room for the full test, which sees more than the rough one.
func (v *Verdict) cutsBelow(share float64, cutAt func(float64) Cut) []Cut {
	if share == 0 {
		return nil
	}
	return slices.CompactFunc([]Cut{cutAt(share), cutAt(share * 0.9), cutAt(share * 0.7)}, func(a, b Cut) bool { return a.Loss == b.Loss })
}

// corrected applies to a part's ceiling what labels have shown: those of earlier windows, and the
// batch's own if they stand for all of it and show more loss than the inputs suggested.
func (v *Verdict) corrected(part *Ceiling) *Ceiling {
	corrected := Verdict{Ceiling: *part, Findings: Findings{Inputs: *part}}
	corrected.correct(v.Findings.Earlier)
	if excess := v.Expected / v.Findings.Inputs.Expected; excess > 1 && v.Observed != nil && v.Observed.Decides {
		corrected.Expected *= excess
		corrected.set(Labels, excess*corrected.Loss)
	}
	return &corrected.Ceiling
}

func (v *Verdict) passes(part *Ceiling, s Settings) bool { return v.corrected(part).Value() <= s.Limit }

// Trust takes the ceiling of the rows within a cut, and trusts them if they pass.
func (v *Verdict) Trust(cut Cut, part *Ceiling, s Settings) bool {
	if v.passes(part, s) {
		v.Trusted = Trusted{Cut: cut, Rows: part.Rows, Ceiling: v.corrected(part).Value()}
	}
	return v.Trusted.Rows > 0
}

// Outlook returns a row's expected loss in its batch, and the loss that its interval allows
// for. The rows' expected losses average to the estimate.
func (v *Verdict) Outlook(r *risk.Row) (expected, allowed float64) {
	expected = r.Expected() * (v.Expected / v.OfRows)
	doubt := v.Doubt
	if o := v.Observed; o != nil && o.Decides {
		doubt = min(doubt, stats.Square(math.Log(v.Metric.LossOf(o.High/max(o.Error, 1e-300))+1e-300)/2))
	}
	// A mixture over an unknown factor has the longer tail. Half a standard deviation is calibrated; see docs/method.md.
	return expected, expected * math.Exp(math.Sqrt(doubt)/2)
}
