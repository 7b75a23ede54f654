package tdsnb

import (
	"context"
	"errors"
	"slices"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/present"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Model predicts a target, and holds what [Test] needs to judge a batch. Its
// fields are for reading. It is safe for concurrent use.
type Model struct {
	Target string `json:"target"`
	Method Method `json:"method"`
	Metric Metric `json:"metric"`
	// Own reports that the model under test is yours; see [WithPrediction].
	Own bool `json:"own_model"`
	// Degree is the polynomial's, under the moments method.
	Degree int `json:"degree,omitempty"`
	// Rows were fitted: all the LabelledRows, or a random sample of a large table.
	Rows           int `json:"rows"`
	LabelledRows   int `json:"labelled_rows"`
	UnlabelledRows int `json:"unlabelled_rows"`
	// Baseline is the error on held-out rows, and MeanRMSE that of always predicting the mean, both in the Metric.
	Baseline float64 `json:"baseline_rmse"`
	MeanRMSE float64 `json:"mean_rmse"`
	// Trend names the clock, given or found, by which the errors differ from period to period, if any.
	Trend string `json:"trend,omitempty"`
	// Backtest is nil unless the training rows have three or more sites or periods.
	Backtest *Backtest `json:"backtest,omitempty"`
	// Columns says how each column was used, and Notes how rows were read and held out.
	Columns []Decision `json:"columns"`
	Notes   []string   `json:"notes,omitempty"`
	// Cautions bear on every verdict, so each repeats them.
	Cautions []string `json:"cautions,omitempty"`

	learned *model.Model
}

// A Decision says how a Column was used: its Use in words, and whether it is an Input,
// which a batch must have.
type Decision = model.Decision

// A Backtest tries the ceiling on the training rows' own sites or periods, each left out in
// turn. Of is what one is called, and there are so many Parts. The ceiling Held in some of the
// Trials, which are up to twelve: each has a Label, its Rows, their Error and their Ceiling.
type Backtest = ceiling.Backtest

func newModel(m *model.Model) *Model {
	summary := &Model{
		Target: m.Target, Method: m.Method, Metric: m.Metric, Own: m.Reference.Own(), Degree: m.Degree, Rows: m.Rows, LabelledRows: m.LabelledRows, UnlabelledRows: m.UnlabelledRows,
		Baseline: m.Baseline, MeanRMSE: m.MeanError(m.Metric), Trend: m.Trend, Columns: slices.Clone(m.Columns), Notes: slices.Clone(m.Notes), Cautions: slices.Clone(m.Cautions), learned: m,
	}
	if m.Backtest != nil {
		summary.Backtest = new(*m.Backtest)
		summary.Backtest.Trials = slices.Clone(m.Backtest.Trials)
	}
	return summary
}

func (m *Model) plain() *present.Model {
	return &present.Model{Own: m.Own, Held: m.learned, Summary: model.Summary{
		Target: m.Target, Method: m.Method, Metric: m.Metric, Degree: m.Degree, Rows: m.Rows, LabelledRows: m.LabelledRows, UnlabelledRows: m.UnlabelledRows,
		Baseline: m.Baseline, MeanRMSE: m.MeanRMSE, Trend: m.Trend, Backtest: m.Backtest, Columns: m.Columns, Notes: m.Notes, Cautions: m.Cautions,
	}}
}

var errNoModel = errors.New("there is no model: get one from Learn or Load")

// Predict returns a prediction for each row. The fitted ones stay within the range
// of the training labels. For a model of your own it returns that model's, with NaN for a blank.
func (m *Model) Predict(rows *table.Table) ([]float64, error) {
	switch {
	case m == nil || m.learned == nil:
		return nil, errNoModel
	case rows == nil:
		return nil, errors.New("the table is nil")
	}
	predictions := make([]float64, 0, rows.Len())
	err := m.learned.Scan(context.Background(), rows, func(chunk *table.Table, after int) error {
		encoded, err := m.learned.Encode(chunk, after)
		if err == nil {
			predictions = append(predictions, m.learned.Reference.Predict(encoded)...)
		}
		return err
	})
	return predictions, err
}

// String summarises the model, and lists how each column was used.
func (m *Model) String() string {
	if m == nil || m.Rows == 0 {
		return errNoModel.Error()
	}
	return m.plain().String()
}

// Show draws the model's summary as a card in a notebook, and prints it elsewhere.
func (m *Model) Show() error {
	if m == nil || m.Rows == 0 {
		return errNoModel
	}
	return present.Show(m.plain())
}

// Figures draws predicted against actual on held-out rows, which columns matter, and any backtest.
func (m *Model) Figures() []*chart.Figure {
	if m == nil || m.learned == nil {
		return nil
	}
	return m.plain().Figures()
}
