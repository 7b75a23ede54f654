package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/floats/scalar"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

// tuples is the explicit feature map of the multinomial kernel: the product of
// every ordered tuple of entries, up to a length.
func tuples(x []float64, degree int) []float64 {
	all, last := []float64{1}, []float64{1}
	for range degree {
		var next []float64
		for _, product := range last {
			for _, v := range x {
				next = append(next, product*v)
			}
		}
		all, last = append(all, next...), next
	}
	return all
}

func TestPolynomialKernelsMatchTheirFeatureMaps(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		vector := rapid.SliceOfN(rapid.Float64Range(-1, 1), 3, 3)
		x, z := vector.Draw(t, "x"), vector.Draw(t, "z")
		inner, outer := rapid.IntRange(0, 3).Draw(t, "inner"), rapid.IntRange(0, 2).Draw(t, "outer")
		px, pz := tuples(x, inner), tuples(z, inner)
		if got, want := (Multinomial{inner}).At(x, z), floats.Dot(px, pz); !scalar.EqualWithinAbsOrRel(got, want, 1e-10, 1e-10) {
			t.Fatalf("multinomial = %v, want %v", got, want)
		}
		got, want := Composed{[]int{inner, outer}}.At(x, z), floats.Dot(tuples(px, outer), tuples(pz, outer))
		if !scalar.EqualWithinAbsOrRel(got, want, 1e-10, 1e-10) {
			t.Fatalf("composed = %v, want %v", got, want)
		}
	})
}

func TestRadialKernelsAtKnownDistances(t *testing.T) {
	x, z := []float64{0, 0}, []float64{3, 4}
	if got := (Gaussian{5}).At(x, z); math.Abs(got-0.6065306597) > 1e-9 {
		t.Errorf("Gaussian one width apart = %v", got)
	}
	if got := (Matern{5}).At(x, z); math.Abs(got-0.4833577246) > 1e-9 {
		t.Errorf("Matérn one width apart = %v", got)
	}
}

func TestLandmarksAgreeWithTheKernel(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	draw := func(_, _ int, _ float64) float64 { return rng.NormFloat64() }
	x, z := mat.NewDense(300, 5, nil), mat.NewDense(17, 5, nil)
	x.Apply(draw, x)
	z.Apply(draw, z)
	for _, k := range []Kernel{Gaussian{}, Gaussian{2}, Matern{}, Matern{0.5}, Multinomial{3}, Composed{[]int{2, 2}}, Func(floats.Dot)} {
		got := Features(NewLandmarks(k, z), x)
		for i := range 300 {
			for j := range 17 {
				if want := k.At(x.RawRowView(i), z.RawRowView(j)); !scalar.EqualWithinAbsOrRel(got.At(i, j), want, 1e-10, 1e-10) {
					t.Fatalf("%#v at (%d, %d) = %v, want %v", k, i, j, got.At(i, j), want)
				}
			}
		}
	}
}

func TestMonomials(t *testing.T) {
	m, err := NewMonomials(2, 3)
	if err != nil {
		t.Fatal(err)
	}
	got := Features(m, mat.NewDense(1, 2, []float64{2, 3})).RawRowView(0)
	if want := []float64{1, 2, 3, 4, 6, 9, 8, 12, 18, 27}; !slices.Equal(got, want) {
		t.Errorf("monomials of (2, 3) = %v, want %v", got, want)
	}
	if got := m.Factors(7); !slices.Equal(got, []int{0, 0, 1}) {
		t.Errorf("factors of the 8th = %v", got)
	}
	if got := CountMonomials(10, 4); got != 1001 {
		t.Errorf("C(14, 4) = %v", got)
	}
	if _, err := NewMonomials(50, 10); err == nil {
		t.Error("75 billion monomials were not refused")
	}
}
