package tds

import (
	"cmp"
	"errors"
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// resolution is the share of a matrix's largest diagonal entry below which a
// direction counts as absent. Rounding leaves about 10⁻¹⁶ for each row summed.
const resolution = 1e-12

var (
	errOverflow   = errors.New("tds: the features or their squares are not finite: scale the inputs down, or lower the degree")
	errZeroKernel = errors.New("tds: the kernel is not positive at any reference row: choose another kernel")
	errIndefinite = errors.New("tds: the kernel is not positive semidefinite on the reference rows: choose another kernel")
)

// A basis maps a row to orthonormal coordinates for the span of k(·, z) over
// some points z. Neither a fit nor ρ depends on the choice of coordinates, and
// these avoid the squared condition number of the kernel values' own moments.
type basis struct {
	points    []int // those of the points that span the rest
	landmarks *kernel.Landmarks
	gram      moments.Whitener
}

func newBasis(k kernel.Kernel, points *mat.Dense) (basis, error) {
	gram := kernel.NewLandmarks(k, points).Gram()
	if !stats.Finite(mat.Sum(gram)) {
		return basis{}, errOverflow
	}
	kept, _, whitener, err := splitRange(gram, unitDiagonal(gram))
	if err != nil {
		return basis{}, err
	}
	if len(kept) == 0 {
		return basis{}, errZeroKernel
	}
	b := basis{points: kept, landmarks: kernel.NewLandmarks(k, dense.Take(points, kept)), gram: whitener}

	// The coordinates reproduce the kernel if, and only if, it is semidefinite.
	coordinates, rebuilt := kernel.Features(b, points), mat.NewDense(dense.Len(gram), dense.Len(gram), nil)
	linalg.MulT(rebuilt, coordinates, coordinates)
	rebuilt.Sub(rebuilt, gram)
	if max(mat.Max(rebuilt), -mat.Min(rebuilt)) > math.Sqrt(resolution)*largestDiagonal(gram) {
		return basis{}, errIndefinite
	}
	return b, nil
}

func (b basis) Len() int { return len(b.points) }

func (b basis) Apply(dst, x *mat.Dense) {
	values, release := dense.Scratch(dense.Len(x), b.Len())
	defer release()
	b.landmarks.Apply(values, x)
	linalg.MulLowerT(dst, values, b.gram.W)
}

// splitRange picks, by a pivoted Cholesky factor, columns of the semidefinite a
// that span its range, and whitens a on them. The rest are combinations of those.
// What counts as rounding is judged on scaled, which is a or a rescaling of it.
func splitRange(a, scaled *mat.Dense) (kept, rest []int, w moments.Whitener, err error) {
	n := dense.Len(a)
	factor, order := mat.DenseCopyOf(scaled), make([]int, n)
	_, rank, _ := lapack64.Pstrf(blas64.Symmetric{Uplo: blas.Upper, N: n, Stride: n, Data: factor.RawMatrix().Data},
		order, resolution*largestDiagonal(scaled), make([]float64, 2*n))
	if kept, rest = order[:rank], order[rank:]; rank > 0 {
		if w, err = moments.NewWhitener(submatrix(a, kept, kept), 0); err != nil {
			err = errIndefinite
		}
	}
	return kept, rest, w, err
}

// unitDiagonal rescales a so that one large row or feature cannot make the
// others look like rounding.
func unitDiagonal(a *mat.Dense) *mat.Dense {
	sizes := make([]float64, dense.Len(a))
	for i := range sizes {
		sizes[i] = math.Sqrt(cmp.Or(math.Abs(a.At(i, i)), 1))
	}
	var scaled mat.Dense
	scaled.Apply(func(i, j int, v float64) float64 { return v / sizes[i] / sizes[j] }, a)
	return &scaled
}

func submatrix(a *mat.Dense, rows, columns []int) *mat.Dense {
	part := mat.NewDense(len(rows), len(columns), nil)
	for i, row := range rows {
		part.SetRow(i, dense.Pick(a.RawRowView(row), columns))
	}
	return part
}

func largestDiagonal(a *mat.Dense) float64 { return mat.Max(a.DiagView()) }

func secondMoments(features kernel.Map, x *mat.Dense) *mat.Dense {
	sum := moments.NewSum(features.Len())
	sum.Add(features, x)
	return sum.Mean()
}
