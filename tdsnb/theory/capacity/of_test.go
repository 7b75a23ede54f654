package capacity

import (
	"math"
	"math/rand/v2"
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
	} {
		rewritten, offset, _ := rewrite(network)
		got := must(rewritten.Predict(withOnes(x, 1)))
		if floats.AddConst(offset, got); !floats.EqualApprox(got, must(network.Predict(x)), 1e-12) || rewritten.Biases(0) != nil {
			t.Errorf("%v changed", network)
		}
	}

	patches := must(nets.Slide(nets.Axis{Size: 4, Window: 2}))
	for _, pooling := range []nets.Pooling{nets.NoPooling, nets.MaxPooling, nets.AveragePooling} {
		bare := must(convolve(nets.Sigmoid(), patches, []float64{1, -2}, pooling, biases))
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
		"hidden layer 2 has biases":          errorOf(Of(must(deep.WithBiases(nil, []float64{1, 1}, nil)), x)),
		"centring it would put biases":       errorOf(Of(must(nets.SigmoidNets(4, 2, 3, 5).Random(1)), x)),
		"differ in their activations":        errorOf(Of(must(deep.WithActivations(nets.ReLU(), nets.Tanh())), x)),
		"all zero":                           errorOf(Of(deep, mat.NewDense(1, 4, nil))),
	})
}
