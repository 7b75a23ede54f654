package capacity

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

func basis(n int) *mat.Dense {
	return mat.DenseCopyOf(mat.NewDiagDense(n, slices.Repeat([]float64{1}, n)))
}

func within3Errors(t *testing.T, what string, e Estimate, want float64) {
	t.Helper()
	if !(math.Abs(e.Mean-want) <= 3*e.StandardError+1e-5*want) || e.StandardError > want/20 {
		t.Errorf("%s: %v, want %v", what, e, want)
	}
}

// A linear class has complexity b·B·𝔼‖Σ sᵢxᵢ‖/m, here summed over every set of signs.
func TestLinearClassMatchesItsClosedForm(t *testing.T) {
	const m = 10
	x, want := gaussianRows(m, 3), 0.0
	for _, bits := range combin.Cartesian(slices.Repeat([]int{2}, m)) {
		sum := make([]float64, 3)
		for i, bit := range bits {
			floats.AddScaled(sum, float64(2*bit-1), x.RawRowView(i))
		}
		want += 2 * 3 * floats.Norm(sum, 2) / m / (1 << m)
	}
	for name, c := range map[string]Class{"spectral": {Spectral: 3}, "Frobenius": {Frobenius: 3}, "deep": {Spectral: math.Sqrt(3), Depth: 3}} {
		c.Activation, c.Width, c.Output, c.Inputs, c.Radius = nets.Identity(), 4, 2, 3, nets.Radius(x)
		within3Errors(t, name, must(c.Rademacher(x, Search{Draws: 300, Starts: 1})), want)
		c.Inputs, c.Radius = 16, 1
		within3Errors(t, name+" on orthogonal points", must(c.Rademacher(basis(16), Search{Draws: 4})), 2*3/4.0)
	}
}

// On orthonormal points, the best ReLU network under a Frobenius limit is one
// unit that covers the commoner sign.
func TestWidthMattersOnlyUnderASpectralLimit(t *testing.T) {
	const m = 32
	level := 0.0
	for k := range m + 1 {
		level += float64(combin.Binomial(m, k)) / (1 << m) * math.Sqrt(float64(max(k, m-k))) / m
	}
	before := 0.0
	for _, width := range []int{2, 8, 32} {
		c := Class{Activation: nets.ReLU(), Inputs: m, Width: width, Output: 1, Frobenius: 1, Radius: 1}
		within3Errors(t, "Frobenius", must(c.Rademacher(basis(m), Search{Draws: 24})), level)
		c.Spectral, c.Frobenius = 1, 0
		grown := must(c.Rademacher(basis(m), Search{Draws: 4, Steps: 20})).Mean
		if grown < 1.3*before {
			t.Errorf("width %d has capacity %v, after %v", width, grown, before)
		}
		before = grown
	}
}

func TestNoExplicitUpperBoundIsExceeded(t *testing.T) {
	const m = 12
	sphere := gaussianRows(m, m)
	for i := range m {
		floats.Scale(1/floats.Norm(sphere.RawRowView(i), 2), sphere.RawRowView(i))
	}
	windows, blocks := must(nets.Slide(nets.Axis{Size: m, Window: 3})), must(nets.Slide(nets.Axis{Size: m, Window: 3, Stride: 3}))
	for _, c := range []Class{
		{Activation: nets.Power(2), Width: m}, {Activation: nets.Power(2), Width: 6, Depth: 3}, {Activation: nets.Erf(0.5), Width: m},
		{Activation: nets.SmoothReLU(1), Width: m}, {Activation: nets.Polynomial(0, 1, -1), Width: 20}, {Activation: nets.Sigmoid().Centred(), Width: 3},
		{Activation: nets.ReLU(), Patches: windows}, {Activation: nets.LeakyReLU(-1), Patches: blocks}, {Activation: nets.Identity(), Patches: blocks, Pooling: nets.AveragePooling},
	} {
		c.Inputs, c.Output, c.Spectral, c.Radius = m, 2, 1.2, 1
		bound := must(c.Epsilon(m)).Explicit
		for _, x := range []*mat.Dense{basis(m), sphere} {
			// The estimate must also be of the bound's order, or this would show nothing.
			if e := must(c.Rademacher(x, Search{Draws: 8})); e.Mean-3*e.StandardError > bound.Epsilon*(1+slack) || e.Mean < bound.Epsilon/8 {
				t.Errorf("%v\nmeasured %v, against %+v", c, e, bound)
			}
		}
	}
}

// One unit for each point gives every point its sign, times B², which meets Theorem 4.
func TestSquaresReachTheorem4(t *testing.T) {
	c := Class{Activation: nets.Power(2), Inputs: 9, Width: 9, Output: 1, Spectral: 2, Radius: 1}
	agree(t, "the estimate", must(c.Rademacher(basis(9), Search{Draws: 4})).Mean, must(c.Epsilon(9)).Bound("Theorem 4").Epsilon, 1e-4)
}

// A shattered set has complexity at least its margin.
func TestMaxPoolingReachesItsShatteredMargin(t *testing.T) {
	s := must(ShatterTheorem8(tensorClass(2, 2)))
	if e := must(s.Class.Rademacher(s.Points, Search{Draws: 100})); e.Mean+3*e.StandardError < s.Margin || e.Mean > 2.25 {
		t.Errorf("measured %v, where the margin is %v", e, s.Margin)
	}
}

func TestClimbAgainstFiniteDifferences(t *testing.T) {
	x, random := gaussianRows(6, 10), rand.New(rand.NewPCG(1, 1))
	signs, deep := randomSigns(random, 6, 1), plain(nets.Tanh(), func(c *Class) { c.Inputs, c.Width, c.Depth = 10, 3, 3 })
	for _, land := range []landscape{
		layers{must(deep.settled()), x, signs}, filter{must(eight(nets.NoPooling).settled()), x, signs}, filter{must(eight(nets.MaxPooling).settled()), x, signs},
	} {
		weights := land.start(random, 2)
		_, gradient, _ := land.climb(weights)
		for layer, w := range weights {
			rows, columns := w.Dims()
			want := fd.Gradient(nil, func(values []float64) float64 {
				moved := slices.Clone(weights)
				moved[layer] = mat.NewDense(rows, columns, values)
				height, _, _ := land.climb(moved)
				return height
			}, w.RawMatrix().Data, &fd.Settings{Formula: fd.Central})
			if got := gradient[layer].RawMatrix().Data; !floats.EqualApprox(got, want, 1e-6) {
				t.Errorf("%T, layer %d: gradient %v, want %v", land, layer, got, want)
			}
		}
	}
}

// p is the projection of w on a convex set if it is inside, and w − p makes no
// acute angle with the way to any other member.
func TestProjectionIsTheNearestMember(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		size, limit := rapid.IntRange(1, 6), rapid.Float64Range(0.1, 4)
		land := layers{Class: Class{Spectral: limit.Draw(r, "spectral"), Frobenius: rapid.OneOf(rapid.Just(0.0), limit).Draw(r, "Frobenius")}}
		rows, columns, random := size.Draw(r, "n"), size.Draw(r, "d"), rand.New(rand.NewPCG(rapid.Uint64().Draw(r, "seed"), 0))
		w, other := randomMatrix(random, rows, columns, 1), randomMatrix(random, rows, columns, 1)
		p := mat.DenseCopyOf(w)
		if land.project(p) != nil || land.project(other) != nil {
			r.Fatal("no projection")
		}
		var svd mat.SVD
		svd.Factorize(p, mat.SVDNone)
		if spectral, frobenius := land.limits(); svd.Values(nil)[0] > spectral*(1+slack) || mat.Norm(p, 2) > frobenius*(1+slack) {
			r.Fatalf("singular values %v are outside the class", svd.Values(nil))
		}
		w.Sub(w, p)
		other.Sub(other, p)
		if angle := floats.Dot(w.RawMatrix().Data, other.RawMatrix().Data); angle > slack {
			r.Fatalf("a nearer member exists: %v", angle)
		}
	})
}

func TestEstimateIsTheSameOnAnyNumberOfCores(t *testing.T) {
	x := gaussianRows(20, 3)
	c := must(Of(must(must(nets.SigmoidLayer(3, 2, 2).Random(1)).WithBiases([]float64{1, 2}, nil)), x))
	want := must(c.Rademacher(x, Search{Draws: 6}))
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	if got := must(c.Rademacher(x, Search{Draws: 6})); !slices.Equal(got.Draws, want.Draws) {
		t.Errorf("got %v, then %v", want, got)
	}
}

func TestBadSearchesSayWhy(t *testing.T) {
	search := func(edit func(*Class), x *mat.Dense, s Search) error {
		return errorOf(plain(nets.Power(8), func(c *Class) { c.Inputs = 4; edit(c) }).Rademacher(x, s))
	}
	same, spike := func(*Class) {}, mat.NewDense(1, 10, append(make([]float64, 9), 1.2))
	failWith(t, map[string]error{
		"5 columns":                 search(same, basis(5), Search{}),
		"1 draws":                   search(same, basis(4), Search{Draws: 1}),
		"beyond the class's Radius": search(func(c *Class) { c.Radius = 0.5 }, basis(4), Search{}),
		"numbers at once":           search(func(c *Class) { c.Width = 1e8 }, basis(4), Search{}),
		"multiplications":           search(same, basis(4), Search{Steps: 1e9, Draws: 1e3}),
		"overflow":                  search(func(c *Class) { c.Spectral = 1e100 }, basis(4), Search{}),
		"class's PatchRadius":       errorOf(eight(nets.MaxPooling).Rademacher(spike, Search{})),
	})
}

func BenchmarkRademacher(b *testing.B) {
	c, x := Class{Activation: nets.ReLU(), Inputs: 64, Width: 64, Output: 1, Spectral: 1, Radius: 1}, basis(64)
	for b.Loop() {
		must(c.Rademacher(x, Search{Draws: 2}))
	}
}
