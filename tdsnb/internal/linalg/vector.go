package linalg

import (
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// taskEntries is how many entries of a matrix are worth waking another core for.
const taskEntries = 1 << 17

// Dot returns the inner product of x and y.
func Dot(x, y []float64) float64 {
	mustMatch(len(x), len(y))
	return active.dot(x, y)
}

// Axpy adds alpha·x to dst.
func Axpy(dst []float64, alpha float64, x []float64) {
	mustMatch(len(dst), len(x))
	active.axpy(dst, alpha, x)
}

// Min returns the least value of x, or +Inf if x is empty. x must hold no NaN.
func Min(x []float64) float64 { return active.min(x) }

// Exp sets dst, which may be x, to the exponential of x. Results too small to
// be normal numbers become 0, because denormals slow down all that follows.
func Exp(dst, x []float64) {
	mustMatch(len(dst), len(x))
	active.exp(dst, x)
}

// Gaussian sets dst, which may be sq, to exp(-sq/2) for the squared distances
// sq. Negative ones, which come from rounding, count as 0.
func Gaussian(dst, sq []float64) {
	mustMatch(len(dst), len(sq))
	active.gaussian(dst, sq)
}

// Matern sets dst, which may be sq, to the Matérn 3/2 kernel (1+r)·exp(-r),
// where r = √(3·sq), and decay, unless it is nil, to exp(-r). Negative squared
// distances count as 0, and infinite ones give 0.
func Matern(dst, decay, sq []float64) {
	if decay == nil {
		decay = dst
	}
	mustMatch(len(dst), len(sq))
	mustMatch(len(decay), len(sq))
	active.matern(dst, decay, sq)
}

// MulVec sets dst to a·x.
func MulVec(dst []float64, a *mat.Dense, x []float64) {
	rows, cols := a.Dims()
	mustMatch(len(dst), rows)
	mustMatch(len(x), cols)
	parallel.Blocks(rows, taskEntries/(cols+1)+1, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			dst[i] = active.dot(a.RawRowView(i), x)
		}
	})
}

// TMulVec sets dst to aᵀ·x.
func TMulVec(dst []float64, a *mat.Dense, x []float64) {
	rows, cols := a.Dims()
	mustMatch(len(dst), cols)
	mustMatch(len(x), rows)
	clear(dst)
	for i, weight := range x {
		active.axpy(dst, weight, a.RawRowView(i))
	}
}

func mustMatch(m, n int) {
	if m != n {
		panic(mat.ErrShape)
	}
}
