// Package holdout decides which training rows are held out together: duplicates, the
// user's groups, and periods of time. A row's error means something only if the row
// was as new to the model as a batch will be.
package holdout

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

const (
	// LatestShare of the rows give the baseline, under a trend.
	LatestShare = 0.2
	// notableTrend is the share of the errors' variance that time must explain.
	notableTrend = 0.05
)

// Units returns the sets of rows that are never parted, in random order. They keep
// whole the duplicates and the user's groups, or only the groups if duplicates would tie most together.
func Units(rows int, duplicates, groups [][]int, seed uint64) [][]int {
	units := join(rows, slices.Concat(duplicates, groups))
	if groups != nil && slices.ContainsFunc(units, func(unit []int) bool { return 2*len(unit) > rows }) {
		units = join(rows, groups)
	}
	return dense.Pick(units, rand.New(rand.NewPCG(seed, 5<<32)).Perm(len(units)))
}

// Trend reports whether the times of some rows predict their errors. One row of
// each unit counts, since the rows of a unit share their luck.
func Trend(errs []float64, units []int, times []float64) bool {
	counted := map[int]bool{}
	rows := dense.Where(len(errs), func(row int) bool {
		first := !counted[units[row]] && !math.IsNaN(times[row])
		counted[units[row]] = true
		return first
	})
	return len(rows) > 0 && stats.Drift(dense.Pick(stats.Clip(dense.Pick(errs, rows), 0.005), stats.Order(dense.Pick(times, rows)))) >= notableTrend
}

// SortsLabels reports whether a clock puts the labels in order, as the rows of a table that
// is sorted by its target are. That is no trend.
func SortsLabels(times, labels []float64) bool {
	outcomes := dense.Pick(labels, stats.Order(times))
	rising := slices.IsSorted(outcomes)
	slices.Reverse(outcomes)
	return rising || slices.IsSorted(outcomes)
}
