package tds

import (
	"cmp"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat/combin"
)

// MomentParameters are the inputs of Algorithm 2, from Assumption 4.5.
type MomentParameters struct {
	// Every function of the class is within Epsilon of a polynomial of this
	// Degree, ℓ, on the ball of radius R. A run does not need R, but the theorem
	// does: zero means that it is not known.
	Epsilon, R float64
	Degree     int
	// Sup is r, a bound on the size of those functions on the ball. Zero means M.
	Sup float64
	// K is the dimension of the subspace on which each function depends
	// (Definition 4.1). Zero means all the inputs.
	K int
	// M bounds the size of training and test labels.
	M float64
	// Delta is the probability of failure, δ.
	Delta float64
	// C bounds the training inputs' moments: E|w·x|^t ≤ (Ct)^t for every unit
	// vector w (Lemma B.2). Zero means 1.
	C float64
	// Gamma and Tail are the γ and C of Definition 4.4, as [CheckTails] measures
	// them: P(|w·x| > t) ≤ exp(−Tail·t^(1+Gamma)). Zero means 1.
	Gamma, Tail float64
	// Constant stands for each constant that the proof calls large enough. It counts
	// as at least 2, the least that Lemma B.2 allows.
	Constant float64
}

// MomentSizes are the sizes and thresholds that Algorithm 2 sets, with ε′ = ε/11
// and δ′ = δ/4.
type MomentSizes struct {
	// T is t = 2·ln(2M/ε′), rounded up. Moments up to degree 2t limit how much of
	// the test distribution lies outside the ball.
	T int
	// MomentDegree is 2·max(ℓ, t), and Moments counts the monomials up to it.
	MomentDegree int
	Moments      Big
	// B is r·(2(k+ℓ))^(3ℓ), the bound on each coefficient.
	B Big
	// Tolerance is Δ = ε′²/(4B²·d^(2ℓt)), the most that a moment may move.
	Tolerance Big
	// Samples is the number of rows from each side. The algorithm says only
	// that it is a polynomial, so this is the largest of the proof's three
	// demands: Hoeffding's inequality, Lemma B.2 and the bound on the tails.
	Samples Big
	// Radius is the least R for which the proof can neglect what a polynomial of
	// degree ℓ does outside the ball:
	//
	//	Tail·(R/k)^(1+γ) ≥ c·ℓ·ln(2kℓ) + 4·ln((r+ε)/ε′) + ln 2k,  and  R ≥ 2e·C·t·√k
	Radius Big
}

// String gives the sizes in words.
func (s MomentSizes) String() string {
	return fmt.Sprintf("Algorithm 2 draws %v rows from each side.\nIt rejects if any of %v moments up to degree %d moved by more than %v.",
		s.Samples, s.Moments, s.MomentDegree, s.Tolerance)
}

// accuracy is ε′.
func (p MomentParameters) accuracy() float64 { return p.Epsilon / 11 }

func (p MomentParameters) withDefaults(d int) MomentParameters {
	p.Sup, p.K, p.C, p.Gamma, p.Tail = cmp.Or(p.Sup, p.M), cmp.Or(p.K, d), cmp.Or(p.C, 1), cmp.Or(p.Gamma, 1), cmp.Or(p.Tail, 1)
	if p.Constant >= 0 {
		p.Constant = max(p.Constant, 2)
	}
	return p
}

// Published returns the sizes and thresholds of Algorithm 2 for d inputs.
func (p MomentParameters) Published(d int) (MomentSizes, error) {
	p = p.withDefaults(d)
	if err := cmp.Or(
		atLeast("the number of inputs", d, 1), fraction("Epsilon", p.Epsilon), fraction("Delta", p.Delta),
		atLeast("Degree", p.Degree, 1), require(p.Degree <= math.MaxInt/2, "Degree", p.Degree, "small enough to double"),
		atLeast("M", p.M, 1), positive("Sup", p.Sup), atLeast("K", p.K, 1), atLeast("C", p.C, 1), positive("Constant", p.Constant),
		atLeast("R", p.R, 0), share("Gamma", p.Gamma), share("Tail", p.Tail),
	); err != nil {
		return MomentSizes{}, err
	}
	accuracy, inputs, k, degree := p.accuracy(), float64(d), float64(p.K), float64(p.Degree)

	s := MomentSizes{T: int(math.Ceil(2 * (math.Log(2) + math.Log(p.M) - math.Log(accuracy))))}
	s.MomentDegree = 2 * max(p.Degree, s.T)
	s.Moments = monomials(d, s.MomentDegree)
	s.B = product(Number(p.Sup), power(2*(k+degree), 3*degree))
	s.Tolerance = product(power(accuracy/2, 2), s.B.pow(-2), power(inputs, -2*degree*float64(s.T)))
	s.Samples = p.samples(d, s.MomentDegree, s.Tolerance)

	exponent := p.Constant*degree*math.Log(2*k*degree) + 4*math.Log((p.Sup+p.Epsilon)/accuracy) + math.Log(2*k)
	// By Markov's inequality, the second leaves e^(−2t) ≤ ε′⁴/(16M⁴) of the test rows outside.
	s.Radius = larger(product(Number(k), power(max(exponent, 0)/p.Tail, 1/(1+p.Gamma))), Number(2*math.E*p.C*float64(s.T)*math.Sqrt(k)))
	return s, nil
}

// samples returns the rows that the proof needs, if moments up to a degree are
// held to a tolerance.
func (p MomentParameters) samples(d, momentDegree int, tolerance Big) Big {
	p = p.withDefaults(d)
	accuracy, failure := p.accuracy(), p.Delta/4
	inputs, k, degree := float64(d), float64(p.K), float64(p.Degree)
	// The class stays near its polynomials only if it is clipped at r or beyond.
	hoeffding := product(Number(8*math.Log(2/failure)), power(max(p.M, p.Sup)/accuracy, 4))
	stray := product(power(accuracy/(p.Sup+p.Epsilon), 4), power(2*k*degree, -p.Constant*degree)) // the proof's ε″
	tails := product(Number(p.Constant*(inputs*inputs-math.Log(failure))*k*k), stray.pow(-2))
	return larger(larger(hoeffding, tails), MomentSamples(d, momentDegree-momentDegree/2, tolerance, p.C*p.Constant, failure))
}

// MomentSamples is Lemma B.2. With this many rows of d inputs, every moment up to
// twice the degree ℓ is within the tolerance Δ of its mean, except with
// probability delta. The argument cc is the product of the lemma's C and c.
//
//	N = (Cc)^(4ℓ) · ℓ^(8ℓ+1) · ln(20d/δ)^(4ℓ+1) / Δ²
func MomentSamples(d, degree int, tolerance Big, cc, delta float64) Big {
	l := float64(degree)
	return product(tolerance.pow(-2), power(cc, 4*l), power(l, 8*l+1), power(math.Log(20*float64(d)/delta), 4*l+1))
}

// TransferBound is Lemma 4.8. Take two polynomials of d inputs up to a degree ℓ,
// with no coefficient above b in size. If no moment up to degree 2ℓ moves by more
// than the tolerance Δ, their mean squared difference moves by at most
//
//	4·b²·C(d+ℓ, ℓ)²·Δ
//
// The paper has d^ℓ for the binomial, which is too small when d or ℓ is 1, among
// other cases.
func TransferBound(d, degree int, b, tolerance float64) Big {
	return product(power(2*b, 2), monomials(d, degree).pow(2), Number(tolerance))
}

// monomials returns C(d+degree, degree), or NaN if either is negative.
func monomials(d, degree int) Big {
	if d < 0 || degree < 0 {
		return Big{math.NaN()}
	}
	few, many := float64(min(d, degree)), float64(max(d, degree))
	if few > 1000 {
		return Big{combin.LogGeneralizedBinomial(many+few, few) / math.Ln10}
	}
	// A difference of log-gammas would lose a small count to rounding.
	var size Big
	for k := 1.0; k <= few; k++ {
		size = product(size, Number(1+many/k))
	}
	return size
}
