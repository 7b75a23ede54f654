package parse

import (
	"math"
	"strings"
)

// Clock is the unit of a time of day or a duration, such as 7:30, which is read as hours.
const Clock = "h:mm"

// unitSeconds holds the units of time that have a fixed length.
var unitSeconds = func() map[string]float64 {
	units := map[string]float64{Clock: 3600}
	for seconds, names := range map[float64]string{
		7 * day: "w wk wks week weeks", day: "d day days", 3600: "h hr hrs hour hours", 60: "m min mins minute minutes",
		1: "s sec secs second seconds", 1e-3: "ms", 1e-6: "us µs μs", 1e-9: "ns",
	} {
		for name := range strings.FieldsSeq(names) {
			units[name] = seconds
		}
	}
	return units
}()

// clock reads hours and minutes with one of the separators between them, then optional
// seconds and am or pm, from the start of s. With am or pm, the hour is enough.
func clock(s, separators string) (seconds float64, rest string, ok bool) {
	n, hour := leading(s)
	if n == 0 || n == len(s) {
		return 0, "", false
	}
	rest, separator := s[n:], s[n]
	sixtieths := func() (float64, bool) {
		if len(rest) < 3 || rest[0] != separator || digits(rest[1:]) != 2 || rest[1] > '5' {
			return 0, false
		}
		_, value := leading(rest[1:])
		rest = rest[3:]
		return float64(value), true
	}
	var minute float64
	if strings.IndexByte(separators, separator) >= 0 {
		minute, ok = sixtieths()
	}
	var exact bool
	if ok {
		seconds, exact = sixtieths()
	}
	// SQL Server puts a colon before its three digits of milliseconds.
	if exact && len(rest) > 1 && (rest[0] == '.' || rest[0] == ',' || rest[0] == ':' && digits(rest[1:]) == 3) {
		width, fraction := leading(rest[1:min(len(rest), 10)])
		seconds, rest = seconds+float64(fraction)/math.Pow10(width), rest[1+digits(rest[1:]):]
	}
	rest = strings.TrimLeft(rest, " ")
	for _, half := range [...]string{"am", "pm", "a.m.", "p.m."} {
		if after, found := strings.CutPrefix(rest, half); found && hour <= 12 && (after == "" || after[0] == ' ') {
			if hour, rest, ok = hour%12, strings.TrimLeft(after, " "), true; half[0] == 'p' {
				hour += 12
			}
			break
		}
	}
	return seconds + 60*minute + 3600*float64(hour), rest, ok
}

// compactClock is clock for ISO 8601's hh, hhmm and hhmmss.
func compactClock(s string) (seconds float64, rest string, ok bool) {
	n := digits(s)
	if n != 2 && n != 4 && n != 6 {
		return 0, "", false
	}
	padded := s[:n] + "0000"
	return clock(padded[:2]+":"+padded[2:4]+":"+padded[4:6]+s[n:], ":")
}

// duration reads a time of day, or a length of time in more than a number and its
// unit: 1:02:03, 2 days 01:02:03, +02 01:02:03, 2.01:02:03, 1h 30m or PT1H30M.
func duration(s string) (seconds float64, ok bool) {
	sign := 1.0
	if strings.HasPrefix(s, "-") {
		sign, s = -1, s[1:]
	} else {
		s = strings.TrimPrefix(s, "+")
	}
	iso := strings.HasPrefix(s, "p")
	if iso {
		days, hours, _ := strings.Cut(s[1:], "t")
		if strings.Contains(days, "m") {
			return 0, false // months have no fixed length
		}
		s = days + hours
	}
	if digits(s) == 0 {
		return 0, false
	}
	seconds, terms, rest := cutTerms(s)
	if rest == "" {
		return sign * seconds, terms > 1 || iso
	}
	if n, days := leading(rest); terms == 0 && n < len(rest) && (rest[n] == ' ' || rest[n] == '.') && strings.Count(rest, ":") == 2 {
		seconds, rest = float64(days)*day, rest[n+1:]
	}
	clockSign := sign
	if terms > 0 {
		// In Python and PostgreSQL the hours have a sign of their own.
		if clockSign = 1; rest[0] == '-' {
			clockSign = -1
		}
		rest = strings.TrimLeft(rest, "+-")
	}
	ofDay, rest, ok := clock(rest, ":")
	return sign*seconds + clockSign*ofDay, ok && rest == ""
}

// cutTerms adds up the numbers with units of time that s starts with, from longer to shorter units.
func cutTerms(s string) (seconds float64, terms int, rest string) {
	for longer := math.Inf(1); ; terms++ {
		after := strings.TrimLeft(s, "0123456789.")
		number := s[:len(s)-len(after)]
		after = strings.TrimLeft(after, " ")
		end := strings.IndexAny(after, "0123456789 ,")
		if end < 0 {
			end = len(after)
		}
		unit := unitSeconds[after[:end]]
		if unit == 0 || unit >= longer {
			return seconds, terms, s
		}
		value, ok := Plain(number, '.')
		if !ok {
			return seconds, terms, s
		}
		seconds, longer, s = seconds+value*unit, unit, strings.TrimLeft(after[end:], " ,")
	}
}
