package nearest

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// leafPoints and rowsAtOnce keep each leaf's matrix product large enough to run at speed.
const leafPoints, rowsAtOnce = 192, 1024

// A Tree finds the distance to the nearest point without comparing all of them. It is
// a k-d tree (Bentley, 1975) with large leaves, which takes many rows at a time.
type Tree struct {
	walls []wall // around its points, on the coordinates that were split to reach it

	// Points whose coordinate is below the middle are on the first side. A leaf has no sides.
	sides      []*Tree
	coordinate int
	middle     float64

	points []int
	index  Index
}

type wall struct {
	coordinate int
	low, high  float64
}

// NewTree arranges the rows of points.
func NewTree(points *mat.Dense) *Tree { return grow(points, dense.Range(dense.Len(points)), nil) }

func grow(x *mat.Dense, points, split []int) *Tree {
	t := &Tree{points: points}
	for _, j := range split {
		values := dense.Map(points, func(point int) float64 { return x.RawRowView(point)[j] })
		t.walls = append(t.walls, wall{j, floats.Min(values), floats.Max(values)})
	}
	if len(points) <= leafPoints {
		t.index = New(dense.Take(x, points))
		return t
	}
	const probes = 48
	some := dense.Take(x, dense.Pick(points, dense.Stride(len(points), probes)))
	values, widest := make([]float64, dense.Len(some)), 0.0
	for j := range dense.Width(x) {
		if mean, variance := stat.MeanVariance(mat.Col(values, j, some), nil); variance > widest {
			t.coordinate, t.middle, widest = j, mean, variance
		}
	}
	parts := t.part(x, points)
	if len(parts[0]) == 0 || len(parts[1]) == 0 { // they are all alike, and the walls hold however they are parted
		parts = [2][]int{points[:len(points)/2], points[len(points)/2:]}
	}
	if !slices.Contains(split, t.coordinate) {
		split = append(slices.Clip(split), t.coordinate)
	}
	t.sides = []*Tree{grow(x, parts[0], split), grow(x, parts[1], split)}
	return t
}

func (t *Tree) part(x *mat.Dense, rows []int) (parts [2][]int) {
	for _, row := range rows {
		if x.RawRowView(row)[t.coordinate] < t.middle {
			parts[0] = append(parts[0], row)
		} else {
			parts[1] = append(parts[1], row)
		}
	}
	return parts
}

// gap returns a squared distance that none of the tree's points is within.
func (t *Tree) gap(row []float64) (squared float64) {
	for _, w := range t.walls {
		v := row[w.coordinate]
		outside := (math.Abs(v-w.low) + math.Abs(v-w.high) - (w.high - w.low)) / 2 // with no branch to mispredict
		squared += outside * outside
	}
	return squared
}

// Closest returns the squared distance from each row of x to its nearest point.
// The search for a row ends early at any point within the squared distance enough.
func (t *Tree) Closest(x *mat.Dense, enough float64) []float64 {
	return (&search{x: x, enough: enough}).run(t)
}

// ClosestOutside takes the tree's own points and the unit of each. It returns the squared
// distance from each to the nearest one of another unit, or +Inf if there is none.
func (t *Tree) ClosestOutside(points *mat.Dense, units []int) []float64 {
	return (&search{x: points, units: units}).run(t)
}

type search struct {
	x      *mat.Dense
	enough float64
	units  []int

	best  []float64
	homes []*Tree // the leaf that each row falls in
}

func (s *search) run(t *Tree) []float64 {
	s.best, s.homes = slices.Repeat([]float64{math.Inf(1)}, dense.Len(s.x)), make([]*Tree, dense.Len(s.x))
	all := dense.Range(len(s.best))
	parallel.Blocks(len(all), rowsAtOnce, func(lo, hi int) {
		s.visitHomes(t, all[lo:hi])
		s.visitOthers(t, all[lo:hi])
	})
	return s.best
}

// visitHomes gives each row a near point, which rules out most other leaves.
func (s *search) visitHomes(t *Tree, rows []int) {
	switch {
	case len(rows) == 0:
	case t.sides == nil:
		for _, row := range rows {
			s.homes[row] = t
		}
		s.compare(t, rows)
	default:
		for side, part := range t.part(s.x, rows) {
			s.visitHomes(t.sides[side], part)
		}
	}
}

func (s *search) visitOthers(t *Tree, rows []int) {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool {
		return s.best[row] <= s.enough || s.homes[row] == t || s.best[row] <= t.gap(s.x.RawRowView(row))
	})
	switch {
	case len(rows) == 0:
	case t.sides == nil:
		s.compare(t, rows)
	default:
		s.visitOthers(t.sides[0], rows)
		s.visitOthers(t.sides[1], rows)
	}
}

func (s *search) compare(leaf *Tree, rows []int) {
	for rows := range slices.Chunk(rows, dense.BlockRows) {
		squared, release := dense.Scratch(len(rows), len(leaf.points))
		leaf.index.squared(squared, func(i int) []float64 { return s.x.RawRowView(rows[i]) })
		for i, row := range rows {
			distances := squared.RawRowView(i)
			least := linalg.Min(distances)
			if s.units != nil && least < s.best[row] {
				for k, point := range leaf.points {
					if s.units[point] == s.units[row] {
						distances[k] = math.Inf(1)
					}
				}
				least = linalg.Min(distances)
			}
			s.best[row] = min(s.best[row], max(0, least))
		}
		release()
	}
}
