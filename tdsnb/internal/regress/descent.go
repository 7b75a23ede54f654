package regress

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/adam"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A step fits so many rows, through so many landmarks, in each of so many regions. They were set
// on 19 real tables, by error against time.
const stepRows, stepLandmarks, stepRegions = 512, 112, 2

// A stage is some steps of descent, on draws that are divided into so many regions.
type stage struct {
	steps, regions int
	pace           float64
}

// The stages were set on 22 real tables, by error against time. The coarse one suits a fit to the whole table.
var coarse = stage{steps: 24, regions: 1, pace: 1.25}

// fine returns the stage that suits patches, for a table with so many sets of duplicates.
func fine(sets int) stage {
	return stage{steps: int(stats.Clamp(math.Sqrt(float64(sets))/4.5, 24, 64)), regions: 16, pace: 0.5}
}

// A descent learns a metric's parameters from some sets of duplicates, by Adam.
type descent struct {
	*metricFamily
	parameters []float64

	x          *mat.Dense
	labels     []float64
	duplicates [][]int
	rng        *rand.Rand
}

func (f *metricFamily) newDescent(data Data, duplicates [][]int, stream int) *descent {
	return &descent{f, make([]float64, f.ridge.hi), data.X, stats.StandardScores(data.Y), slices.Clone(duplicates), rand.New(rand.NewPCG(data.Seed, uint64(stream)))}
}

// run takes a stage's steps.
//
// A fit with more landmarks calls for a finer metric. A step gets landmarks as close together as
// the fit's by looking at a small region, which costs far less than having as many.
func (d *descent) run(ctx context.Context, s stage) error {
	drawn, sets := min(len(d.duplicates), s.regions*stepRows), float64(len(d.duplicates))
	blocks := []block{d.scales, d.stretches, d.mixing, d.ridge}
	optimizers := make([]adam.Optimizer, len(blocks))
	for i := range blocks {
		optimizers[i] = adam.Optimizer{Momentum: 0.7, Memory: 0.9, Floor: 1e-8} // short memories, for so few steps
	}
	// Stretches and mixing have many parameters, so they follow only gradients that stand out from noise.
	optimizers[1].Floor, optimizers[2].Floor = 0.1/math.Sqrt(sets), 0.1/math.Sqrt(sets)
	// The fit will have more rows than a draw does, and so can afford a finer metric than a step's likelihood allows.
	complexity := max(0.5, math.Cbrt(float64(drawn)/sets))
	var regions [][]int
	for step := range s.steps {
		if err := ctx.Err(); err != nil {
			return err
		}
		if len(regions) == 0 {
			regions = d.divide(d.draw(drawn), s.regions)
		}
		taken := min(len(regions), stepRegions)
		gradient, err := d.meanGradient(regions[:taken], complexity)
		if err != nil {
			return err
		}
		regions = regions[taken:]
		pace := s.pace * min(1, 2*(1-float64(step)/float64(s.steps)))
		for i, b := range blocks {
			floats.AddScaled(b.of(gradient), b.prior/sets, b.of(d.parameters))
			optimizers[i].Step(b.of(d.parameters), b.of(gradient), pace*b.rate)
		}
	}
	return nil
}

// draw returns one row from each of some sets of duplicates, in random order.
// A fit to duplicates would learn to tell them apart and no more.
func (d *descent) draw(count int) []int {
	rows := make([]int, count)
	for i := range rows {
		j := i + d.rng.IntN(len(d.duplicates)-i)
		d.duplicates[i], d.duplicates[j] = d.duplicates[j], d.duplicates[i]
		rows[i] = d.duplicates[i][d.rng.IntN(len(d.duplicates[i]))]
	}
	return rows
}

// divide parts rows into up to so many regions of the present metric, with at least two rows a landmark.
// Each row is in one, whereas balls around random rows would seldom take the outlying ones.
func (d *descent) divide(rows []int, count int) [][]int {
	most := max((len(rows)+count-1)/count, 4*stepLandmarks)
	if len(rows) <= most {
		return [][]int{rows}
	}
	regions := nearest.Regions(d.metric(d.parameters).Embed(dense.Take(d.x, rows)), most, d.rng)
	d.rng.Shuffle(len(regions), func(i, j int) { regions[i], regions[j] = regions[j], regions[i] })
	return dense.Map(regions, func(region []int) []int { return dense.Pick(rows, region) })
}

// meanGradient returns the gradient of the loss a row. The likelihood sees only relative gains, so
// each region counts by its noise, as it does in the squared error of the whole.
func (d *descent) meanGradient(regions [][]int, complexity float64) ([]float64, error) {
	gradients, noises, failures := make([][]float64, len(regions)), make([]float64, len(regions)), make([]error, len(regions))
	parallel.For(len(regions), func(i int) {
		labels := dense.Pick(d.labels, regions[i])
		floats.AddConst(-stats.Mean(labels), labels)
		gradients[i], noises[i], failures[i] = d.gradient(d.parameters, dense.Take(d.x, regions[i]), labels, min(len(labels), stepLandmarks), complexity)
	})
	if err := cmp.Or(failures...); err != nil {
		return nil, err
	}
	mean := make([]float64, len(d.parameters))
	for i, gradient := range gradients {
		floats.AddScaled(mean, noises[i]/floats.Sum(noises)/float64(len(regions[i])), gradient)
	}
	return mean, nil
}
