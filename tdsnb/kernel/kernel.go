// Package kernel holds kernels, and the feature maps that turn rows into the
// numbers whose second moments a test compares.
//
// Rows are the rows of a gonum matrix. A [Map] is either the kernel's values at
// some [Landmarks], or all [Monomials] up to a degree. As in gonum, the methods
// that fill a matrix panic when shapes do not fit.
package kernel

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"
)

// A Kernel measures how alike two rows are. It must be symmetric, positive
// semidefinite and safe for concurrent use.
type Kernel interface {
	At(x, z []float64) float64
}

// Func makes a Kernel of a function.
type Func func(x, z []float64) float64

// At returns f(x, z).
func (f Func) At(x, z []float64) float64 { return f(x, z) }

// Gaussian is the kernel exp(−r²/2), where r = ‖x−z‖/Width. A zero Width means 1.
type Gaussian struct{ Width float64 }

// At returns the kernel's value.
func (k Gaussian) At(x, z []float64) float64 {
	r := floats.Distance(x, z, 2) / cmp.Or(k.Width, 1)
	return math.Exp(-r * r / 2)
}

// Matern is the Matérn 3/2 kernel (1+r)·exp(−r), where r = √3·‖x−z‖/Width.
// A zero Width means 1.
type Matern struct{ Width float64 }

// At returns the kernel's value.
func (k Matern) At(x, z []float64) float64 {
	r := math.Sqrt(3) * floats.Distance(x, z, 2) / cmp.Or(k.Width, 1)
	return (1 + r) * math.Exp(-r)
}

// Multinomial is the kernel 1 + (x·z) + … + (x·z)^Degree. Its functions are the
// polynomials up to that degree.
type Multinomial struct{ Degree int }

// At returns the kernel's value.
func (k Multinomial) At(x, z []float64) float64 { return k.ofDot(floats.Dot(x, z)) }

func (k Multinomial) ofDot(dot float64) float64 {
	sum := 1.0
	for range k.Degree {
		sum = sum*dot + 1
	}
	return sum
}

// Composed is the composed multinomial kernel. Starting from x·z, each of its
// Degrees in turn replaces the value t by 1 + t + … + t^degree, as each layer of
// a network would.
type Composed struct{ Degrees []int }

// At returns the kernel's value.
func (k Composed) At(x, z []float64) float64 { return k.ofDot(floats.Dot(x, z)) }

func (k Composed) ofDot(dot float64) float64 {
	for _, degree := range k.Degrees {
		dot = Multinomial{degree}.ofDot(dot)
	}
	return dot
}
