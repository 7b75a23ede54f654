// Package risk says how large a loss to expect on one row, and why.
//
// All of it is measured on the reference: training rows, with the errors that the model
// made on them while they were held out. A [Measure] is what those show in one metric.
package risk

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
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// HeldOut is what the training rows say, and all that a saved model keeps of a reference.
type HeldOut struct {
	X      *mat.Dense  // encoded rows, in random order
	Cells  [][]float64 // the same by input column, as from the encoder
	Labels []float64
	Errors []float64 // y − ŷ on each, while it was held out
	// Gaps, where the model under test is the user's, holds its prediction for each row less ours.
	Gaps []float64
	// Units numbers the sets of rows that were held out together, such as duplicates.
	Units []int
	// Clustering is how many rows are worth one independent row, at least 1.
	Clustering float64
	// Stretch is the baseline's mean squared error over that of the Errors. It is above 1
	// where the baseline is that of new groups, or of the latest period.
	Stretch float64

	Geometry Geometry
	// Reach is the greatest ordinary distance from a row to its nearest neighbour.
	Reach float64
	// Sparseness holds each row's, by [Reference.SparsenessOf], while it was held out.
	Sparseness []float64

	Sites *Sites // nil unless the user named them
	Clock *Clock // nil unless the user named one, or the errors differ along one
	Runs  []holdout.RunVariance
}

// Sites say which site each row is from.
type Sites struct {
	Field table.Field
	Of    []uint64          // each reference row's, by [holdout.SiteID]
	Names map[uint64]string // of every site in training
	// Apart holds each reference row's error while its whole site was held out. It is nil where sites are too few for that.
	Apart []float64
}

// A Clock says when each row is from.
type Clock struct {
	Field table.Field // with no name for the row order
	Times []float64   // each reference row's
	// First and Last are the ends of all training rows' times.
	First, Last float64
	// Expected reports that new rows are taken to be later unless they say otherwise, since
	// the user named the clock or it shows a trend.
	Expected bool
	// Required reports that a batch must have the column.
	Required bool
}

// Check reports whether stored rows fit an encoder, and a model that is or is not the user's.
func (h *HeldOut) Check(encoder *encode.Encoder, users bool) error {
	n, width, g := len(h.Errors), len(encoder.Coordinates), &h.Geometry
	sized := n > 1 && dense.Len(h.X) == n && dense.Width(h.X) == width && len(h.Labels) == n && len(h.Units) == n && len(h.Sparseness) == n && slices.Min(h.Units) >= 0 &&
		(h.Gaps != nil) == users && (!users || len(h.Gaps) == n) && encoder.CheckCells(h.Cells, n) == nil &&
		len(g.Plain) == width && len(g.Learned) == encoder.Known && len(g.Effects) == len(encoder.Columns) &&
		(h.Sites == nil || len(h.Sites.Of) == n && (h.Sites.Apart == nil || len(h.Sites.Apart) == n) && stats.Within(1e70, h.Sites.Apart)) &&
		(h.Clock == nil || len(h.Clock.Times) == n && h.Clock.First <= h.Clock.Last)
	if !sized || slices.ContainsFunc(h.Runs, func(run holdout.RunVariance) bool { return !stats.Within(1e12, []float64{run.Rows, run.Variance}) }) ||
		h.Clustering < 1 || h.Stretch < 1 || h.Reach <= 0 || !stats.Within(1e70, h.Labels, h.Errors, h.Gaps) || !stats.Within(1e140, g.Effects, []float64{h.Stretch}) ||
		!stats.Within(1e9, []float64{h.Clustering, h.Reach}, h.X.RawMatrix().Data, g.Plain, g.Learned, h.Sparseness) {
		return errors.New("the held-out rows do not match the inputs")
	}
	return nil
}

// A Reference is held-out rows, ready to compare others with. It prepares each part on
// first use, and is safe for concurrent use.
type Reference struct {
	HeldOut
	Model   *regress.Model
	Encoder *encode.Encoder

	Spectral            func() *spectral.Reference
	neighbors, embedded func() *nearest.Tree      // in the geometry, and in the model's metric
	rehearsal           func() *regress.Rehearsal // nil if it cannot be solved
	measures            lazy[metric.Metric, *Measure]
}

// Gather completes held-out rows that lack only their clustering and distances.
func Gather(h HeldOut, encoder *encode.Encoder, model *regress.Model, seed uint64) *Reference {
	units := make([][]int, slices.Max(h.Units)+1)
	for row, unit := range h.Units {
		units[unit] = append(units[unit], row)
	}
	h.Clustering = designEffect(stats.Squares(h.Errors), units)
	h.Geometry = newGeometry(encoder, model, h.X, h.Errors, rand.New(rand.NewPCG(seed, 3<<32)))
	r := NewReference(h, encoder, model)
	r.Reach = robustReach(r.neighbors().ClosestOutside(r.Spectral().Placed, h.Units))
	r.Sparseness = r.sparseness(r.embedded().ClosestOutside(model.Metric.Embed(h.X), h.Units))
	return r
}

// NewReference takes complete held-out rows.
func NewReference(h HeldOut, encoder *encode.Encoder, model *regress.Model) *Reference {
	r := &Reference{HeldOut: h, Model: model, Encoder: encoder}
	r.Spectral = sync.OnceValue(func() *spectral.Reference {
		return spectral.NewReference(r.X, r.Place, r.Clustering, spectral.Polynomial{Terms: model.Terms, Known: encoder.Known, Flags: r.Geometry.Plain})
	})
	r.neighbors = sync.OnceValue(func() *nearest.Tree { return nearest.NewTree(r.Spectral().Placed) })
	r.embedded = sync.OnceValue(func() *nearest.Tree { return nearest.NewTree(model.Metric.Embed(r.X)) })
	r.rehearsal = sync.OnceValue(func() *regress.Rehearsal {
		rehearsal, _ := model.Rehearse(r.X, r.Labels)
		return rehearsal
	})
	return r
}

// Place returns encoded rows in the coordinates in which the test measures distance.
func (r *Reference) Place(x *mat.Dense) *mat.Dense { return r.Geometry.place(r.Model.Metric, x) }

// Distances returns the squared distance from each of some placed rows to the nearest reference row.
func (r *Reference) Distances(placed *mat.Dense) []float64 { return r.neighbors().Closest(placed, 0) }

// SparsenessOf returns the variance that a Gaussian process would have at each of some encoded rows,
// if it knew only the nearest training row. It is in units of the kernel's variance, so only ratios are used.
func (r *Reference) SparsenessOf(x *mat.Dense) []float64 {
	return r.sparseness(r.embedded().Closest(r.Model.Metric.Embed(x), 0))
}

func (r *Reference) sparseness(squared []float64) []float64 {
	return dense.Map(squared, func(d float64) float64 { return r.Model.Noise + 1 - 1/(1+3*d) })
}

// Own reports whether the model under test is the user's.
func (r *Reference) Own() bool { return r.Gaps != nil }

// Predict returns the predictions of the model under test.
func (r *Reference) Predict(rows sample.Rows) []float64 {
	if r.Own() {
		return rows.Given()
	}
	return r.Model.Predict(rows.X)
}

// Predictions returns those that the reference rows got while they were held out.
func (r *Reference) Predictions() []float64 {
	return floats.SubTo(make([]float64, len(r.Labels)), r.Labels, r.Errors)
}

// Baseline returns the error against which a batch's is judged.
func (r *Reference) Baseline(m metric.Metric) float64 {
	if m == metric.RMSE { // from the errors, which a subtraction would round
		return stats.RMS(r.Errors) * math.Sqrt(r.Stretch)
	}
	return m.Error(m.Mean(r.Labels, r.Predictions())) * math.Sqrt(r.Stretch)
}

// designEffect returns how much the variance of a mean loss grows when rows are
// drawn in whole units.
func designEffect(losses []float64, units [][]int) float64 {
	mean, variance := stat.PopMeanVariance(losses, nil)
	if variance == 0 {
		return 1
	}
	var between float64
	for _, unit := range units {
		between += stats.Square(floats.Sum(dense.Pick(losses, unit)) - mean*float64(len(unit)))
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

// lazy works out each key's value once.
type lazy[K comparable, V any] struct{ values sync.Map }

func (l *lazy[K, V]) get(key K, work func() V) V {
	value, found := l.values.Load(key)
	if !found {
		value, _ = l.values.LoadOrStore(key, sync.OnceValue(work))
	}
	return value.(func() V)()
}
