package tds

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

func chebyshevOf(degree int) func([]float64) float64 {
	return func(x []float64) float64 { return math.Cos(float64(degree) * math.Acos(x[0])) }
}

func fitted(t interface{ Fatal(...any) }, s Sample, degree int, b float64) (mse, gap float64) {
	h, gap, err := FitPolynomial(s, degree, b, math.Inf(1))
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range h.Coefficients {
		if !(math.Abs(c) <= b) {
			t.Fatal("a coefficient is ", c, ", against ", b)
		}
	}
	return math.Pow(must(h.Loss(s)), 2), gap
}

func TestHighDegreesAreSolved(t *testing.T) {
	shifted := func(x []float64) float64 { return chebyshevOf(24)([]float64{2*x[0] - 1}) }
	for name, c := range map[string]struct {
		rows   Distribution
		degree int
		b      float64
	}{
		"T₂₄ on [−1, 1]":       {Cube(1).Labelled(chebyshevOf(24), 0), 24, 1e100},
		"T₂₄ in a snug box":    {Cube(1).Labelled(chebyshevOf(24), 0), 24, 3e8},
		"T₁₀ on [0, 1]":        {Cube(1).Scaled(0.5).Moved(0.5).Labelled(chebyshevOf(10), 0), 10, 1e100},
		"T₂₄(2x−1) on [0, 1]":  {Cube(1).Scaled(0.5).Moved(0.5).Labelled(shifted, 0), 24, 1e100},
		"T₁₆ among two inputs": {Cube(2).Labelled(chebyshevOf(16), 0), 16, 1e100},
	} {
		if mse, gap := fitted(t, must(c.rows.Draw(2000, 1)), c.degree, c.b); mse > 1e-12 || gap < mse*(1-1e-9) || gap > 1e-9 {
			t.Errorf("%s: the least error is 0, and the fit has %v with a gap of %v", name, mse, gap)
		}
	}
}

// A bound of "the whole error" would always be true, so these must be tight too.
func TestTheSolversGapIsSmallOnHardFits(t *testing.T) {
	signs := Cube(3).Changed(func(_ *rand.Rand, x []float64) { x[0], x[1] = math.Copysign(1, x[0]), 7 })
	for name, c := range map[string]struct {
		rows   Distribution
		degree int
		b      float64
	}{
		"the box binds at degree 24": {Cube(1).Labelled(chebyshevOf(24), 0.1), 24, 1e6},
		"noise on [0, 1]":            {Cube(1).Scaled(0.5).Moved(0.5).Labelled(teacher, 0.1), 24, 1e100},
		"noise on [0, 1], in a box":  {Cube(1).Scaled(0.5).Moved(0.5).Labelled(teacher, 0.1), 24, 1e6},
		"Gaussian rows":              {Gaussian(1).Labelled(teacher, 0.1), 16, 1e100},
		"a sign and a constant":      {signs.Labelled(teacher, 0.1), 4, math.Inf(1)},
		"rows on a line":             {onLine(disc()), 5, 100},
	} {
		if mse, gap := fitted(t, must(c.rows.Draw(2000, 1)), c.degree, c.b); gap > 1e-3*mse {
			t.Errorf("%s: an error of %v, with a gap of %v", name, mse, gap)
		}
	}
}

// leastError is the least mean squared error of any polynomial, by Gram–Schmidt in
// 600 bits.
func leastError(s Sample, degree int) float64 {
	number := func(v float64) *big.Float { return new(big.Float).SetPrec(600).SetFloat64(v) }
	dot := func(a, b []*big.Float) *big.Float {
		sum, term := number(0), number(0)
		for i := range a {
			sum.Add(sum, term.Mul(a[i], b[i]))
		}
		return sum
	}
	var basis [][]*big.Float
	monomials := must(kernel.NewMonomials(s.Inputs(), degree))
	for j := 0; ; j++ {
		column := make([]*big.Float, s.Len())
		for i := range column {
			if column[i] = number(s.Y[i]); j < monomials.Len() {
				column[i] = number(1)
				for _, input := range monomials.Factors(j) {
					column[i].Mul(column[i], number(s.X.At(i, input)))
				}
			}
		}
		noise := number(1e-250)
		noise.Mul(noise, dot(column, column))
		for _, q := range basis {
			share, term := dot(q, column), number(0)
			for i := range column {
				column[i].Sub(column[i], term.Mul(share, q[i]))
			}
		}
		square := dot(column, column)
		if j == monomials.Len() {
			sum, _ := square.Float64()
			return sum / float64(s.Len())
		}
		if square.Cmp(noise) > 0 {
			square.Sqrt(square)
			for i := range column {
				column[i].Quo(column[i], square)
			}
			basis = append(basis, column)
		}
	}
}

func awkwardRows(t *rapid.T) (rows Distribution, degree int) {
	d := rapid.IntRange(1, 2).Draw(t, "inputs")
	rows = rapid.SampledFrom([]Distribution{
		Cube(d), Gaussian(d), Cube(d).Scaled(0.5).Moved(0.5), Cube(d).Moved(100), Cube(d).Scaled(1e-3), Cube(d).Spiked(0.03, 50),
		Cube(d).Changed(func(_ *rand.Rand, x []float64) { x[d-1] = x[0] / 3 }),
		Cube(d).Changed(func(_ *rand.Rand, x []float64) { x[0] = math.Round(2 * x[0]) }),
	}).Draw(t, "rows")
	return rows, rapid.IntRange(0, []int{26, 6}[d-1]).Draw(t, "degree")
}

func TestTheSolversGapBoundsTheExactOptimum(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		rows, degree := awkwardRows(t)
		s := must(rows.Labelled(teacher, 0.3).Draw(rapid.IntRange(1, 60).Draw(t, "n"), rapid.Uint64().Draw(t, "seed")))
		if mse, gap := fitted(t, s, degree, math.Inf(1)); mse-gap > leastError(s, degree)+1e-15*mse {
			t.Fatalf("error %v and gap %v, but a polynomial reaches %v", mse, gap, leastError(s, degree))
		}
	})
}

// Labels are a polynomial of the box plus noise, so the noise bounds the optimum.
// So does any fit in a smaller box.
func TestNoPolynomialInTheBoxBeatsTheGap(t *testing.T) {
	proptest.Check(t, func(t *rapid.T) {
		rows, degree := awkwardRows(t)
		b, seed := math.Pow(10, rapid.Float64Range(-2, 12).Draw(t, "log B")), rapid.Uint64().Draw(t, "seed")
		s, rng := must(rows.Draw(80, seed)), rand.New(rand.NewPCG(seed, 9))
		rival := &Hypothesis{M: math.Inf(1), inputs: s.Inputs(), features: must(kernel.NewMonomials(s.Inputs(), degree))}
		for range rival.features.Len() {
			rival.weights = append(rival.weights, Clip(b*rng.NormFloat64(), b))
		}
		s.Y = must(rival.Predict(s.X))
		noise := rapid.SampledFrom([]float64{0, 1e-6, 0.1}).Draw(t, "noise") * mat.Norm(mat.NewVecDense(80, s.Y), 2)
		for i := range s.Y {
			s.Y[i] += noise * rng.NormFloat64()
		}
		mse, gap := fitted(t, s, degree, b)
		smaller, _ := fitted(t, s, degree, 0.99*b)
		if least := min(math.Pow(must(rival.Loss(s)), 2), smaller); mse-gap > least+1e-15*mse {
			t.Fatalf("error %v and gap %v, but a polynomial reaches %v", mse, gap, least)
		}
	})
}
