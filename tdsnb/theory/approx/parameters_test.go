package approx

import (
	"math"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
	"github.com/tds-learning/tds/tdsnb/theory/tds"
)

var table1 = []nets.Class{
	nets.SigmoidLayer(5, 3, 4), nets.SingleReLU(5), nets.SigmoidNets(5, 3, 3, 4), nets.LipschitzNets(nets.ReLU(), 5, 4, 3, 2),
}

// At ε = 0.1, ln(W/ε) = ln 40 = 3.689 for both sigmoid classes.
func TestPublishedKernelByHand(t *testing.T) {
	for i, want := range []struct {
		kernel kernel.Kernel
		log10B float64
	}{
		{kernel.Composed{Degrees: []int{8}}, math.Log10(256 * 4)},
		{kernel.Multinomial{Degree: 10}, math.Log10(1024)},
		{kernel.Composed{Degrees: []int{12, 45}}, (12*45 + 2*45) * math.Log10(2)},
		{kernel.Multinomial{Degree: 320}, 320 * math.Log10(324)},
	} {
		p := must(PublishedKernel(table1[i], Goal{Epsilon: 0.1}))
		if diff := cmp.Diff(want.kernel, p.Kernel); diff != "" {
			t.Errorf("row %d: %s", i+1, diff)
		}
		ratioNear1(t, "log B", p.B.Log10, want.log10B, 1e-12)
		must(p.Published())
	}
	p := must(PublishedKernel(table1[1], Goal{Epsilon: 0.1, Radius: 2, Constants: Constants{Degree: 3, Norm: 2}}))
	ratioNear1(t, "log B with constants", p.B.Log10, 120*math.Log10(2), 1e-12)
}

func TestPublishedMomentsByHand(t *testing.T) {
	// At R = 10 the degree is 23.026·g, with g = 7.378, 10, 489.9 and 320.
	for i, want := range []struct {
		degree, k int
		sup       float64
	}{{170, 3, 4}, {231, 1, 10}, {11280, 3, 4}, {7369, 4, 40}} {
		m := must(PublishedMoments(table1[i], Goal{Epsilon: 0.1, Radius: 10}))
		if m.Degree != want.degree || m.K != want.k || m.Sup != want.sup {
			t.Errorf("row %d: got %+v, want %+v", i+1, m, want)
		}
		must(must(PublishedMoments(table1[i], Goal{Epsilon: 0.1})).Published(5))
	}
	// A single ReLU's range is the radius, so R = (10·ln R·ln 10)^(c·(1+1/γ)).
	radius := must(PublishedMoments(table1[1], Goal{Epsilon: 0.1, Gamma: 0.5, Constants: Constants{Radius: 1.25}})).Radius
	ratioNear1(t, "the proof's radius", radius, math.Pow(10*math.Log(radius)*math.Ln10, 3.75), 1e-9)
}

func TestTheGoalsCReachesTheSampleSizes(t *testing.T) {
	for _, parameters := range []func(nets.Class, Goal) (tds.KernelParameters, error){PublishedKernel, ConstructedKernel} {
		p, heavy := must(parameters(table1[1], Goal{Epsilon: 0.1})), must(parameters(table1[1], Goal{Epsilon: 0.1, C: 10}))
		degree := 10.0
		if k, ok := p.Kernel.(kernel.Composed); ok {
			degree = float64(k.Degrees[0])
		}
		ratioNear1(t, "decades of N", must(heavy.Published()).Verification.Log10-must(p.Published()).Verification.Log10, 4*degree+2, 1e-12)
	}
	light, heavy := must(PublishedMoments(table1[1], Goal{Epsilon: 0.1, Radius: 10})), must(PublishedMoments(table1[1], Goal{Epsilon: 0.1, Radius: 10, C: 10}))
	ratioNear1(t, "decades of rows", must(heavy.Published(5)).Samples.Log10-must(light.Published(5)).Samples.Log10, 4*231, 1e-9)
}

func TestConstructedParametersCoverTheirClass(t *testing.T) {
	for i, class := range table1 {
		goal := Goal{Epsilon: 0.1, Radius: 1.5}
		p, m := must(ConstructedKernel(class, goal)), must(ConstructedMoments(class, goal))
		degrees := p.Kernel.(kernel.Composed).Degrees
		for seed := range uint64(3) {
			c := must(Layerwise(must(class.Random(seed)), 1.5, 0.1))
			within := slices.EqualFunc(c.Kernel.Degrees, degrees, func(own, limit int) bool { return own <= limit })
			if !within || c.SquaredNorm.Log10 > p.B.Log10+1e-9 || c.Degree > m.Degree {
				t.Errorf("row %d: a teacher needs %v, but the class has %v, B = %v and degree %d", i+1, c, degrees, p.B, m.Degree)
			}
		}
	}
}

func TestConstructedParametersLetBothAlgorithmsLearn(t *testing.T) {
	class := nets.SigmoidLayer(3, 2, 4)
	class.RowNorm = 3
	teacher, goal := must(class.Random(1)), Goal{Epsilon: 0.05, M: 4}
	sample := func(seed uint64) tds.Sample {
		s := must(tds.Ball(3).Draw(400, seed))
		s.Y = must(teacher.Predict(s.X))
		return s
	}
	p, m := must(ConstructedKernel(class, goal)), must(ConstructedMoments(class, Goal{Epsilon: 0.05, M: 4, Radius: 1}))
	polynomial, _, err := tds.FitPolynomial(sample(1), m.Degree, 1e3, m.M)
	if err != nil {
		t.Fatal(err)
	}
	fresh := sample(2)
	for _, h := range []*tds.Hypothesis{must(tds.FitKernel(p.Kernel, sample(1), p.B.Float(), p.M)), polynomial} {
		if loss := must(h.Loss(fresh)); loss > goal.Epsilon {
			t.Errorf("loss %v on fresh rows, above ε", loss)
		}
	}
}
