package regress

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/adam"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// The sizes of the descent. On six real tables, twice the work lowered the error
// by about 1%.
const (
	descentSteps     = 36
	descentRows      = 768
	descentLandmarks = 160
	// mostMixed is the most coordinates that are mixed. Beyond it they are only scaled.
	mostMixed = 160
)

// A block is one kind of parameter, with its step size and the precision of its
// normal prior around zero.
type block struct {
	lo, hi      int
	rate, prior float64
}

// A metricFamily is all the metrics that descent can reach from a start.
// A vector of parameters, all zero at the start, picks one.
type metricFamily struct {
	warps  []Warp
	owners []int   // the coordinates of one column share a scale
	scale  float64 // gives the start a total variance of 1

	scales, stretches, mixing, ridge block
}

func newMetricFamily(data Data) *metricFamily {
	const warpRows = 8192
	d := len(data.Owners)
	f := &metricFamily{warps: make([]Warp, d), owners: data.Owners}
	x := dense.Take(data.X, dense.Stride(dense.Len(data.X), warpRows))
	var variance float64
	for j := range d {
		values := mat.Col(nil, j, x)
		if data.Continuous[j] {
			f.warps[j] = newWarp(values)
		}
		variance += min(1, stat.PopVariance(values, nil))
	}
	f.scale = 1 / math.Sqrt(max(variance, 0.1))
	mixed := d * d
	if d > mostMixed {
		mixed = 0
	}
	end := 0
	next := func(size int, rate, prior float64) block {
		end += size
		return block{end - size, end, rate, prior}
	}
	f.scales, f.stretches = next(slices.Max(f.owners)+1, 0.2, 0), next(d*warpPieces, 0.15, 10)
	f.mixing, f.ridge = next(mixed, 0.04, 100), next(1, 0.2, 0)
	return f
}

func (b block) of(parameters []float64) []float64 { return parameters[b.lo:b.hi] }

func (f *metricFamily) metric(parameters []float64) *Metric {
	d := len(f.warps)
	m := &Metric{Warps: make([]Warp, d), Scales: make([]float64, d)}
	for j := range d {
		m.Warps[j] = f.warps[j].stretched(f.stretches.of(parameters)[j*warpPieces:])
		m.Scales[j] = f.scale * math.Exp(f.scales.of(parameters)[f.owners[j]])
	}
	if mixing := f.mixing.of(parameters); len(mixing) > 0 {
		m.Mix = mat.NewDense(d, d, slices.Clone(mixing))
		dense.AddDiagonal(m.Mix, 1)
	}
	return m
}

func (f *metricFamily) ridgeOf(parameters []float64) float64 {
	return 0.03 * math.Exp(f.ridge.of(parameters)[0])
}

// gradient returns the gradient of the loss on some rows, the first of which are landmarks.
func (f *metricFamily) gradient(parameters []float64, x *mat.Dense, y []float64, landmarks int) ([]float64, error) {
	n, d := len(y), len(f.warps)
	metric := f.metric(parameters)
	scratch, release := dense.Scratch(3*n, d)
	defer release()
	scaled, u, du := dense.Rows(scratch, 0, n), dense.Rows(scratch, n, 2*n), dense.Rows(scratch, 2*n, 3*n)
	metric.scale(scaled, x)
	metric.mix(u, scaled)
	byRidge, err := likelihoodGradient(du, u, y, landmarks, f.ridgeOf(parameters))
	if err != nil {
		return nil, err
	}
	gradient := make([]float64, len(parameters))
	f.ridge.of(gradient)[0] = byRidge
	if metric.Mix != nil {
		linalg.TMul(mat.NewDense(d, d, f.mixing.of(gradient)), scaled, du)
		linalg.MulT(u, du, metric.Mix)
		du = u
	}
	values, slopes := make([]float64, n), make([]float64, n)
	for j := range d {
		mat.Col(slopes, j, du)
		f.scales.of(gradient)[f.owners[j]] += floats.Dot(slopes, mat.Col(values, j, scaled))
		floats.Scale(metric.Scales[j], slopes)
		metric.Warps[j].stretchGradient(f.stretches.of(gradient)[j*warpPieces:], mat.Col(values, j, x), slopes)
	}
	return gradient, nil
}

// descend learns parameters by Adam. Each step draws one row from each of some
// sets of duplicates, since a fit to duplicates would learn to tell them apart and no more.
func (f *metricFamily) descend(ctx context.Context, x *mat.Dense, labels []float64, duplicates [][]int, rng *rand.Rand) ([]float64, error) {
	parameters := make([]float64, f.ridge.hi)
	duplicates = slices.Clone(duplicates)
	rows := make([]int, min(len(duplicates), descentRows))
	sets := float64(len(duplicates))
	blocks := []block{f.scales, f.stretches, f.mixing, f.ridge}
	optimizers := make([]adam.Optimizer, len(blocks))
	for i, b := range blocks {
		optimizers[i] = adam.Optimizer{Momentum: 0.7, Memory: 0.9, Floor: 1e-8} // short memories, for so few steps
		if b.prior > 0 {
			// Parameters with a prior are many, so they follow only gradients that stand out from noise.
			optimizers[i].Floor = 0.1 / math.Sqrt(sets)
		}
	}
	for step := 1.0; step <= descentSteps; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range rows {
			j := i + rng.IntN(len(duplicates)-i)
			duplicates[i], duplicates[j] = duplicates[j], duplicates[i]
			rows[i] = duplicates[i][rng.IntN(len(duplicates[i]))]
		}
		gradient, err := f.gradient(parameters, dense.Take(x, rows), dense.Pick(labels, rows), min(len(rows), descentLandmarks))
		if err != nil {
			return nil, err
		}
		pace := stats.Clamp(2*(1-(step-1)/descentSteps), 0, 1)
		for i, b := range blocks {
			for p := b.lo; p < b.hi; p++ {
				gradient[p] = gradient[p]/float64(len(rows)) + b.prior*parameters[p]/sets
			}
			optimizers[i].Step(b.of(parameters), b.of(gradient), pace*b.rate)
		}
	}
	return parameters, nil
}
