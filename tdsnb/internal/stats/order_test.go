package stats

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func compared(keys []float64) []int {
	order := dense.Range(len(keys))
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(keys[a], keys[b]) })
	return order
}

func TestOrderIsAStableSort(t *testing.T) {
	odd := rapid.SampledFrom([]float64{math.NaN(), math.Inf(1), math.Inf(-1), 0, math.Copysign(0, -1), 1, 1 + 1e-15})
	proptest.Check(t, func(t *rapid.T) {
		least := rapid.SampledFrom([]int{0, 200}).Draw(t, "least") // few keys are sorted another way
		keys := rapid.SliceOfN(rapid.OneOf(rapid.Float64(), rapid.Float64Range(1.7e9, 1.7e9+9), odd), least, -1).Draw(t, "keys")
		if got, want := Order(keys), compared(keys); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func BenchmarkOrder(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 1))
	keys := dense.Map(dense.Range(5000), func(int) float64 { return rng.NormFloat64() })
	for name, order := range map[string]func([]float64) []int{"radix": Order, "comparing": compared} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				order(keys)
			}
		})
	}
}
