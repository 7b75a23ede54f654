package capacity

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

func gaussianRows(rows, columns int) *mat.Dense {
	return randomMatrix(rand.New(rand.NewPCG(7, 7)), rows, columns, 1)
}

func TestOfByHand(t *testing.T) {
	network := must(nets.New(nets.Sigmoid(), mat.NewDense(2, 1, []float64{3, 4}), mat.NewDense(1, 2, []float64{6, 8})))
	c := must(Of(must(network.WithBiases([]float64{0, 5}, []float64{1})), mat.NewDense(2, 1, []float64{0.5, -0.75})))
	got := []float64{c.Spectral, c.Frobenius, c.Output, c.Radius, c.Offset, float64(c.Inputs), float64(c.Ones), c.Activation.At(0)}
	if want := []float64{math.Sqrt(45), math.Sqrt(50), 10, 1.25, 8, 2, 1, 0}; !floats.EqualApprox(got, want, 1e-12) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestRewritingChangesNoOutput(t *testing.T) {
	x, biases := gaussianRows(5, 4), []float64{1, -2, 0.5}
	for _, network := range []*nets.Network{
		must(must(nets.SigmoidLayer(4, 3, 5).Random(1)).WithBiases(biases, []float64{2})),
		must(must(nets.LipschitzNets(nets.Power(2), 4, 3, 3, 5).Random(1)).WithBiases(biases, nil, []float64{2})),
		must(must(nets.SigmoidNets(4, 3, 3, 5).Random(1)).WithBiases(biases, biases, []float64{2})),
	} {
		rewritten, offset, _ := rewrite(network)
		got := must(rewritten.Predict(withOnes(x, 1)))
		if floats.AddConst(offset, got); !floats.EqualApprox(got, must(network.Predict(x)), 1e-12) || rewritten.Biases(0) != nil {
			t.Errorf("%v changed", network)
		}
	}

	patches := must(nets.Slide(nets.Axis{Size: 4, Window: 2}))
	for _, pooling := range []nets.Pooling{nets.NoPooling, nets.MaxPooling, nets.AveragePooling, nets.CustomPooling} {
		bare := must(Class{Activation: nets.Sigmoid(), Patches: patches, Pooling: pooling, Pool: rootMeanSquare}.convolve([]float64{1, -2}, biases))
		biased := must(bare.WithBiases(0.7, 3))
		rewritten, offset, _ := rewriteConvolution(biased)
		got := must(rewritten.Predict(withOnes(x, 3)))
		if floats.AddConst(offset, got); !floats.EqualApprox(got, must(biased.Predict(x)), 1e-12) {
			t.Errorf("pooling %d changed", pooling)
		}
		c := must(OfConvolution(biased, x))
		agree(t, "the spectral norm", c.Spectral, math.Hypot(bare.Norms().Spectral, 0.7), 1e-12)
		agree(t, "the radius", c.Radius, nets.Radius(withOnes(x, 3)), 1e-12)
		agree(t, "the patch radius", c.PatchRadius, must(c.Patches.Radius(withOnes(x, 3))), 1e-12)
		agree(t, "the overlap", float64(c.Patches.Overlap()), 2, 0)
	}
}

func TestWhatCannotBeRewrittenIsRefused(t *testing.T) {
	x, deep := gaussianRows(5, 4), must(nets.LipschitzNets(nets.ReLU(), 4, 2, 3, 5).Random(1))
	failWith(t, map[string]error{
		"no network":                         errorOf(Of(nil, x)),
		"no convolution":                     errorOf(OfConvolution(nil, x)),
		"3 columns, but the network takes 4": errorOf(Of(deep, gaussianRows(5, 3))),
		"NaN at row 1, column 2":             errorOf(Of(deep, mat.NewDense(1, 4, []float64{0, math.NaN(), 0, 0}))),
		"differ in their activations":        errorOf(Of(must(deep.WithActivations(nets.ReLU(), nets.Tanh())), x)),
		"all zero":                           errorOf(Of(deep, mat.NewDense(1, 4, nil))),
	})
}

func rootMeanSquare(units []float64) float64 {
	return floats.Norm(units, 2) / math.Sqrt(float64(len(units)))
}

func TestTheorem7CoversAnyLipschitzPooling(t *testing.T) {
	x, patches := gaussianRows(8, 6), must(nets.Slide(nets.Axis{Size: 6, Window: 2}))
	median := func(units []float64) float64 { slices.Sort(units); return units[len(units)/2] }
	largest := must(OfConvolution(must(nets.NewPooled(nets.Sigmoid(), patches, []float64{1, -2}, nets.MaxPooling)), x))
	for _, pool := range []func([]float64) float64{floats.Min, median, rootMeanSquare, floats.LogSumExp} {
		c := must(OfConvolution(must(nets.NewCustomPooled(nets.Sigmoid(), patches, []float64{1, -2}, pool)), x))
		r, estimate := must(c.Epsilon(8)), must(c.Rademacher(x, Search{Draws: 4, Steps: 10}))
		if *r.Tightest != must(largest.Epsilon(8)).Bound("Theorem 7") || r.Bound("Theorem 6").Applies() || estimate.Mean <= 0 || estimate.Mean > r.Tightest.Epsilon {
			t.Errorf("measured %v, against %v", estimate, r)
		}
	}
	c := eight(nets.CustomPooling)
	agree(t, "rows with no Pool", must(c.Rows(0.5)).Tightest.Rows, 55994, 0)
	unset := errorOf(c.Rademacher(mat.NewDense(1, 10, nil), Search{}))
	c.Pool = floats.LogSumExp
	failWith(t, map[string]error{"set the class's Pool": unset, "must be 0 where": errorOf(c.Rows(1))})
}

func TestADeepNetworkIsToldWhyNoBoundApplies(t *testing.T) {
	x, squares := gaussianRows(5, 4), must(nets.LipschitzNets(nets.Power(2), 4, 2, 3, 5).Random(1))
	if r := must(must(Of(squares, x)).Rows(1)); r.Tightest == nil {
		t.Errorf("Theorem 5 covers squares with no later biases, yet: %v", r)
	}
	for want, network := range map[string]*nets.Network{
		"no biases in the later hidden layers": must(squares.WithBiases(nil, []float64{3, 4}, nil)),
		"the activation zᵏ":                    must(nets.SigmoidNets(4, 2, 3, 5).Random(1)),
	} {
		r := must(must(Of(network, x)).Rows(1))
		if slices.ContainsFunc(r.Bounds, Bound.Applies) || !strings.Contains(r.Summary(), "2 hidden layers") || !strings.Contains(r.Summary(), want) {
			t.Errorf("want %q in %v", want, r)
		}
	}
}
