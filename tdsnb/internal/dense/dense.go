// Package dense cuts and gathers the rows and columns of matrices.
package dense

import (
	"slices"

	"gonum.org/v1/gonum/mat"
)

// BlockRows is how many rows are mapped to features at a time. A block of 256
// features then stays in a core's own cache.
const BlockRows = 256

// Len returns the number of rows in x. A nil matrix has none.
func Len(x *mat.Dense) int {
	if x == nil {
		return 0
	}
	return x.RawMatrix().Rows
}

// Width returns the number of columns in x. A nil matrix has none.
func Width(x *mat.Dense) int {
	if x == nil {
		return 0
	}
	return x.RawMatrix().Cols
}

// Rows returns a view of rows lo to hi-1.
func Rows(x *mat.Dense, lo, hi int) *mat.Dense {
	return x.Slice(lo, hi, 0, Width(x)).(*mat.Dense)
}

// Head returns a view of the first n rows, or of all if there are fewer.
func Head(x *mat.Dense, n int) *mat.Dense { return Rows(x, 0, min(n, Len(x))) }

// Columns returns a view of columns lo to hi-1.
func Columns(x *mat.Dense, lo, hi int) *mat.Dense {
	return x.Slice(0, Len(x), lo, hi).(*mat.Dense)
}

// Take copies the given rows into a new matrix, which is nil if there are none.
func Take(x *mat.Dense, rows []int) *mat.Dense {
	if len(rows) == 0 {
		return nil
	}
	taken := mat.NewDense(len(rows), Width(x), nil)
	for i, row := range rows {
		copy(taken.RawRowView(i), x.RawRowView(row))
	}
	return taken
}

// Pick copies the values at the given positions.
func Pick[T any](values []T, positions []int) []T {
	picked := make([]T, len(positions))
	for i, p := range positions {
		picked[i] = values[p]
	}
	return picked
}

// Range returns the positions 0 to n-1.
func Range(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// Where returns each i below n for which keep is true, in order.
func Where(n int, keep func(i int) bool) []int {
	var kept []int
	for i := range n {
		if keep(i) {
			kept = append(kept, i)
		}
	}
	return kept
}

// AddDiagonal adds value to the diagonal of a square matrix.
func AddDiagonal(a *mat.Dense, value float64) {
	for i := range Len(a) {
		a.RawRowView(i)[i] += value
	}
}

// Stride returns at most limit positions, evenly spread over [0, n).
func Stride(n, limit int) []int {
	positions := make([]int, min(n, limit))
	for i := range positions {
		positions[i] = i * n / len(positions)
	}
	return positions
}

// Map returns f of each value. It is nil for no values.
func Map[T, U any](values []T, f func(T) U) []U {
	mapped := slices.Grow([]U(nil), len(values))
	for _, value := range values {
		mapped = append(mapped, f(value))
	}
	return mapped
}
