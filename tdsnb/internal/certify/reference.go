// Package certify bounds a model's error on unlabelled rows.
//
// It follows the spectral test of Chandrasekaran, Klivans, Lee and Stavropoulos
// (2025): if the new rows' second moments are at most ρ times the training rows'
// in every direction of a feature space, no function in that space has a mean
// square more than ρ times as large on the new rows. The training rows are first
// weighted towards the new ones, and their held-out errors stand in for that function.
//
// A test makes two passes. The first keeps a [Sample], which gives the landmarks.
// The second adds every row to a [Summary]. Both merge across threads or machines.
// With m features the second costs m² a row, and [Lens.Judge] nothing a row.
package certify

import (
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Evidence is what the training rows say, in the form that a saved model keeps.
type Evidence struct {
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
	// Doubts holds each row's [Reference.doubt] while it was held out.
	Doubts []float64
	// Clustering is how many rows are worth one independent row, at least 1.
	Clustering float64
	Swings     []Swing
}

// Check reports whether stored evidence fits an encoder, and a model that is or is not the user's.
func (e *Evidence) Check(encoder *encode.Encoder, users bool) error {
	n, width := len(e.Errors), len(encoder.Coordinates)
	if n == 0 || dense.Len(e.X) != n || dense.Width(e.X) != width || len(e.Doubts) != n ||
		(e.Gaps != nil) != users || users && len(e.Gaps) != n ||
		len(e.Geometry.Plain) != width || len(e.Geometry.Learned) != encoder.Known || len(e.Geometry.Effects) != len(encoder.Columns) ||
		slices.ContainsFunc(e.Swings, func(s Swing) bool { return !stats.Within(1e12, []float64{s.Rows, s.Variance}) }) ||
		e.Clustering < 1 || e.Reach <= 0 || !stats.Within(1e70, e.Errors, e.Gaps, e.Geometry.Effects) ||
		!stats.Within(1e9, []float64{e.Clustering, e.Reach}, e.X.RawMatrix().Data, e.Doubts, e.Geometry.Plain, e.Geometry.Learned) {
		return errors.New("the held-out rows do not match the inputs")
	}
	return nil
}

// A Reference tests batches against evidence. It is safe for concurrent use.
type Reference struct {
	Evidence
	Model *regress.Model

	encoder   *encode.Encoder
	baseline  float64
	placed    *mat.Dense
	neighbors nearest.Index // of placed
	embedded  nearest.Index // in the model's metric
	home      func() (*home, error)
	profiles  func() []profile
}

// Gather completes evidence that has its rows and errors. Groups lists the rows
// that were held out together, and units those that come together into a batch.
func Gather(e Evidence, encoder *encode.Encoder, model *regress.Model, groups, units [][]int, seed uint64) *Reference {
	e.Clustering = designEffect(squares(e.Errors), units)
	e.Geometry = newGeometry(encoder, model, e.X, e.Errors, rand.New(rand.NewPCG(seed, 3<<32)))
	r := NewReference(e, encoder, model)
	groupOf := make([][]int, len(e.Errors))
	for _, group := range groups {
		for _, row := range group {
			groupOf[row] = group
		}
	}
	barred := func(row int) []int { return groupOf[row] }
	r.Reach = robustReach(r.neighbors.ClosestOutside(r.placed, barred))
	r.Doubts = r.doubt(r.embedded.ClosestOutside(model.Metric.Embed(e.X), barred))
	return r
}

// NewReference prepares complete evidence for tests.
func NewReference(e Evidence, encoder *encode.Encoder, model *regress.Model) *Reference {
	r := &Reference{Evidence: e, Model: model, encoder: encoder, baseline: stats.RMS(e.Errors), placed: e.Geometry.place(model.Metric, e.X)}
	r.neighbors, r.embedded = nearest.New(r.placed), nearest.New(model.Metric.Embed(e.X))
	r.home, r.profiles = sync.OnceValues(r.newHome), sync.OnceValue(r.newProfiles)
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

// doubt turns squared distances to the nearest training row, in the model's
// metric, into the variance that a Gaussian process would have there if it knew
// that row alone. It is in units of the kernel's variance, so only ratios are used.
func (r *Reference) doubt(squared []float64) []float64 {
	for i, d := range squared {
		squared[i] = r.Model.Noise + 3*d/(1+3*d)
	}
	return squared
}

// Rows are encoded rows of a batch.
type Rows struct {
	X *mat.Dense
	// Given holds the user's predictions, if the model under test is theirs.
	Given []float64
}

// Len returns the number of rows.
func (rows Rows) Len() int { return dense.Len(rows.X) }

// Take copies some of the rows.
func (rows Rows) Take(positions []int) Rows {
	taken := Rows{X: dense.Take(rows.X, positions)}
	if rows.Given != nil {
		taken.Given = dense.Pick(rows.Given, positions)
	}
	return taken
}

// A Batch shows all of its rows to visit, a chunk at a time, as often as it is called.
type Batch func(visit func(Rows) error) error

// Batch returns the rows as a batch of one chunk.
func (rows Rows) Batch() Batch {
	return func(visit func(Rows) error) error { return visit(rows) }
}

// Predict returns the predictions of the model under test.
func (r *Reference) Predict(rows Rows) []float64 {
	if rows.Given != nil {
		return rows.Given
	}
	return r.Model.Predict(rows.X)
}
