package holdout

import (
	"math"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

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
	found, chance := actual.duplicated(spacing), sync.OnceValue(func() []float64 { return byChance.duplicated(spacing) })
	for k, alike := range likenesses {
		if found[k] < alike.rows || found[k]-chance()[k] < alike.rows {
			continue
		}
		parts := cells(actual.points, rng)
		lists := make([][][]int, len(parts))
		parallel.For(len(parts), func(c int) {
			points := dense.Take(actual.points, parts[c])
			lists[c] = make([][]int, len(parts[c]))
			nearest.New(points).Each(points, func(i int, squared []float64) { lists[c][i] = alike.among(squared, spacing) })
		})
		for c, cell := range parts {
			for i, duplicates := range lists[c] {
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
func cells(points *mat.Dense, rng *rand.Rand) [][]int {
	const allPairs, mostInCell, tries = 6144, 768, 3
	if n := dense.Len(points); n <= allPairs {
		return [][]int{dense.Range(n)}
	}
	seed, partings := rng.Uint64(), make([][][]int, tries)
	parallel.For(tries, func(try int) {
		partings[try] = nearest.Regions(points, mostInCell, rand.New(rand.NewPCG(seed, uint64(try))))
	})
	return slices.Concat(partings...)
}

// shuffleColumns returns x with each of the table's columns shuffled on its own.
func shuffleColumns(x *mat.Dense, owners []int, rng *rand.Rand) *mat.Dense {
	n := dense.Len(x)
	shuffled, orders := mat.NewDense(n, dense.Width(x), nil), map[int][]int{}
	for _, owner := range owners {
		if orders[owner] == nil {
			orders[owner] = rng.Perm(n)
		}
	}
	sources := dense.Map(owners, func(owner int) []int { return orders[owner] })
	parallel.Blocks(n, dense.BlockRows, func(lo, hi int) {
		for i := lo; i < hi; i++ {
			row := shuffled.RawRowView(i)
			for j, source := range sources {
				row[j] = x.RawRowView(source[i])[j]
			}
		}
	})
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

// duplicated returns, for each likeness, the share of the points that have duplicates.
func (c cloud) duplicated(spacing float64) []float64 {
	counts := make([]atomic.Int64, len(likenesses))
	c.index.Each(dense.Take(c.points, c.probes), func(_ int, squared []float64) {
		for k, alike := range likenesses {
			if alike.among(squared, spacing) != nil {
				counts[k].Add(1)
			}
		}
	})
	return dense.Map(dense.Range(len(counts)), func(k int) float64 { return float64(counts[k].Load()) / float64(len(c.probes)) })
}

// among takes the squared distances from one of some points to them all. It returns that point and
// its duplicates, which are near it and which a gap parts from all the others; or nil if it has none.
func (l likeness) among(squared []float64, spacing float64) []int {
	const stretch, mostNeighbours = 64, 1024
	radius, gap := l.share*l.share*spacing, l.gap*l.gap
	var points []int
	near := 0
	for first := 0; first < len(squared) && len(points) <= mostNeighbours; first += stretch {
		if part := squared[first:min(len(squared), first+stretch)]; linalg.Min(part) <= gap*radius {
			for j, d := range part {
				if d <= gap*radius {
					if points = append(points, first+j); d <= radius {
						near++
					}
				}
			}
		}
	}
	if near < 2 || len(points) > mostNeighbours {
		return nil
	}
	points = dense.Pick(points, stats.Order(dense.Pick(squared, points)))
	sorted := append(dense.Pick(squared, points), math.Inf(1))
	for count := near; count > 1; count-- {
		if sorted[count] >= gap*sorted[count-1] {
			return points[:count]
		}
	}
	return nil
}
