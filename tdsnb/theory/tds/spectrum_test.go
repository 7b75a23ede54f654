package tds

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

func topOfTwoByTwo(a, b, d float64) float64 { return (a+d)/2 + math.Hypot((a-d)/2, b) }

func meanSquare(h *Hypothesis, s Sample) float64 {
	values := must(h.Predict(s.X))
	return floats.Dot(values, values) / float64(len(values))
}

// In the Hermite basis Φ is the identity, and Φ′ splits into blocks of order 2.
func TestRhoMatchesClosedFormsForGaussians(t *testing.T) {
	const n, s2 = 300_000, 1.3 * 1.3
	for name, c := range map[string]struct {
		test   Distribution
		degree int
		want   float64
	}{
		"no shift":        {Gaussian(2), 2, 1},
		"moved, linear":   {Gaussian(3).Moved(0.6, 0, 0.8), 1, topOfTwoByTwo(1, 1, 2)},
		"wider, linear":   {Gaussian(3).Scaled(2), 1, 4},
		"narrower":        {Gaussian(3).Scaled(0.5), 1, 1},
		"wider, degree 2": {Gaussian(1).Scaled(1.3), 2, topOfTwoByTwo(1, (s2-1)/math.Sqrt2, (3*s2*s2-2*s2+1)/2)},
	} {
		train := Gaussian(c.test.D)
		s := must(CompareSpectra(kernel.Multinomial{Degree: c.degree},
			must(train.Draw(n, 1)), must(c.test.Draw(n, 2)), must(train.Draw(20, 3)), must(c.test.Draw(20, 4))))
		near(t, name, s.Rho, c.want, 0.025)
		near(t, name+": top of the spectrum", s.Values()[0], s.Rho, 1e-8)
	}
}

// The oracle is the published recipe on the kernel's raw values, by gonum's SVD.
func TestRhoMatchesThePseudoinverseRecipe(t *testing.T) {
	kernels := []kernel.Kernel{kernel.Multinomial{Degree: 2}, kernel.Multinomial{Degree: 3}, kernel.Matern{Width: 0.5}}
	proptest.Check(t, func(t *rapid.T) {
		k, seed := rapid.SampledFrom(kernels).Draw(t, "kernel"), rapid.Uint64().Draw(t, "seed")
		reference := must(Ball(2).Draw(rapid.IntRange(1, 20).Draw(t, "landmarks"), seed))
		train := must(Ball(2).Draw(200, seed+1))
		test := must(Ball(2).Moved(rapid.Float64Range(0, 0.5).Draw(t, "shift")).Draw(200, seed+2))
		s := must(CompareSpectra(k, train, test, reference))

		features := kernel.NewLandmarks(k, reference.X)
		var svd mat.SVD
		svd.Factorize(kernel.Features(features, train.X), mat.SVDThin)
		var v, white mat.Dense
		svd.VTo(&v)
		rank, values := svd.Rank(1e-12), svd.Values(nil)
		white.Mul(kernel.Features(features, test.X), v.Slice(0, features.Len(), 0, rank))
		white.Apply(func(_, j int, x float64) float64 { return x / values[j] }, &white)
		svd.Factorize(&white, mat.SVDNone)
		want := math.Pow(svd.Values(nil)[0], 2)

		got := []float64{s.Rho, float64(s.Rank), meanSquare(s.Witness, train), meanSquare(s.Witness, test)}
		if !floats.EqualApprox(got, []float64{want, float64(rank), 1, want}, 1e-5) {
			t.Fatalf("ρ, rank and the witness's mean squares are %v; want ρ = %v and rank %d", got, want, rank)
		}
	})
}

func TestTheNullSpace(t *testing.T) {
	k := kernel.Multinomial{Degree: 3}
	line, other, plane := must(onLine(disc()).Draw(4000, 1)), must(onLine(disc()).Draw(4000, 2)), must(disc().Draw(50, 3))

	// The landmarks span 10 dimensions, and both sides vanish on the same 6.
	if s := must(CompareSpectra(k, line, other, plane)); s.Rank != 4 || s.Rho > 1.3 {
		t.Errorf("a shared null space: rank %d, ρ = %v", s.Rank, s.Rho)
	}
	// One row in 4,000 leaves the line, by a hundredth.
	other.X.Set(7, 1, other.X.At(7, 1)+0.01)
	s := must(CompareSpectra(k, line, other, plane))
	if !math.IsInf(s.Rho, 1) || meanSquare(s.Witness, line) > 1e-9 {
		t.Errorf("ρ = %v, with a witness of %v on the training rows", s.Rho, meanSquare(s.Witness, line))
	}
	near(t, "the witness on the test rows", meanSquare(s.Witness, other), 1, 1e-6)

	// Everything is in the null space.
	origin := Sample{X: mat.NewDense(5, 2, nil)}
	if s := must(CompareSpectra(kernel.Func(floats.Dot), origin, line, plane)); !math.IsInf(s.Rho, 1) || s.Rank != 0 {
		t.Errorf("Φ = 0: rank %d, ρ = %v", s.Rank, s.Rho)
	}
}

// A smooth kernel's eigenvalues fall through the cut, with no gap to mark it.
func TestRoundingIsNotMistakenForANullSpace(t *testing.T) {
	for _, k := range []kernel.Kernel{kernel.Gaussian{}, kernel.Composed{Degrees: []int{4, 4}}} {
		for seed := range uint64(5) {
			s := kernelSettings()
			p := kernelParameters()
			p.Kernel, s.Seed = k, seed
			if got := must(KernelMethod(disc(), disc(), p, s)).Spectrum; !stats.Finite(got.Rho) || got.Rank >= 2*s.Reference {
				t.Errorf("%v, seed %d: ρ = %v at rank %d", k, seed, got.Rho, got.Rank)
			}
		}
	}
}

func TestAFarLandmarkDoesNotBlindTheTest(t *testing.T) {
	train, test, reference := must(disc().Draw(2000, 1)), must(disc().Moved(0.2).Draw(2000, 2)), must(disc().Draw(40, 3))
	k := kernel.Multinomial{Degree: 3}
	want := must(CompareSpectra(k, train, test, reference)).Rho
	far := Sample{X: mat.NewDense(1, 2, []float64{1000, 0})}
	near(t, "ρ", must(CompareSpectra(k, train, test, far, reference)).Rho, want, 1e-6)
}
