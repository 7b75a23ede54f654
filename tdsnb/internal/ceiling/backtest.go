package ceiling

import (
	"cmp"
	"errors"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A Trial is the ceiling that one site or period got when it was left out, and its true error.
type Trial struct {
	Label   string  `json:"label"`
	Rows    int     `json:"rows"`
	Error   float64 `json:"error"`
	Ceiling float64 `json:"ceiling"`
}

// A Backtest tries the ceiling on the training rows' own sites or periods.
type Backtest struct {
	// Of is what one of them is called, such as "month".
	Of string `json:"of"`
	// Parts is how many there are, and Held in how many of the Trials the ceiling held.
	Parts  int     `json:"parts"`
	Held   int     `json:"held"`
	Trials []Trial `json:"trials"`
}

// NewBacktest leaves out each of up to twelve parts in turn, measures the rest again, and tests
// that part as a new one. It is nil if the reference has fewer than three.
func NewBacktest(m *risk.Measure, s Settings) (*Backtest, error) {
	const mostTrials, mostRows = 12, 1500
	parts := cmp.Or(m.BySite, m.ByPeriod)
	if parts == nil {
		return nil, nil
	}
	named := dense.Where(len(parts.Rows), func(e int) bool { return parts.Labels[e] != "" })
	if len(parts.Rows) < 3 || len(named) == 0 {
		return nil, nil
	}
	count := len(named)
	if m.BySite != nil {
		count = len(m.Sites.Names)
	}
	named = dense.Pick(named, dense.Stride(len(named), mostTrials))
	test, failures := &Backtest{Of: parts.Noun, Parts: count, Trials: make([]Trial, len(named))}, make([]error, len(named))
	predictions := m.Predictions()
	parallel.For(len(named), func(t int) {
		e := named[t]
		own := slices.Sorted(slices.Values(parts.Rows[e]))
		rest := m.Without(e, parts, mostRows)
		rows := sample.Rows{X: dense.Take(m.X, own), Tags: make([]sample.Tag, len(own))}
		for i, row := range own {
			rows.Tags[i] = sample.Tag{Given: predictions[row]}
		}
		measured := rest.RowsAs(rows, dense.Pick(predictions, own), dense.Pick(m.GapLosses, own[:min(len(own), len(m.GapLosses))]))
		c, err := BoundRows(rest, rows, measured, spectral.RoughLandmarks, s)
		if failures[t] = err; err == nil {
			loss := stats.Mean(dense.Pick(m.Losses, own)) * parts.Apart[e]
			test.Trials[t] = Trial{parts.Labels[e], len(own), m.Metric.Error(loss), c.Value()}
		}
	})
	test.Held = len(dense.Where(len(named), func(t int) bool { return test.Trials[t].Error <= test.Trials[t].Ceiling }))
	return test, errors.Join(failures...)
}
