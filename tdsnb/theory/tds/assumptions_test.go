package tds

import (
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

func drawable(t *testing.T, item chart.Plottable) {
	t.Helper()
	if err := chart.WritePage(io.Discard, "", chart.Section{Figures: item.Figures()}); err != nil {
		t.Error(err)
	}
}

func TestCheckBounds(t *testing.T) {
	b := must(CheckBounds(Sample{X: mat.NewDense(2, 2, []float64{3, -4, 1, 1}), Y: []float64{1, -7}}))
	near(t, "R", b.R, 5, 1e-15)
	near(t, "M", b.M, 7, 0)
	b = must(CheckBounds(must(Ball(3).Draw(3000, 1))))
	near(t, "the rule of three", b.Beyond, 0.001, 0.01)
	drawable(t, b)
}

func TestHypercontractivityMatchesClosedForms(t *testing.T) {
	// No affine function of a Gaussian has higher moments than x itself.
	h := must(CheckHypercontractivity(must(Gaussian(1).Scaled(1e-9).Draw(100_000, 1)), 1))
	near(t, "Gaussian fourth moment", h.Ratios[1], 3, 0.02)
	near(t, "Gaussian sixth moment", h.Ratios[2], 15, 0.06)
	near(t, "C", h.C, 1, 0)
	drawable(t, h)

	// For √s·x + √(1−s), with x uniform of variance 1, it is 1 + 4s − 3.2s².
	uniform := must(Cube(1).Draw(50_000, 1))
	near(t, "uniform", must(CheckHypercontractivity(uniform, 1)).Ratios[1], 2.25, 0.01)
	near(t, "the same through a kernel",
		must(CheckKernelHypercontractivity(kernel.Multinomial{Degree: 3}, uniform, must(Cube(1).Draw(10, 2)), 3)).Ratios[2],
		must(CheckHypercontractivity(uniform, 3)).Ratios[2], 1e-4)

	// An event of probability p has the ratios p^(1−t).
	rare := must(Cube(3).Changed(func(_ *rand.Rand, x []float64) { x[2] = 0 }).Draw(1000, 1))
	rare.X.Set(0, 2, 1)
	h = must(CheckHypercontractivity(rare, 1))
	near(t, "one row in 1,000", h.Ratios[1], 1000, 1e-6)
	near(t, "its C", h.C, math.Pow(1e9, 1.0/8)/4, 1e-6)
	if !strings.Contains(h.String(), "A few rows") {
		t.Error(h)
	}
}

// A Weibull variable has exactly the tail exp(−(t/scale)^shape).
func TestTailsMatchWeibullTails(t *testing.T) {
	for shape, reading := range map[float64]string{0.6: "heavier than", 1: "too near", 2: "lighter than"} {
		weibull := Cube(3).Changed(func(rng *rand.Rand, x []float64) {
			x[0], x[1], x[2] = x[0]/100, math.Copysign(2*math.Pow(rng.ExpFloat64(), 1/shape), x[1]), x[2]/100
		})
		tails := must(CheckTails(must(weibull.Draw(20_000, 1)), 1))
		near(t, "exponent", tails.Exponent, shape, 0.08)
		if !strings.Contains(tails.String(), reading) || math.Abs(tails.Direction[1]) < 0.01 {
			t.Errorf("shape %v: %v along %v", shape, tails, tails.Direction)
		}
		drawable(t, tails)
	}
}

func TestTheTailConstantIsTight(t *testing.T) {
	// Exact quantiles of the tail exp(−t^1.5/4).
	const n = 2000
	x := mat.NewDense(n, 1, nil)
	x.Apply(func(i, _ int, _ float64) float64 { return math.Pow(-4*math.Log(float64(i+1)/n), 1/1.5) }, x)
	tails := must(CheckTails(Sample{X: x}, 0.5))
	near(t, "C", tails.C, 0.25, 1e-9)
	near(t, "exponent", tails.Exponent, 1.5, 1e-9)
}

// Signs have every moment 1, yet P(|x| > ½) = 1, so Fact B.1 has no converse.
func TestSignsHaveBoundedMomentsAndNoTailConstant(t *testing.T) {
	signs := Cube(1).Changed(func(_ *rand.Rand, x []float64) { x[0] = math.Copysign(1, x[0]) })
	for _, n := range []int{1000, 100_000} {
		near(t, "C", must(CheckTails(must(signs.Draw(n, 1)), 1)).C, 1/float64(n), 1e-3)
	}
}
