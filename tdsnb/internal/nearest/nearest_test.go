package nearest

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func TestSearchesAgreeWithBruteForce(t *testing.T) {
	shapes := []func(z float64) float64{
		func(z float64) float64 { return z },
		math.Exp,
		math.Round,
		func(z float64) float64 { return math.Floor(math.Abs(z) / 2.5) }, // a rare flag
		func(float64) float64 { return 1 },
	}
	proptest.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 2))
		columns := rapid.SliceOfN(rapid.IntRange(0, len(shapes)-1), 1, 4).Draw(t, "columns")
		n, unitCount, enough := 1+rng.IntN(8*leafPoints), rapid.SampledFrom([]int{1, 3, 1000}).Draw(t, "units"), rapid.SampledFrom([]float64{0, 0.05}).Draw(t, "enough")
		points, x := mat.NewDense(n, len(columns), nil), mat.NewDense(100, len(columns), nil)
		points.Apply(func(_, j int, _ float64) float64 { return shapes[columns[j]](rng.NormFloat64()) }, points)
		x.Apply(func(_, _ int, _ float64) float64 { return 2 * rng.NormFloat64() }, x)
		units := dense.Map(dense.Range(n), func(int) int { return rng.IntN(unitCount) })
		squared := func(row []float64, point int) float64 {
			distance := floats.Distance(row, points.RawRowView(point), 2)
			return distance * distance
		}
		bruteForce := func(row []float64, barred int) float64 {
			best := math.Inf(1)
			for point, unit := range units {
				if unit != barred {
					best = min(best, squared(row, point))
				}
			}
			return best
		}
		tree, which := NewTree(points), New(points).Which(x)
		for i, got := range tree.Closest(x, enough) {
			if want := bruteForce(x.RawRowView(i), -1); got < want-1e-12 || got > max(want, enough)+1e-12 || squared(x.RawRowView(i), which[i]) > want+1e-12 {
				t.Fatalf("row %d: closest = %v, at point %d, want %v", i, got, which[i], want)
			}
		}
		others := tree.ClosestOutside(points, units)
		for i := range n {
			if want := bruteForce(points.RawRowView(i), units[i]); others[i] != want && !(math.Abs(others[i]-want) < 1e-12) {
				t.Fatalf("point %d: closest of another unit = %v, want %v", i, others[i], want)
			}
		}
	})
}

func TestRegionsHoldEachRowOnceAndAreCompact(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		rng := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 3))
		n, most := rapid.IntRange(1, 500).Draw(t, "rows"), rapid.IntRange(1, 100).Draw(t, "most")
		places := rng.Perm(n) // on a line, where a region is a run of them
		points := mat.NewDense(n, 1, dense.Map(places, func(place int) float64 { return float64(place) }))
		regions := Regions(points, most, rng)
		if rows := slices.Sorted(slices.Values(slices.Concat(regions...))); !slices.Equal(rows, dense.Range(n)) {
			t.Fatal(regions)
		}
		for _, region := range regions {
			if run := dense.Pick(places, region); len(region) > most || !slices.IsSorted(region) || slices.Max(run)-slices.Min(run) >= len(run) {
				t.Fatalf("rows %v lie at %v", region, run)
			}
		}
	})
}
