package tds

import (
	"fmt"
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

func bruteMoment(s Sample, powers []int) (mean float64) {
	for i := range s.Len() {
		term := 1.0
		for j, power := range powers {
			term *= math.Pow(s.X.At(i, j), float64(power))
		}
		mean += term / float64(s.Len())
	}
	return mean
}

func TestCompareMomentsMatchesBruteForce(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		degree, seed := rapid.IntRange(1, 6).Draw(t, "degree"), rapid.Uint64().Draw(t, "seed")
		a, b := must(Gaussian(3).Draw(9, seed)), must(Gaussian(3).Draw(7, seed+1))
		want := make([]float64, degree)
		for _, powers := range combin.Cartesian([]int{degree + 1, degree + 1, degree + 1}) {
			if k := total(powers); k >= 1 && k <= degree {
				want[k-1] = max(want[k-1], math.Abs(bruteMoment(a, powers)-bruteMoment(b, powers)))
			}
		}
		for k, gap := range must(CompareMoments(a, b, degree)) {
			if math.Abs(gap.Size()-want[k]) > 1e-9 || math.Abs(gap.Test-bruteMoment(b, gap.Powers)) > 1e-9 {
				t.Fatalf("degree %d: %v, want a gap of %v", k+1, gap, want[k])
			}
		}
	})
}

func TestEachMomentIsVisitedOnce(t *testing.T) {
	s, visits := must(Cube(4).Draw(3, 1)), map[string]int{}
	must(momentGaps(must(kernel.NewMonomials(4, 3)), 6, s, s, func(powers []int) float64 {
		visits[fmt.Sprint(powers)]++
		return 0
	}))
	for powers, n := range visits {
		if n != 1 {
			t.Errorf("%s was visited %d times", powers, n)
		}
	}
	if want := combin.Binomial(10, 4) - 1; len(visits) != want {
		t.Errorf("%d moments were visited, want %d", len(visits), want)
	}
}

func TestSampleMomentsMatchExactOnes(t *testing.T) {
	near(t, "Gaussian x⁴y²", Gaussian(2).Moment([]int{4, 2}), 3, 1e-15)
	near(t, "disc x²y²", Ball(2).Moment([]int{2, 2}), 1.0/24, 1e-15)
	near(t, "interval x⁶", Ball(1).Moment([]int{6}), 1.0/7, 1e-15)
	for name, d := range map[string]Distribution{"Gaussian": Gaussian(3).Scaled(0.4), "cube": Cube(3), "ball": Ball(3).Scaled(1.2)} {
		s := must(d.Draw(200_000, 1))
		if worst := must(momentGaps(must(kernel.NewMonomials(3, 3)), 6, s, s, d.Moment)).Largest(); worst.Size() > 0.004 {
			t.Errorf("%s: %v", name, worst)
		}
	}
}

func TestTransferBoundHolds(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		d, degree := rapid.IntRange(1, 3).Draw(t, "inputs"), rapid.IntRange(1, 3).Draw(t, "degree")
		seed := rapid.Uint64().Draw(t, "seed")
		a, b := must(Cube(d).Draw(20, seed)), must(Cube(d).Moved(0.3).Draw(20, seed+1))
		features := must(kernel.NewMonomials(d, degree))
		difference := &Hypothesis{M: math.Inf(1), inputs: d, features: features,
			weights: rapid.SliceOfN(rapid.SampledFrom([]float64{-2, 2}), features.Len(), features.Len()).Draw(t, "p₁ − p₂")}
		moved := math.Abs(meanSquare(difference, a) - meanSquare(difference, b))
		if bound := TransferBound(d, degree, 1, must(CompareMoments(a, b, 2*degree)).Largest().Size()); moved > bound.Float() {
			t.Fatalf("the mean square moved by %v, above %v", moved, bound)
		}
	})
}

// From x = 0 to x = 1 both moments move by Δ = 1, and (2 + 2x)² by 12.
func TestThePublishedTransferBoundIsTooSmall(t *testing.T) {
	a, b := Sample{X: mat.NewDense(1, 1, []float64{0})}, Sample{X: mat.NewDense(1, 1, []float64{1})}
	difference := &Hypothesis{M: math.Inf(1), inputs: 1, features: must(kernel.NewMonomials(1, 1)), weights: []float64{2, 2}}
	moved, delta := meanSquare(difference, b)-meanSquare(difference, a), must(CompareMoments(a, b, 2)).Largest().Size()
	if published := 4 * delta; moved <= published || moved > TransferBound(1, 1, 1, delta).Float() {
		t.Errorf("moved %v; published bound %v, corrected %v", moved, published, TransferBound(1, 1, 1, delta))
	}
}
