package regress

import (
	"cmp"
	"context"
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
	// mostLandmarks are those of the fit to the whole table, and of each patch.
	mostLandmarks = 256
	// plentyOfRows is where half of the rows are enough to learn the metric, and the
	// other half to measure errors. Below it, folds take turns.
	plentyOfRows = 4000
	// largeTable always gets the fine stage, since what that gains does not show until it has been learned.
	largeTable = 10_000
	// rowsPerLandmark bring the error within half a per cent of what endless rows would give.
	rowsPerLandmark = 100
	// MostHeldOut is the most held-out errors that a fit keeps.
	MostHeldOut = 8000
)

// Kernel fits kernel ridge regression in a learned metric, blended with a straight line.
// Where more landmarks would pay, it refines the metric and blends in patches too.
//
// A metric flatters the rows that it was learned from, by up to a fifth on small tables. So each row's
// error is measured under a metric that never saw it, and the model takes the average of those metrics.
func Kernel(ctx context.Context, data Data, k kernel.Kernel) (*Fit, error) {
	f := &kernelFit{Fit: newFit(data.Y), ctx: ctx, data: data, kernel: k, family: newMetricFamily(data), folds: dealFolds(data)}
	for i, fold := range f.folds {
		f.descents = append(f.descents, f.family.newDescent(data, without(data.Duplicates, fold, len(data.Y)), i))
	}
	held := slices.Concat(f.folds...)
	stages := []stage{coarse, fine(len(data.Duplicates))}
	if f.fine = len(data.Duplicates) > largeTable; !f.fine {
		if err := f.descend(coarse); err != nil {
			return nil, err
		}
		stages, f.fine = stages[1:], f.needsMoreLandmarks(held)
	}
	if f.fine {
		if err := f.descend(stages...); err != nil {
			return nil, err
		}
	}
	f.Rows = slices.Concat(held...)
	if err := f.holdOut(); err != nil {
		return nil, err
	}
	return f.Fit, f.blendLine(data, held)
}

// A kernelFit is a fit in the making.
type kernelFit struct {
	*Fit
	ctx    context.Context
	data   Data
	kernel kernel.Kernel

	family   *metricFamily
	folds    [][][]int
	descents []*descent // of each fold's metric

	landmarks []int
	whole     *solution // in the average metric
	fine      bool
}

// descend takes each fold's metric through some stages, and fits all the rows in their average.
func (f *kernelFit) descend(stages ...stage) (err error) {
	failures, average := make([]error, len(f.folds)), make([]float64, f.family.ridge.hi)
	parallel.For(len(f.folds), func(i int) {
		for _, s := range stages {
			failures[i] = cmp.Or(failures[i], f.descents[i].run(f.ctx, s))
		}
	})
	if err := cmp.Or(failures...); err != nil {
		return err
	}
	for _, d := range f.descents {
		floats.AddScaled(average, 1/float64(len(f.folds)), d.parameters)
	}
	// On 19 real tables a finer fit gained at most 0.3% from more ridge than the likelihood gives, or than the last fit took.
	first, shrinkage := f.whole == nil, 1.0
	if !first {
		shrinkage = min(1, f.whole.ridge/f.Noise)
	}
	f.Metric, f.Noise = f.family.metric(average), f.family.ridgeOf(average)
	u := f.Metric.Embed(f.data.X)
	f.landmarks = chooseLandmarks(u, f.data)
	if f.whole, err = f.systemOf(u).tune(shrinkage*f.Noise, first, f.data.Groups); err != nil {
		return err
	}
	f.features, f.Weights, f.Landmarks = f.whole.features, f.whole.weights, dense.Take(u, f.landmarks)
	return nil
}

func (f *kernelFit) systemOf(u *mat.Dense) *system {
	var rows []int
	if len(f.folds) == 1 && len(f.data.Groups) == len(f.data.Duplicates) {
		rows = slices.Concat(firstGroups(f.data.Groups, rowsPerLandmark*mostLandmarks)...) // which begin with those that are held out
	}
	return kernelSystem(f.kernel, dense.Take(u, f.landmarks), u, f.data.Y, f.Mean, rows)
}

// needsMoreLandmarks reports whether the second half of the landmarks gained enough to go on.
func (f *kernelFit) needsMoreLandmarks(held [][]int) bool {
	const noise, judgingRows = 0.009, 3072 // between two fits' errors, on so many rows
	if len(f.data.Duplicates) <= mostLandmarks {
		return false
	}
	judges, half := firstGroups(held, judgingRows), f.whole.leading(kernel.NewLandmarks(f.kernel, dense.Head(f.Landmarks, mostLandmarks/2)))
	return half != nil && stats.RMS(half.heldOut(judges)) >= (1+noise)*stats.RMS(f.whole.heldOut(judges))
}

// holdOut measures each fold's errors in its own metric, and blends in the patches by them.
func (f *kernelFit) holdOut() error {
	// The last task fits the model's own patches. A single fold has the model's metric, so that task measures it too.
	folds := f.folds
	if len(folds) > 1 {
		folds = append(slices.Clip(folds), nil)
	}
	whole, patched, patches, failures := make([]misses, len(folds)), make([]misses, len(folds)), make([]Patches, len(folds)), make([]error, len(folds))
	parallel.For(len(folds), func(i int) {
		blind := f.whole
		if failures[i] = f.ctx.Err(); failures[i] == nil && i < len(folds)-1 {
			blind, failures[i] = f.systemOf(f.family.metric(f.descents[i].parameters).Embed(f.data.X)).solve(f.whole.ridge)
		}
		if failures[i] != nil {
			return
		}
		if whole[i] = blind.misses(f.data, folds[i]); f.fine {
			patches[i], patched[i] = fitPatches(f.kernel, blind, f.data, folds[i])
		}
	})
	if cmp.Or(failures...) != nil {
		return cmp.Or(f.ctx.Err(), errUnsolvable)
	}
	joined := join(whole)
	f.Errors, f.Within = joined.apart, joined.within
	if !slices.ContainsFunc(patches, func(p Patches) bool { return p == nil }) {
		f.blendPatches(patches[len(folds)-1], join(patched))
	}
	return nil
}

func join(folds []misses) (all misses) {
	for _, fold := range folds {
		all.apart, all.within = append(all.apart, fold.apart...), append(all.within, fold.within...)
	}
	return all
}

func kernelSystem(k kernel.Kernel, landmarks, u *mat.Dense, labels []float64, mean float64, rows []int) *system {
	features := kernel.NewLandmarks(k, landmarks)
	gram := features.Gram()
	dense.AddDiagonal(gram, jitter*mat.Trace(gram)/float64(features.Len()))
	return newSystem(features, gram, u, labels, mean, rows)
}

// chooseLandmarks returns embedded rows drawn at random, and at every eighth place one of the rows farthest
// from those. A long tail often carries the largest labels, and a draw would leave it bare.
func chooseLandmarks(u *mat.Dense, data Data) []int {
	const count, every, mostCandidates = mostLandmarks, 8, 16_384
	rows := make([]int, len(data.Duplicates))
	for i, set := range rand.New(rand.NewPCG(data.Seed, 1<<32)).Perm(len(rows)) {
		rows[i] = data.Duplicates[set][0]
	}
	if len(rows) <= count {
		return rows
	}
	drawn, rest := rows[:count-count/every], rows[count-count/every:min(len(rows), mostCandidates)]
	tree := nearest.NewTree(dense.Take(u, drawn))
	outlying := dense.Pick(rest, stats.Descending(tree.Closest(dense.Take(u, rest), 0)))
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
	if len(data.Y) >= plentyOfRows && (!data.Thorough || len(data.Y) >= MostHeldOut) && len(data.Groups) >= manyGroups {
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
