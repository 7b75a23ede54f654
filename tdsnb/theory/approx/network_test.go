package approx

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"pgregory.net/rapid"

	"github.com/tds-learning/tds/tdsnb/internal/proptest"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
)

// worstGap tries points of the whole input space, which no fit has seen.
func worstGap(network *nets.Network, polynomial func([]float64) float64, radius float64) float64 {
	points, worst := ballPoints(300, network.Inputs(), radius, 99), 0.0
	for i := range 300 {
		x := points.RawRowView(i)
		worst = max(worst, math.Abs(polynomial(x)-network.At(x)))
	}
	return worst
}

func TestLayerwiseKeepsToItsBound(t *testing.T) {
	proptest.Check(t, func(r *rapid.T) {
		sigma := rapid.SampledFrom([]nets.Activation{nets.Sigmoid(), nets.ReLU(), nets.Tanh()}).Draw(r, "σ")
		class := nets.LipschitzNets(sigma, 3, rapid.IntRange(1, 4).Draw(r, "k"), rapid.IntRange(2, 4).Draw(r, "t"), rapid.Float64Range(0.5, 4).Draw(r, "W"))
		network, radius := must(class.Random(rapid.Uint64().Draw(r, "seed"))), rapid.Float64Range(0.5, 2).Draw(r, "R")
		c := must(Layerwise(network, radius, 0.1))
		if gap := max(c.Error, worstGap(network, c.At, radius)); gap > c.Bound || c.Bound > 0.1 {
			r.Fatalf("gap %v, bound %v and ε = 0.1 should rise", gap, c.Bound)
		}
	})
}

func TestLayerwiseBoundIsReachedByOneUnit(t *testing.T) {
	c := must(Layerwise(must(nets.SingleReLU(4).Random(1)), 2, 0.05))
	ratioNear1(t, "the error", c.Error, c.Bound, provedShare)
}

func TestLayerwiseOfZeroWeights(t *testing.T) {
	c := must(Layerwise(must(nets.New(nets.Sigmoid(), mat.NewDense(1, 2, nil), mat.NewDense(1, 1, []float64{4}))), 1, 0.1))
	ratioNear1(t, "the constant", c.At([]float64{1, 0}), 2, 1e-12)
	ratioNear1(t, "its squared norm", c.SquaredNorm.Float(), 4, 1e-12)
}

// squaredNorm finds a function's squared norm as yᵀK⁺y, which is exact once the
// points span the kernel's space.
func squaredNorm(k kernel.Kernel, f func([]float64) float64, inputs int) float64 {
	points, y := ballPoints(80, inputs, 1, 7), mat.NewVecDense(80, nil)
	for i := range 80 {
		y.SetVec(i, f(points.RawRowView(i)))
	}
	var svd mat.SVD
	var a mat.VecDense
	svd.Factorize(kernel.NewLandmarks(k, points).Gram(), mat.SVDThin)
	svd.SolveVecTo(&a, y, svd.Rank(1e-13))
	return mat.Dot(&a, y)
}

func TestSquaredNormsAgainstTheGramMatrix(t *testing.T) {
	one := must(nets.New(nets.Sigmoid(), mat.NewDense(1, 2, []float64{1, 2}), mat.NewDense(1, 1, []float64{-3})))
	c := must(Layerwise(one, 1.5, 0.05))
	ratioNear1(t, "one unit's norm", c.SquaredNorm.Float(), squaredNorm(c.Kernel, c.At, 2), 1e-6)

	deep := must(Layerwise(must(nets.LipschitzNets(nets.ReLU(), 2, 3, 3, 3).Random(2)), 1, 0.4))
	if exact := squaredNorm(deep.Kernel, deep.At, 2); deep.Degree < 2 || exact > deep.SquaredNorm.Float() {
		t.Errorf("%v, but the exact norm is %v", deep, exact)
	}

	m := must(UniformAtDegree(must(must(nets.LipschitzNets(nets.ReLU(), 3, 2, 2, 2).Random(1)).Junta()), 2, 4))
	ratioNear1(t, "a junta's norm", m.SquaredNorm().Float(), squaredNorm(kernel.Multinomial{Degree: 4}, m.At, 3), 1e-6)
	if squares := math.Pow(floats.Norm(m.Coefficients(), 2), 2); m.SquaredNorm().Float() > squares {
		t.Errorf("the norm %v is above the coefficients' %v, against Lemma C.12", m.SquaredNorm(), squares)
	}
}

func plane(link func(z []float64) float64) *nets.Junta {
	return must(nets.NewJunta(mat.NewDense(2, 3, []float64{0.6, 0.8, 0, 0, 0, 1}), link))
}

func TestUniformRecoversAPolynomial(t *testing.T) {
	m := must(Uniform(plane(func(z []float64) float64 { return 2 - z[0]*z[1] + 3*z[1]*z[1]*z[1] }), 2, 1e-6))
	z := []float64{0.3, -5}
	features := kernel.Features(must(kernel.NewMonomials(2, m.Degree)), mat.NewDense(1, 2, z))
	ratioNear1(t, "the degree", float64(m.Degree), 3, 0)
	ratioNear1(t, "the value from coefficients", floats.Dot(m.Coefficients(), features.RawRowView(0)), 2+1.5-375, 1e-8)
	ratioNear1(t, "the squared norm", m.SquaredNorm().Float(), 4+0.5+9, 1e-8)
}

// The best quadratic for ‖z‖ on the unit ball is ‖z‖² + 1/8.
func TestUniformIsNearTheBest(t *testing.T) {
	m := must(UniformAtDegree(plane(func(z []float64) float64 { return floats.Norm(z, 2) }), 1, 2))
	if m.Error < 0.124 || m.Error > 0.14 {
		t.Errorf("error %v, where the best is 0.125", m.Error)
	}
}

func TestUniformKeepsWithinTheoremC17(t *testing.T) {
	network := must(nets.LipschitzNets(nets.ReLU(), 3, 2, 3, 4).Random(4))
	network = must(network.WithActivations(nets.ReLU(), nets.Lipschitz("sine", math.Sin, 1)))
	const radius, epsilon = 2, 0.02
	m := must(Uniform(must(network.Junta()), radius, epsilon))
	if gap := worstGap(network, m.At, radius); gap > 1.05*epsilon {
		t.Errorf("%v, but a gap of %v in the whole space", m, gap)
	}
	if limit := network.Lipschitz() * radius * 2 / epsilon; m.Degree < 2 || float64(m.Degree) > limit {
		t.Errorf("degree %d, want from 2 to Corollary C.10's %v", m.Degree, limit)
	}

	peak := network.Class().Range(radius) + epsilon
	if sum := floats.Norm(m.Coefficients(), 1); sum > Envelope(2, m.Degree, peak, 1).Float() {
		t.Errorf("the coefficients sum to %v, above Lemma C.6", sum)
	}
	if far := math.Abs(m.projected([]float64{6, 8})); far > Envelope(2, m.Degree, peak, 5).Float() {
		t.Errorf("the polynomial reaches %v, above Lemma C.8", far)
	}
	ratioNear1(t, "the envelope by hand", Envelope(4, 2, 3, 5).Float(), 3*2985984*4*25, 1e-12)
}

func BenchmarkUniform(b *testing.B) {
	junta := must(must(nets.LipschitzNets(nets.ReLU(), 10, 3, 2, 2).Random(1)).Junta())
	for b.Loop() {
		must(UniformAtDegree(junta, 1, 16))
	}
}
