package nets

import (
	"fmt"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Identity returns z, which makes a network linear.
func Identity() Activation { return Power(1) }

// Power returns zᵏ, the activation of Theorem 5, for k from 1 to 64.
func Power(k int) Activation {
	const most = 64
	if k < 1 || k > most {
		return invalid("the power of an activation is %d; it must be from 1 to %d", k, most)
	}
	coefficients := make([]float64, k+1)
	coefficients[k] = 1
	a := Polynomial(coefficients...)
	a.name, a.power = fmt.Sprintf("z^%d", k), k
	if k == 1 {
		a.name = "identity"
	}
	return a
}

// Polynomial returns a₀ + a₁z + a₂z² + …, given its coefficients in that order.
func Polynomial(coefficients ...float64) Activation {
	a := slices.Clone(coefficients)
	for len(a) > 0 && a[len(a)-1] == 0 {
		a = a[:len(a)-1]
	}
	if len(a) < 2 {
		return invalid("a polynomial activation must not be constant; give its coefficients from a₀ upwards")
	}
	if j := firstNotFinite(a); j >= 0 {
		return invalid("coefficient %d of the activation is %v; it must be finite", j, a[j])
	}
	slopes, sizes, slopeSizes := make([]float64, len(a)-1), make([]float64, len(a)), make([]float64, len(a)-1)
	for j := 1; j < len(a); j++ {
		slopes[j-1], sizes[j] = float64(j)*a[j], math.Abs(a[j])
		slopeSizes[j-1] = float64(j) * sizes[j]
	}
	return Activation{
		name:      fmt.Sprintf("polynomial of degree %d", len(a)-1),
		at:        horner(a),
		slope:     horner(slopes),
		lipschitz: horner(slopeSizes),
		majorant:  horner(sizes),
		analytic:  func(radius float64) (float64, float64) { return radius, horner(sizes)(math.Sqrt2 * radius) },
	}
}

func horner(coefficients []float64) func(float64) float64 {
	last := len(coefficients) - 1
	return func(z float64) float64 {
		sum := coefficients[last]
		for j := last - 1; j >= 0; j-- {
			sum = sum*z + coefficients[j]
		}
		return sum
	}
}

// seriesTerms is how many terms of a caller's series are summed. At 170 the
// factorials that such coefficients hold still fit a float64.
const seriesTerms = 170

// Series returns Σ coefficient(j)·zʲ, summed from j = 0 to 170. Where the last
// twenty of those terms still matter the sum has not converged, so the majorant
// and the Lipschitz constant are +Inf there, and the value is NaN.
func Series(name string, coefficient func(j int) float64) Activation {
	if coefficient == nil {
		return invalid("activation %q needs a function that gives its coefficients", name)
	}
	const tailTerms, negligible = 20, 1e-12
	all, tail := make([]float64, seriesTerms+1), make([]float64, seriesTerms+1)
	for j := range all {
		all[j] = coefficient(j)
		if j > seriesTerms-tailTerms {
			tail[j] = math.Abs(all[j])
		}
	}
	sum := Polynomial(all...)
	if sum.err != nil {
		return sum
	}
	rest := horner(tail)
	whereConverged := func(f func(float64) float64, otherwise float64) func(float64) float64 {
		return func(z float64) float64 {
			if size := sum.majorant(math.Abs(z)); stats.Finite(size) && rest(math.Abs(z)) <= negligible*size {
				return f(z)
			}
			return otherwise
		}
	}
	return Activation{
		name:      name,
		at:        whereConverged(sum.at, math.NaN()),
		slope:     whereConverged(sum.slope, math.NaN()),
		lipschitz: whereConverged(sum.lipschitz, math.Inf(1)),
		majorant:  whereConverged(sum.majorant, math.Inf(1)),
		analytic:  sum.analytic,
	}
}

// erfInStrip is 1 + erfi(1), rounded up. It bounds |erf| within 1 of the real line.
const erfInStrip = 2.66

// Erf returns erf(rz), the sigmoidal activation of Example 2, for r > 0.
func Erf(r float64) Activation {
	if !positive(r) {
		return invalid("the scale of erf is %v; it must be positive and finite", r)
	}
	name, steepest := "erf", 2*r/math.SqrtPi
	if r != 1 {
		name = fmt.Sprintf("erf(%gz)", r)
	}
	return Activation{
		name:      name,
		at:        func(z float64) float64 { return math.Erf(r * z) },
		slope:     func(z float64) float64 { return steepest * math.Exp(-r*r*z*z) },
		lipschitz: everywhere(steepest),
		analytic:  strip(1/r, erfInStrip),
		majorant: func(z float64) float64 {
			return steepest * z * dampedExp(r*r*z*z, func(j float64) float64 { return 2*j + 1 })
		},
	}
}

// SmoothReLU returns ½(z + ∫₀ᶻ erf(rt) dt), the activation of Example 3, for
// r > 0. It lies within 1/(2r√π) of the ReLU.
func SmoothReLU(r float64) Activation {
	if !positive(r) {
		return invalid("the sharpness of a smoothed ReLU is %v; it must be positive and finite", r)
	}
	return Activation{
		name: fmt.Sprintf("smoothed ReLU(%g)", r),
		at: func(z float64) float64 {
			return (z + z*math.Erf(r*z) + math.Expm1(-r*r*z*z)/(r*math.SqrtPi)) / 2
		},
		slope:     func(z float64) float64 { return (1 + math.Erf(r*z)) / 2 },
		lipschitz: everywhere(1),
		analytic:  func(radius float64) (float64, float64) { return 1 / r, (1 + erfInStrip) / 2 * math.Hypot(radius, 1/r) },
		majorant: func(z float64) float64 {
			return z/2 + r*z*z/math.SqrtPi*dampedExp(r*r*z*z, func(j float64) float64 { return (2*j + 1) * (2*j + 2) })
		},
	}
}

// dampedExp returns Σ xʲ/(j!·divisor(j)) for x ≥ 0 and a rising divisor.
func dampedExp(x float64, divisor func(j float64) float64) float64 {
	sum, term := 0.0, 1.0
	for j := 0.0; stats.Finite(sum) && (j <= x || term > 0x1p-60*sum); j++ {
		sum += term / divisor(j)
		term *= x / (j + 1)
	}
	return sum
}
