// Package holdout decides which training rows are held out together: duplicates, the
// user's groups, and periods of time. A row's error means something only if the row
// was as new to the model as a batch will be.
package holdout

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

const (
	// PeriodCount is how many stretches of time the rows are cut into, under a trend.
	PeriodCount = 5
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

// Periods gathers at least three units into stretches of time, the latest first.
// Rows with no time count as the earliest.
func Periods(units [][]int, times []float64) [][]int {
	earliness := make([]float64, len(units))
	for i, unit := range units {
		earliness[i] = math.Inf(1)
		for _, row := range unit {
			if -times[row] < earliness[i] {
				earliness[i] = -times[row]
			}
		}
	}
	count := min(PeriodCount, len(units))
	stretches := make([][]int, count)
	for place, i := range stats.Order(earliness) {
		stretch := &stretches[place*count/len(units)]
		*stretch = append(*stretch, units[i]...)
	}
	return stretches
}

// Trend reports whether the times of some rows predict their errors. One row of
// each unit counts, since the rows of a unit share their luck.
func Trend(errs map[int]float64, units [][]int, times, labels []float64) bool {
	var when, values, outcomes []float64
	for _, unit := range units {
		if e, ok := errs[unit[0]]; ok && !math.IsNaN(times[unit[0]]) {
			when, values, outcomes = append(when, times[unit[0]]), append(values, e), append(outcomes, labels[unit[0]])
		}
	}
	if len(values) == 0 {
		return false
	}
	order := stats.Order(when)
	outcomes = dense.Pick(outcomes, order)
	rising := slices.IsSorted(outcomes)
	if slices.Reverse(outcomes); rising || slices.IsSorted(outcomes) {
		return false // a table sorted by its target is no trend
	}
	return stats.Drift(dense.Pick(stats.Clip(values, 0.005), order)) >= notableTrend
}

// MatchLatest scales up the errors of earlier rows to the size of the latest
// period's, if those are larger. Only that period was predicted from the past alone.
func MatchLatest(rows []int, errs []float64, latest []int) {
	isLatest := make(map[int]bool, len(latest))
	for _, row := range latest {
		isLatest[row] = true
	}
	late := dense.Where(len(rows), func(i int) bool { return isLatest[rows[i]] })
	early := dense.Where(len(rows), func(i int) bool { return !isLatest[rows[i]] })
	earlier := dense.Pick(errs, early)
	if factor := stats.RMS(dense.Pick(errs, late)) / stats.RMS(earlier); factor > 1 && !math.IsInf(factor, 0) {
		floats.Scale(factor, earlier)
		for k, i := range early {
			errs[i] = earlier[k]
		}
	}
}
