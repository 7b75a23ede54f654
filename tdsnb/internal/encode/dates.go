package encode

import (
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A Cycle is a period by which a date repeats. The values are stored in saved models.
type Cycle int

// The cycles.
const (
	Hour Cycle = iota
	Weekday
	Season
	cycleCount
)

const day = 24 * 60 * 60

var cycles = [cycleCount]struct {
	name          string
	period, start float64 // in seconds; 1970 began three days into a week
}{{"hour", day, 0}, {"weekday", 7 * day, -3 * day}, {"season", 365.2425 * day, 0}}

func (c Cycle) String() string { return cycles[c].name }

// Phase returns how far through the cycle a time is, from 0 to 1. Cycles start
// at midnight, on Monday and at New Year.
func (c Cycle) Phase(seconds float64) float64 {
	// The remainder is exact, so that every Monday noon has the very same phase.
	period := cycles[c].period
	return math.Mod(math.Mod(seconds-cycles[c].start, period)+period, period) / period
}

// coveredCycles returns the cycles that sorted times go round at least twice.
// After a single round, a cycle's effect cannot be told from a trend.
func coveredCycles(sorted []float64) []Cycle {
	distinct := slices.Compact(slices.Clone(sorted))
	if len(distinct) < 2 {
		return nil
	}
	gaps := make([]float64, len(distinct)-1)
	for i := range gaps {
		gaps[i] = distinct[i+1] - distinct[i]
	}
	// A long gap counts only as a quarter of the cycle, or one mistyped year
	// would seem to cover every season.
	step := stats.Quantile(gaps, 0.5)
	var covered []Cycle
	for c := range cycleCount {
		period := cycles[c].period
		span := step
		for _, gap := range gaps {
			span += min(gap, max(period/4, 2*step))
		}
		varies := slices.ContainsFunc(gaps, func(gap float64) bool { return math.Mod(gap, period) != 0 })
		if varies && step < 0.9*period && span >= 1.98*period {
			covered = append(covered, c)
		}
	}
	return covered
}

// Moment writes a time's date and, unless it is midnight, its clock.
func Moment(seconds float64) string {
	return strings.TrimSuffix(time.Unix(int64(math.Floor(seconds)), 0).UTC().Format(time.DateTime), " 00:00:00")
}
