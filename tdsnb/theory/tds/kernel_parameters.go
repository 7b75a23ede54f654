package tds

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/kernel"
)

// KernelParameters are the inputs of Algorithm 1, from Assumption 3.5.
type KernelParameters struct {
	Kernel kernel.Kernel
	// Every function of the class is within Epsilon, on the ball of radius R,
	// of one whose squared norm under the kernel is at most B (Definition 3.3).
	Epsilon, R float64
	B          Big
	// A bounds k(x, x) on that ball. Leave it alone for the kernel package's own
	// kernels: their exact bound is used whenever it is larger.
	A Big
	// M bounds the size of training and test labels.
	M float64
	// Delta is the probability of failure, δ.
	Delta float64
	// The training inputs are (Kernel, C, Degree)-hypercontractive (Definition
	// 3.4). A zero C means 1. A zero Degree means a polynomial kernel's own,
	// and 1 for other kernels.
	C      float64
	Degree int
	// Constant is the paper's "large enough" c, which it does not give. Zero
	// means 1, so the sizes are then a guess on the low side.
	Constant float64
}

// KernelSizes are the sizes and the threshold that Algorithm 1 sets.
type KernelSizes struct {
	// A is the bound on k(x, x) that was used.
	A Big
	// Reference is m = c·(ABM/ε)⁴·ln(1/δ).
	Reference Big
	// Verification is N = c·m²·(ABC/ε⁴)·(4C·ln(4/δ))^(4ℓ+1).
	Verification Big
	// Concentration is the N that Lemma 3.8 asks for in the proof that unshifted
	// data is accepted. It grows as (AB)², where Verification has only AB, and has
	// no open constant of its own.
	Concentration Big
	// Slack is ε²/(50AB). The algorithm rejects when ρ is above 1 + Slack.
	Slack Big
}

// String gives the sizes in words.
func (s KernelSizes) String() string {
	return fmt.Sprintf("Algorithm 1 draws %v reference rows and %v verification rows from each side.\nIt rejects if ρ > 1 + %v.",
		s.Reference, s.Verification, s.Slack)
}

// Published returns the sizes and the threshold of Algorithm 1.
func (p KernelParameters) Published() (KernelSizes, error) {
	p.C, p.Constant = cmp.Or(p.C, 1), cmp.Or(p.Constant, 1)
	if err := cmp.Or(
		checkKernel(p.Kernel), fraction("Epsilon", p.Epsilon), fraction("Delta", p.Delta),
		atLeast("R", p.R, 1), atLeast("M", p.M, 1), atLeast("C", p.C, 1),
		require(p.B.Log10 >= 0, "B", p.B, "at least 1"), require(p.A.Log10 >= 0, "A", p.A, "at least 1"),
		optional("Degree", p.Degree), positive("Constant", p.Constant),
	); err != nil {
		return KernelSizes{}, err
	}
	bound, _ := polynomialBound(p.Kernel, p.R)
	s := KernelSizes{A: larger(p.A, bound)}
	ab, c := product(s.A, p.B), Number(p.Constant)
	s.Reference = product(c, ab.pow(4), power(p.M/p.Epsilon, 4), Number(-math.Log(p.Delta)))
	s.Slack = product(power(p.Epsilon, 2), Number(1.0/50), ab.pow(-1))
	s.Verification, s.Concentration = p.verification(s.A, larger(s.Reference, Number(1)), s.Slack)
	return s, nil
}

// verification returns the algorithm's N and Lemma 3.8's, for m reference rows and
// a threshold of 1 + slack.
func (p KernelParameters) verification(a, m, slack Big) (published, concentration Big) {
	_, degree := polynomialBound(p.Kernel, p.R)
	degree, c := cmp.Or(float64(p.Degree), degree), cmp.Or(p.C, 1)
	published = product(Number(cmp.Or(p.Constant, 1)), m.pow(2), a, p.B, Number(c), power(p.Epsilon, -4),
		power(4*c*math.Log(4/p.Delta), 4*degree+1))
	// The proof takes 2m features to a quarter of the slack, once for each side.
	return published, SpectralSamples(product(Number(2), m), product(slack, Number(0.25)), c, degree, p.Delta/2)
}

// hoeffding returns the reference rows that the proof needs whatever its constant
// is: a mean of squares up to 4M² within (ε/10)², except with probability δ/10.
func (p KernelParameters) hoeffding() Big {
	return product(Number(8*math.Log(10/p.Delta)), power(10*p.M/p.Epsilon, 4))
}

// SpectralSamples is Lemma 3.8. With this many rows, the second moments of some
// (C, degree)-hypercontractive features are within a factor 1 ± accuracy of their
// means in every direction, except with probability delta:
//
//	N = 64·C·features²/accuracy² · (4C·log₂(4/δ))^(4·degree+1)
func SpectralSamples(features, accuracy Big, c, degree, delta float64) Big {
	return product(Number(64*c), features.pow(2), accuracy.pow(-2), power(4*c*math.Log2(4/delta), 4*degree+1))
}

// layers returns the degrees of a polynomial kernel, and false for any other.
func layers(k kernel.Kernel) ([]int, bool) {
	switch k := k.(type) {
	case kernel.Multinomial:
		return []int{k.Degree}, true
	case *kernel.Multinomial:
		return layers(*k)
	case kernel.Composed:
		return k.Degrees, true
	case *kernel.Composed:
		return layers(*k)
	}
	return nil, false
}

// polynomialBound returns the largest k(x, x) on a ball, and the kernel's degree.
// Both are 1 for other kernels. It stands in for Lemma C.14(1), which fails for
// small radii and is loose for large ones.
func polynomialBound(k kernel.Kernel, radius float64) (bound Big, degree float64) {
	degrees, ok := layers(k)
	if !ok {
		return Big{}, 1
	}
	bound, degree = power(radius, 2), 1
	for _, layer := range degrees {
		bound, degree = geometricSum(bound, layer), degree*float64(layer)
	}
	return bound, max(degree, 1)
}

// geometricSum returns 1 + t + … + t^degree for t ≥ 1.
func geometricSum(t Big, degree int) Big {
	if t.Log10 == 0 {
		return Number(float64(degree) + 1)
	}
	fall := -t.Log10 * math.Ln10
	return product(t.pow(float64(degree)), Number(math.Expm1(fall*(float64(degree)+1))/math.Expm1(fall)))
}

func checkKernel(k kernel.Kernel) error {
	degrees, _ := layers(k)
	for _, degree := range degrees {
		if degree < 0 {
			return atLeast("the kernel's degree", degree, 0)
		}
	}
	return require(k != nil, "the kernel", nil, "one such as kernel.Multinomial{Degree: 3}")
}
