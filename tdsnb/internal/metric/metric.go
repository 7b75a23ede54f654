// Package metric holds the ways to measure error. Each is a mean of one loss, or its root.
package metric

import (
	"fmt"
	"math"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A Metric is a way to measure error.
type Metric string

// The metrics.
const (
	RMSE  Metric = "rmse"
	MAE   Metric = "mae"
	RMSLE Metric = "rmsle"
	MAPE  Metric = "mape"
)

// Validate refuses an unknown metric.
func (m Metric) Validate() error {
	if m != RMSE && m != MAE && m != RMSLE && m != MAPE {
		return fmt.Errorf("there is no metric %q: choose %s, %s, %s or %s", string(m), RMSE, MAE, RMSLE, MAPE)
	}
	return nil
}

// Name is the metric as a sentence writes it.
func (m Metric) Name() string { return strings.ToUpper(string(m)) }

// Admits says why the metric cannot measure the error on a label, or returns "".
func (m Metric) Admits(label float64) string {
	switch {
	case m == MAPE && label == 0:
		return "MAPE divides by the label, so it cannot be 0: choose MAE or RMSLE"
	case m == RMSLE && label < 0:
		return "RMSLE takes the label's logarithm, so it cannot be negative: choose RMSE or MAE"
	}
	return ""
}

// largestMiss keeps the square of any loss within a float64.
const largestMiss = 1e70

// Loss returns one row's loss. Under RMSLE a negative prediction counts as 0.
func (m Metric) Loss(label, prediction float64) float64 {
	miss := label - prediction
	switch {
	case m == RMSLE:
		miss = math.Log1p(max(0, label)) - math.Log1p(max(0, prediction))
	case m == MAPE && miss != 0:
		miss /= label
	}
	return m.LossOf(min(math.Abs(miss), largestMiss))
}

// Power is that of a row's miss in its loss.
func (m Metric) Power() float64 {
	if m == MAE || m == MAPE {
		return 1
	}
	return 2
}

// Error turns a mean loss into the metric's figure.
func (m Metric) Error(loss float64) float64 {
	if m.Power() == 1 {
		return loss
	}
	return math.Sqrt(loss)
}

// LossOf is the inverse of Error.
func (m Metric) LossOf(figure float64) float64 {
	if m.Power() == 1 {
		return figure
	}
	return figure * figure
}

// Unit returns how much of the target a small error of 1 is, near a prediction.
func (m Metric) Unit(prediction float64) float64 {
	switch m {
	case RMSLE:
		return 1 + max(0, prediction)
	case MAPE:
		return math.Abs(prediction)
	}
	return 1
}

// Mean returns the mean loss of some predictions.
func (m Metric) Mean(labels, predictions []float64) (mean float64) {
	for i, label := range labels {
		mean += m.Loss(label, predictions[i]) / float64(len(labels))
	}
	return mean
}

// Write writes one of the metric's figures.
func (m Metric) Write(figure float64) string {
	text, _ := m.WriteApart(figure, figure)
	return text
}

// WriteApart writes two with as many digits as it takes to tell them apart. MAPE is written in per cent.
func (m Metric) WriteApart(a, b float64) (string, string) {
	if m != MAPE {
		return words.Apart(a, b)
	}
	first, second := words.Apart(100*a, 100*b)
	return first + "%", second + "%"
}
