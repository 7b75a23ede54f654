package nets

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/diff/fd"
)

// An Activation is the function σ that a hidden unit applies, with the facts
// about it that the theorems ask for. A constructor that is given a bad
// argument returns one whose Err says so, and whatever takes it returns that
// error.
type Activation struct {
	name      string
	family    family
	at, slope func(z float64) float64 // at a corner, the slope is from the left
	lipschitz func(radius float64) float64
	majorant  func(z float64) float64 // nil without a power series
	// analytic gives the height of an ellipse with foci ±radius, and a bound on |σ|
	// inside it, give or take a constant. It is nil unless σ extends that far.
	analytic  func(radius float64) (height, size float64)
	bent      bool // σ is straight on both sides of threshold
	kink      float64
	power     int
	threshold float64
	err       error
}

// family marks the activations that have theorems of their own.
type family int

const (
	otherFamily family = iota
	sigmoidFamily
	reluFamily
)

// ReLU returns max(z, 0).
func ReLU() Activation { return ShiftedReLU(0) }

// ShiftedReLU returns max(z−threshold, 0), the activation of Theorem 3. The
// threshold must not be negative.
func ShiftedReLU(threshold float64) Activation {
	if !(threshold >= 0) || math.IsInf(threshold, 0) {
		return invalid("the threshold of a shifted ReLU is %v; it must be finite and at least 0", threshold)
	}
	a := bend(threshold, 0)
	a.name, a.family, a.threshold = "ReLU", reluFamily, threshold
	if threshold > 0 {
		a.name, a.kink = fmt.Sprintf("ReLU(z − %.3g)", threshold), 0
	}
	return a
}

// LeakyReLU returns z above zero and leak·z below it, for a leak from −1 to 1.
// A leak of −1 gives |z|.
func LeakyReLU(leak float64) Activation {
	if !(math.Abs(leak) <= 1) {
		return invalid("the leak of a leaky ReLU is %v; it must be from -1 to 1", leak)
	}
	a := bend(0, leak)
	a.name = fmt.Sprintf("leaky ReLU(%g)", leak)
	return a
}

// bend has slope 1 above the corner and slope leak below it.
func bend(corner, leak float64) Activation {
	return Activation{
		at: func(z float64) float64 { return max(z-corner, leak*(z-corner)) },
		slope: func(z float64) float64 {
			if z > corner {
				return 1
			}
			return leak
		},
		lipschitz: everywhere(1),
		kink:      1 - leak,
		bent:      true,
	}
}

// Sigmoid returns 1/(1+e⁻ᶻ).
func Sigmoid() Activation {
	at := func(z float64) float64 { return 1 / (1 + math.Exp(-z)) }
	return Activation{
		name:      "sigmoid",
		family:    sigmoidFamily,
		at:        at,
		slope:     func(z float64) float64 { s := at(z); return s * (1 - s) },
		lipschitz: everywhere(0.25),
		majorant:  func(z float64) float64 { return tanhMajorant(z/2) / 2 },
		analytic:  strip(math.Pi/2, 1), // e⁻ᶻ has no negative real part there
	}
}

// Tanh returns the hyperbolic tangent.
func Tanh() Activation {
	return Activation{
		name:      "tanh",
		at:        math.Tanh,
		slope:     func(z float64) float64 { t := math.Tanh(z); return 1 - t*t },
		lipschitz: everywhere(1),
		majorant:  tanhMajorant,
		analytic:  strip(math.Pi/4, 1),
	}
}

// tanhMajorant is tan, whose series is tanh's with every sign made positive.
func tanhMajorant(z float64) float64 {
	if z >= math.Pi/2 {
		return math.Inf(1)
	}
	return math.Tan(z)
}

// Lipschitz returns the activation f, for which the caller vouches that
// |f(a)−f(b)| ≤ constant·|a−b|. A constant that f visibly breaks between −8
// and 8 is refused. f must be safe for concurrent use.
func Lipschitz(name string, f func(z float64) float64, constant float64) Activation {
	if f == nil || !positive(constant) {
		return invalid("activation %q needs a function and a positive, finite Lipschitz constant", name)
	}
	const reach, step, rounding = 8, 1.0 / 128, 1e-9
	for z := -float64(reach); z < reach; z += step {
		if slope := math.Abs(f(z+step)-f(z)) / step; !(slope <= constant*(1+rounding)) {
			return invalid("activation %q has slope %.4g near %g, so it is not %g-Lipschitz", name, slope, z, constant)
		}
	}
	central := &fd.Settings{Formula: fd.Central}
	return Activation{
		name:      name,
		at:        f,
		slope:     func(z float64) float64 { return fd.Derivative(f, z, central) },
		lipschitz: everywhere(constant),
		kink:      measureKink(f),
	}
}

// measureKink takes the α of Theorem 1 over a geometric grid of δ. A smooth
// function leaves a remainder in proportion to the smallest δ, which counts as 0.
func measureKink(f func(float64) float64) float64 {
	const smallest, ratio, remainder = 1e-8, 0.99, 1e-4
	low, high := math.Inf(1), math.Inf(-1)
	for delta := 1.0; delta > smallest; delta *= ratio {
		bent := (f(delta) + f(-delta) - 2*f(0)) / delta
		low, high = min(low, bent), max(high, bent)
	}
	if kink := max(low, -high); kink > remainder {
		return kink
	}
	return 0
}

// Centred returns σ(z) − σ(0), which the upper bounds on capacity need.
func (a Activation) Centred() Activation {
	if a.Err() != nil || a.at(0) == 0 {
		return a
	}
	at, origin := a.at, a.at(0)
	a.name, a.family = "centred "+a.name, otherFamily
	a.at = func(z float64) float64 { return at(z) - origin }
	return a
}

// Err says why the activation cannot be used, or is nil.
func (a Activation) Err() error {
	if a.err == nil && a.at == nil {
		return errors.New("no activation was given; choose one such as nets.ReLU() or nets.Sigmoid()")
	}
	return a.err
}

// String returns the activation's name.
func (a Activation) String() string { return a.name }

// At returns σ(z).
func (a Activation) At(z float64) float64 { return a.at(z) }

// Lipschitz returns a Lipschitz constant of σ on [−radius, radius]. The radius
// may be +Inf, and so may the result.
func (a Activation) Lipschitz(radius float64) float64 { return a.lipschitz(radius) }

// Kink returns the α of Theorem 1, the least |σ(δ)+σ(−δ)|/δ for δ in (0, 1).
// It is 0 for a smooth activation, and measured on a grid for a caller's own.
func (a Activation) Kink() float64 { return a.kink }

// Majorant returns the σ̃ of Theorem 4: Σ|aⱼ|zʲ over j ≥ 1, where σ(z) = Σaⱼzʲ.
// It is +Inf where the sum diverges or overflows, and ok is false if σ has no
// known power series.
func (a Activation) Majorant(z float64) (value float64, ok bool) {
	if a.majorant == nil {
		return math.Inf(1), false
	}
	return a.majorant(math.Abs(z)), true
}

// Remainder bounds how far σ is, on [−radius, radius], from the nearest polynomial
// of a degree, by Bernstein's theorem. It is +Inf unless σ is known to be analytic.
func (a Activation) Remainder(radius float64, degree int) float64 {
	if a.analytic == nil {
		return math.Inf(1)
	}
	height, size := a.analytic(radius)
	logRho := math.Asinh(height / radius)
	return 2 * math.Exp(math.Log(size)-float64(degree)*logRho) / math.Expm1(logRho)
}

// Corner returns the point on both sides of which σ is straight, or false.
func (a Activation) Corner() (z float64, ok bool) { return a.threshold, a.bent }

// Power returns k if σ(z) = zᵏ, and otherwise 0.
func (a Activation) Power() int { return a.power }

// IsSigmoid reports whether the activation is [Sigmoid].
func (a Activation) IsSigmoid() bool { return a.family == sigmoidFamily }

// Threshold returns β if σ(z) = max(z−β, 0), and otherwise false.
func (a Activation) Threshold() (beta float64, ok bool) { return a.threshold, a.family == reluFamily }

func everywhere(constant float64) func(float64) float64 {
	return func(float64) float64 { return constant }
}

// strip is for an activation that keeps to a size near the whole real line.
func strip(height, size float64) func(float64) (float64, float64) {
	return func(float64) (float64, float64) { return height, size }
}

func invalid(format string, args ...any) Activation {
	return Activation{name: "invalid", err: fmt.Errorf(format, args...)}
}

func positive(v float64) bool { return v > 0 && !math.IsInf(v, 0) }
