package regress

import (
	"cmp"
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
	// plentyOfRows is where half of the rows are enough to learn the metric, and the
	// other half to measure errors. Below it, folds take turns.
	plentyOfRows = 8000
	// rowsPerLandmark bring the error within half a per cent of what endless rows would give.
	rowsPerLandmark = 100
	// MostHeldOut is the most held-out errors that a fit keeps.
	MostHeldOut = 8000
)

// Kernel fits kernel ridge regression in a learned metric, blended with a straight line.
//
// It climbs the ladder while the held-out error pays for that. A metric flatters the rows that
// it was learned from, by up to a fifth on small tables. So each row's error is measured
// under a metric that never saw it, and the model takes the average of those metrics.
func Kernel(ctx context.Context, data Data, k kernel.Kernel) (*Fit, error) {
	fit, family, folds := newFit(data.Y), newMetricFamily(data), dealFolds(data)
	descents := dense.Map(dense.Range(len(folds)), func(f int) *descent {
		return family.newDescent(data, without(data.Duplicates, folds[f], len(data.Y)), f)
	})
	var landmarks, rows []int
	systemIn := func(metric *Metric) *system {
		u := metric.Embed(data.X)
		return kernelSystem(k, dense.Take(u, landmarks), u, data.Y, rows)
	}
	var best *solution
	held, shrinkage := slices.Concat(folds...), 1.0
	climb := newClimb(data, held)
	for _, r := range ladder {
		failures, average := make([]error, len(folds)), make([]float64, family.ridge.hi)
		parallel.For(len(folds), func(f int) { failures[f] = descents[f].run(ctx, r) })
		for _, d := range descents {
			floats.AddScaled(average, 1/float64(len(folds)), d.parameters)
		}
		err := errors.Join(failures...)
		if err != nil {
			return nil, err
		}
		fit.Metric, fit.Noise = family.metric(average), family.ridgeOf(average)
		if landmarks = chooseLandmarks(fit.Metric, data, r.fitted); len(folds) == 1 && len(data.Groups) == len(data.Duplicates) {
			rows = slices.Concat(firstGroups(data.Groups, rowsPerLandmark*r.fitted)...) // which begin with those that are held out
		}
		// On 19 real tables a finer fit gained at most 0.3% from more ridge than the likelihood gives, or than the last fit took.
		if best, err = systemIn(fit.Metric).tune(shrinkage*fit.Noise, best == nil, data.Groups); err != nil {
			return nil, err
		}
		shrinkage = min(1, best.ridge/fit.Noise)
		fit.features, fit.Weights, fit.Landmarks = best.features, best.weights, dense.Take(best.u, landmarks)
		if !climb.goesOn(r, best, kernel.NewLandmarks(k, dense.Head(fit.Landmarks, r.fitted/2))) {
			break
		}
	}

	errs, within, failures := make([][]float64, len(folds)), make([][]float64, len(folds)), make([]error, len(folds))
	parallel.For(len(folds), func(f int) {
		blind := best
		if failures[f] = ctx.Err(); failures[f] == nil && len(folds) > 1 {
			blind, failures[f] = systemIn(family.metric(descents[f].parameters)).solve(best.ridge)
		}
		if failures[f] == nil {
			errs[f], within[f] = blind.heldOut(folds[f]), blind.within(data, slices.Concat(folds[f]...))
		}
	})
	if errors.Join(failures...) != nil {
		return nil, cmp.Or(ctx.Err(), errUnsolvable)
	}
	fit.Rows, fit.Errors, fit.Within = slices.Concat(held...), slices.Concat(errs...), slices.Concat(within...)
	return fit, fit.blendLine(data, held)
}

func kernelSystem(k kernel.Kernel, landmarks, u *mat.Dense, labels []float64, rows []int) *system {
	features := kernel.NewLandmarks(k, landmarks)
	gram := features.Gram()
	dense.AddDiagonal(gram, jitter*mat.Trace(gram)/float64(features.Len()))
	return newSystem(features, gram, u, labels, stats.Mean(labels), rows)
}

// chooseLandmarks returns rows drawn at random, and at every eighth place one of the rows farthest
// from those. A long tail often carries the largest labels, and a draw would leave it bare.
func chooseLandmarks(metric *Metric, data Data, count int) []int {
	const every, mostCandidates = 8, 16_384
	rows := make([]int, len(data.Duplicates))
	for i, set := range rand.New(rand.NewPCG(data.Seed, 1<<32)).Perm(len(rows)) {
		rows[i] = data.Duplicates[set][0]
	}
	if len(rows) <= count {
		return rows
	}
	drawn, rest := rows[:count-count/every], rows[count-count/every:min(len(rows), mostCandidates)]
	tree := nearest.NewTree(metric.Embed(dense.Take(data.X, drawn)))
	outlying := dense.Pick(rest, stats.Descending(tree.Closest(metric.Embed(dense.Take(data.X, rest)), 0)))
	chosen := make([]int, 0, count)
	for i := range count / every {
		chosen = append(append(chosen, drawn[i*(every-1):][:every-1]...), outlying[i])
	}
	return chosen
}

// newFit returns a fit that knows the labels' mean and range.
func newFit(labels []float64) *Fit {
	return &Fit{Model: Model{Mean: stat.Mean(labels, nil), Low: floats.Min(labels), High: floats.Max(labels)}}
}

// dealFolds returns the groups whose errors each metric will measure.
func dealFolds(data Data) [][][]int {
	count := 2
	if len(data.Y) < 2000 { // half of so few rows would give a worse metric than the model's
		count = 4
	}
	folds := make([][][]int, min(count, len(data.Groups)))
	for g, group := range data.Groups {
		folds[g%len(folds)] = append(folds[g%len(folds)], group)
	}
	// With few groups, half of them would leave much of the table unmeasured.
	const manyGroups = 200
	if len(data.Y) >= plentyOfRows && len(data.Groups) >= manyGroups {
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
