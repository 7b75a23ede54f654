// Package nearest measures distances from rows to a fixed set of points.
//
// It writes ‖x−z‖² as (x, ‖x‖², 1)·(−2z, 1, ‖z‖²), so that all pairs take one
// matrix product. Rounding can leave a result slightly below zero.
package nearest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// pointsAtOnce is how many points a search compares before it looks at which
// rows are settled.
const pointsAtOnce = 256

// An Index holds points, ready for comparison.
type Index struct{ lifted *mat.Dense }

// New indexes the rows of points.
func New(points *mat.Dense) Index {
	n, d := points.Dims()
	lifted := mat.NewDense(n, d+2, nil)
	for i := range n {
		z, row := points.RawRowView(i), lifted.RawRowView(i)
		for j, v := range z {
			row[j] = -2 * v
		}
		row[d], row[d+1] = 1, linalg.Dot(z, z)
	}
	return Index{lifted}
}

// Len returns the number of points.
func (ix Index) Len() int { return dense.Len(ix.lifted) }

func lift(x *mat.Dense) (lifted *mat.Dense, release func()) {
	n, d := x.Dims()
	lifted, release = dense.Scratch(n, d+2)
	for i := range n {
		from, row := x.RawRowView(i), lifted.RawRowView(i)
		copy(row, from)
		row[d], row[d+1] = linalg.Dot(from, from), 1
	}
	return lifted, release
}

// Squared sets dst[i][j] to the squared distance from row i of x to point j.
func (ix Index) Squared(dst, x *mat.Dense) {
	lifted, release := lift(x)
	defer release()
	linalg.MulT(dst, lifted, ix.lifted)
}

// Closest returns the squared distance from each row of x to its nearest point.
// The search for a row ends early at any point within the squared distance enough.
func (ix Index) Closest(x *mat.Dense, enough float64) []float64 {
	return ix.search(x, enough, nil)
}

// ClosestOutside is Closest with no early end, and where row i may not use the
// points that barred(i) lists, in rising order. It gives +Inf for a row that may use none.
func (ix Index) ClosestOutside(x *mat.Dense, barred func(row int) []int) []float64 {
	return ix.search(x, -1, barred)
}

func (ix Index) search(x *mat.Dense, enough float64, barred func(row int) []int) []float64 {
	best := make([]float64, dense.Len(x))
	parallel.Blocks(len(best), dense.BlockRows, func(lo, hi int) {
		lifted, release := lift(dense.Rows(x, lo, hi))
		defer release()
		scratch, releaseScratch := dense.Scratch(hi-lo, pointsAtOnce)
		defer releaseScratch()
		open := make([]int, hi-lo) // the rows still searched, packed at the top of lifted
		for i := range open {
			open[i], best[lo+i] = lo+i, math.Inf(1)
		}
		for first := 0; first < ix.Len() && len(open) > 0; first += pointsAtOnce {
			count := min(pointsAtOnce, ix.Len()-first)
			squared := scratch.Slice(0, len(open), 0, count).(*mat.Dense)
			linalg.MulT(squared, dense.Rows(lifted, 0, len(open)), dense.Rows(ix.lifted, first, first+count))
			kept := 0
			for i, row := range open {
				distances := squared.RawRowView(i)
				if barred != nil {
					hide(distances, first, barred(row))
				}
				best[row] = min(best[row], max(0, linalg.Min(distances)))
				if best[row] > enough {
					if kept < i {
						open[kept] = row
						copy(lifted.RawRowView(kept), lifted.RawRowView(i))
					}
					kept++
				}
			}
			open = open[:kept]
		}
	})
	return best
}

// hide makes the barred points infinitely far. Distances start at point first.
func hide(distances []float64, first int, barred []int) {
	start, _ := slices.BinarySearch(barred, first)
	for _, point := range barred[start:] {
		if point >= first+len(distances) {
			break
		}
		distances[point-first] = math.Inf(1)
	}
}

// Which returns the nearest point to each row of x.
func (ix Index) Which(x *mat.Dense) []int {
	points := make([]int, dense.Len(x))
	dense.EachBlock(x, ix.Len(), func(first int, block, squared *mat.Dense) {
		ix.Squared(squared, block)
		for i := range dense.Len(block) {
			row := squared.RawRowView(i)
			points[first+i] = max(0, slices.Index(row, linalg.Min(row)))
		}
	})
	return points
}
