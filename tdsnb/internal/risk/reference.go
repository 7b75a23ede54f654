// Package risk says how large an error to expect on one row, and why.
//
// It measures that on the reference: training rows, with the errors that the model
// made on them while they were held out.
package risk

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// HeldOut is what the training rows say, and all that a saved model keeps of a reference.
type HeldOut struct {
	X      *mat.Dense // encoded rows, in random order
	Errors []float64  // y − ŷ on each, while it was held out
	// Gaps, where the model under test is the user's, holds the difference between
	// its prediction for each row and ours.
	Gaps []float64
	// Given is the range of the labels and of the user's predictions.
	Given    [2]float64
	Geometry Geometry
	// Reach is the greatest ordinary distance from a row to its nearest neighbour.
	Reach float64
	// Sparseness holds each row's [Reference.sparseness] while it was held out.
	Sparseness []float64
	// Clustering is how many rows are worth one independent row, at least 1.
	Clustering float64
	Runs       []holdout.RunVariance
}

// Check reports whether stored rows fit an encoder, and a model that is or is not the user's.
func (e *HeldOut) Check(encoder *encode.Encoder, users bool) error {
	n, width := len(e.Errors), len(encoder.Coordinates)
	if n == 0 || dense.Len(e.X) != n || dense.Width(e.X) != width || len(e.Sparseness) != n ||
		(e.Gaps != nil) != users || users && len(e.Gaps) != n ||
		len(e.Geometry.Plain) != width || len(e.Geometry.Learned) != encoder.Known || len(e.Geometry.Effects) != len(encoder.Columns) ||
		slices.ContainsFunc(e.Runs, func(s holdout.RunVariance) bool { return !stats.Within(1e12, []float64{s.Rows, s.Variance}) }) ||
		e.Clustering < 1 || e.Reach <= 0 || !stats.Within(1e70, e.Errors, e.Gaps) || !stats.Within(1e140, e.Geometry.Effects) ||
		!stats.Within(1e9, []float64{e.Clustering, e.Reach}, e.X.RawMatrix().Data, e.Sparseness, e.Geometry.Plain, e.Geometry.Learned) {
		return errors.New("the held-out rows do not match the inputs")
	}
	return nil
}

// A Reference is held-out rows, ready to compare others with. It is safe for concurrent use.
type Reference struct {
	HeldOut
	Model *regress.Model

	Encoder   *encode.Encoder
	baseline  float64
	Placed    *mat.Dense    // X, in the geometry
	neighbors nearest.Index // of placed
	embedded  nearest.Index // in the model's metric
}

// Gather completes held-out rows that have their inputs and errors. Groups lists the rows
// that were held out together, and units those that come together into a batch.
func Gather(e HeldOut, encoder *encode.Encoder, model *regress.Model, groups, units [][]int, seed uint64) *Reference {
	e.Clustering = designEffect(stats.Squares(e.Errors), units)
	e.Geometry = newGeometry(encoder, model, e.X, e.Errors, rand.New(rand.NewPCG(seed, 3<<32)))
	r := NewReference(e, encoder, model)
	groupOf := make([][]int, len(e.Errors))
	for _, group := range groups {
		for _, row := range group {
			groupOf[row] = group
		}
	}
	barred := func(row int) []int { return groupOf[row] }
	r.Reach = robustReach(r.neighbors.ClosestOutside(r.Placed, barred))
	r.Sparseness = r.sparseness(r.embedded.ClosestOutside(model.Metric.Embed(e.X), barred))
	return r
}

// NewReference prepares complete held-out rows for tests.
func NewReference(e HeldOut, encoder *encode.Encoder, model *regress.Model) *Reference {
	r := &Reference{HeldOut: e, Model: model, Encoder: encoder, baseline: stats.RMS(e.Errors), Placed: e.Geometry.place(model.Metric, e.X)}
	r.neighbors, r.embedded = nearest.New(r.Placed), nearest.New(model.Metric.Embed(e.X))
	return r
}

// Place returns encoded rows in the coordinates in which the test measures distance.
func (r *Reference) Place(x *mat.Dense) *mat.Dense { return r.Geometry.place(r.Model.Metric, x) }

// Distances returns the squared distance from each of some placed rows to the nearest reference row.
func (r *Reference) Distances(placed *mat.Dense) []float64 { return r.neighbors.Closest(placed, 0) }

// Baseline returns the root mean square of the held-out errors.
func (r *Reference) Baseline() float64 { return r.baseline }

// designEffect returns how much the variance of a mean loss grows when rows are
// drawn in whole units.
func designEffect(losses []float64, units [][]int) float64 {
	mean, variance := stat.PopMeanVariance(losses, nil)
	if variance == 0 {
		return 1
	}
	var between float64
	for _, unit := range units {
		between += math.Pow(floats.Sum(dense.Pick(losses, unit))-mean*float64(len(unit)), 2)
	}
	return max(1, between/(variance*float64(len(losses))))
}

// robustReach returns the greatest of some squared distances' roots, but no more
// than a multiple of a high quantile: one outlier must not excuse all far rows.
func robustReach(squared []float64) float64 {
	const least = 0.05 // a twentieth of the kernel's width is no distance at all
	sorted := stats.Sorted(squared)
	high := min(0.995, 1-3/float64(len(sorted)))
	reach := min(math.Sqrt(stats.At(sorted, 1)), 1.5*math.Sqrt(stats.At(sorted, high)))
	return max(least, reach)
}

// sparseness turns squared distances to the nearest training row, in the model's
// metric, into the variance that a Gaussian process would have there if it knew
// that row alone. It is in units of the kernel's variance, so only ratios are used.
func (r *Reference) sparseness(squared []float64) []float64 {
	for i, d := range squared {
		squared[i] = r.Model.Noise + 3*d/(1+3*d)
	}
	return squared
}

// SparsenessOf returns the [Reference.sparseness] of some encoded rows.
func (r *Reference) SparsenessOf(x *mat.Dense) []float64 {
	return r.sparseness(r.embedded.Closest(r.Model.Metric.Embed(x), 0))
}

// Worth returns how many independent rows so many are worth, if they come in groups as the reference's do.
func (r *Reference) Worth(rows int) int { return int(math.Ceil(float64(rows) / r.Clustering)) }

// Own reports whether the model under test is the user's.
func (r *Reference) Own() bool { return r.Gaps != nil }

// Predict returns the predictions of the model under test.
func (r *Reference) Predict(rows sample.Rows) []float64 {
	if r.Own() {
		return rows.Given()
	}
	return r.Model.Predict(rows.X)
}
