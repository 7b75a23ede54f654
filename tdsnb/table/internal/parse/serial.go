package parse

import (
	"math"
	"strconv"
)

const (
	day = 24 * 60 * 60

	// Counts of days that are taken for dates: 1927 to 2119 in a spreadsheet. Up to
	// lastUnixDay they may as well count from 1970, and be 1997 to 2052.
	firstDay, lastUnixDay, lastDay = 10_000, 30_000, 80_000
	unixInExcel                    = 25569 // 1970-01-01

	// Seconds since 1970 that are taken for times: 1979 to 2100.
	firstSecond, lastSecond = 3e8, 4.1e9
)

// Serial reads a number that stands for a time: a count of days from one of the
// epochs, digits such as 20240131, or seconds or their thousandths since 1970. The
// reading has a value only if the epochs agree; ok says that the number could be a time.
func Serial(value float64, epochs Forms) (r Reading, ok bool) {
	switch {
	case epochs == Unix && math.Abs(value) <= lastDay:
		r.set(Orders, math.Round(value*day))
	case value >= firstDay && value < lastUnixDay && epochs != Excel:
		return r, true
	case value >= firstDay && value <= lastDay:
		r.set(Orders, math.Round((value-unixInExcel)*day))
	case value >= 1800_00_00 && value < 2200_00_00 && value == math.Trunc(value):
		r = Time(strconv.Itoa(int(value)) + "t00")
	case value >= 1800_00_00e6 && value < 2200_00_00e6:
		text := strconv.FormatInt(int64(value), 10)
		r = Time(text[:8] + "t" + text[8:])
	default:
		for perSecond := 1.0; perSecond <= 1e9; perSecond *= 1000 {
			if seconds := value / perSecond; seconds >= firstSecond && seconds <= lastSecond {
				r.Zoned = true
				r.set(Orders, seconds)
			}
		}
	}
	return r, r.Forms != 0
}

// OnlyExcel reports whether a count of days is too large to start in 1970.
func OnlyExcel(value float64) bool { return value >= lastUnixDay && value <= lastDay }
