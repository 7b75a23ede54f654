// Package calendar cuts time into hours, days, weeks, months, quarters and years, by the wall clock.
package calendar

import (
	"fmt"
	"math"
	"time"
)

// A Unit is a kind of period.
type Unit string

// Units lists them, the longest first.
var Units = []Unit{"year", "quarter", "month", "week", "day", "hour"}

var layouts = map[Unit]string{"year": "2006", "month": "2006-01", "week": time.DateOnly, "day": time.DateOnly, "hour": "2006-01-02 15:04"}

// Start returns the start of the period that holds a time, in seconds since 1970. Weeks start on Monday.
func (u Unit) Start(seconds float64) time.Time {
	t := time.Unix(int64(math.Floor(seconds)), 0).UTC()
	year, month, day := t.Date()
	switch u {
	case "hour":
		return t.Truncate(time.Hour)
	case "week":
		day -= DaysSinceMonday(t)
	case "month":
		day = 1
	case "quarter":
		month, day = month-(month-1)%3, 1
	case "year":
		month, day = time.January, 1
	}
	return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
}

// DaysSinceMonday returns 0 to 6.
func DaysSinceMonday(t time.Time) int { return (int(t.Weekday()) + 6) % 7 }

// Label names a period by its start.
func (u Unit) Label(start time.Time) string {
	if u == "quarter" {
		return fmt.Sprintf("%d-Q%d", start.Year(), (start.Month()+2)/3)
	}
	return start.Format(layouts[u])
}

// Parse is the inverse of Label.
func (u Unit) Parse(label string) (start time.Time, ok bool) {
	if u == "quarter" {
		var year, quarter int
		_, err := fmt.Sscanf(label, "%d-Q%d", &year, &quarter)
		return time.Date(year, time.Month(3*quarter-2), 1, 0, 0, 0, 0, time.UTC), err == nil
	}
	start, err := time.Parse(layouts[u], label)
	return start, err == nil
}
