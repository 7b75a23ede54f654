package tds

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// At the optimum, K(y − Ka) = μ·Ka for a μ ≥ 0 that is 0 unless aᵀKa = B.
func TestFitKernelMeetsItsOptimalityConditions(t *testing.T) {
	kernels := []kernel.Kernel{kernel.Multinomial{Degree: 1}, kernel.Multinomial{Degree: 3},
		kernel.Composed{Degrees: []int{2, 2}}, kernel.Gaussian{}, kernel.Matern{}}
	slack, tight := 0, 0
	proptest.Check(t, func(t *rapid.T) {
		k, n := rapid.SampledFrom(kernels).Draw(t, "kernel"), rapid.IntRange(1, 60).Draw(t, "rows")
		b := math.Pow(10, rapid.Float64Range(-2, 3).Draw(t, "log B"))
		s := must(Ball(3).Labelled(teacher, 0.1).Draw(n, rapid.Uint64().Draw(t, "seed")))
		h := must(FitKernel(k, s, b, math.Inf(1)))

		gram := mat.NewDense(n, n, nil)
		gram.Apply(func(i, j int, _ float64) float64 { return k.At(s.X.RawRowView(i), s.X.RawRowView(j)) }, gram)
		a := mat.NewVecDense(n, h.Coefficients)
		var fitted, residual, pull mat.VecDense
		fitted.MulVec(gram, a)
		residual.SubVec(mat.NewVecDense(n, s.Y), &fitted)
		pull.MulVec(gram, &residual)
		norm, mu := mat.Dot(a, &fitted), mat.Dot(&pull, &fitted)/mat.Dot(&fitted, &fitted)
		if norm < b*(1-1e-6) {
			slack, mu = slack+1, 0
		} else {
			tight++
		}
		pull.AddScaledVec(&pull, -mu, &fitted)
		if norm > b*(1+1e-6) || mu < -1e-9 || pull.Norm(2) > 1e-6 {
			t.Fatalf("aᵀKa = %v against %v, μ = %v, gradient %v", norm, b, mu, pull.Norm(2))
		}
		if !floats.EqualApprox(must(h.Predict(s.X)), fitted.RawVector().Data, 1e-7) {
			t.Fatal("the predictions are not Ka")
		}
	})
	if slack < 5 || tight < 5 {
		t.Errorf("the constraint was slack %d times and tight %d: too few of one", slack, tight)
	}
}

// At the optimum, the gradient is 0 at each coefficient inside the box, and
// points inwards at each on its edge.
func TestFitPolynomialMeetsItsOptimalityConditions(t *testing.T) {
	edges := 0
	proptest.Check(t, func(t *rapid.T) {
		d, degree := rapid.IntRange(1, 3).Draw(t, "inputs"), rapid.IntRange(0, 4).Draw(t, "degree")
		n, b := rapid.IntRange(1, 200).Draw(t, "rows"), math.Pow(10, rapid.Float64Range(-2, 2).Draw(t, "log B"))
		s := must(Gaussian(d).Labelled(teacher, 0.1).Draw(n, rapid.Uint64().Draw(t, "seed")))
		h, gap, err := FitPolynomial(s, degree, b, 1)
		if err != nil || gap > 1e-6 {
			t.Fatalf("gap %v, error %v", gap, err)
		}
		phi := kernel.Features(must(kernel.NewMonomials(d, degree)), s.X)
		var residual, gradient mat.VecDense
		residual.MulVec(phi, mat.NewVecDense(len(h.Coefficients), h.Coefficients))
		residual.SubVec(&residual, mat.NewVecDense(n, s.Y))
		gradient.MulVec(phi.T(), &residual)
		for i, w := range h.Coefficients {
			g := gradient.AtVec(i) / float64(n)
			if math.Abs(w) > b || g*w+b*math.Abs(g) > 1e-6 {
				t.Fatalf("coefficient %d is %v against %v, with gradient %v", i, w, b, g)
			}
			if math.Abs(g) > 1e-3 {
				edges++
			}
		}
	})
	if edges < 20 {
		t.Errorf("only %d coefficients met the edge", edges)
	}
}

// On the corners of a square the features are orthonormal, so both solutions
// are projections of the free one, (0.5, 3, −4).
func TestConstrainedFitsOnAnOrthonormalDesign(t *testing.T) {
	s := Sample{X: mat.NewDense(4, 2, []float64{1, 1, 1, -1, -1, 1, -1, -1}), Y: []float64{-0.5, 7.5, -6.5, 1.5}}
	box, _, err := FitPolynomial(s, 1, 2, 3)
	if err != nil || !floats.EqualApprox(box.Coefficients, []float64{0.5, 2, -2}, 1e-7) {
		t.Errorf("in the box: %v, %v", box.Coefficients, err)
	}
	if got := must(box.Predict(s.X)); !floats.EqualApprox(got, []float64{0.5, 3, -3, 0.5}, 1e-7) {
		t.Errorf("clipped to ±3: %v", got)
	}
	ball := must(FitKernel(kernel.Multinomial{Degree: 1}, s, 25.25/4, 100))
	near(t, "half of the free fit", ball.At(1, -1), 3.75, 1e-8)
	near(t, "its loss", must(ball.Loss(s)), math.Sqrt(25.25)/2, 1e-8)
}

func TestFitsSurviveSingularDesigns(t *testing.T) {
	s := must(onLine(disc()).Draw(300, 1))
	for _, b := range []float64{0.9, 1e300, math.Inf(1)} {
		polynomial, _, err := FitPolynomial(s, 5, b, 1)
		if err != nil {
			t.Fatal(err)
		}
		for _, h := range []*Hypothesis{polynomial, must(FitKernel(kernel.Multinomial{Degree: 5}, s, 10*b, 1))} {
			if loss := must(h.Loss(s)); !(loss < 0.1) {
				t.Errorf("B = %v: loss %v", b, loss)
			}
		}
	}
}
