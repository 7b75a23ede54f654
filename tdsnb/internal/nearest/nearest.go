// Package nearest measures distances from rows to a fixed set of points.
//
// It writes ‖x−z‖² as (x, ‖x‖², 1)·(−2z, 1, ‖z‖²), so that all pairs take one
// matrix product. Rounding can leave a result slightly below zero.
package nearest

import (
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// An Index holds points, ready for comparison.
type Index struct{ lifted *mat.Dense } // a column for each, as a product reads them

// New indexes the rows of points.
func New(points *mat.Dense) Index {
	n, d := points.Dims()
	lifted := make([]float64, (d+2)*n)
	const pointsATask = 2048
	parallel.Blocks(n, pointsATask, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			z := points.RawRowView(i)
			for j, v := range z {
				lifted[j*n+i] = -2 * v
			}
			lifted[d*n+i], lifted[(d+1)*n+i] = 1, linalg.Dot(z, z)
		}
	})
	return Index{mat.NewDense(d+2, n, lifted)}
}

// Len returns the number of points.
func (ix Index) Len() int { return dense.Width(ix.lifted) }

// Squared sets dst[i][j] to the squared distance from row i of x to point j.
func (ix Index) Squared(dst, x *mat.Dense) { ix.squared(dst, x.RawRowView) }

func (ix Index) squared(dst *mat.Dense, rowAt func(i int) []float64) {
	n, d := dense.Len(dst), dense.Len(ix.lifted)-2
	lifted, release := dense.Scratch(n, d+2)
	defer release()
	for i := range n {
		from, row := rowAt(i), lifted.RawRowView(i)
		copy(row, from)
		row[d], row[d+1] = linalg.Dot(row[:d], from), 1
	}
	linalg.Mul(dst, lifted, ix.lifted)
}

// Each shows visit the squared distances from each row of x to all the points, from several goroutines.
func (ix Index) Each(x *mat.Dense, visit func(row int, squared []float64)) {
	rows := min(64, max(16, 1<<19/ix.Len())) // whose distances take about 4 MB
	parallel.Blocks(dense.Len(x), rows, func(lo, hi int) {
		squared, release := dense.Scratch(hi-lo, ix.Len())
		defer release()
		ix.Squared(squared, dense.Rows(x, lo, hi))
		for row := lo; row < hi; row++ {
			visit(row, squared.RawRowView(row-lo))
		}
	})
}

// Which returns the nearest point to each row of x.
func (ix Index) Which(x *mat.Dense) []int {
	points := make([]int, dense.Len(x))
	ix.Each(x, func(row int, squared []float64) { points[row] = max(0, slices.Index(squared, linalg.Min(squared))) })
	return points
}
