package moments

import (
	"errors"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
)

// ErrIndefinite reports a matrix that has no Cholesky factor.
var ErrIndefinite = errors.New("the second moments are not positive definite")

// A Whitener holds W = L⁻¹, where LLᵀ = B + μI for some second moments B. In the
// coordinates Wφ those become the identity. W is lower triangular, so the first
// k whitened features depend on the first k features alone.
type Whitener struct{ W *mat.Dense }

// NewWhitener factors b + μI, and leaves b as it was.
func NewWhitener(b *mat.Dense, mu float64) (Whitener, error) {
	if mu != 0 {
		b = mat.DenseCopyOf(b)
		dense.AddDiagonal(b, mu)
	}
	l, ok := linalg.Cholesky(b)
	if !ok {
		return Whitener{}, ErrIndefinite
	}
	return Whitener{linalg.InvertLower(l)}, nil
}

// Rows returns Wφ for each row φ of phi.
func (w Whitener) Rows(phi *mat.Dense) *mat.Dense {
	white := mat.NewDense(dense.Len(phi), dense.Width(phi), nil)
	linalg.MulLowerT(white, phi, w.W)
	return white
}

// Moments returns WAWᵀ for a symmetric a.
func (w Whitener) Moments(a *mat.Dense) *mat.Dense {
	return w.Rows(mat.DenseCopyOf(w.Rows(a).T()))
}

// Solve returns (B + μI)⁻¹v.
func (w Whitener) Solve(v []float64) []float64 {
	white, solution := make([]float64, len(v)), make([]float64, len(v))
	linalg.MulVec(white, w.W, v)
	linalg.TMulVec(solution, w.W, white)
	return solution
}

// Inverse returns (B + μI)⁻¹.
func (w Whitener) Inverse() *mat.Dense { return linalg.LowerGram(w.W) }

// Ratio returns ρ, the largest value of vᵀAv / vᵀ(B + μI)v, and a v that reaches
// it with a denominator of 1.
func (w Whitener) Ratio(a *mat.Dense) (rho float64, v []float64) {
	rho, white := linalg.TopEigen(w.Moments(a))
	v = make([]float64, len(white))
	linalg.TMulVec(v, w.W, white)
	return rho, v
}
