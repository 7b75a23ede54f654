package tds

import (
	"math"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/kernel"
)

func TestKernelSizesMatchPlainArithmetic(t *testing.T) {
	s := must(KernelParameters{Kernel: kernel.Multinomial{Degree: 2}, Epsilon: 0.5, Delta: 0.1, R: 2, M: 3, B: Number(5), C: 1.5, Constant: 7}.Published())
	const a = 1 + 4 + 16
	m, slack := 7*math.Pow(a*5*3, 4)/0.0625*math.Log(10), 0.25/(50*a*5)
	near(t, "A", s.A.Float(), a, 1e-12)
	near(t, "m", s.Reference.Float(), m, 1e-12)
	near(t, "N", s.Verification.Float(), 7*m*m*a*5*1.5/0.0625*math.Pow(6*math.Log(40), 9), 1e-12)
	near(t, "slack", s.Slack.Float(), slack, 1e-12)
	near(t, "Lemma 3.8", s.Concentration.Float(), 64*1.5*4*m*m*16/(slack*slack)*math.Pow(6*math.Log2(80), 9), 1e-12)
}

func TestThePublishedNFallsBehindLemma38(t *testing.T) {
	shortfall := func(logB float64) float64 {
		p := kernelParameters()
		p.B = Big{logB}
		s := must(p.Published())
		return s.Concentration.Log10 - s.Verification.Log10
	}
	near(t, "decades lost as B grows by 1,000 of them", shortfall(1001)-shortfall(1), 1000, 1e-9)
}

func TestKernelBoundIsTheDiagonalAtTheRadius(t *testing.T) {
	for _, k := range []kernel.Kernel{kernel.Multinomial{Degree: 7}, &kernel.Composed{Degrees: []int{3, 2, 4}}, kernel.Gaussian{}} {
		for _, radius := range []float64{1, 1.0001, 3} {
			bound, _ := polynomialBound(k, radius)
			near(t, "A", bound.Float(), k.At([]float64{radius}, []float64{radius}), 1e-10)
		}
	}
	bound, degree := polynomialBound(kernel.Composed{Degrees: []int{100, 100}}, 1000)
	near(t, "log A past a float64", bound.Log10, 60_000, 1e-8)
	near(t, "degree", degree, 10_000, 0)
}

func TestMomentSizesMatchPlainArithmetic(t *testing.T) {
	s := must(MomentParameters{Epsilon: 0.55, Delta: 0.2, Degree: 2, K: 1, Sup: 3, M: 1}.Published(2))
	// ε′ = δ′ = 0.05, and t = ⌈2·ln 40⌉ = 8.
	if s.T != 8 || s.MomentDegree != 16 {
		t.Fatalf("t = %d, degree %d", s.T, s.MomentDegree)
	}
	b := 3 * math.Pow(6, 6)
	delta := 0.0025 / (4 * b * b * math.Pow(2, 32))
	near(t, "moments", s.Moments.Float(), 153, 1e-12)
	near(t, "B", s.B.Float(), b, 1e-12)
	near(t, "Δ", s.Tolerance.Float(), delta, 1e-12)
	near(t, "rows", s.Samples.Float(), math.Pow(2, 32)*math.Pow(8, 65)*math.Pow(math.Log(800), 33)/(delta*delta), 1e-11)
}

func TestBigPrints(t *testing.T) {
	for want, b := range map[string]Big{
		"1": {}, "0": Number(0), "0.25": Number(0.25), "20000": Number(20_000), "5e+07": Number(5e7),
		"3.16e+500": {500.5}, "3.16e-501": {-500.5}, "1e+401": {400.99999}, "10^(2e+15)": {2e15},
	} {
		if got := b.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAlgorithm2NeedsItsRadius(t *testing.T) {
	p, s := momentParameters(), momentSettings()
	// t = 11, so Markov's inequality needs 2e·11·√2.
	for radius, want := range map[float64]string{0: "84.6, and R was not given (not met)", 84: "had 84 (not met)", 84.57: "had just under that (not met)", 85: "had 85 (met)"} {
		p.R = radius
		if got := named(must(MomentMatching(disc(), disc(), p, s)).Conditions, "radius").String(); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	p.Degree, p.Gamma, p.Tail = 1000, 0.5, 0.25
	near(t, "the tails' exponent", 0.25*math.Pow(must(p.Published(2)).Radius.Float()/2, 1.5), 2000*math.Log(4000)+4*math.Log(121)+math.Log(4), 1e-12)
}
