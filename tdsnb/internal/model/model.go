// Package model holds all that is learned from the training rows, and reads batches by it.
package model

import (
	"fmt"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// LargestLabel keeps fourth powers of errors within a float64.
const LargestLabel = 1e60

// A Method is a way to fit a model and to test it.
type Method string

// The methods.
const (
	Kernel  Method = "kernel"
	Moments Method = "moments"
)

// A Predictor is a model of the user's.
type Predictor func(rows *table.Table) ([]float64, error)

// A Decision says how a column was used.
type Decision struct {
	Column string `json:"column"`
	Use    string `json:"use"`
	// Input reports whether the column is compared, so that a batch must have it.
	Input bool `json:"input"`
}

// A Summary is what the user may read of a model. Package tdsnb describes its fields.
type Summary struct {
	Target                             string
	Method                             Method
	Degree                             int
	Rows, LabelledRows, UnlabelledRows int
	Baseline, MeanRMSE                 float64
	Trend                              string
	Columns                            []Decision
	Notes, Cautions                    []string
	Metric                             metric.Metric
	Backtest                           *ceiling.Backtest
}

// A Model predicts a target and judges batches. It is safe for concurrent use.
type Model struct {
	Summary
	TargetField table.Field
	Encoder     *encode.Encoder
	Kernel      kernel.Kernel
	Reference   *risk.Reference
	// One of these gives the predictions, if the model under test is the user's.
	Prediction *table.Field
	Predictor  Predictor
	// Checksum is that of the file from which it was read, if any.
	Checksum []byte
}

// MeanError returns the error of always predicting the mean.
func (m *Model) MeanError(of metric.Metric) float64 {
	if of == metric.RMSE {
		return m.MeanRMSE
	}
	labels := m.Reference.Labels
	return of.Error(of.Mean(labels, slices.Repeat([]float64{stats.Mean(labels)}, len(labels))))
}

// CheckMetric refuses a metric that is unknown, or that the training labels rule out.
func (m *Model) CheckMetric(of metric.Metric) error {
	for _, label := range append([]float64{m.Reference.Model.Low}, m.Reference.Labels...) {
		if why := of.Admits(label); why != "" {
			return fmt.Errorf("the training rows have %g as a value of %q. %s", label, m.Target, why)
		}
	}
	return of.Validate()
}
