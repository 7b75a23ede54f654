package regress

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// mostMixed is the most coordinates that are mixed. Beyond it they are only scaled.
const mostMixed = 160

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
	owners []int     // a column's indicators share a scale, and so do its other coordinates
	start  []float64 // the scales, which give a total variance of 1

	scales, stretches, mixing, ridge block
}

func newMetricFamily(data Data) *metricFamily {
	const warpRows = 4096
	d := len(data.Owners)
	f := &metricFamily{warps: make([]Warp, d), owners: make([]int, d)}
	x := dense.Take(data.X, dense.Stride(dense.Len(data.X), warpRows))
	labels := stats.Clip(dense.Pick(data.Y, dense.Stride(len(data.Y), warpRows)), 0.005)
	variances, signs := make([]float64, d), make([]float64, d)
	parallel.For(d, func(j int) {
		values := mat.Col(nil, j, x)
		if f.owners[j] = 2 * data.Owners[j]; data.Continuous[j] {
			f.warps[j], f.owners[j] = newWarp(values), f.owners[j]+1
			signs[j] = math.Sqrt(stats.Drift(dense.Pick(labels, stats.Order(values))))
		}
		variances[j] = min(1, stat.PopVariance(values, nil))
	})
	// Among many idle columns, a step would not see one whose effect is a curve. So a number that
	// bears on the label by itself starts with up to a tenth of the whole weight more.
	f.start = dense.Map(signs, func(sign float64) float64 {
		return 1 + floats.Sum(variances)*sign/max(floats.Max(signs), 1e-9)*0.1
	})
	total := max(floats.Dot(f.start, variances), 0.1)
	f.start = dense.Map(f.start, func(weight float64) float64 { return math.Sqrt(weight / total) })
	mixed := d * d
	if d > mostMixed {
		mixed = 0
	}
	end := 0
	next := func(size int, rate, prior float64) block {
		end += size
		return block{end - size, end, rate, prior}
	}
	f.scales, f.stretches = next(slices.Max(f.owners)+1, 0.2, 1), next(d*warpPieces, 0.15, 10)
	f.mixing, f.ridge = next(mixed, 0.04, 100), next(1, 0.2, 0)
	return f
}

func (b block) of(parameters []float64) []float64 { return parameters[b.lo:b.hi] }

func (f *metricFamily) metric(parameters []float64) *Metric {
	d := len(f.warps)
	m := &Metric{Warps: make([]Warp, d), Scales: make([]float64, d)}
	for j := range d {
		m.Warps[j] = f.warps[j].stretched(f.stretches.of(parameters)[j*warpPieces:])
		m.Scales[j] = f.start[j] * math.Exp(f.scales.of(parameters)[f.owners[j]])
	}
	if mixing := f.mixing.of(parameters); len(mixing) > 0 {
		m.Mix = mat.NewDense(d, d, slices.Clone(mixing))
		dense.AddDiagonal(m.Mix, 1)
	}
	return m
}

func (f *metricFamily) ridgeOf(parameters []float64) float64 {
	return 0.1 * math.Exp(f.ridge.of(parameters)[0])
}

// gradient returns the gradient of the loss on some rows, the first of which are landmarks, and the variance of their noise.
func (f *metricFamily) gradient(parameters []float64, x *mat.Dense, y []float64, landmarks int, complexity float64) (gradient []float64, noise float64, err error) {
	n, d := len(y), len(f.warps)
	metric := f.metric(parameters)
	scratch, release := dense.Scratch(3*n, d)
	defer release()
	scaled, u, du := dense.Rows(scratch, 0, n), dense.Rows(scratch, n, 2*n), dense.Rows(scratch, 2*n, 3*n)
	metric.scale(scaled, x)
	metric.mix(u, scaled)
	byRidge, noise, err := likelihoodGradient(du, u, y, landmarks, f.ridgeOf(parameters), complexity)
	if err != nil {
		return nil, 0, err
	}
	gradient = make([]float64, len(parameters))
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
	return gradient, noise, nil
}
