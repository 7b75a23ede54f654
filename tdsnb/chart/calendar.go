package chart

import (
	"math"
	"time"
)

// Lengths on a time axis, in milliseconds. A month and a year have their means.
const (
	second = 1000
	minute = 60 * second
	hour   = 60 * minute
	day    = 24 * hour
	week   = 7 * day
	year   = 365.25 * day
	month  = year / 12
)

// A timeStep is a distance between ticks.
type timeStep float64

var timeSteps = []timeStep{
	1, 10, 100, second, 5 * second, 15 * second, minute, 5 * minute, 15 * minute, hour, 3 * hour, 6 * hour, 12 * hour,
	day, 2 * day, week, 2 * week, month, 2 * month, 3 * month, 6 * month,
	year, 2 * year, 5 * year, 10 * year, 20 * year, 50 * year, 100 * year, 500 * year, 2000 * year, 10000 * year,
}

func clock(position float64) time.Time { return time.UnixMilli(int64(position)).UTC() }

// floor returns the last tick at or before t. Days and weeks are counted from the
// day of origin, so that weekly ticks fall on the data's own weekday.
func (s timeStep) floor(t, origin time.Time) time.Time {
	if s < month {
		midnight := Time(origin.Truncate(24 * time.Hour))
		return clock(midnight + math.Floor((Time(t)-midnight)/float64(s))*float64(s))
	}
	months, each := 12*t.Year()+int(t.Month())-1, int(s/month)
	return time.Date(0, time.Month(months-months%each+1), 1, 0, 0, 0, 0, time.UTC)
}

func (s timeStep) after(t time.Time) time.Time {
	if s < month {
		return clock(Time(t) + float64(s))
	}
	return t.AddDate(0, int(s/month), 0)
}

// formats returns how to write a tick, and what to write under it when that changes.
func (s timeStep) formats() (label, context string) {
	switch {
	case s >= year:
		return "2006", ""
	case s >= month:
		return "Jan", "2006"
	case s >= day:
		return "2 Jan", "2006"
	case s >= minute:
		return "15:04", "2 Jan 2006"
	default:
		return "15:04:05.999", "2 Jan 2006"
	}
}

// dataStep returns the longest unit of the calendar that fits between any two values.
func (r *ruler) dataStep() timeStep {
	const shortest = 28 * day / month // of a unit, against its mean
	gap := math.Inf(1)
	for i := 1; i < len(r.values); i++ {
		gap = min(gap, r.values[i]-r.values[i-1])
	}
	if len(r.values) < 2 {
		gap = day
	}
	for _, unit := range []timeStep{year, 3 * month, month, week, day, hour, minute, second} {
		if gap/float64(unit) >= shortest {
			return unit
		}
	}
	return 1
}

// timeTicks yields ever sparser ticks, none of them closer than the values are.
func (r *ruler) timeTicks(yield func([]tick) bool) {
	const mostTicks = 40
	origin, span := clock(r.first), r.last-r.first
	if len(r.values) > 0 {
		origin = clock(r.values[0])
	}
	finest := r.dataStep()
	if r.low != nil || r.high != nil {
		finest = min(finest, timeStep(span)) // a range may be shorter than the data's step
	}
	for i, step := range timeSteps {
		coarser := timeSteps[min(i+1, len(timeSteps)-1)]
		if coarser <= finest || span/float64(step) > mostTicks {
			continue
		}
		label, context := step.formats()
		var ticks []tick
		said := ""
		for t := step.floor(clock(r.first), origin); Time(t) <= r.last; t = step.after(t) {
			if !r.shows(Time(t)) {
				continue
			}
			lines := []string{t.Format(label)}
			if under := t.Format(context); under != said {
				lines, said = append(lines, under), under
			}
			ticks = append(ticks, tick{Time(t), lines})
		}
		if !yield(ticks) {
			return
		}
	}
}
