package sample

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func rowsOf(values []float64) Rows {
	return Rows{mat.NewDense(len(values), 1, values), make([]Tag, len(values))}
}

// bothPasses samples parts of the given size alone, and merges them in random order.
func bothPasses(values []float64, size int, rng *rand.Rand) []float64 {
	pass := func(start func() *Sample) *Sample {
		var parts []*Sample
		for chunk := range slices.Chunk(values, size) {
			if len(parts) == 0 || rng.IntN(2) == 0 {
				parts = append(parts, start())
			}
			parts[len(parts)-1].Add(rowsOf(chunk))
		}
		merged := start()
		for _, i := range rng.Perm(len(parts)) {
			merged.Merge(parts[i])
		}
		return merged
	}
	repeats := pass(func() *Sample { return First(1) }).Repeats()
	return pass(func() *Sample { return Second(1, repeats) }).Rows().X.RawMatrix().Data
}

// repeating has distinct rows above 0, and some rows below 0 that each have so many copies.
func repeating(distinct, repeated, copies int) (values []float64) {
	for i := range distinct {
		values = append(values, float64(i+1))
	}
	for i := range repeated * copies {
		values = append(values, -float64(i%repeated+1))
	}
	return values
}

func shareBelowZero(values []float64) float64 {
	return float64(len(dense.Where(len(values), func(i int) bool { return values[i] < 0 }))) / float64(len(values))
}

func TestRepeatedRowsHaveTheirShare(t *testing.T) {
	for _, c := range [][3]int{{50_000, 1, 9000}, {30_000, 1, 30_000}, {200_000, 40, 1000}, {100_000, 3000, 20}, {20_000, 10_000, 2}, {100, 1, 100_000}, {5000, 1, 300}} {
		values := repeating(c[0], c[1], c[2])
		drawn := bothPasses(values, 16384, rand.New(rand.NewPCG(1, 1)))
		want := shareBelowZero(values)
		if all, head := shareBelowZero(drawn), shareBelowZero(drawn[:1024]); len(drawn) != Size || math.Abs(all-want) > 0.025 || math.Abs(head-want) > 0.05 {
			t.Errorf("%v: the repeated rows are %.3f of the batch, %.3f of the %d drawn and %.3f of the first of those", c, want, all, len(drawn), head)
		}
	}
}

func TestASmallBatchIsGivenWhole(t *testing.T) {
	values := repeating(Size-600, 3, 200)
	s := First(1)
	s.Add(rowsOf(values))
	if drawn := s.Rows().X.RawMatrix().Data; !s.Whole() || !slices.Equal(slices.Sorted(slices.Values(drawn)), slices.Sorted(slices.Values(values))) {
		t.Errorf("%d rows are drawn, and they are not the batch's", len(drawn))
	}
}

func TestOrderAndChunksChangeNothing(t *testing.T) {
	values := repeating(Size+500, 20, 100)
	want := bothPasses(values, len(values), rand.New(rand.NewPCG(1, 1)))
	proptest.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 1))
		if got := bothPasses(dense.Pick(values, rng.Perm(len(values))), 2000+rng.IntN(4000), rng); !slices.Equal(got, want) {
			t.Fatal("the sample differs")
		}
	})
}
