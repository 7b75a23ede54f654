package chart

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strconv"

	"github.com/dustin/go-humanize"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A ruler is an axis that has been fitted to its values, and put on the page.
type ruler struct {
	*axis
	values      []float64 // in order
	first, last float64   // its ends, on the flat scale
	from, to    float64   // their pixels
}

// A tick is a position, and the lines that are written at it.
type tick struct {
	value float64
	lines []string
}

// newRuler fits an axis to some values. One that carries bars or an area starts
// from zero, since their length means nothing otherwise.
func newRuler(a *axis, values []float64, fromZero bool) *ruler {
	const margin = 0.05 // of the span, so that no point lies on the edge
	r := &ruler{axis: a, values: slices.Compact(stats.Sorted(values))}
	if a.scale == categorical {
		last := float64(max(len(a.categories)-1, 0))
		r.first, r.last = stats.Clamp(*cmp.Or(a.low, new(0.0)), 0, last)-0.5, stats.Clamp(*cmp.Or(a.high, &last), 0, last)+0.5
		return r
	}
	var low, high float64
	if len(values) > 0 {
		low, high = a.flat(r.values[0]), a.flat(r.values[len(r.values)-1])
	}
	origin := math.NaN()
	switch {
	case a.scale == temporal:
		low = Time(r.dataStep().floor(clock(low), clock(low)))
	case fromZero && a.scale == logarithmic:
		origin = math.Ceil(low) - 1
		low = origin
	case fromZero:
		origin, low, high = 0, min(low, 0), max(high, 0)
	}
	if a.low != nil {
		low = a.flat(*a.low)
		high = max(low, high)
	}
	if a.high != nil {
		high = a.flat(*a.high)
		low = min(low, high)
	}
	pad := margin*high - margin*low
	if size := math.Abs(high); pad <= max(1e-14*size, 1e-300) { // all are one value
		pad = map[scale]float64{"": max(size/10, 1e-290), logarithmic: 0.5, temporal: day}[a.scale]
		if a.scale == "" && size == 0 {
			pad = 1
		}
	}
	r.first, r.last = low, high
	if a.high == nil && (high != origin || low == high) || a.low != nil && low == high {
		r.last = min(high+pad, math.MaxFloat64)
	}
	if a.low == nil && (low != origin || r.last == low) {
		r.first = max(low-pad, -math.MaxFloat64)
	}
	return r
}

// share returns how far along the ruler v is.
func (r *ruler) share(v float64) float64 {
	const far = 1e4 // a line to a point so far off has its slope to within a pixel
	if r.last/2 <= r.first/2 {
		return 0
	}
	return stats.Clamp((r.flat(v)/2-r.first/2)/(r.last/2-r.first/2), -far, far) // halves cannot overflow
}

func (r *ruler) shows(v float64) bool {
	const rounding = 1e-9
	return r.holds(v) && r.share(v) > -rounding && r.share(v) < 1+rounding
}

func (r *ruler) pixel(v float64) float64 { return r.from + r.share(v)*(r.to-r.from) }

// base returns the pixel from which bars rise.
func (r *ruler) base() float64 {
	if r.scale != "" {
		return r.from
	}
	return r.from + stats.Clamp(r.share(0), 0, 1)*(r.to-r.from)
}

// ticks returns the densest ticks of which each is apart from the one before.
func (r *ruler) ticks(apart func(a, b tick) bool) (ticks []tick) {
	choices := r.numberTicks
	if r.scale == temporal {
		choices = r.timeTicks
	}
	for choice := range choices {
		if ticks = choice; spaced(ticks, apart) {
			break
		}
	}
	return ticks
}

func spaced(ticks []tick, apart func(a, b tick) bool) bool {
	for i := 1; i < len(ticks); i++ {
		if !apart(ticks[i-1], ticks[i]) {
			return false
		}
	}
	return true
}

// numberTicks yields ever sparser ticks at round numbers.
func (r *ruler) numberTicks(yield func([]tick) bool) {
	for values := range r.roundValues {
		var ticks []tick
		for _, v := range values {
			if r.shows(v) {
				ticks = append(ticks, tick{v, []string{formatExactly(v, 15)}})
			}
		}
		if !yield(ticks) {
			return
		}
	}
}

func (r *ruler) roundValues(yield func([]float64) bool) {
	if r.scale != logarithmic {
		multiples(r.first, r.last)(yield)
		return
	}
	const fewDecades = 3 // below which the powers of ten alone are too few to read by
	switch span := r.last - r.first; {
	case span < 1:
		multiples(math.Pow(10, r.first), math.Pow(10, r.last))(yield)
		return
	case span < fewDecades:
		for _, digits := range [][]float64{{1, 2, 5}, {1, 3}} {
			var values []float64
			for power := math.Floor(r.first); power <= r.last; power++ {
				for _, digit := range digits {
					values = append(values, digit*math.Pow10(int(power)))
				}
			}
			if !yield(values) {
				return
			}
		}
	}
	for powers := range multiples(r.first, r.last) {
		var values []float64
		for _, power := range powers {
			if power == math.Round(power) {
				values = append(values, math.Pow10(int(power)))
			}
		}
		if !yield(values) {
			return
		}
	}
}

// multiples yields those of ever larger round steps that lie from low to high.
func multiples(low, high float64) iter.Seq[[]float64] {
	const mostTicks = 10
	return func(yield func([]float64) bool) {
		least := high/mostTicks - low/mostTicks
		unit := math.Pow(10, math.Floor(math.Log10(least)))
		for _, factor := range []float64{1, 2, 5, 10, 20, 50, 100} {
			step := factor * unit
			if step < least {
				continue
			}
			var values []float64
			for i := range mostTicks + 1 {
				values = append(values, (math.Ceil(low/step-1e-9)+float64(i))*step)
			}
			if !yield(values) {
				return
			}
		}
	}
}

// formatExactly writes v to some significant digits, in full unless that is long.
func formatExactly(v float64, digits int) string {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'e', digits-1, 64), 64)
	switch size := math.Abs(v); {
	case size == 0:
		return "0"
	case size >= 1e9 || size < 1e-4:
		return strconv.FormatFloat(v, 'e', -1, 64)
	case size >= 1e4: // not before, or a year would have a comma
		return humanize.Commaf(v)
	default:
		return strconv.FormatFloat(v, 'f', -1, 64)
	}
}
