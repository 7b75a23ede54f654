package holdout

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

const (
	// probeRows is how many rows are examined to learn what the rest are like.
	probeRows = 256
	// sameRow is the squared distance that rounding leaves between equal rows.
	sameRow = 1e-10
)

// A likeness says how alike duplicates are. The looser it is, the more rows must have
// duplicates before they are believed, since a lumpy table has some by nature.
type likeness struct {
	share float64 // their distance, at most, as a share of what chance gives
	gap   float64 // how many times farther their next neighbour is
	rows  float64 // the share of rows that must have duplicates, beyond the share that chance gives
}

var likenesses = []likeness{{share: 1.6, gap: 1.7, rows: 0.5}, {share: 0.15, gap: 5, rows: 0.05}}

// Duplicates parts the rows into sets of duplicates and near-duplicates. If one of them
// is held out while the others stay, its error says nothing about a new row.
//
// Duplicates are near each other and stand apart from all other rows, far more often than
// they do once each column is shuffled. So the repeats in a table of a few
// categories are not duplicates: chance gives those, and new rows repeat them too.
func Duplicates(x *mat.Dense, labels []float64, owners []int, seed uint64) [][]int {
	n := len(labels)
	rng := rand.New(rand.NewPCG(seed, 2<<32))
	byChance := newCloud(shuffleColumns(x, owners, rng))
	spacing := byChance.spacing()
	if spacing <= sameRow {
		// Inputs repeat by chance. Inputs and label together still may not.
		var both mat.Dense
		both.Augment(x, mat.NewDense(n, 1, stats.StandardScores(labels)))
		if newCloud(shuffleColumns(&both, append(slices.Clone(owners), -1), rng)).spacing() <= sameRow {
			return Singles(n)
		}
		return copies(&both).sets()
	}

	union := copies(x)
	distinct := dense.Where(n, func(row int) bool { return union[row] == row })
	actual := newCloud(dense.Take(x, distinct))
	for _, alike := range likenesses {
		// A few rows are tried first.
		radius := alike.share * alike.share * spacing
		if found := actual.duplicated(radius, alike.gap); found < alike.rows || found-byChance.duplicated(radius, alike.gap) < alike.rows {
			continue
		}
		for _, cell := range cells(actual.points, rng) {
			points := dense.Take(actual.points, cell)
			for i, duplicates := range nearDuplicates(nearest.New(points), points, radius, alike.gap) {
				for _, j := range duplicates {
					union.join(distinct[cell[i]], distinct[cell[j]])
				}
			}
		}
		break
	}
	return union.sets()
}

// cells returns sets of neighbouring points, so that not all pairs need be compared. The
// points are parted three times over, since one cut can part near ones.
func cells(points *mat.Dense, rng *rand.Rand) (found [][]int) {
	const mostInCell, tries = 2048, 3
	if n := dense.Len(points); n <= tries*mostInCell {
		return [][]int{dense.Range(n)}
	}
	for range tries {
		found = append(found, nearest.Regions(points, mostInCell, rng)...)
	}
	return found
}

// shuffleColumns returns x with each of the table's columns shuffled on its own.
func shuffleColumns(x *mat.Dense, owners []int, rng *rand.Rand) *mat.Dense {
	shuffled := mat.NewDense(dense.Len(x), dense.Width(x), nil)
	orders := map[int][]int{}
	for j, owner := range owners {
		if orders[owner] == nil {
			orders[owner] = rng.Perm(dense.Len(x))
		}
		for i, from := range orders[owner] {
			shuffled.RawRowView(i)[j] = x.RawRowView(from)[j]
		}
	}
	return shuffled
}

// A cloud is some points, with a few to probe it by.
type cloud struct {
	points *mat.Dense
	index  nearest.Index
	probes []int
}

func newCloud(points *mat.Dense) cloud {
	return cloud{points, nearest.New(points), dense.Stride(dense.Len(points), probeRows)}
}

// spacing returns the median squared distance from a point to its nearest neighbour.
func (c cloud) spacing() float64 {
	closest := make([]float64, len(c.probes))
	c.index.Each(dense.Take(c.points, c.probes), func(i int, squared []float64) {
		squared[c.probes[i]] = math.Inf(1)
		closest[i] = max(0, linalg.Min(squared))
	})
	return stats.Quantile(closest, 0.5)
}

// duplicated returns the share of the points that have duplicates.
func (c cloud) duplicated(radius, gap float64) float64 {
	duplicates := nearDuplicates(c.index, dense.Take(c.points, c.probes), radius, gap)
	return float64(len(dense.Where(len(duplicates), func(i int) bool { return len(duplicates[i]) > 1 }))) / float64(len(duplicates))
}

// nearDuplicates lists, for each row, the points within the squared radius that a gap
// parts from all the others. A row that is one of the points is in its own list.
func nearDuplicates(index nearest.Index, rows *mat.Dense, radius, gap float64) [][]int {
	const stretch, mostNeighbours = 64, 1024
	horizon := gap * gap * radius
	duplicates := make([][]int, dense.Len(rows))
	index.Each(rows, func(i int, squared []float64) {
		var points []int
		for first := 0; first < len(squared) && len(points) <= mostNeighbours; first += stretch {
			if part := squared[first:min(len(squared), first+stretch)]; linalg.Min(part) <= horizon {
				for j, d := range part {
					if d <= horizon {
						points = append(points, first+j)
					}
				}
			}
		}
		if len(points) < 2 || len(points) > mostNeighbours {
			return
		}
		points = dense.Pick(points, stats.Order(dense.Pick(squared, points)))
		sorted := append(dense.Pick(squared, points), math.Inf(1))
		for count := len(points); count > 1; count-- {
			if last := sorted[count-1]; last <= radius && sorted[count] >= gap*gap*last {
				duplicates[i] = points[:count]
				return
			}
		}
	})
	return duplicates
}
