package approx

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// A proof refines its grid until it adds no more than provedShare to the error, or
// has mostSteps, which take about a second at the highest degree.
const (
	provedShare = 0.01
	mostSteps   = 1 << 20
)

// prove sets Bound and peak, and raises Error to what a finer grid shows. It starts
// from a grid of n steps.
func (p *Polynomial) prove(n int) error {
	rounding := 0x1p-50 * float64(p.Degree+1) * (floats.Norm(p.series, 1) + p.Error)
	for n < mostSteps && p.between(n) > (1+provedShare)*p.Error+rounding {
		n *= 2
	}
	g, err := sample(p.activation.At, p.Radius, n)
	if err != nil {
		return err
	}
	for i, u := range g.nodes {
		value := p.At(p.Radius * u)
		p.Error, p.peak = max(p.Error, math.Abs(value-g.values[i])), max(p.peak, math.Abs(value))
	}
	if z, ok := p.activation.Corner(); ok && math.Abs(z) < p.Radius {
		p.Error = max(p.Error, math.Abs(p.At(z)-p.activation.At(z)))
	}
	p.Bound, p.peak = p.between(n)+rounding, p.peak*overshoot(p.Degree, n)+rounding
	return nil
}

// between bounds the error everywhere, given that it is within Error at σ's corner
// and at the points R·cos θ, where θ takes n steps from 0 to π.
func (p *Polynomial) between(n int) float64 {
	// Over one step h, a function of θ leaves its chord by at most h²/8 times its
	// second derivative, or h/2 times its first.
	h, steepness, curvature := math.Pi/float64(n), p.activation.Lipschitz(p.Radius)*p.Radius, 0.0
	for j, c := range p.series {
		curvature += float64(j*j) * math.Abs(c)
	}
	bound := p.Error + curvature*h*h/8 + steepness*h/2
	if _, ok := p.activation.Corner(); ok {
		bound = p.Error + (curvature+steepness)*h*h/8
	}
	// For an analytic σ, the error is a polynomial but for a remainder.
	degree := n / nodesPerDegree
	if rest := p.activation.Remainder(p.Radius, degree); rest < bound {
		bound = min(bound, (p.Error+rest)*overshoot(degree, n)+rest)
	}
	return bound
}

// overshoot is the most that a polynomial's peak can be above its largest size on
// a grid of n steps, as a factor (Ehlich and Zeller).
func overshoot(degree, n int) float64 { return 1 / math.Cos(math.Pi*float64(degree)/float64(2*n)) }
