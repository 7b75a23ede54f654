package audit

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func picked(weights []float64, size int, seed uint64) []Pick {
	d := Draw{Size: size, Seed: seed}
	for position, weight := range weights {
		d.Add(position, weight)
	}
	picks, _ := d.Picks()
	return picks
}

// A row that counts for the inverse of its chance when it is drawn counts for 1 on average.
func TestChancesGiveUnbiasedSums(t *testing.T) {
	const runs = 20_000
	weights := []float64{0.2, 0.2, 0.5, 1, 1, 1, 2, 3, 9, 40}
	counted := make([]float64, len(weights))
	for seed := range uint64(runs) {
		for _, pick := range picked(weights, 5, seed) {
			counted[pick.Position] += 1 / pick.Chance / runs
		}
	}
	if slices.ContainsFunc(counted, func(c float64) bool { return math.Abs(c-1) > 0.07 }) {
		t.Errorf("the rows count for %.3f", counted)
	}
}

func TestALargerDrawHoldsASmallerOne(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		weights := slices.Repeat(rapid.SliceOfN(rapid.Float64Range(0.2, 50), 1, 30).Draw(t, "weights"), rapid.IntRange(1, 90).Draw(t, "times"))
		size, seed := rapid.IntRange(1, 60).Draw(t, "size"), rapid.Uint64().Draw(t, "seed")
		small, large := picked(weights, size, seed), picked(weights, 2*size, seed)
		for _, pick := range small {
			if !slices.ContainsFunc(large, func(p Pick) bool { return p.Position == pick.Position && p.Chance >= pick.Chance }) || len(small) != min(size, len(weights)) {
				t.Fatalf("%v is not within %v", small, large)
			}
		}
	})
}

func TestFactorInvertsTheChiSquare(t *testing.T) {
	// The mean of 50 squared normals has the relative variance 2/50, and the table's 5% point is 34.764.
	if got, want := Factor(2.0/50, 0.95), 50/34.764; math.Abs(got/want-1) > 1e-3 {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAllRoundsTogetherRiskNoMoreThanOne(t *testing.T) {
	var risk float64
	for round := 1; round <= 20; round++ {
		risk += 1 - Confidence(0.95, round)
	}
	if math.Abs(risk-0.05) > 1e-9 {
		t.Errorf("the risks add up to %v", risk)
	}
}
