package holdout

import (
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

func normalRows(n, d int, seed uint64) (x *mat.Dense, labels []float64) {
	rng := rand.New(rand.NewPCG(seed, 0))
	x = mat.NewDense(n, d, nil)
	x.Apply(func(_, _ int, _ float64) float64 { return rng.NormFloat64() }, x)
	for range n {
		labels = append(labels, rng.NormFloat64())
	}
	return x, labels
}

func TestDuplicatesAreFoundAndNotInvented(t *testing.T) {
	for _, d := range []int{1, 2, 5, 30} {
		x, labels := normalRows(1000, d, 1)
		if sets := len(Duplicates(x, labels, dense.Range(dense.Width(x)), 0)); sets < 1000 {
			t.Errorf("%d columns: 1,000 independent rows make %d sets", d, sets)
		}
	}
	x, labels := normalRows(1000, 6, 1)
	centres, _ := normalRows(200, 6, 2)
	x.Apply(func(i, j int, v float64) float64 { return centres.At(i%200, j) + 0.02*v }, x)
	sets := Duplicates(x, labels, dense.Range(dense.Width(x)), 0)
	for _, set := range sets {
		for _, row := range set {
			if !slices.Contains(set, (row+200)%1000) {
				t.Fatalf("row %d is parted from a duplicate, in %v", row, set)
			}
		}
	}
	// Two groups that lie close by chance may be held out together, which is harmless.
	if len(sets) < 190 {
		t.Errorf("200 groups make only %d sets", len(sets))
	}
}

// Past some thousands of rows, only those of one cell are compared.
func TestNearDuplicatesAreFoundInALargeTable(t *testing.T) {
	const pairs = 10_000
	x, labels := normalRows(2*pairs, 6, 1)
	centres, _ := normalRows(pairs, 6, 2)
	x.Apply(func(i, j int, v float64) float64 { return centres.At(i%pairs, j) + 0.005*v }, x)
	sets, parted := Duplicates(x, labels, dense.Range(dense.Width(x)), 0), 0
	for _, set := range sets {
		parted += len(dense.Where(len(set), func(i int) bool { return !slices.Contains(set, (set[i]+pairs)%(2*pairs)) }))
	}
	if parted > pairs/100 || len(sets) < pairs*9/10 {
		t.Errorf("%d rows are parted from their duplicates, in %d sets", parted, len(sets))
	}
}
