package tdsnb

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Model predicts a target, and holds what [Test] needs to judge a batch. Its
// fields are for reading. It is safe for concurrent use.
type Model struct {
	Target string `json:"target"`
	Method Method `json:"method"`
	// Degree is the polynomial's, under the moments method.
	Degree int `json:"degree,omitempty"`
	// Rows were fitted: all the LabelledRows, or a random sample of a large table.
	Rows           int `json:"rows"`
	LabelledRows   int `json:"labelled_rows"`
	UnlabelledRows int `json:"unlabelled_rows"`
	// Baseline is the root mean squared error on held-out rows, and MeanRMSE that
	// of always predicting the mean.
	Baseline float64 `json:"baseline_rmse"`
	MeanRMSE float64 `json:"mean_rmse"`
	// Trend names the clock, given or found, whose latest rows gave the baseline, if any.
	Trend string `json:"trend,omitempty"`
	// Columns says how each column was used, and Notes how rows were read and held out.
	Columns []Decision `json:"columns"`
	Notes   []string   `json:"notes,omitempty"`

	target  table.Field
	encoder *encode.Encoder
	kernel  kernel.Kernel
	ref     *certify.Reference
	cells   [][]float64 // of the reference rows, by input column
	labels  []float64   // of the reference rows
	// One of these gives the predictions, if the model under test is the user's.
	prediction *table.Field
	predictor  Predictor
	identity   []byte // under which a notebook remembers it
}

// A Decision says how a column was used.
type Decision struct {
	Column string `json:"column"`
	Use    string `json:"use"`
	// Input reports whether the column is compared, so that a batch must have it.
	Input bool `json:"input"`
}

var errNoModel = errors.New("there is no model: get one from Learn or Load")

// Predict returns a prediction for each row. The fitted ones stay within the range
// of the training labels. For a model of your own it returns that model's.
func (m *Model) Predict(rows *table.Table) ([]float64, error) {
	switch {
	case m == nil || m.ref == nil:
		return nil, errNoModel
	case rows == nil:
		return nil, errors.New("the table is nil")
	}
	predictions := make([]float64, 0, rows.Len())
	err := m.scan(context.Background(), rows, func(_ *table.Table, encoded certify.Rows) error {
		predictions = append(predictions, m.ref.Predict(encoded)...)
		return nil
	})
	return predictions, err
}

// own reports whether the model under test is the user's.
func (m *Model) own() bool { return m.prediction != nil || m.predictor != nil }

// givenFor returns the user's predictions for some rows, or nil if the model is ours.
func (m *Model) givenFor(rows *table.Table) ([]float64, error) {
	var given []float64
	var err error
	var source string
	switch {
	case m.prediction != nil:
		source = fmt.Sprintf("column %q", m.prediction.Name)
		given, err = numbersIn(rows, *m.prediction)
	case m.predictor != nil:
		source = "the predictor"
		inputs := rows
		if unlabelled, err := rows.Drop(m.Target); err == nil {
			inputs = unlabelled
		}
		if given, err = m.predictor(inputs); err != nil {
			err = fmt.Errorf("the predictor failed: %w", err)
		} else if len(given) != rows.Len() {
			err = fmt.Errorf("the predictor gave %d predictions for %d rows", len(given), rows.Len())
		}
	}
	if err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(given, func(v float64) bool { return !(math.Abs(v) <= largestLabel) }); row >= 0 {
		return nil, fmt.Errorf("%s: %s has no usable prediction (%g), and every row needs one", rows.Where(row), source, given[row])
	}
	return given, nil
}

func numbersIn(rows *table.Table, field table.Field) ([]float64, error) {
	conformed, err := rows.Conform([]table.Field{field})
	if err != nil {
		return nil, err
	}
	column := conformed.Columns()[0]
	return column.Floats(), column.Err()
}
