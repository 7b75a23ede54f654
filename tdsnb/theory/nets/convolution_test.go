package nets

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func TestConvolutionByHand(t *testing.T) {
	patches, filter, x := must(Slide(Axis{Size: 5, Window: 3, Stride: 2})), []float64{1, 0, -1}, []float64{4, 0, 1, 2, 2}
	near(t, "linear", must(NewConvolution(Identity(), patches, filter, []float64{2, 1})).At(x), 2*3-1, 0)
	near(t, "max", must(NewPooled(ReLU(), patches, filter, MaxPooling)).At(x), 3, 0)
	average := must(NewPooled(ReLU(), patches, filter, AveragePooling))
	near(t, "average", average.At(x), 1.5, 0)
	near(t, "with biases", must(average.WithBiases(2, 10)).At(x), 13, 0)
	near(t, "patch radius", must(patches.Radius(mat.NewDense(1, 5, x))), math.Sqrt(17), 1e-15)
}

func TestOverlapIsWindowOverStrideRoundedUp(t *testing.T) {
	for want, axes := range map[int][]Axis{1: {{12, 3, 3}}, 2: {{12, 3, 2}}, 3: {{12, 3, 0}}, 6: {{9, 3, 1}, {9, 4, 2}, {3, 3, 1}}} {
		if got := must(Slide(axes...)).Overlap(); got != want {
			t.Errorf("%v: overlap %d, want %d", axes, got, want)
		}
	}
}

func TestConvolutionIsItsDenseNetwork(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		axes := make([]Axis, rapid.IntRange(1, 3).Draw(r, "order"))
		for i := range axes {
			size := rapid.IntRange(1, 5).Draw(r, "size")
			axes[i] = Axis{size, rapid.IntRange(1, size).Draw(r, "window"), rapid.IntRange(1, 3).Draw(r, "stride")}
		}
		patches, random := must(Slide(axes...)), seeded(rapid.Uint64().Draw(r, "seed"))
		filter, output := gaussian(random, 1, patches.Size(), 1).RawRowView(0), gaussian(random, 1, patches.Len(), 1)
		w := mat.NewDense(patches.Len(), patches.Inputs(), nil)
		for j := range patches.Len() {
			for k, at := range patches.Patch(j) {
				w.Set(j, at, filter[k])
			}
		}
		c, n := must(NewConvolution(Tanh(), patches, filter, output.RawRowView(0))), must(New(Tanh(), w, output))
		x := gaussian(random, 3, patches.Inputs(), 1)
		if !floats.EqualApprox(must(c.Predict(x)), must(n.Predict(x)), 1e-12) || !mat.EqualApprox(must(c.Hidden(x)), must(n.Hidden(x)), 1e-12) {
			r.Fatal("the convolution and its matrix disagree")
		}
		var svd mat.SVD
		svd.Factorize(w, mat.SVDNone)
		near(t, "spectral", c.Norms().Spectral, svd.Values(nil)[0], 1e-10)
		near(t, "the matrix's spectral", n.Norms(0).Spectral, svd.Values(nil)[0], 1e-10)
		near(t, "Frobenius", c.Norms().Frobenius, n.Norms(0).Frobenius, 1e-12)
		near(t, "sum", c.Norms().Sum, n.Norms(0).Sum, 1e-12)
	})
}

// Differences of neighbours have the spectral norm 2·cos(π/2d).
func TestSpectralNormOfManyPatchesErrsUpwards(t *testing.T) {
	const d = 5000
	got := must(Slide(Axis{Size: d, Window: 2})).norms([]float64{1, -1}).Spectral
	if exact := 2 * math.Cos(math.Pi/(2*d)); got < exact || got > 2 {
		t.Errorf("got %v, want from %v to 2", got, exact)
	}
}

func TestFilterGradientAgainstFiniteDifferences(t *testing.T) {
	patches, x, factors := must(Slide(Axis{4, 2, 1}, Axis{3, 2, 1})), gaussian(seeded(5), 3, 12, 1), []float64{1, -2, 0.5}
	for name, build := range map[string]func([]float64) (*Convolution, error){
		"linear": func(w []float64) (*Convolution, error) {
			return NewConvolution(Erf(1), patches, w, []float64{1, -1, 2, 0, 3, 1})
		},
		"custom":  func(w []float64) (*Convolution, error) { return NewCustomPooled(Tanh(), patches, w, floats.LogSumExp) },
		"max":     func(w []float64) (*Convolution, error) { return NewPooled(Tanh(), patches, w, MaxPooling) },
		"average": func(w []float64) (*Convolution, error) { return NewPooled(ReLU(), patches, w, AveragePooling) },
	} {
		filter := []float64{0.3, -0.5, 0.2, 0.7}
		want := fd.Gradient(nil, func(w []float64) float64 { return floats.Dot(factors, must(must(build(w)).Predict(x))) },
			slices.Clone(filter), &fd.Settings{Formula: fd.Central})
		if got := must(must(build(filter)).Gradient(x, factors)); !floats.EqualApprox(got, want, 1e-7) {
			t.Errorf("%s: gradient %v, want %v", name, got, want)
		}
	}
}

func TestBadConvolutionsSayWhy(t *testing.T) {
	patches := must(Slide(Axis{Size: 3, Window: 2}))
	refuses(t, map[string]error{
		"at least one axis":               errorOf(Slide()),
		"axis 2 has size 2, window 3":     errorOf(Slide(Axis{3, 1, 1}, Axis{2, 3, 1})),
		"the limit is":                    errorOf(Slide(Axis{1e6, 3, 1}, Axis{1e6, 3, 1})),
		"patch 2 has 1 inputs":            errorOf(NewPatches(3, [][]int{{0, 1}, {2}})),
		"patch 1 lists input 1":           errorOf(NewPatches(3, [][]int{{1, 1}})),
		"patch 1 lists input 3":           errorOf(NewPatches(3, [][]int{{3}})),
		"does not cover it":               errorOf(NewCustomPooled(ReLU(), patches, []float64{1, 1}, floats.Sum)),
		"needs a function":                errorOf(NewCustomPooled(ReLU(), patches, []float64{1, 1}, nil)),
		"needs patches":                   errorOf(NewPooled(ReLU(), nil, nil, MaxPooling)),
		"the filter has 1 weights":        errorOf(NewPooled(ReLU(), patches, []float64{1}, MaxPooling)),
		"hold NaN at position 2":          errorOf(NewPooled(ReLU(), patches, []float64{1, math.NaN()}, MaxPooling)),
		"choose nets.MaxPooling":          errorOf(NewPooled(ReLU(), patches, []float64{1, 1}, NoPooling)),
		"2 patches, but 1 output weights": errorOf(NewConvolution(ReLU(), patches, []float64{1, 1}, []float64{1})),
	})
}
