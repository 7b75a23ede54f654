// Package veto looks for evidence that a batch's cells are corrupt.
//
// A bound assumes that the same inputs give the same outcomes, and a corrupt cell is not the
// input that it seems. So such evidence refuses a batch whatever its ceiling, and adds nothing
// to that. Each test works on ranks or quantiles, which a few outliers cannot move.
package veto

import (
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A Kind is a way in which cells are corrupt.
type Kind string

// The kinds.
const (
	Unit     Kind = "unit"
	Shuffled Kind = "shuffled column"
	Constant Kind = "constant predictions"
	Untested Kind = "untested rows"
)

// A Veto refuses a batch.
type Veto struct {
	Kind   Kind
	Column int // or risk.NoColumn
	// Harm is the mean squared change in the predictions that mending the cells would make.
	Harm float64
	Conversion
}

// notableHarm is the share of the held-out mean squared error from which the model is said to
// rely on what was corrupted. It adds 5% to the error, which is about what chance does.
const notableHarm = 0.1

// Find returns the vetoes on a fair sample of a batch.
func Find(r *risk.Reference, rows sample.Rows) ([]Veto, error) {
	found := slices.Concat(constantPredictions(r, rows), Units(r, rows.X))
	if len(found) == 0 {
		var err error
		if found, err = shuffledColumn(r, rows.X); err != nil {
			return nil, err
		}
	}
	least := notableHarm * stats.Square(stats.RMS(r.Errors))
	return slices.DeleteFunc(found, func(v Veto) bool { return !(v.Harm > least) }), nil
}

// constantPredictions finds a model of the user's that gives nearly every row one value, as
// a failed service's default does, where ours tells those rows apart.
func constantPredictions(r *risk.Reference, rows sample.Rows) []Veto {
	const fewestRows, nearlyAll = 10, 0.9
	share := func(values []float64) float64 {
		middle := stats.Quantile(values, 0.5)
		return float64(len(dense.Where(len(values), func(i int) bool { return Same(values[i], middle) }))) / float64(len(values))
	}
	if !r.Own() || rows.Len() < fewestRows || share(rows.Given()) < nearlyAll || share(r.Predictions()) > 0.5 {
		return nil
	}
	harm := metric.RMSE.Mean(r.Model.Predict(rows.X), rows.Given()) - stats.Square(stats.RMS(r.Gaps))
	return []Veto{{Kind: Constant, Column: risk.NoColumn, Harm: harm}}
}

// Same reports whether two numbers are equal, but for rounding.
func Same(a, b float64) bool { return math.Abs(a-b) <= 1e-9*math.Abs(b) }
