package audit

import (
	"cmp"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

// A Draw picks rows by priority sampling (Duffield, Lund and Thorup, 2007). Each row's priority
// is its weight over a uniform number that its position and the seed fix. The rows of highest
// priority are drawn, each with the chance weight ÷ the highest priority that was not.
//
// So it takes one pass, and a larger draw holds every smaller one: a second round adds to the first.
type Draw struct {
	Size int
	Seed uint64

	rows  int
	total float64
	best  []Pick
}

// A Pick is a row that was drawn.
type Pick struct {
	Position       int
	Weight, Chance float64
	priority       float64
}

// Weight returns a row's, from its expected loss over the batch's mean. A fifth of all
// weight is spread evenly, so that no row is missed for being thought safe.
func Weight(relative float64) float64 {
	const even = 0.2
	return (1-even)*relative + even
}

// Add offers a row.
func (d *Draw) Add(position int, weight float64) {
	uniform := (float64(dense.Hash([]float64{float64(position)}, ^d.Seed)>>11) + 1) / (1 << 53)
	d.rows, d.total = d.rows+1, d.total+weight
	if d.best = append(d.best, Pick{Position: position, Weight: weight, priority: weight / uniform}); len(d.best) > 4*d.Size+1024 {
		d.trim()
	}
}

func (d *Draw) trim() {
	slices.SortFunc(d.best, func(a, b Pick) int { return cmp.Or(cmp.Compare(b.priority, a.priority), a.Position-b.Position) })
	d.best = d.best[:min(len(d.best), d.Size+1)]
}

// Picks returns the rows that were drawn, by position, and the mean weight of all that were offered.
func (d *Draw) Picks() (picks []Pick, meanWeight float64) {
	d.trim()
	picks = slices.Clone(d.best[:min(len(d.best), d.Size)])
	for i := range picks {
		if picks[i].Chance = 1; len(d.best) > d.Size {
			picks[i].Chance = min(1, picks[i].Weight/d.best[d.Size].priority)
		}
	}
	slices.SortFunc(picks, func(a, b Pick) int { return a.Position - b.Position })
	return picks, d.total / float64(d.rows)
}
