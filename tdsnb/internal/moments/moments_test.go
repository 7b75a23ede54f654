package moments

import (
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

func normalRows(n, d int, scale float64, seed uint64) *mat.Dense {
	rng := rand.New(rand.NewPCG(seed, 0))
	x := mat.NewDense(n, d, nil)
	x.Apply(func(_, _ int, _ float64) float64 { return scale * rng.NormFloat64() }, x)
	return x
}

func TestMergedSumsEqualTheProduct(t *testing.T) {
	for _, degree := range []int{2, 13} { // narrow and wide sums take different paths
		features, _ := kernel.NewMonomials(3, degree)
		x := normalRows(9000/degree+700, 3, 0.3, 1)
		first, rest := NewSum(features.Len()), NewSum(features.Len())
		first.Add(features, dense.Rows(x, 0, 100))
		rest.Add(features, dense.Rows(x, 100, dense.Len(x)))
		first.Merge(rest)

		phi := kernel.Features(features, x)
		var want mat.Dense
		want.Mul(phi.T(), phi)
		if first.Rows != dense.Len(x) || !mat.EqualApprox(first.Outer, &want, 1e-9) {
			t.Errorf("degree %d: the merged sum differs from ΦᵀΦ", degree)
		}
	}
}

// Linear features of N(0, s²I) against N(0, I) have the ratio s².
func TestRatioOfScaledGaussians(t *testing.T) {
	features, _ := kernel.NewMonomials(3, 1)
	mean := func(scale float64, seed uint64) *mat.Dense {
		sum := NewSum(features.Len())
		sum.Add(features, normalRows(200_000, 3, scale, seed))
		return sum.Mean()
	}
	wide := mean(2, 1)
	whitener, err := NewWhitener(mean(1, 2), 0)
	if err != nil {
		t.Fatal(err)
	}
	rho, v := whitener.Ratio(wide)
	if math.Abs(rho-4) > 0.08 {
		t.Errorf("ρ = %v, want 4", rho)
	}
	if direction := mat.NewVecDense(len(v), v); math.Abs(mat.Inner(direction, wide, direction)-rho) > 1e-8 {
		t.Error("the direction does not reach ρ")
	}
}

func TestIndefiniteMomentsAreRefused(t *testing.T) {
	if _, err := NewWhitener(mat.NewDense(2, 2, []float64{1, 2, 2, 1}), 0.1); !errors.Is(err, ErrIndefinite) {
		t.Errorf("got %v", err)
	}
}
