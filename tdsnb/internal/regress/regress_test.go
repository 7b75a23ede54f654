package regress

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

func noisyData(n, d int, seed uint64, label func(x []float64) float64) Data {
	rng := rand.New(rand.NewPCG(seed, 0))
	data := Data{X: mat.NewDense(n, d, nil), Owners: dense.Stride(d, d), Continuous: slices.Repeat([]bool{true}, d), Duplicates: holdout.Singles(n), Groups: holdout.Singles(n)}
	data.X.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, data.X)
	for i := range n {
		data.Y = append(data.Y, label(data.X.RawRowView(i))+0.3*rng.NormFloat64())
	}
	return data
}

func wave(x []float64) float64 { return math.Sin(2*x[0]) + x[1]*x[2] }

// The loss is computed here from the n×n covariance of the Gaussian process, with gonum alone.
func TestMetricGradientMatchesFiniteDifferences(t *testing.T) {
	const n, m = 60, 15
	data := noisyData(n, 3, 1, wave)
	family := newMetricFamily(data)
	loss := func(parameters []float64) float64 {
		u := family.metric(parameters).Embed(data.X)
		k := mat.NewDense(n, m, nil)
		k.Apply(func(i, j int, _ float64) float64 { return kernel.Matern{}.At(u.RawRowView(i), u.RawRowView(j)) }, k)
		gram := mat.DenseCopyOf(dense.Rows(k, 0, m))
		dense.AddDiagonal(gram, jitter)
		var solved, covariance mat.Dense
		var weights mat.VecDense
		y := mat.NewVecDense(n, data.Y)
		if err := solved.Solve(gram, k.T()); err != nil {
			t.Fatal(err)
		}
		covariance.Mul(k, &solved)
		covariance.Scale(1/family.ridgeOf(parameters), &covariance)
		dense.AddDiagonal(&covariance, 1)
		if err := weights.SolveVec(&covariance, y); err != nil {
			t.Fatal(err)
		}
		logDet, _ := mat.LogDet(&covariance)
		return n/2*math.Log(mat.Dot(y, &weights)) + 0.7/2*logDet
	}
	rng := rand.New(rand.NewPCG(2, 2))
	at := make([]float64, family.ridge.hi)
	for p := range at {
		at[p] = 0.2 * rng.NormFloat64()
	}
	got, _, err := family.gradient(at, data.X, data.Y, m, 0.7)
	if want := fd.Gradient(nil, loss, at, &fd.Settings{Formula: fd.Central, Step: 1e-5}); err != nil || !floats.EqualApprox(got, want, 1e-5) {
		t.Errorf("gradient (%v):\n%.6f\nwant\n%.6f", err, got, want)
	}
}

func TestHeldOutErrorsMatchRefitting(t *testing.T) {
	data := noisyData(90, 3, 1, wave)
	features := kernel.NewLandmarks(kernel.Matern{Width: 2}, dense.Head(data.X, 12))
	solve := func(rows []int) *solution {
		s, err := newSystem(features, features.Gram(), dense.Take(data.X, rows), dense.Pick(data.Y, rows), 0, nil).solve(0.1)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	all := dense.Stride(90, 90)
	// One row, fewer rows than features, and more: each has a formula of its own.
	for _, group := range [][]int{{4}, all[20:25], all[40:70]} {
		refit := solve(slices.DeleteFunc(slices.Clone(all), func(row int) bool { return slices.Contains(group, row) }))
		phi := kernel.Features(features, dense.Take(data.X, group))
		for i, got := range solve(all).heldOut([][]int{{0}, group})[1:] {
			if want := data.Y[group[i]] - floats.Dot(phi.RawRowView(i), refit.weights); math.Abs(got-want) > 1e-6 {
				t.Errorf("row %d of a group of %d: %v, want %v", i, len(group), got, want)
			}
		}
	}
}

// A metric with many parameters and few rows would flatter its own rows.
func TestHeldOutErrorsAreNotOptimistic(t *testing.T) {
	var held, fresh float64
	for seed := range uint64(32) { // which leaves 0.7% of luck in the ratio
		fit, err := Kernel(t.Context(), noisyData(300, 20, seed, wave), kernel.Matern{})
		if err != nil {
			t.Fatal(err)
		}
		test := noisyData(3000, 20, 100+seed, wave)
		held += stats.RMS(fit.Errors)
		fresh += stats.RMS(floats.SubTo(test.Y, test.Y, fit.Predict(test.X)))
	}
	if ratio := held / fresh; ratio < 0.95 || ratio > 1.25 {
		t.Errorf("held-out errors are %.2f times those on fresh rows", ratio)
	}
}
