package linalg

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// Mul sets dst to a·b.
func Mul(dst, a, b *mat.Dense) {
	product{dst: viewOf(dst), a: viewOf(a), b: viewOf(b), alpha: 1}.run()
}

// MulT sets dst to a·bᵀ.
func MulT(dst, a, b *mat.Dense) {
	product{dst: viewOf(dst), a: viewOf(a), b: viewOf(b).transposed(), alpha: 1}.run()
}

// TMul sets dst to aᵀ·b.
func TMul(dst, a, b *mat.Dense) {
	product{dst: viewOf(dst), a: viewOf(a).transposed(), b: viewOf(b), alpha: 1}.run()
}

// MulLowerT sets dst to x·lᵀ, where l is lower triangular with zeros stored
// above its diagonal. It takes half the work of MulT.
func MulLowerT(dst, x, l *mat.Dense) {
	mustMatch(l.Dims())
	product{dst: viewOf(dst), a: viewOf(x), b: viewOf(l).transposed(), alpha: 1, form: upperFactor}.run()
}

// AddGram adds xᵀ·x to the symmetric matrix dst, and leaves it exactly symmetric.
func AddGram(dst, x *mat.Dense) {
	AddUpperGram(dst, x)
	MirrorUpper(dst)
}

// AddUpperGram is AddGram for a sum of many parts. It spoils the lower triangle, which MirrorUpper mends.
func AddUpperGram(dst, x *mat.Dense) { addUpperGram(viewOf(dst), 1, viewOf(x)) }

// MirrorUpper copies the upper triangle of m onto the lower one.
func MirrorUpper(m *mat.Dense) { mirrorUpper(viewOf(m)) }

// LowerGram returns lᵀ·l, where l is lower triangular with zeros stored above its
// diagonal. It takes about a third of the work of AddGram.
func LowerGram(l *mat.Dense) *mat.Dense {
	mustMatch(l.Dims())
	n, _ := l.Dims()
	result := mat.NewDense(n, n, nil)
	for top := 0; top < n; top += bandRows {
		end := min(top+bandRows, n)
		addUpperGram(viewOf(result).slice(0, end, 0, end), 1, viewOf(l).slice(top, end, 0, end))
	}
	mirrorUpper(viewOf(result))
	return result
}

// addUpperGram adds alpha·xᵀ·x to the upper triangle of dst, and spoils the lower one.
func addUpperGram(dst view, alpha float64, x view) {
	product{dst: dst, a: x.transposed(), b: x, alpha: alpha, add: true, form: gram}.run()
}

// mirrorUpper copies the upper triangle of m onto the lower one.
func mirrorUpper(m view) {
	// A band of eight columns is read a cache line at a time.
	const band = 8
	parallel.Blocks(m.rows, roundUp(taskEntries/(m.rows+1)+1, band), func(lo, hi int) {
		for ; lo < hi; lo += band {
			end := min(lo+band, hi)
			for j := range end {
				first := max(lo, j+1)
				to := first*m.rowStep + j
				for _, v := range m.row(j)[first:end] {
					m.data[to] = v
					to += m.rowStep
				}
			}
		}
	})
}
