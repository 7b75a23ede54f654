package approx

import (
	"io"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func ratioNear1(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got/want-1) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// The Chebyshev series of |z|, cut at an even degree ℓ, is 2/(π(ℓ+1)) at 0.
func TestReLUErrorHasItsClosedForm(t *testing.T) {
	for _, degree := range []int{0, 2, 10, 100, MaxDegree} {
		p := must(ActivationAtDegree(nets.ReLU(), 3, degree))
		want := 3 / (math.Pi * float64(degree+1))
		ratioNear1(t, "the value at 0", p.At(0), want, 2e-3)
		if degree > 0 {
			ratioNear1(t, "the error", p.Error, want, 2e-3)
		}
	}
	if got := must(Activation(nets.ReLU(), 1, 0.01)).Degree; got != 32 {
		t.Errorf("degree %d for ε = 0.01, want 32", got)
	}
}

// The sigmoid's poles at ±iπ make its error fall by e for every 1/asinh(π/R) degrees.
func TestSigmoidDegreeFollowsItsPoles(t *testing.T) {
	for _, radius := range []float64{4, 16, 64} {
		rough, fine := must(Activation(nets.Sigmoid(), radius, 1e-3)), must(Activation(nets.Sigmoid(), radius, 1e-9))
		ratioNear1(t, "degrees added", float64(fine.Degree-rough.Degree), math.Log(rough.Error/fine.Error)/math.Asinh(math.Pi/radius), 0.03)
		if limit := radius * math.Log(radius/1e-9); float64(fine.Degree) > limit {
			t.Errorf("degree %d is above Theorem C.18's %v", fine.Degree, limit)
		}
	}
}

func TestAPolynomialIsRecovered(t *testing.T) {
	want := []float64{1, -2, 0, 0.5}
	p := must(Activation(nets.Polynomial(want...), 3, 1e-9))
	if got := p.Coefficients(); !floats.EqualApprox(got, want, 1e-10) {
		t.Errorf("coefficients %v, want %v", got, want)
	}
	ratioNear1(t, "the squared norm", p.SquaredNorm().Float(), 5.25, 1e-10)
}

func TestBoundHoldsBetweenTheGridPoints(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		sigma, peaks := awkwardActivation(r)
		radius, degree := rapid.Float64Range(0.5, 10).Draw(r, "radius"), rapid.IntRange(0, 40).Draw(r, "degree")
		p := must(ActivationAtDegree(sigma, radius, degree))
		for _, z := range append(floats.Span(make([]float64, 7777), -radius, radius), peaks...) {
			if gap := math.Abs(p.At(z) - sigma.At(z)); math.Abs(z) <= radius && (gap > p.Bound || math.Abs(p.At(z)) > p.peak) {
				r.Fatalf("%v is %v at %v, a gap of %v, against a peak of %v", p, p.At(z), z, gap, p.peak)
			}
		}
		if p.Bound > 1.02*p.Error+2e-6*radius*sigma.Lipschitz(radius) {
			r.Fatalf("%v is loose: the error is %v", p, p.Error)
		}
		// Lemma C.4, whose hidden constant comes from T_ℓ's coefficients.
		if limit := 2*math.Log10(p.peak+p.Error) + float64(degree)*math.Log10(6); radius >= 1 && p.SquaredNorm().Log10 > limit+1e-9 {
			r.Fatalf("squared norm %v is above 10^%v", p.SquaredNorm(), limit)
		}
	})
}

// No polynomial is nearer than its first neglected Chebyshev coefficient, times π/4.
func TestRemaindersAreAboveTheSeries(t *testing.T) {
	for _, sigma := range []nets.Activation{nets.Sigmoid(), nets.Tanh(), nets.Erf(3), nets.SmoothReLU(3), nets.Power(20)} {
		for _, radius := range []float64{0.3, 2, 30} {
			series := must(newGrid(sigma.At, radius, 200)).series
			for degree, next := range series[1:] {
				if rest := sigma.Remainder(radius, degree); rest < math.Pi/4*math.Abs(next)-1e-14*floats.Norm(series, 1) || math.IsInf(rest, 1) {
					t.Fatalf("%v on ±%v: a remainder of %v at degree %d, and the next coefficient is %v", sigma, radius, rest, degree, next)
				}
			}
		}
	}
}

func TestResultsCanBeDrawn(t *testing.T) {
	network := must(nets.SigmoidLayer(3, 2, 2).Random(1))
	for _, result := range []chart.Plottable{
		must(Activation(nets.ReLU(), 1, 0.1)), must(Layerwise(network, 1, 0.1)), must(Uniform(must(network.Junta()), 1, 0.1)),
	} {
		if err := chart.WritePage(io.Discard, "", chart.Section{Figures: result.Figures()}); err != nil {
			t.Error(err)
		}
	}
}

func TestBadRequestsSayWhy(t *testing.T) {
	relu, goal := must(nets.SingleReLU(2).Random(1)), Goal{Epsilon: 0.1}
	wide, squares := must(must(nets.LipschitzNets(nets.ReLU(), 50, 50, 2, 9).Random(1)).Junta()), nets.LipschitzNets(nets.Power(2), 2, 2, 3, 1)
	for want, err := range map[string]error{
		"ε is 0":                  errorOf(Activation(nets.ReLU(), 1, 0)),
		"the radius is NaN":       errorOf(Layerwise(relu, math.NaN(), 0.1)),
		"proves no error under":   errorOf(Activation(nets.Lipschitz("sine", math.Sin, 1), 1, 1e-9)),
		"C = 0.5":                 errorOf(PublishedKernel(nets.SingleReLU(2), Goal{Epsilon: 0.1, C: 0.5})),
		"no activation":           errorOf(Activation(nets.Activation{}, 1, 0.1)),
		"limit of degree 512":     errorOf(Activation(nets.ReLU(), 1, 1e-6)),
		"the activation is +Inf":  errorOf(ActivationAtDegree(nets.Power(64), 1e10, 2)),
		"the degree is -1":        errorOf(ActivationAtDegree(nets.ReLU(), 1, -1)),
		"no network":              errorOf(Layerwise(nil, 1, 0.1)),
		"layer 1 has biases":      errorOf(Layerwise(must(relu.WithBiases([]float64{1}, nil)), 1, 0.1)),
		"differ in their activat": errorOf(Layerwise(must(relu.WithActivations(nets.ReLU(), nets.Tanh())), 1, 0.1)),
		"no junta":                errorOf(Uniform(nil, 1, 0.1)),
		"limit in 50 directions":  errorOf(Uniform(wide, 1, 1e-3)),
		"must be from 0 to 1":     errorOf(UniformAtDegree(wide, 1, 2)),
		"ε = -1":                  errorOf(PublishedKernel(nets.SingleReLU(2), Goal{Epsilon: -1})),
		"Radius = 0.5":            errorOf(ConstructedKernel(nets.SingleReLU(2), Goal{Epsilon: 0.1, Radius: 0.5})),
		"γ = 2":                   errorOf(PublishedMoments(nets.SingleReLU(2), Goal{Epsilon: 0.1, Gamma: 2})),
		"0 inputs":                errorOf(PublishedMoments(nets.Class{}, goal)),
		"no row of Table 1":       errorOf(PublishedKernel(squares, goal)),
		"cannot be carried":       errorOf(ConstructedKernel(squares, goal)),
		"the published degree is": errorOf(PublishedMoments(nets.SigmoidNets(5, 5, 6, 9), goal)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}
