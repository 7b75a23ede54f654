package linalg

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// bandRows is how many rows are eliminated one by one before a single product
// updates all the rows below them. Substituting within a band, and not
// multiplying by its inverse, keeps nearly singular matrices accurate.
const bandRows = 48

// Cholesky returns the lower triangular l with l·lᵀ = a, reading the upper
// triangle of a. It returns false if a is not finite and positive definite to
// working precision.
func Cholesky(a *mat.Dense) (l *mat.Dense, ok bool) {
	mustMatch(a.Dims())
	l = mat.DenseCopyOf(a)
	u := viewOf(l)
	if !factorUpper(u) {
		return nil, false
	}
	mirrorUpper(u)
	for i := range u.rows {
		clear(u.row(i)[i+1:])
	}
	return l, true
}

// factorUpper replaces the upper triangle of u with the transposed Cholesky
// factor, whose rows are contiguous, and spoils the lower one.
func factorUpper(u view) bool {
	n := u.rows
	for top := 0; top < n; top += bandRows {
		end := min(top+bandRows, n)
		for i := top; i < end; i++ {
			row := u.row(i)[i:]
			for p := top; p < i; p++ {
				above := u.row(p)[i:]
				active.axpy(row, -above[0], above)
			}
			pivot := row[0]
			if !(pivot > 0) || math.IsInf(pivot, 1) {
				return false
			}
			floats.Scale(1/math.Sqrt(pivot), row)
		}
		if end < n {
			addUpperGram(u.slice(end, n, end, n), -1, u.slice(top, end, end, n))
		}
	}
	return true
}

// InvertLower returns the inverse of the lower triangular matrix l, whose
// diagonal must hold no zero.
func InvertLower(l *mat.Dense) *mat.Dense {
	mustMatch(l.Dims())
	n, _ := l.Dims()
	inverse := mat.NewDense(n, n, nil)
	factor, x := viewOf(l), viewOf(inverse)
	for top := 0; top < n; top += bandRows {
		end := min(top+bandRows, n)
		for i := top; i < end; i++ {
			row, weights := x.row(i)[:i+1], factor.row(i)
			row[i] = 1
			for p := top; p < i; p++ {
				active.axpy(row[:p+1], -weights[p], x.row(p)[:p+1])
			}
			floats.Scale(1/weights[i], row)
		}
		if end < n {
			product{
				dst: x.slice(end, n, 0, end), a: factor.slice(end, n, top, end), b: x.slice(top, end, 0, end),
				alpha: -1, add: true,
			}.run()
		}
	}
	return inverse
}
