package spectral

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

func gaussianRows(rng *rand.Rand, n int, mean, scale float64) *mat.Dense {
	x := mat.NewDense(n, 2, nil)
	x.Apply(func(_, _ int, _ float64) float64 { return mean + scale*rng.NormFloat64() }, x)
	return x
}

// For every g = aᵀφ, mean_new(g²) ≤ ρ·(mean_w(g²) + μ‖a‖²), and some g has equality.
// Both means are taken here row by row, and not from the second moments.
func TestTheSpectralInequalityIsExact(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var polynomial Polynomial
		if rapid.Bool().Draw(t, "monomials") {
			polynomial = Polynomial{Terms: [][]int{nil, {0}, {1}}, Known: 2, Flags: []float64{1, 1}}
		}
		r := NewReference(gaussianRows(rng, rapid.IntRange(30, 150).Draw(t, "training rows"), 0, 1), func(x *mat.Dense) *mat.Dense { return x }, 1, polynomial)
		batch := gaussianRows(rng, rapid.IntRange(1, 100).Draw(t, "new rows"), rapid.Float64Range(-4, 4).Draw(t, "mean"), rapid.Float64Range(0, 3).Draw(t, "scale"))
		features, err := NewFeatures(r, batch, Landmarks, nil)
		if err != nil {
			t.Fatal(err)
		}
		sum := features.NewSum()
		features.Add(sum, batch, r.Place(batch), dense.Range(dense.Len(batch)))
		c, err := features.Compare(sum, 0)
		if err != nil {
			t.Fatal(err)
		}
		white := func(x *mat.Dense) *mat.Dense {
			phi := mat.NewDense(dense.Len(x), features.raw.Len(), nil)
			if err := features.white(phi, x, r.Place(x)); err != nil {
				t.Fatal(err)
			}
			return phi
		}
		training, fresh := white(r.X), white(batch)
		meanSquare := func(phi *mat.Dense, a, weights []float64) float64 {
			var g mat.VecDense
			g.MulVec(phi, mat.NewVecDense(len(a), a))
			return stat.Mean(stats.Squares(g.RawVector().Data), weights)
		}
		ratio := func(a []float64) float64 {
			return meanSquare(fresh, a, nil) / (meanSquare(training, a, c.Weights) + c.mu*floats.Dot(a, a))
		}
		_, worst := c.against.Ratio(c.batch)
		if got := ratio(worst); math.Abs(got/c.Rho-1) > 1e-6 {
			t.Fatalf("the worst direction has the ratio %v, and ρ is %v", got, c.Rho)
		}
		for _, blur := range []float64{1e-3, 1e-2, 0.1, 1, 1e6} {
			a := slices.Clone(worst)
			for j := range a {
				a[j] += blur * rng.NormFloat64()
			}
			if got := ratio(a); got > c.Rho*(1+1e-6) {
				t.Fatalf("a direction has the ratio %v, above ρ = %v", got, c.Rho)
			}
		}
		if sum := floats.Sum(c.Weights); math.Abs(sum-1) > 1e-9 || floats.Min(c.Weights) < 0 {
			t.Fatalf("the weights sum to %v", sum)
		}
	})
}

// To move a standard normal's mean to δ, the weights must be exp(δx), up to a factor.
func TestBalanceFindsTheDensityRatioOfGaussians(t *testing.T) {
	phi := gaussianRows(rand.New(rand.NewPCG(1, 1)), 50_000, 0, 1)
	phi.SetCol(0, slices.Repeat([]float64{1}, dense.Len(phi)))
	weights, _, err := balance(phi, []float64{1, 0.7}, 1e-6)
	if err != nil {
		t.Fatal(err)
	}
	if slope := math.Log(weights[0]/weights[1]) / (phi.At(0, 1) - phi.At(1, 1)); math.Abs(slope-0.7) > 0.03 {
		t.Errorf("the log weights have the slope %v, want 0.7", slope)
	}
}
