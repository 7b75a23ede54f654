package nets

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
)

// Norms are the sizes of one weight matrix W.
type Norms struct {
	Spectral  float64 // the largest singular value, ‖W‖
	Frobenius float64 // the root of the sum of squares, ‖W‖_F
	Row       float64 // the largest Euclidean norm of a row, ‖W‖₂^∞
	Sum       float64 // the sum of the entries' sizes, ‖W‖₁
}

// Norms returns the norms of a layer's weights. Layers count from 0.
func (n *Network) Norms(layer int) Norms { return normsOf(n.weights[layer]) }

func normsOf(w *mat.Dense) Norms {
	norms := Norms{Frobenius: mat.Norm(w, 2), Row: Radius(w), Sum: entrySum(w)}
	if !positive(norms.Frobenius) {
		norms.Spectral = norms.Frobenius
		return norms
	}
	// Scaling first keeps the Gram matrix from overflowing.
	var unit mat.Dense
	unit.Apply(func(_, _ int, v float64) float64 { return v / norms.Frobenius }, w)
	tall := &unit
	if dense.Len(w) < dense.Width(w) {
		tall = mat.DenseCopyOf(unit.T())
	}
	gram := mat.NewDense(dense.Width(tall), dense.Width(tall), nil)
	linalg.AddGram(gram, tall)
	norms.Spectral = norms.Frobenius * rootOfTop(gram)
	return norms
}

// rootOfTop returns the root of the largest eigenvalue of a Gram matrix whose
// trace is 1. An iterative method would be faster, but it errs on the low side,
// which no bound can afford.
func rootOfTop(gram *mat.Dense) float64 {
	values := linalg.Eigenvalues(gram)
	if values == nil {
		return 1
	}
	return math.Sqrt(min(1, values[0]))
}

func entrySum(w *mat.Dense) float64 {
	sum := 0.0
	for i := range dense.Len(w) {
		sum += floats.Norm(w.RawRowView(i), 1)
	}
	return sum
}

// Radius returns the largest Euclidean norm of a row of x.
func Radius(x *mat.Dense) float64 {
	radius := 0.0
	for i := range dense.Len(x) {
		radius = max(radius, floats.Norm(x.RawRowView(i), 2))
	}
	return radius
}

// Lipschitz returns a Lipschitz constant of the network: the product of its
// layers' spectral norms and its activations' constants. It is never above
// that of its [Class].
func (n *Network) Lipschitz() float64 {
	product := math.Pow(n.steepest().lipschitz(math.Inf(1)), float64(n.Depth()-1))
	for i := range n.weights {
		spectral := n.Norms(i).Spectral
		if spectral == 0 {
			return 0
		}
		product *= spectral
	}
	return product
}

// steepest returns the activation with the largest Lipschitz constant.
func (n *Network) steepest() Activation {
	steepest := n.activations[0]
	for _, a := range n.activations[1:] {
		if a.lipschitz(math.Inf(1)) > steepest.lipschitz(math.Inf(1)) {
			steepest = a
		}
		// A mixture must not pass for a network of sigmoids.
		steepest.family = otherFamily
	}
	return steepest
}
