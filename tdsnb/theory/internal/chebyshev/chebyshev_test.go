package chebyshev

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

func TestProductsAreCosinesAndExpandToTheSamePolynomial(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		d, degree := rapid.IntRange(1, 3).Draw(r, "inputs"), rapid.IntRange(0, 5).Draw(r, "degree")
		all, _ := kernel.NewMonomials(d, degree)
		some, _ := kernel.SomeMonomials(d, func(f []int) bool { return len(f) <= degree && (len(f) < 2 || f[1] != 0) })
		box, x, angles := make([]Interval, d), mat.NewDense(1, d, nil), make([]float64, d)
		for j := range box {
			box[j] = Interval{rapid.Float64Range(-1, 1).Draw(r, "centre"), rapid.Float64Range(0.5, 2).Draw(r, "reach")}
			angles[j] = rapid.Float64Range(0, math.Pi).Draw(r, "angle")
			x.Set(0, j, box[j].Centre+box[j].Reach*math.Cos(angles[j]))
		}
		products := NewProducts(some, box)
		values := kernel.Features(products, x).RawRowView(0)
		for i, got := range values {
			want := 1.0
			for j, angle := range angles {
				power := len(slices.DeleteFunc(some.Factors(i), func(input int) bool { return input != j }))
				want *= math.Cos(float64(power) * angle)
			}
			if math.Abs(got-want) > 1e-12 {
				r.Fatalf("the product for %v is %v, want %v", some.Factors(i), got, want)
			}
		}
		weights := rapid.SliceOfN(rapid.Float64Range(-1, 1), len(values), len(values)).Draw(r, "weights")
		got := floats.Dot(products.Expand(weights, all), kernel.Features(all, x).RawRowView(0))
		if want := floats.Dot(weights, values); math.Abs(got-want) > 1e-9 {
			r.Fatalf("the monomials sum to %v, and the products to %v", got, want)
		}
	})
}
