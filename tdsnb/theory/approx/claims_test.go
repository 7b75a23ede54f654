package approx

import (
	"fmt"
	"math"
	"strings"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// These tests search for a counterexample to what a result prints.

// awkwardActivation returns an activation, and the points that a grid may miss.
func awkwardActivation(r *rapid.T) (sigma nets.Activation, peaks []float64) {
	at := float64(rapid.IntRange(1, 999).Draw(r, "corner")) / 2000
	needle := nets.Lipschitz("needle", func(z float64) float64 { return z/2 + max(0, 1e-4-math.Abs(z-at))/2 }, 1)
	return rapid.SampledFrom([]nets.Activation{
		nets.ShiftedReLU(at), nets.Lipschitz("vee", func(z float64) float64 { return math.Abs(z - at) }, 1), needle,
		nets.Sigmoid(), nets.Tanh(), nets.LeakyReLU(-at), nets.Erf(40 * at), nets.SmoothReLU(40 * at), nets.Polynomial(1, at, 0, -1),
	}).Draw(r, "σ"), []float64{at, 0}
}

func oneUnit(sigma nets.Activation) *nets.Network {
	return must(nets.New(sigma, mat.NewDense(1, 1, []float64{1}), mat.NewDense(1, 1, []float64{1})))
}

func TestThePrintedBoundHoldsOnTheWholeBall(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		sigma, peaks := awkwardActivation(r)
		epsilon, network := rapid.Float64Range(0.003, 0.1).Draw(r, "ε"), oneUnit(sigma)
		c := must(Layerwise(network, 1, epsilon))
		var bound, norm float64
		_, claim, _ := strings.Cut(c.String(), "at most ")
		must(fmt.Sscanf(claim, "%g; squared norm at most %g", &bound, &norm))
		if c.Bound > epsilon || bound < c.Bound*(1-1e-11) || norm < c.SquaredNorm.Float()*(1-1e-11) {
			r.Fatalf("%v, for a bound of %v and a norm of %v", c, c.Bound, c.SquaredNorm.Float())
		}
		for _, z := range append(floats.Span(make([]float64, 1001), -1, 1), peaks...) {
			if gap := math.Abs(c.At([]float64{z}) - sigma.At(z)); gap > c.Bound {
				r.Fatalf("%v, but the gap at %v is %v, above %v", c, z, gap, c.Bound)
			}
		}
	})
}

func TestTheBoundCoversACornerBetweenGridPoints(t *testing.T) {
	c := must(Layerwise(oneUnit(nets.ShiftedReLU(0.2)), 1, 0.003))
	if gap := math.Abs(c.At([]float64{0.2})); max(gap, c.Error) > c.Bound || c.Bound > 0.003 {
		t.Errorf("%v, and the gap at the corner is %v", c, gap)
	}
}

func TestAMixedClassPaysForItsHardestActivation(t *testing.T) {
	all := []nets.Activation{nets.Identity(), nets.ReLU(), nets.Sigmoid(), nets.Tanh(), nets.ShiftedReLU(0.2)}
	proptest.Check(t, func(r *rapid.T) {
		goal, mixture := Goal{Epsilon: rapid.Float64Range(0.01, 0.2).Draw(r, "ε"), Radius: 1}, rapid.SliceOfN(rapid.SampledFrom(all), 2, 3).Draw(r, "σ")
		class := must(must(nets.LipschitzNets(nets.ReLU(), 2, 3, 2, 1).Random(1)).WithActivations(mixture...)).Class()
		p, m := must(ConstructedKernel(class, goal)), must(ConstructedMoments(class, goal))
		for _, sigma := range mixture {
			// A member may put all its output weight on one unit.
			c := must(Layerwise(oneUnit(sigma), 1, goal.Epsilon))
			if min(p.Kernel.(kernel.Composed).Degrees[0], m.Degree) < c.Degree || p.B.Log10 < c.SquaredNorm.Log10-1e-6 || m.Sup < sigma.At(1)-1e-12 {
				r.Fatalf("%v needs %v, but the class has %v, B = %v and r = %v", sigma, c, p.Kernel, p.B, m.Sup)
			}
		}
	})
}

func TestTheProofsRadiusMeetsTheProofsInequality(t *testing.T) {
	check := func(t interface{ Fatalf(string, ...any) }, class nets.Class, goal Goal) {
		m, err := PublishedMoments(class, goal)
		if err != nil {
			t.Fatalf("%v", err)
		}
		k, l := float64(m.K), float64(m.Degree)
		if decay, growth := math.Pow(m.Radius/k, 1+goal.Gamma), l*math.Log(2*k*l)+4*math.Log((m.Sup+m.Epsilon)*11/m.Epsilon); decay < growth {
			t.Fatalf("at R = %v, the tails fall by %v and the polynomial grows by %v", m.Radius, decay, growth)
		}
	}
	check(t, nets.SigmoidLayer(5, 1, 1), Goal{Epsilon: 0.1, Gamma: 1})
	proptest.Check(t, func(r *rapid.T) {
		class := nets.LipschitzNets(rapid.SampledFrom([]nets.Activation{nets.Sigmoid(), nets.ReLU()}).Draw(r, "σ"),
			rapid.IntRange(1, 5).Draw(r, "d"), rapid.IntRange(1, 3).Draw(r, "k"), 2, rapid.Float64Range(0.01, 2).Draw(r, "W"))
		check(r, class, Goal{
			Epsilon: rapid.Float64Range(0.1, 0.9).Draw(r, "ε"), Gamma: rapid.Float64Range(0.6, 1).Draw(r, "γ"),
			Constants: Constants{Radius: rapid.Float64Range(0.01, 1).Draw(r, "constant")},
		})
	})
}
