package nearest

import (
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Regions parts the rows of points into sets of neighbours, each in rising order and of at most
// so many. They are halved again and again, across the line between two that are drawn at random.
func Regions(points *mat.Dense, most int, rng *rand.Rand) (regions [][]int) {
	var halve func(rows []int)
	halve = func(rows []int) {
		if len(rows) <= most {
			slices.Sort(rows)
			regions = append(regions, rows)
			return
		}
		from := rng.IntN(len(rows))
		to := (from + 1 + rng.IntN(len(rows)-1)) % len(rows)
		line := floats.SubTo(make([]float64, dense.Width(points)), points.RawRowView(rows[to]), points.RawRowView(rows[from]))
		rows = dense.Pick(rows, stats.Order(dense.Map(rows, func(row int) float64 { return linalg.Dot(line, points.RawRowView(row)) })))
		halve(rows[:len(rows)/2])
		halve(rows[len(rows)/2:])
	}
	halve(dense.Range(dense.Len(points)))
	return regions
}
