package tds

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/kernel"
)

// One label in 100 is not 0, which is the worst case for a given fourth moment.
func TestClippingMovesLabelsByAtMostEpsilon(t *testing.T) {
	near(t, "the level for ε = 0.1", must(ClipLevel(100, 0.1, math.Sqrt)), 100, 1e-12)
	for _, label := range []float64{-0.5, 1, 2, -3, 10} {
		s := must(Cube(1).Labelled(func([]float64) float64 { return 0 }, 0).Draw(100, 1))
		s.Y[0] = label
		m := must(ClipLevel(math.Pow(label, 4)/100, 0.99*min(1, math.Abs(label)/5), math.Sqrt))
		cut := must(Clipped(s, m).Draw(100, 1))
		moved := (math.Abs(label) - floats.Norm(cut.Y, 1)) / 10
		if epsilon := 0.99 * min(1, math.Abs(label)/5); moved > epsilon || floats.Sum(cut.Y) != Clip(label, m) || s.Y[0] != label {
			t.Errorf("clipping %v at %v moved the labels by %v, against ε = %v", label, m, moved, epsilon)
		}
		if math.Abs(label) < 5 && moved == 0 {
			t.Errorf("%v was not clipped", label)
		}
	}
}

func TestTheCounterexampleDefeatsBothAlgorithms(t *testing.T) {
	c := must(NewCounterexample(4, 1e-9))
	p := kernelParameters()
	p.Kernel = kernel.Multinomial{Degree: 1}
	for _, o := range []Outcome{
		must(KernelMethod(c.Train, c.Linear, p, kernelSettings())).Outcome,
		must(MomentMatching(c.Train, c.Linear, momentParameters(), momentSettings())).Outcome,
	} {
		linear, _ := c.Losses(o.Hypothesis.At(c.Spike))
		if !o.Accepted {
			t.Error(o)
		}
		near(t, "the accepted hypothesis's loss", linear, 2, 1e-9)
	}
	drawable(t, c)
}

func TestTheCounterexamplesLossesMatchItsSamples(t *testing.T) {
	c := must(NewCounterexample(16, 0.01))
	half := &Hypothesis{M: math.Inf(1), inputs: 1, features: must(kernel.NewMonomials(1, 1)), weights: []float64{0, 0.5}}
	linear, flat := c.Losses(half.At(c.Spike))
	// The midpoint loses √Y/2 = 2 on both, which is under the Y/4 = 4 of the proposition.
	near(t, "the larger loss", max(linear, flat), 2, 1e-12)
	near(t, "sampled, y = x", must(half.Loss(must(c.Linear.Draw(200_000, 1)))), linear, 0.04)
	near(t, "sampled, y = 0", must(half.Loss(must(c.Flat.Draw(200_000, 1)))), flat, 0.04)
	near(t, "no spike in 100 rows", c.Unseen(100), math.Pow(0.99, 100), 1e-12)
}
