package approx

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/theory/nets"
	"github.com/tds-learning/tds/tdsnb/theory/tds"
)

// A Goal says how well a class is to be learned, and on what data.
type Goal struct {
	// Epsilon is the error of approximation. The algorithms' excess loss is 5ε.
	Epsilon float64
	// Delta is the probability of failure. Zero means 0.1.
	Delta float64
	// M bounds the size of the labels. Zero means 1.
	M float64
	// Radius is that of the ball. For Algorithm 1 the training inputs lie in it,
	// and zero means 1. For Algorithm 2, zero means the radius that the proof of
	// Theorem 4.6 asks for; with a smaller one the theorem does not apply.
	Radius float64
	// Gamma and Tail are the γ and C of the training inputs' tails (Definition 4.4),
	// for Algorithm 2. Zero means 1; a γ of 1 is subgaussian.
	Gamma, Tail float64
	// C bounds the training inputs' moments: for Algorithm 1 it is their
	// hypercontractivity (Definition 3.9), and for Algorithm 2 the constant of
	// Lemma B.2. Zero means 1.
	C float64
	// Constants are used by the published formulas, and by the proof's radius.
	Constants Constants
}

// Constants stand for what the paper hides in O(·). It gives no values, so a
// result that uses one is known only up to it. Zero means 1.
type Constants struct {
	Degree float64 // multiplies each degree (Theorems C.17 to C.19)
	Norm   float64 // multiplies the logarithm of B (Theorems C.17 and C.19)
	Radius float64 // multiplies the logarithm of the published radius (Theorem 4.6)
}

// Moments are Algorithm 2's parameters, with the radius that they were made for.
type Moments struct {
	tds.MomentParameters
	Radius float64
}

// maxCount is the highest degree that is reported. Up to it, a float64 counts exactly.
const maxCount = float64(1 << 53)

// PublishedKernel returns Algorithm 1's parameters as Table 2 gives them
// (Theorems C.20 and C.22, Corollaries C.21 and C.23). With ρ for the class's
// RowNorm, a sigmoid network takes the composed kernel with
//
//	ℓ₁ = Rtρ·ln(RW/ε),  ℓᵢ = Wt·ln(W/ε),  B = (2ρ)^(ℓ₁ℓ₂…) · W^(ℓ₂ℓ₃…)
//
// and any other takes the multinomial kernel with
//
//	ℓ = ρ(WL)^(t−1)·Rk√k/ε,  B = (k+ℓ)^ℓ, or 2^ℓ for one unit.
//
// The sigmoid's formulas fail for small values, so ρ, W and each logarithm count
// as at least 1. The result's Published method gives A and the sample sizes.
func PublishedKernel(class nets.Class, goal Goal) (tds.KernelParameters, error) {
	goal.Radius = cmp.Or(goal.Radius, 1)
	if err := cmp.Or(goal.settle(class), checkLipschitz(class)); err != nil {
		return tds.KernelParameters{}, err
	}
	c, r, t := goal.Constants, goal.Radius, float64(class.Depth)
	if !class.IsSigmoid() {
		degree, err := count(c.Degree * r * degreePerRadius(class, goal.Epsilon))
		if err != nil {
			return tds.KernelParameters{}, err
		}
		base := 2.0
		if class.Units > 1 {
			base = float64(class.Units + degree)
		}
		return goal.kernel(kernel.Multinomial{Degree: degree}, fromLog(c.Norm*float64(degree)*math.Log(base))), nil
	}
	rho, w := max(class.RowNorm, 1), max(class.WeightSum, 1)
	first := math.Ceil(c.Degree * r * t * rho * logAtLeast1(r*w/goal.Epsilon))
	later := math.Ceil(c.Degree * w * t * logAtLeast1(w/goal.Epsilon))
	allLater := math.Pow(later, t-2)
	if _, err := count(first * allLater); err != nil {
		return tds.KernelParameters{}, err
	}
	degrees := append([]int{int(first)}, slices.Repeat([]int{int(later)}, class.Depth-2)...)
	return goal.kernel(kernel.Composed{Degrees: degrees}, fromLog(c.Norm*allLater*(first*math.Log(2*rho)+math.Log(w)))), nil
}

// ConstructedKernel returns Algorithm 1's parameters from the polynomials that
// [Layerwise] would need for the worst network of the class.
func ConstructedKernel(class nets.Class, goal Goal) (tds.KernelParameters, error) {
	goal.Radius = cmp.Or(goal.Radius, 1)
	if err := goal.settle(class); err != nil {
		return tds.KernelParameters{}, err
	}
	c, err := composeClass(class, goal)
	if err != nil {
		return tds.KernelParameters{}, err
	}
	return goal.kernel(c.Kernel, c.SquaredNorm), nil
}

// PublishedMoments returns Algorithm 2's parameters as the last column of Table 1
// gives them (Theorems C.24 and C.25): ℓ = R·ln R·g, where
//
//	g = ρW^(t−2)·(t·ln(W/ε))^(t−1)  for sigmoids,
//	g = ρ(WL)^(t−1)·k√k/ε           otherwise.
//
// The paper's radius is a polynomial in (k·g·ln r·ln(M/ε))^(1+1/γ), with r the class's
// range. The proof's radius here is the least from that value up which meets the
// inequality that it is there for, [tds.MomentSizes.Radius].
func PublishedMoments(class nets.Class, goal Goal) (Moments, error) {
	if err := cmp.Or(goal.settleTails(class), checkLipschitz(class)); err != nil {
		return Moments{}, err
	}
	return goal.publishedMoments(class)
}

func (g Goal) publishedMoments(class nets.Class) (Moments, error) {
	degree, err := count(g.Constants.Degree * g.Radius * logAtLeast1(g.Radius) * degreePerRadius(class, g.Epsilon))
	if err != nil {
		return Moments{}, err
	}
	return g.moments(class, degree), nil
}

// ConstructedMoments returns Algorithm 2's parameters with the degree that
// [Layerwise] would need for the worst network of the class. The proof's radius
// is nearly always beyond [MaxDegree], so give the goal a Radius that holds
// most of the inputs along each unit's weights.
func ConstructedMoments(class nets.Class, goal Goal) (Moments, error) {
	if err := goal.settleTails(class); err != nil {
		return Moments{}, err
	}
	c, err := composeClass(class, goal)
	if err != nil {
		return Moments{}, err
	}
	return goal.moments(class, max(c.Degree, 1)), nil
}

func composeClass(class nets.Class, goal Goal) (*Composition, error) {
	gains := slices.Repeat([]float64{class.WeightSum}, class.Depth-1)
	return compose(class.Activations(), class.RowNorm, gains, goal.Radius, goal.Epsilon)
}

// degreePerRadius is the g of Assumption 4.5.
func degreePerRadius(class nets.Class, epsilon float64) float64 {
	if !class.IsSigmoid() {
		return class.Lipschitz() * float64(class.Units) / epsilon
	}
	t, w := float64(class.Depth), max(class.WeightSum, 1)
	return max(class.RowNorm, 1) * math.Pow(w, t-2) * math.Pow(t*logAtLeast1(w/epsilon), t-1)
}

// settle fills in the goal's defaults, and checks it and the class.
func (g *Goal) settle(class nets.Class) error {
	c := &g.Constants
	g.Delta, g.M, g.Gamma, g.Tail, g.C = cmp.Or(g.Delta, 0.1), cmp.Or(g.M, 1), cmp.Or(g.Gamma, 1), cmp.Or(g.Tail, 1), cmp.Or(g.C, 1)
	c.Degree, c.Norm, c.Radius = cmp.Or(c.Degree, 1), cmp.Or(c.Norm, 1), cmp.Or(c.Radius, 1)
	const deepest = 1000 // far past any degree that can be counted
	switch radius := cmp.Or(g.Radius, 1); {
	case !(g.Epsilon > 0 && g.Epsilon < 1 && g.Delta > 0 && g.Delta < 1):
		return fmt.Errorf("the goal has ε = %v and δ = %v; both must lie between 0 and 1", g.Epsilon, g.Delta)
	case !(g.M >= 1 && radius >= 1 && g.C >= 1) || math.IsInf(g.M+radius+g.C, 0):
		return fmt.Errorf("the goal has M = %v, Radius = %v and C = %v; the theorems need each finite and at least 1", g.M, radius, g.C)
	case !(g.Gamma > 0 && g.Gamma <= 1 && g.Tail > 0 && g.Tail <= 1):
		return fmt.Errorf("the goal has γ = %v and Tail = %v; both must be above 0 and at most 1", g.Gamma, g.Tail)
	case class.Depth > deepest:
		return fmt.Errorf("the class has depth %d; the limit is %d", class.Depth, deepest)
	}
	return cmp.Or(class.Err(), positive("the Degree constant", c.Degree), positive("the Norm constant", c.Norm), positive("the Radius constant", c.Radius))
}

// settleTails is settle, and also fills in the radius of Theorem 4.6's proof.
func (g *Goal) settleTails(class nets.Class) error {
	if err := g.settle(class); err != nil || g.Radius != 0 {
		return err
	}
	if err := checkLipschitz(class); err != nil {
		return err
	}
	base := float64(class.Units) * degreePerRadius(class, g.Epsilon) * logAtLeast1(g.M/g.Epsilon)
	// The range depends on the radius in turn, but only its logarithm counts, so
	// a few rounds settle both.
	g.Radius = 1
	for range 20 {
		g.Radius = max(1, math.Pow(base*logAtLeast1(class.Range(g.Radius)), g.Constants.Radius*(1+1/g.Gamma)))
	}
	// A larger radius needs a higher degree, and that a larger radius, but less than
	// in proportion. Each round gains at least 0.1%, so they meet or the degree overflows.
	for {
		m, err := g.publishedMoments(class)
		if err != nil {
			return err
		}
		sizes, err := m.Published(class.Inputs)
		if err != nil || sizes.Radius.Float() <= g.Radius {
			return err
		}
		g.Radius = 1.001 * sizes.Radius.Float()
	}
}

func (g Goal) kernel(k kernel.Kernel, b tds.Big) tds.KernelParameters {
	b.Log10 = max(b.Log10, 0) // Assumption 3.5 takes B ≥ 1
	return tds.KernelParameters{Kernel: k, Epsilon: g.Epsilon, R: g.Radius, B: b, M: g.M, Delta: g.Delta, C: g.C}
}

func (g Goal) moments(class nets.Class, degree int) Moments {
	return Moments{Radius: g.Radius, MomentParameters: tds.MomentParameters{
		Epsilon: g.Epsilon, Degree: degree, Sup: class.Range(g.Radius), K: min(class.Units, class.Inputs), M: g.M, Delta: g.Delta,
		R: g.Radius, C: g.C, Gamma: g.Gamma, Tail: g.Tail,
	}}
}

func checkLipschitz(class nets.Class) error {
	for _, sigma := range class.Activations() {
		if sigma.Err() == nil && math.IsInf(sigma.Lipschitz(math.Inf(1)), 1) {
			return fmt.Errorf("%v is not Lipschitz, so no row of Table 1 covers it", sigma)
		}
	}
	return nil
}

// count rounds a degree up.
func count(degree float64) (int, error) {
	if !(degree <= maxCount) {
		return 0, fmt.Errorf("the published degree is %.3g, past the limit of %.3g; raise ε, or narrow the class", degree, maxCount)
	}
	const rounding = 1 - 1e-14 // so that 1/0.1 is 10
	return max(1, int(math.Ceil(degree*rounding))), nil
}

func logAtLeast1(x float64) float64 { return max(1, math.Log(x)) }
