package tds

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// A triangle is a least squares problem after a QR factorisation. The mean squared
// error of weights w is ‖target − R·w‖² + rest². Second moments would square the
// features' condition number, and R does not.
type triangle struct {
	r      *mat.Dense
	target []float64
	rest   float64
	labels float64 // the root mean square of y
	// rounding is the share of its size by which a column of features may differ
	// from the one that R factors exactly.
	rounding float64
}

// newTriangle factors the features, which are polynomials up to a degree, a block
// of rows at a time.
func newTriangle(features kernel.Map, degree int, s Sample) (triangle, error) {
	n, root := features.Len(), math.Sqrt(float64(s.Len()))
	whole := mat.NewDense(n+1, n+1, nil) // the labels are its last column
	phi, columns := mat.NewDense(dense.BlockRows, n, nil), mat.NewDense(n+1, dense.BlockRows, nil)
	for lo := 0; lo < s.Len(); lo += dense.BlockRows {
		block := s.rows(lo, min(lo+dense.BlockRows, s.Len()))
		features.Apply(dense.Head(phi, block.Len()), block.X)
		part := dense.Columns(columns, 0, block.Len())
		part.Copy(phi.T())
		part.SetRow(n, block.Y)
		absorb(whole, part)
	}
	whole.Scale(1/root, whole)
	if !stats.Finite(mat.Sum(whole)) {
		return triangle{}, errOverflow
	}
	labels := mat.Col(nil, n, whole)
	// A Chebyshev polynomial's slope reaches the square of its degree, each column
	// meets n reflections, and the blocks' errors add up as a random walk does.
	operations := float64(degree*degree+n) + root
	return triangle{
		r: dense.Columns(dense.Head(whole, n), 0, n), target: labels[:n], rest: math.Abs(labels[n]),
		labels: floats.Norm(labels, 2), rounding: 4 * 0x1p-53 * operations,
	}, nil
}

// absorb updates the upper triangular r for more rows, by Householder reflections.
// It takes them transposed, and overwrites them. LAPACK's dtpqrt does this, but
// gonum lacks it.
func absorb(r, columns *mat.Dense) {
	for j := range dense.Len(r) {
		row, v := r.RawRowView(j), columns.RawRowView(j)
		length := math.Sqrt(linalg.Dot(v, v))
		if length == 0 {
			continue
		}
		diagonal := -math.Copysign(math.Hypot(row[j], length), row[j])
		floats.Scale(1/(row[j]-diagonal), v)
		tau := (diagonal - row[j]) / diagonal
		row[j] = diagonal
		for k := j + 1; k < len(row); k++ {
			column := columns.RawRowView(k)
			share := tau * (row[k] + linalg.Dot(v, column))
			row[k] -= share
			linalg.Axpy(column, -share, v)
		}
	}
}

// damped returns the problem with Σ (damping[i]·w[i])² added to the error.
func (t triangle) damped(damping []float64) triangle {
	n := len(t.target)
	whole, columns := mat.NewDense(n+1, n+1, nil), mat.NewDense(n+1, n, nil)
	whole.Copy(t.r)
	for i, d := range damping {
		whole.Set(i, n, t.target[i])
		columns.Set(i, i, d)
	}
	absorb(whole, columns)
	t.r, t.target = dense.Columns(dense.Head(whole, n), 0, n), mat.Col(nil, n, whole)[:n]
	return t
}

// solve returns R⁻¹v, or with blas.Trans, R⁻ᵀv.
func (t triangle) solve(transpose blas.Transpose, v []float64) []float64 {
	raw, x := t.r.RawMatrix(), append([]float64{}, v...)
	blas64.Trsv(transpose, blas64.Triangular{Uplo: blas.Upper, Diag: blas.NonUnit, N: raw.Rows, Stride: raw.Stride, Data: raw.Data},
		blas64.Vector{N: len(x), Inc: 1, Data: x})
	return x
}

// less returns v − R·w.
func (t triangle) less(v, w []float64) []float64 {
	fitted := make([]float64, len(w))
	linalg.MulVec(fitted, t.r, w)
	return floats.SubTo(fitted, v, fitted)
}

// pull returns Rᵀv. For a residual, that is half the error's downhill gradient.
func (t triangle) pull(v []float64) []float64 {
	pull := make([]float64, len(v))
	linalg.TMulVec(pull, t.r, v)
	return pull
}
