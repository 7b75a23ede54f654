package linalg

import "gonum.org/v1/gonum/mat"

// view is a matrix that is free to slice and to transpose. Entry (i, j) is
// data[i·rowStep + j·colStep], and one of the two steps is 1.
type view struct {
	data             []float64
	rows, cols       int
	rowStep, colStep int
}

func viewOf(m *mat.Dense) view {
	raw := m.RawMatrix()
	return view{raw.Data, raw.Rows, raw.Cols, raw.Stride, 1}
}

func (v view) transposed() view { return view{v.data, v.cols, v.rows, v.colStep, v.rowStep} }

// from returns the data that starts at entry (i, j).
func (v view) from(i, j int) []float64 { return v.data[i*v.rowStep+j*v.colStep:] }

// slice returns rows [top, bottom) of columns [left, right). Neither range may be empty.
func (v view) slice(top, bottom, left, right int) view {
	return view{v.from(top, left), bottom - top, right - left, v.rowStep, v.colStep}
}

// row returns row i of a view whose colStep is 1.
func (v view) row(i int) []float64 { return v.from(i, 0)[:v.cols] }

func ceilDiv(n, size int) int { return (n + size - 1) / size }

func roundUp(n, size int) int { return ceilDiv(n, size) * size }
