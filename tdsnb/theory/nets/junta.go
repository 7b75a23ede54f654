package nets

import (
	"errors"
	"fmt"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
)

// A Junta is a function that sees its input only through a few directions:
// f(x) = g(Px), where the rows of P are orthonormal (Definition 4.1).
type Junta struct {
	projection *mat.Dense
	link       func(z []float64) float64
}

// NewJunta returns x ↦ link(projection·x). The projection's rows must be
// orthonormal, and link must be safe for concurrent use.
func NewJunta(projection mat.Matrix, link func(z []float64) float64) (*Junta, error) {
	if err := checkMatrix("the rows of the projection", projection); err != nil {
		return nil, err
	}
	if link == nil {
		return nil, errors.New("a junta needs a function of the projected row")
	}
	const rounding = 1e-8
	var gram mat.Dense
	gram.Mul(projection, projection.T())
	dense.AddDiagonal(&gram, -1)
	if off := mat.Norm(&gram, 2); off > rounding {
		return nil, fmt.Errorf("the rows of the projection are not orthonormal: PPᵀ is %.3g from the identity", off)
	}
	return &Junta{mat.DenseCopyOf(projection), link}, nil
}

// Junta returns the network as a function of the span of its first layer's
// rows, which has at most as many dimensions as that layer has units.
func (n *Network) Junta() (*Junta, error) {
	var svd mat.SVD
	if !svd.Factorize(n.weights[0], mat.SVDThinV) {
		return nil, errors.New("the first layer's weights have no singular value decomposition in floating point; rescale them")
	}
	const rounding = 1e-14
	var right, first mat.Dense
	svd.VTo(&right)
	basis := dense.Columns(&right, 0, max(1, svd.Rank(rounding)))
	first.Mul(n.weights[0], basis)
	inner := *n
	inner.weights = append([]*mat.Dense{&first}, n.weights[1:]...)
	return &Junta{mat.DenseCopyOf(basis.T()), inner.At}, nil
}

// Dimension returns k, the number of directions that matter.
func (j *Junta) Dimension() int { return dense.Len(j.projection) }

// Projection returns a copy of P.
func (j *Junta) Projection() *mat.Dense { return mat.DenseCopyOf(j.projection) }

// Project returns Px.
func (j *Junta) Project(x []float64) []float64 {
	z := make([]float64, j.Dimension())
	linalg.MulVec(z, j.projection, x)
	return z
}

// Link returns g(z), for a row that is already projected.
func (j *Junta) Link(z []float64) float64 { return j.link(z) }

// At returns g(Px).
func (j *Junta) At(x []float64) float64 { return j.link(j.Project(x)) }
