package regress

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

const (
	// probeRows is how many rows are examined to learn what the rest are like.
	probeRows = 256
	// sameRow is the squared distance that rounding leaves between equal rows.
	sameRow = 1e-10
)

// A likeness says how alike twins are. The looser it is, the more rows must have
// twins before they are believed, since a lumpy table has some by nature.
type likeness struct {
	share float64 // their distance, at most, as a share of what chance gives
	gap   float64 // how many times farther their next neighbour is
	rows  float64 // the share of rows that must have twins
}

var likenesses = []likeness{{share: 0.6, gap: 2, rows: 0.6}, {share: 0.15, gap: 5, rows: 0.05}}

// Twins parts the rows into sets of duplicates and near-duplicates. If one of them
// is held out while the others stay, its error says nothing about a new row.
//
// Twins are much nearer to each other than rows come by chance, which shuffling
// each column shows, and stand apart from all other rows. So the repeats in a table
// of a few categories are not twins: chance gives those, and new rows repeat them too.
func Twins(x *mat.Dense, labels []float64, owners []int, seed uint64) [][]int {
	n := len(labels)
	rng := rand.New(rand.NewPCG(seed, 2<<32))
	probes := rng.Perm(n)[:min(n, probeRows)]
	chance := chanceSpacing(x, owners, probes, rng)
	if chance <= sameRow {
		// Inputs repeat by chance. Inputs and label together still may not.
		var both mat.Dense
		both.Augment(x, mat.NewDense(n, 1, standardScores(labels)))
		if chanceSpacing(&both, append(slices.Clone(owners), -1), probes, rng) <= sameRow {
			return Singles(n)
		}
		return copies(&both).sets()
	}

	union := copies(x)
	distinct := dense.Where(n, func(row int) bool { return union[row] == row })
	points := dense.Take(x, distinct)
	index := nearest.New(points)
	for _, alike := range likenesses {
		// Comparing all pairs is quadratic, so a few rows are tried first.
		radius := alike.share * alike.share * chance
		probed := nearTwins(index, dense.Take(points, stride(len(distinct), probeRows)), radius, alike.gap)
		found := dense.Where(len(probed), func(i int) bool { return len(probed[i]) > 1 })
		if float64(len(found)) < alike.rows*float64(len(probed)) {
			continue
		}
		for i, twins := range nearTwins(index, points, radius, alike.gap) {
			for _, j := range twins {
				union.join(distinct[i], distinct[j])
			}
		}
		break
	}
	return union.sets()
}

// chanceSpacing returns the median squared distance to a row's nearest neighbour
// once the table's columns are shuffled, each on its own.
func chanceSpacing(x *mat.Dense, owners, probes []int, rng *rand.Rand) float64 {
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
	spacing := nearest.New(shuffled).ClosestOutside(dense.Take(shuffled, probes), func(i int) []int { return probes[i : i+1] })
	return stats.Quantile(spacing, 0.5)
}

// nearTwins lists, for each row, the points within the squared radius that a gap
// parts from all the others. A row that is one of the points is in its own list.
func nearTwins(index nearest.Index, rows *mat.Dense, radius, gap float64) [][]int {
	const rowsAtOnce, stretch, mostNeighbours = 32, 64, 1024
	horizon := gap * gap * radius
	twins := make([][]int, dense.Len(rows))
	parallel.Blocks(len(twins), rowsAtOnce, func(lo, hi int) {
		squared, release := dense.Scratch(hi-lo, index.Len())
		defer release()
		index.Squared(squared, dense.Rows(rows, lo, hi))
		var points []int
		var distances []float64
		for i := lo; i < hi; i++ {
			points, distances = points[:0], distances[:0]
			all := squared.RawRowView(i - lo)
			for first := 0; first < len(all) && len(points) <= mostNeighbours; first += stretch {
				if part := all[first:min(len(all), first+stretch)]; linalg.Min(part) <= horizon {
					for j, d := range part {
						if d <= horizon {
							points, distances = append(points, first+j), append(distances, d)
						}
					}
				}
			}
			if len(points) > mostNeighbours {
				continue
			}
			order := stats.Order(distances)
			sorted := append(dense.Pick(distances, order), math.Inf(1))
			for count := len(order); count > 1; count-- {
				if last := sorted[count-1]; last <= radius && sorted[count] >= gap*gap*last {
					twins[i] = dense.Pick(points, order[:count])
					break
				}
			}
		}
	})
	return twins
}
