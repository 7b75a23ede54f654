package nets

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
)

func seeded(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 1)) }

func byHand() *Network {
	return must(New(ReLU(), mat.NewDense(2, 2, []float64{3, 0, 4, 5}), mat.NewDense(1, 2, []float64{1, -2})))
}

func TestNetworkByHand(t *testing.T) {
	n := byHand()
	near(t, "f(1, -1)", n.At([]float64{1, -1}), 3, 0)
	near(t, "f(1, 1)", n.At([]float64{1, 1}), 3-18, 0)
	near(t, "with biases", must(n.WithBiases([]float64{-1, 2}, []float64{10})).At([]float64{1, -1}), 10, 0)
	near(t, "with two activations", must(n.WithActivations(ReLU(), Identity())).At([]float64{1, -1}), 3+2, 0)
	if got := n.String(); got != "2 → 2 → 1, ReLU" {
		t.Errorf("String = %q", got)
	}
}

func TestNormsByHand(t *testing.T) {
	norms := byHand().Norms(0)
	near(t, "spectral", norms.Spectral, math.Sqrt(45), 1e-14)
	near(t, "Frobenius", norms.Frobenius, math.Sqrt(50), 1e-14)
	near(t, "row", norms.Row, math.Sqrt(41), 1e-14)
	near(t, "sum", norms.Sum, 12, 0)
	near(t, "the network's Lipschitz constant", byHand().Lipschitz(), 15, 1e-14)
	near(t, "Lemma C.16", byHand().Class().Lipschitz(), math.Sqrt(2*41)*3, 1e-14)
	near(t, "huge weights", normsOf(mat.NewDense(1, 2, []float64{3e200, 4e200})).Spectral, 5e200, 1e-14)
	near(t, "zero weights", normsOf(mat.NewDense(2, 2, nil)).Spectral, 0, 0)
}

func TestRandomNetworksKeepToTheirClass(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		size := rapid.IntRange(1, 6)
		activation := rapid.SampledFrom([]Activation{ReLU(), Sigmoid(), Erf(2), Lipschitz("cosine", math.Cos, 1)}).Draw(r, "σ")
		class := LipschitzNets(activation, size.Draw(r, "d"), size.Draw(r, "k"), rapid.IntRange(2, 4).Draw(r, "t"), rapid.Float64Range(0.1, 9).Draw(r, "W"))
		seed := rapid.Uint64().Draw(r, "seed")
		n := must(class.Random(seed))
		near(t, "RowNorm", n.Class().RowNorm, 1, 1e-12)
		near(t, "WeightSum", n.Class().WeightSum, class.WeightSum, 1e-12)
		if !mat.Equal(n.Weights(1), must(class.Random(seed)).Weights(1)) {
			r.Fatal("one seed gave two networks")
		}

		// Fact C.2, then Lemma C.16.
		const slack = 1 + 1e-12
		if first := n.Norms(0); first.Spectral > slack*min(first.Sum, math.Sqrt(float64(class.Units))*first.Row) {
			r.Fatalf("norms %+v break Fact C.2", first)
		}
		x := gaussian(seeded(seed), 2, class.Inputs, 1)
		a, b := x.RawRowView(0), x.RawRowView(1)
		slope := math.Abs(n.At(a)-n.At(b)) / floats.Distance(a, b, 2)
		if slope > slack*n.Lipschitz()+1e-12 || n.Lipschitz() > slack*class.Lipschitz() {
			r.Fatalf("slope %v, the network's constant %v and the class's %v should rise", slope, n.Lipschitz(), class.Lipschitz())
		}
		if limit := class.Range(floats.Norm(a, 2)); math.Abs(n.At(a)) > slack*limit {
			r.Fatalf("|f| = %v is beyond the range %v", n.At(a), limit)
		}

		junta := must(n.Junta())
		near(t, "the junta", must(NewJunta(junta.Projection(), junta.Link)).At(a), n.At(a), 1e-10)
		near(t, "its dimension", float64(junta.Dimension()), float64(min(class.Inputs, class.Units)), 0)
	})
}

func TestSingleReLUIsNeverNegated(t *testing.T) {
	for seed := range uint64(8) {
		n := must(SingleReLU(5).Random(seed))
		near(t, "f(w)", n.At(n.Weights(0).RawRowView(0)), 1, 1e-12)
	}
}

func TestAMixtureIsNoSigmoidNetwork(t *testing.T) {
	gentle := Lipschitz("gentle", func(z float64) float64 { return z / 10 }, 0.1)
	if must(byHand().WithActivations(Sigmoid(), gentle)).Class().Activation.IsSigmoid() {
		t.Error("the class claims sigmoids alone")
	}
}

func TestPredictAgreesWithAt(t *testing.T) {
	n := must(must(SigmoidNets(5, 3, 3, 8).Random(1)).WithBiases([]float64{1, 2, 3}, nil, []float64{-1}))
	x := gaussian(seeded(1), 600, 5, 1)
	for i, got := range must(n.Predict(x)) {
		near(t, "Predict", got, n.At(x.RawRowView(i)), 1e-12)
	}
}

func TestGradientAgainstFiniteDifferences(t *testing.T) {
	x, factors := gaussian(seeded(2), 7, 4, 1), []float64{1, -1, 2, 0.5, -3, 1, 1}
	n := must(must(LipschitzNets(Tanh(), 4, 3, 4, 12).Random(3)).WithActivations(Tanh(), ReLU(), Power(2)))
	n = must(n.WithBiases([]float64{0.1, 0.2, 0.3}, []float64{-1, 1, 0.5}, []float64{1, 1, 1}, []float64{2}))
	weights := must(n.Gradient(x, factors))
	p := n.newPass(x)
	copy(p.forward(), factors)
	_, biases := p.backward()
	check := func(got, values []float64) {
		start := append([]float64(nil), values...)
		want := fd.Gradient(nil, func(trial []float64) float64 {
			copy(values, trial)
			defer copy(values, start)
			return floats.Dot(factors, must(n.Predict(x)))
		}, start, &fd.Settings{Formula: fd.Central})
		if !floats.EqualApprox(got, want, 1e-6) {
			t.Errorf("gradient %v, want %v", got, want)
		}
	}
	for layer := range weights {
		check(weights[layer].RawMatrix().Data, n.weights[layer].RawMatrix().Data)
		check(biases[layer], n.biases[layer])
	}
}

func TestBadNetworksSayWhy(t *testing.T) {
	square, row := mat.NewDense(2, 2, nil), mat.NewDense(1, 2, nil)
	refuses(t, map[string]error{
		"at least 2 weight matrices":          errorOf(New(ReLU(), row)),
		"layer 2 takes 3 inputs":              errorOf(New(ReLU(), square, mat.NewDense(1, 3, nil))),
		"2 outputs":                           errorOf(New(ReLU(), square, square)),
		"layer 2 hold NaN at row 1, column 2": errorOf(New(ReLU(), square, mat.NewDense(1, 2, []float64{0, math.NaN()}))),
		"layer 1 are missing":                 errorOf(New(ReLU(), (*mat.Dense)(nil), row)),
		"no activation":                       errorOf(New(Activation{}, square, row)),
		"2 units, but 1 biases":               errorOf(byHand().WithBiases([]float64{1}, nil)),
		"biases for 1 layers":                 errorOf(byHand().WithBiases(nil)),
		"3 columns, but the network takes 2":  errorOf(byHand().Predict(mat.NewDense(1, 3, nil))),
		"input rows are missing":              errorOf(byHand().Predict(nil)),
		"1 factors for 2 rows":                errorOf(byHand().Gradient(square, []float64{1})),
		"not orthonormal":                     errorOf(NewJunta(row, floats.Sum)),
		"depth 1":                             errorOf(SigmoidNets(2, 2, 1, 1).Random(0)),
		"WeightSum NaN":                       errorOf(SigmoidLayer(2, 2, math.NaN()).Random(0)),
		"the limit is":                        errorOf(SigmoidLayer(1e6, 1e6, 1).Random(0)),
	})
}

func BenchmarkPredict(b *testing.B) {
	n, x := must(LipschitzNets(ReLU(), 50, 64, 3, 8).Random(1)), gaussian(seeded(1), 20000, 50, 1)
	for b.Loop() {
		must(n.Predict(x))
	}
}

func TestAMixedNetworkKeepsToItsClass(t *testing.T) {
	all := []Activation{ReLU(), Sigmoid(), Identity(), Tanh(), Power(2), Lipschitz("raised", func(z float64) float64 { return 1 + z/100 }, 0.01)}
	proptest.Check(t, func(r *rapid.T) {
		seed, mixture := rapid.Uint64().Draw(r, "seed"), rapid.SliceOfN(rapid.SampledFrom(all), 2, 3).Draw(r, "σ")
		n := must(must(LipschitzNets(ReLU(), 2, 3, rapid.IntRange(2, 3).Draw(r, "t"), 2).Random(seed)).WithActivations(mixture...))
		x := gaussian(seeded(seed), 2, 2, rapid.Float64Range(0.01, 3).Draw(r, "scale"))
		a, b := x.RawRowView(0), x.RawRowView(1)
		for _, f := range []*Network{n, must(n.Class().Random(seed + 1))} {
			if limit := n.Class().Range(floats.Norm(a, 2)); math.Abs(f.At(a)) > limit*(1+1e-12) {
				r.Fatalf("%v reaches %v, beyond the range %v", f, f.At(a), limit)
			}
			if slope := math.Abs(f.At(a)-f.At(b)) / floats.Distance(a, b, 2); slope > n.Class().Lipschitz()*(1+1e-12) {
				r.Fatalf("%v has slope %v, above %v", f, slope, n.Class().Lipschitz())
			}
		}
	})
}
