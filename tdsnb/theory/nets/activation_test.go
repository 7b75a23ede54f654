package nets

import (
	"math"
	"math/cmplx"
	"strings"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/integrate/quad"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func errorOf[T any](_ T, err error) error { return err }

func refuses(t *testing.T, cases map[string]error) {
	t.Helper()
	for want, err := range cases {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one with %q", err, want)
		}
	}
}

func sine() Activation {
	return Series("sine", func(j int) float64 { return []float64{0, 1, 0, -1}[j%4] / math.Gamma(float64(j+1)) })
}

func TestSlopesAndLipschitzConstantsAgreeWithValues(t *testing.T) {
	all := []Activation{
		ReLU(), ShiftedReLU(0.3), LeakyReLU(0.1), LeakyReLU(-1), Sigmoid(), Sigmoid().Centred(), Tanh(), Erf(1.5),
		SmoothReLU(2), Identity(), Power(3), Polynomial(1, -2, 0, 0.5), sine(), Lipschitz("cosine", math.Cos, 1),
	}
	proptest.Check(t, func(r *rapid.T) {
		z := rapid.Float64Range(-3, 3).Draw(r, "z")
		if math.Abs(z) < 1e-3 || math.Abs(z-0.3) < 1e-3 {
			z = 1
		}
		for _, a := range all {
			slope := fd.Derivative(a.At, z, &fd.Settings{Formula: fd.Central})
			near(t, a.String()+" slope", a.slope(z), slope, 1e-6)
			if limit := a.Lipschitz(math.Abs(z)); math.Abs(slope) > limit+1e-6 {
				r.Fatalf("%v has slope %v at %v, above its constant %v", a, slope, z, limit)
			}
		}
	})
}

func TestSmoothReLUIsItsIntegral(t *testing.T) {
	for _, z := range []float64{-2, -0.1, 0, 0.7, 5} {
		integral := quad.Fixed(func(s float64) float64 { return math.Erf(1.5 * s) }, 0, math.Abs(z), 60, nil, 0)
		near(t, "smoothed ReLU", SmoothReLU(1.5).At(z), (z+integral)/2, 1e-12)
	}
}

// The Taylor coefficients come from Cauchy's integral, on a circle of radius 1.2.
func TestMajorantsAgainstTheirSeries(t *testing.T) {
	const z, circle, points = 0.8, 1.2, 256
	along := func(f func(complex128) complex128) func(complex128) complex128 { // ∫ f from 0 to w
		return func(w complex128) complex128 {
			part := func(take func(complex128) float64) float64 {
				return quad.Fixed(func(s float64) float64 { return take(w * f(complex(s, 0)*w)) }, 0, 1, 24, nil, 0)
			}
			return complex(part(func(c complex128) float64 { return real(c) }), part(func(c complex128) float64 { return imag(c) }))
		}
	}
	erf := along(func(w complex128) complex128 { return 2 * 1.5 / math.SqrtPi * cmplx.Exp(-1.5*1.5*w*w) })
	for _, c := range []struct {
		activation Activation
		extension  func(complex128) complex128
	}{
		{Tanh(), cmplx.Tanh},
		{Sigmoid().Centred(), func(w complex128) complex128 { return 1 / (1 + cmplx.Exp(-w)) }},
		{Erf(1.5), erf},
		{SmoothReLU(1.5), func(w complex128) complex128 { return (w + along(erf)(w)) / 2 }},
		{Polynomial(7, -2, 0, 0.5), func(w complex128) complex128 { return 7 - 2*w + w*w*w/2 }},
		{sine(), cmplx.Sin},
	} {
		coefficients := make([]complex128, 50)
		for k := range points {
			w := cmplx.Rect(circle, 2*math.Pi*float64(k)/points)
			value := c.extension(w) / points
			for j := range coefficients {
				coefficients[j] += value
				value /= w
			}
		}
		want := 0.0
		for j := 1; j < len(coefficients); j++ {
			want += cmplx.Abs(coefficients[j]) * math.Pow(z, float64(j))
		}
		got, _ := c.activation.Majorant(z)
		near(t, c.activation.String(), got, want, 1e-9)
	}
}

func TestMajorantsKeepToExamples2And3(t *testing.T) {
	for _, z := range []float64{0.01, 1, 4} {
		const r = 2
		growth := math.Exp(r * r * z * z)
		if got, _ := Erf(r).Majorant(z); got > 2*r*z/math.SqrtPi*growth {
			t.Errorf("erf's majorant at %v is %v, above Example 2", z, got)
		}
		if got, _ := SmoothReLU(r).Majorant(z); got > z/2+r*z*z/math.SqrtPi*growth {
			t.Errorf("the smoothed ReLU's majorant at %v is %v, above Example 3", z, got)
		}
	}
}

func TestMajorantIsInfiniteWhereTheSeriesDiverges(t *testing.T) {
	geometric := Series("z/(1-z)", func(j int) float64 { return float64(min(j, 1)) })
	inside, _ := geometric.Majorant(0.5)
	near(t, "the geometric series", inside, 1, 1e-12)
	for z, a := range map[float64]Activation{1: geometric, 1.6: Tanh(), 3.2: Sigmoid(), 1e200: Erf(1), 40: SmoothReLU(1)} {
		if got, ok := a.Majorant(z); !ok || !math.IsInf(got, 1) {
			t.Errorf("%v at %v: got %v, %v; want +Inf", a, z, got, ok)
		}
	}
	if _, ok := ReLU().Majorant(1); ok {
		t.Error("the ReLU has no power series")
	}
}

func TestKinks(t *testing.T) {
	for _, c := range []struct {
		activation Activation
		want       float64
	}{
		{ReLU(), 1}, {LeakyReLU(0.25), 0.75}, {LeakyReLU(-1), 2}, {ShiftedReLU(0.1), 0}, {Tanh(), 0},
		{Lipschitz("cosine", math.Cos, 1), 0},
		{Lipschitz("−|sin|", func(z float64) float64 { return -math.Abs(math.Sin(z)) }, 1), 2 * math.Sin(1)},
	} {
		near(t, c.activation.String(), c.activation.Kink(), c.want, 1e-12)
	}
}

func TestBadActivationsSayWhy(t *testing.T) {
	refuses(t, map[string]error{
		"no activation":       Activation{}.Centred().Err(),
		"threshold":           ShiftedReLU(-1).Err(),
		"leak":                LeakyReLU(math.NaN()).Err(),
		"scale of erf":        Erf(0).Err(),
		"sharpness":           SmoothReLU(math.Inf(1)).Err(),
		"power":               Power(0).Err(),
		"not be constant":     Polynomial(3, 0).Err(),
		"coefficient 1":       Series("holed", func(j int) float64 { return 1 / float64(j-1) }).Err(),
		"not 0.5-Lipschitz":   Lipschitz("sine", math.Sin, 0.5).Err(),
		"needs a function an": Lipschitz("none", nil, 1).Err(),
	})
}
