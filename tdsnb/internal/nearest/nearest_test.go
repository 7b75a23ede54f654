package nearest

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestSearchesAgreeWithBruteForce(t *testing.T) {
	const n, enough = 700, 0.05
	rng := rand.New(rand.NewPCG(1, 2))
	points, x := mat.NewDense(n, 3, nil), mat.NewDense(n, 3, nil)
	for _, m := range []*mat.Dense{points, x} {
		m.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, m)
	}
	bruteForce := func(row []float64, skip int) float64 {
		best := math.Inf(1)
		for j := range n {
			if j != skip {
				best = min(best, math.Pow(floats.Distance(row, points.RawRowView(j), 2), 2))
			}
		}
		return best
	}
	index := New(points)
	closest := index.Closest(x, enough)
	others := index.ClosestOutside(points, func(row int) []int { return []int{row} })
	for i := range n {
		if want := bruteForce(x.RawRowView(i), -1); closest[i] < want-1e-12 || closest[i] > max(want, enough)+1e-12 {
			t.Fatalf("row %d: closest = %v, want %v", i, closest[i], want)
		}
		if want := bruteForce(points.RawRowView(i), i); math.Abs(others[i]-want) > 1e-12 {
			t.Fatalf("point %d: closest other = %v, want %v", i, others[i], want)
		}
	}
}
