package regress

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

const (
	mostLandmarks = 640
	// plentyOfRows is where half of the rows are enough to learn the metric, and the
	// other half to measure errors. Below it, folds take turns.
	plentyOfRows = 8000
	// MostHeldOut is the most held-out errors that a fit keeps.
	MostHeldOut = 8000
)

// Kernel fits kernel ridge regression in a learned metric.
//
// A metric flatters the rows that it was learned from, by up to a fifth on small
// tables. So each row's error is measured under a metric that never saw it, and
// the model takes the average of those metrics.
func Kernel(ctx context.Context, data Data, k kernel.Kernel) (*Fit, error) {
	fit := newFit(data.Y)
	family := newMetricFamily(data)
	folds := dealFolds(data)
	learned, failures := make([][]float64, len(folds)), make([]error, len(folds))
	scores := stats.StandardScores(data.Y)
	parallel.For(len(folds), func(f int) {
		rng := rand.New(rand.NewPCG(data.Seed, uint64(f)))
		learned[f], failures[f] = family.descend(ctx, data.X, scores, without(data.Duplicates, folds[f], len(data.Y)), rng)
	})
	if err := errors.Join(failures...); err != nil {
		return nil, err
	}
	average := make([]float64, len(learned[0]))
	for _, parameters := range learned {
		floats.AddScaled(average, 1/float64(len(folds)), parameters)
	}

	fit.Metric, fit.Noise = family.metric(average), family.ridgeOf(average)
	landmarks := chooseLandmarks(fit.Metric, data)
	systemIn := func(metric *Metric) *system {
		u := metric.Embed(data.X)
		features := kernel.NewLandmarks(k, dense.Take(u, landmarks))
		gram := features.Gram()
		dense.AddDiagonal(gram, jitter*mat.Trace(gram)/float64(len(landmarks)))
		return newSystem(features, gram, u, data.Y, fit.Mean)
	}
	best, err := systemIn(fit.Metric).tune(fit.Noise, data.Groups)
	if err != nil {
		return nil, err
	}
	fit.features, fit.Weights, fit.Landmarks = best.features, best.weights, dense.Take(best.u, landmarks)

	for f, fold := range folds {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		blind := best
		if len(folds) > 1 {
			if blind, err = systemIn(family.metric(learned[f])).solve(best.ridge); err != nil {
				return nil, errUnsolvable
			}
		}
		fit.Rows, fit.Errors = append(fit.Rows, slices.Concat(fold...)...), append(fit.Errors, blind.heldOut(fold)...)
		fit.Within = append(fit.Within, blind.within(data, slices.Concat(fold...))...)
	}
	return fit, nil
}

// chooseLandmarks returns rows drawn at random, and then the rows farthest from those.
// A long tail often carries the largest labels, and a draw would leave it bare.
func chooseLandmarks(metric *Metric, data Data) []int {
	const outlying = mostLandmarks / 8
	rows := make([]int, len(data.Duplicates))
	for i, set := range rand.New(rand.NewPCG(data.Seed, 1<<32)).Perm(len(rows)) {
		rows[i] = data.Duplicates[set][0]
	}
	if len(rows) <= mostLandmarks {
		return rows
	}
	drawn, rest := rows[:mostLandmarks-outlying], rows[mostLandmarks-outlying:]
	index := nearest.New(metric.Embed(dense.Take(data.X, drawn)))
	order := stats.Order(index.Closest(metric.Embed(dense.Take(data.X, rest)), 0))
	return slices.Concat(drawn, dense.Pick(rest, order[len(order)-outlying:]))
}

// newFit returns a fit that knows the labels' mean and range.
func newFit(labels []float64) *Fit {
	return &Fit{Model: Model{Mean: stat.Mean(labels, nil), Low: floats.Min(labels), High: floats.Max(labels)}}
}

// dealFolds returns the groups whose errors each metric will measure.
func dealFolds(data Data) [][][]int {
	count := 3
	switch n := len(data.Y); {
	case n >= plentyOfRows:
		count = 2
	case n < 2000:
		count = 4
	}
	folds := make([][][]int, min(count, len(data.Groups)))
	for g, group := range data.Groups {
		folds[g%len(folds)] = append(folds[g%len(folds)], group)
	}
	// With few groups, half of them would leave much of the table unmeasured.
	const manyGroups = 200
	if count == 2 && len(data.Groups) >= manyGroups {
		return [][][]int{firstGroups(folds[0], MostHeldOut)}
	}
	return folds
}

// without returns the sets of duplicates, less the rows of a fold.
func without(duplicates, fold [][]int, rows int) [][]int {
	held := make([]bool, rows)
	for _, row := range slices.Concat(fold...) {
		held[row] = true
	}
	isHeld := func(row int) bool { return held[row] }
	var kept [][]int
	for _, set := range duplicates {
		if slices.ContainsFunc(set, isHeld) {
			set = slices.DeleteFunc(slices.Clone(set), isHeld)
		}
		if len(set) > 0 {
			kept = append(kept, set)
		}
	}
	return kept
}
