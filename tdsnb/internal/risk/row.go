package risk

import (
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A Row is one row's expected loss, in named parts. Its interval, its trust, its reason
// and its chance of being audited all follow from it.
type Row struct {
	Prediction float64
	// Usual is the loss on held-out rows like it, from its own site and period if those are known.
	Usual float64
	// Unfamiliar is the factor, from 1 up, for lying where training rows are few.
	Unfamiliar float64
	// Site and Period are the parts that it is from, or [New], [Untold] or [Minor].
	Site, Period int
	Charge
	// Trend is added if its period is new. Stray is added for a prediction of the user's
	// that is farther from ours than nearly all were.
	Trend, Stray float64
}

// Expected returns the row's loss, before any allowance for its batch as a whole.
func (r *Row) Expected() float64 { return r.Usual*r.Unfamiliar + r.Loss + r.Trend + r.Stray }

// Rows returns the measure of each of some rows.
func (m *Measure) Rows(rows sample.Rows) []Row {
	return m.RowsAs(rows, m.Predict(rows), m.gaps(rows))
}

// RowsAs is Rows for rows whose predictions and gaps are given.
func (m *Measure) RowsAs(rows sample.Rows, predictions, gaps []float64) []Row {
	placed := m.Place(rows.X)
	charges := m.charges(rows.X, placed, gaps, func(novel []int) []float64 { return dense.Pick(predictions, novel) })
	usual, unfamiliar := m.lossModel.Predict(m.lossInputs(rows.X, predictions, gaps)), m.Spectral().Unfamiliar(placed)
	measured := make([]Row, rows.Len())
	for i, tag := range rows.Tags {
		r := Row{Prediction: predictions[i], Usual: usual[i], Site: Minor, Period: Minor, Charge: charges[i]}
		// A row's leverage bounds its loss as ρ does a batch's, and the estimate takes half of that in logarithms.
		r.Unfamiliar = math.Pow(unfamiliar[i], m.Scale()/4)
		if m.BySite != nil {
			r.Site = m.SiteOf(tag)
			r.Usual *= m.BySite.factor(r.Site)
		}
		if m.ByPeriod != nil {
			r.Period = m.PeriodOf(tag)
			if r.Usual *= m.ByPeriod.factor(r.Period); r.Period == New && m.Trend.Slope != 0 {
				r.Trend = m.trendLoss(tag, r.Prediction)
			}
		}
		if m.Own() {
			r.Stray = max(0, gaps[i]-m.usualGap)
		}
		measured[i] = r
	}
	return measured
}

func (p *Parts) factor(part int) float64 {
	if part < 0 {
		return 1
	}
	return p.Known[part]
}

// gaps returns the loss of each of the user's predictions, were ours the label. It is nil if the model is ours.
func (m *Measure) gaps(rows sample.Rows) []float64 {
	if !m.Own() {
		return nil
	}
	gaps := m.Model.Predict(rows.X)
	for i, ours := range gaps {
		gaps[i] = m.gapLoss(ours, rows.Tags[i].Given)
	}
	return gaps
}

// Wild reports whether a row's gap is so far beyond the usual ones that the row is never trusted.
func (m *Measure) Wild(gap float64) bool {
	return m.Metric.Error(gap) > m.Metric.Error(m.usualGap)+farError*m.Metric.Error(m.Mean)
}

// MostStray reports that the user's predictions are far from ours on most of the rows with ordinary
// inputs. They are then broken as a whole, and those that come near ours do so by our own error.
func (m *Measure) MostStray(rows []Row) bool {
	var gaps []float64
	for _, r := range rows {
		if m.Own() && r.Novelty == None {
			gaps = append(gaps, r.Gap)
		}
	}
	usual := max(stats.Quantile(m.GapLosses, 0.5), stats.Quantile(m.Losses, 0.5))
	return len(gaps) > 0 && stats.Quantile(gaps, 0.5) > m.Metric.LossOf(farError)*usual
}
