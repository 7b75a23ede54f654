package capacity

import (
	"io"
	"math"
	"strings"
	"testing"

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

func agree(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*math.Abs(want)) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func failWith(t *testing.T, cases map[string]error) {
	t.Helper()
	for part, err := range cases {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("want an error with %q, got %v", part, err)
		}
	}
}

// plain has b = 2, a spectral limit of 1 and b_x = 1.5, until it is edited.
func plain(sigma nets.Activation, edit func(*Class)) Class {
	c := Class{Activation: sigma, Inputs: 10000, Width: 16, Output: 2, Spectral: 1, Radius: 1.5}
	if edit != nil {
		edit(&c)
	}
	return c
}

// eight has 8 patches with an overlap of 3.
func eight(pooling nets.Pooling) Class {
	return Class{Activation: nets.ReLU(), Patches: must(nets.Slide(nets.Axis{Size: 10, Window: 3})), Pooling: pooling, Output: 2, Spectral: 3, Radius: 1.5, PatchRadius: 1}
}

func tensorClass(order, channels int) Class {
	return Class{Activation: nets.ReLU(), Patches: must(Theorem8Patches(order, channels)), Pooling: nets.MaxPooling, Spectral: 3, Radius: 1.5}
}

func frobenius3(c *Class) { c.Spectral, c.Frobenius = 0, 3 }

// Values with logarithms come from trying every m up to six million, and those of
// Theorem 4 from SciPy's erfi. The rest are by hand.
func TestEachTheoremAgainstIndependentValues(t *testing.T) {
	wide := func(c *Class) { c.Inputs, c.Width, c.Spectral, c.Frobenius = 16, 100, 0, 3 }
	for _, c := range []struct {
		theorem string
		class   Class
		rows    float64 // for ε = 0.5
		given   int
		epsilon float64 // for the given rows
	}{
		{"Theorem 1", plain(nets.LeakyReLU(0.5), nil), 144, 400, 0.3},
		{"Theorem 1", plain(nets.ReLU(), func(c *Class) { c.Frobenius, c.Constants.Theorem1 = 2, 0.25 }), 36, 100, 0.3},
		{"Theorem 2", plain(nets.ReLU(), frobenius3), 817952, 1000, 5.17494468454253},
		{"Theorem 2", plain(nets.Tanh(), func(c *Class) { c.Spectral = 0.75 }), 817952, 1000, 5.17494468454253},
		{"Theorem 2", plain(nets.Sigmoid().Centred(), func(c *Class) { frobenius3(c); c.Constants.Theorem2 = 16 }), 817952, 1000, 5.17494468454253},
		{"Theorem 3", plain(nets.ShiftedReLU(0.1), wide), 72, 100, 0.36},
		{"Corollary 1", plain(nets.ReLU(), wide), 72, 100, 0.36},
		{"Corollary 1", plain(nets.ReLU(), func(c *Class) { wide(c); c.Width = 3 }), 48, 48, 0.75},
		{"Theorem 4", plain(nets.Erf(1), nil), 337, 1000, 0.289963991146831},
		{"Theorem 4", plain(nets.SmoothReLU(1), nil), 52, 1000, 0.11347541629083538},
		{"Theorem 4", plain(nets.Polynomial(0, -1, 2), nil), 576, 900, 0.4},
		{"Theorem 5", plain(nets.Power(2), func(c *Class) { c.Depth, c.Spectral = 3, 2 }), 1296 * 1296, 10000, 6.48},
		{"Theorem 6", eight(nets.NoPooling), 1944, 600, 0.9},
		{"Theorem 6", eight(nets.AveragePooling), 61, 300, 0.225},
		{"Theorem 7", eight(nets.MaxPooling), 55994, 1000, 1.9645827417543855},
		{"Theorem 8", tensorClass(3, 30), 60, 26, 0.75},
		{"Theorem 8", tensorClass(3, 4), 12, 12, 1.125},
	} {
		forward, back := must(c.class.Rows(0.5)).Bound(c.theorem), must(c.class.Epsilon(c.given)).Bound(c.theorem)
		agree(t, c.theorem+" rows "+forward.Failed, forward.Rows, c.rows, 0)
		agree(t, c.theorem+" ε "+back.Failed, back.Epsilon, c.epsilon, 1e-12)
		if lower := strings.ContainsAny(c.theorem, "138"); lower != (forward.Kind == Lower) {
			t.Errorf("%s is marked %v", c.theorem, forward.Kind)
		}
		if open := strings.ContainsAny(c.theorem, "1237"); open != forward.UpToConstant {
			t.Errorf("%s has UpToConstant %v", c.theorem, forward.UpToConstant)
		}
	}
}

func TestFewRowsDoNotPassByAccident(t *testing.T) {
	logs := func(m float64) float64 { return 1 + math.Pow(math.Log(m), 3) }
	for square, want := range map[float64]float64{0.5: 1, 0.72: 22, 0.75: 32, 0.9: 70, 1.2: 156} {
		agree(t, "rows", enoughRows(square, logs), want, 0)
	}
	if b := must(eight(nets.MaxPooling).Epsilon(1)).Bound("Theorem 7"); b.Epsilon < 3 {
		t.Errorf("one row gives ε = %v, though outputs reach 3", b.Epsilon)
	}
}

func TestRowsAndEpsilonAreInverses(t *testing.T) {
	classes := []Class{plain(nets.ReLU(), nil), plain(nets.Power(2), nil), eight(nets.AveragePooling), tensorClass(3, 50), plain(nets.ReLU(), func(c *Class) { c.Inputs = 9 })}
	proptest.Check(t, func(r *rapid.T) {
		class, epsilon := rapid.SampledFrom(classes).Draw(r, "class"), rapid.Float64Range(0.01, 1).Draw(r, "ε")
		for _, b := range must(class.Rows(epsilon)).Bounds {
			if !b.Applies() {
				continue
			}
			at := func(rows float64) float64 { return must(class.Epsilon(int(rows))).Bound(b.Theorem).Epsilon }
			enough := b.Kind == Upper && at(b.Rows) <= epsilon*(1+1e-12) && (b.Rows == 1 || at(b.Rows-1) > epsilon)
			shattered := b.Kind == Lower && at(b.Rows) >= epsilon*(1-1e-12) && at(b.Rows+1) < epsilon
			if !enough && !shattered {
				r.Fatalf("%+v, but those rows give ε = %v", b, at(b.Rows))
			}
		}
	})
}

func TestFailedConditionsAreNamed(t *testing.T) {
	steep := nets.Lipschitz("2|z|", func(z float64) float64 { return 2 * math.Abs(z) }, 2)
	for _, c := range []struct {
		theorem, want string
		class         Class
		epsilon       float64
	}{
		{"Theorem 1", "a kink at 0", plain(nets.Tanh(), nil), 0.5},
		{"Theorem 1", "1-Lipschitz", plain(steep, nil), 0.5},
		{"Theorem 1", "an input for each of its 576 points, not 100", plain(nets.ReLU(), func(c *Class) { c.Inputs = 100 }), 0.5},
		{"Theorem 1", "more than 19.2 points, not 16", plain(nets.ReLU(), nil), 3},
		{"Theorem 1", "free weights", eight(nets.NoPooling), 0.5},
		{"Theorem 2", "σ(0) = 0, not 0.5", plain(nets.Sigmoid(), nil), 0.5},
		{"Theorem 2", "one hidden layer, not 2", plain(nets.ReLU(), func(c *Class) { c.Depth = 3 }), 0.5},
		{"Theorem 2", "a linear output", eight(nets.MaxPooling), 0.5},
		{"Theorem 2", "past 10³⁰⁸", plain(nets.ReLU(), nil), 1e-200},
		{"Theorem 3", "a ReLU with a threshold", plain(nets.ReLU(), nil), 0.5},
		{"Theorem 3", "a threshold of at most", plain(nets.ShiftedReLU(1), nil), 0.5},
		{"Corollary 1", "more than 10,000 points, not 600", plain(nets.ReLU(), nil), 0.5},
		{"Corollary 1", "at least 1e+06 inputs", plain(nets.ReLU(), func(c *Class) { c.Constants.Theorem3Threshold = 1000 }), 0.5},
		{"Theorem 4", "a power series", plain(nets.ReLU(), nil), 0.5},
		{"Theorem 4", "finite at B·b_x = 3", plain(nets.Tanh(), func(c *Class) { c.Spectral = 2 }), 0.5},
		{"Theorem 5", "the activation zᵏ", plain(nets.Erf(1), nil), 0.5},
		{"Theorem 5", "past 10³⁰⁸", plain(nets.Power(3), func(c *Class) { c.Depth = 9 }), 0.5},
		{"Theorem 6", "a convolution", plain(nets.ReLU(), nil), 0.5},
		{"Theorem 7", "pooling", eight(nets.NoPooling), 0.5},
		{"Theorem 8", "2×…×2 patches", eight(nets.MaxPooling), 0.5},
		{"Theorem 8", "ε of at most 2.25", tensorClass(8, 1), 4.5},
		{"Theorem 9", "not in the paper", tensorClass(1, 1), 0.5},
	} {
		if b := must(c.class.Rows(c.epsilon)).Bound(c.theorem); b.Applies() || b.Rows != 0 || !strings.Contains(b.Failed, c.want) {
			t.Errorf("got %+v, want a failure with %q", b, c.want)
		}
	}
}

func TestReportPicksTheTightestAndSaysWhy(t *testing.T) {
	for want, class := range map[string]Class{
		"By Theorem 6, 1,944 rows are enough for ε = 0.5. It is driven most by the spectral norm (3)": eight(nets.NoPooling),
		"open constant. It is driven most by the root of the width (4)":                               plain(nets.ReLU(), nil),
		"With no open constant, Theorem 4 gives":                                                      plain(nets.Erf(3), nil),
		"No upper bound":                                                                              plain(nets.Sigmoid(), nil),
	} {
		r := must(class.Rows(0.5))
		if !strings.Contains(r.Summary(), want) || !strings.Contains(r.String(), "Corollary 1") {
			t.Errorf("want %q in:\n%v", want, r)
		}
		for _, r := range []*Report{r, must(class.Epsilon(1))} {
			if err := chart.WritePage(io.Discard, "", chart.Section{Figures: r.Figures()}); err != nil {
				t.Error(err)
			}
		}
	}
}

func TestAnActivationsNameStaysText(t *testing.T) {
	html := must(must(plain(nets.Lipschitz("<script>", math.Sin, 1), nil).Rows(1)).html())
	if strings.Contains(html, "<script>") || !strings.Contains(html, "&lt;script&gt;") {
		t.Errorf("the name is not escaped in %s", html)
	}
}

func TestBadClassesSayWhy(t *testing.T) {
	edited := func(edit func(*Class)) error { return errorOf(plain(nets.ReLU(), edit).Rows(1)) }
	failWith(t, map[string]error{
		"ε is 0":                errorOf(plain(nets.ReLU(), nil).Rows(0)),
		"ε is -1":               errorOf(plain(nets.ReLU(), nil).Rows(-1)),
		"ε is NaN":              errorOf(plain(nets.ReLU(), nil).Rows(math.NaN())),
		"rows is 0":             errorOf(plain(nets.ReLU(), nil).Epsilon(0)),
		"no activation":         errorOf(Class{}.Rows(1)),
		"width 0":               edited(func(c *Class) { c.Width = 0 }),
		"no limit":              edited(func(c *Class) { c.Spectral = 0 }),
		"Frobenius is NaN":      edited(func(c *Class) { c.Frobenius = math.NaN() }),
		"Output is 0":           edited(func(c *Class) { c.Output = 0 }),
		"Radius is +Inf":        edited(func(c *Class) { c.Radius = math.Inf(1) }),
		"Constants is -1":       edited(func(c *Class) { c.Constants.Theorem7 = -1 }),
		"pooling needs Patches": edited(func(c *Class) { c.Pooling = nets.MaxPooling }),
		"8 units on 10 inputs":  edited(func(c *Class) { c.Patches = eight(0).Patches }),
	})
}
