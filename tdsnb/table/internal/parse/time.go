package parse

import (
	"math"
	"slices"
	"strings"
	"time"
)

// Time reads a date, with or without a time of day, as wall-clock seconds since
// 1970. A zone or offset is passed over.
func Time(cell string) (r Reading) {
	const shortest, longest = len("1/1/24"), 64
	if len(cell) < shortest || len(cell) > longest {
		return r
	}
	s := strings.ToLower(narrow(cell))
	seconds := 0.0
	if colon := strings.IndexByte(s, ':'); colon >= 0 {
		at := strings.LastIndexAny(s[:colon], " t_") + 1
		var zone string
		var ok bool
		if seconds, zone, ok = clock(s[at:]); !ok || at == 0 || seconds > 24*3600 || !isZone(zone) {
			return r
		}
		s = strings.TrimRight(s[:at-1], ", ")
	}
	d, ok := splitDate(s)
	if !ok {
		return r
	}
	try := func(forms Forms, year, month, day field) {
		if days, ok := civil(year, month, day); ok {
			r.set(forms, days+seconds)
		}
	}
	a, b, c := d.fields[0], d.fields[1], d.fields[2]
	switch first := (field{value: 1, width: 1}); {
	case d.count == 2 && a.width == 4 && (b.named || b.width == 2 && d.separator == '-'):
		try(Orders, a, b, first)
	case d.count == 2 && a.named && b.width == 4:
		try(Orders, b, a, first)
	case d.count == 2:
	case a.width == 4:
		try(Orders, a, b, c)
	case a.named:
		try(Orders, c, a, b)
	case b.named:
		try(Orders, c, b, a)
	case d.separator == ' ' || d.separator == '.' && c.width == 2 && a.width+b.width < 4: // 1.2.10 is a version
	case d.separator == '.':
		try(Orders, c, b, a) // wherever dates have dots, the day comes first
	default:
		try(DMY, c, b, a)
		try(MDY, c, a, b)
		if a.width+b.width+c.width == 6 && c.width == 2 {
			try(YMD, a, b, c)
		}
	}
	return r
}

// Serial reads a number that stands for a date: a spreadsheet's count of days,
// for the years 1927 to 2119, or digits such as 20240131.
func Serial(value float64) (seconds float64, ok bool) {
	const epoch = 25569 // 1970-01-01
	if value >= 10_000 && value <= 80_000 {
		return math.Round((value - epoch) * 86400), true
	}
	if value < 1800_00_00 || value > 2200_00_00 || value != math.Trunc(value) {
		return 0, false
	}
	n := int(value)
	return civil(field{value: n / 1_00_00, width: 4}, field{value: n / 100 % 100, width: 2}, field{value: n % 100, width: 2})
}

// A field is a year, month or day: so many digits, or a month's name.
type field struct {
	value, width int
	named        bool
}

type date struct {
	fields    [3]field
	count     int
	separator byte // after the first field
}

var (
	months   = strings.Fields("january february march april may june july august september october november december")
	weekdays = strings.Fields("monday tuesday wednesday thursday friday saturday sunday")
	ordinals = []string{"st", "nd", "rd", "th"}
)

func indexOfName(names []string, word string) int {
	return slices.IndexFunc(names, func(name string) bool { return len(word) >= 3 && strings.HasPrefix(name, word) })
}

func splitDate(s string) (d date, ok bool) {
	for s != "" {
		var f field
		n := digits(s)
		if n > 0 {
			_, value := accumulate(s, 0, 0)
			f = field{value: int(value), width: n}
		} else {
			for n < len(s) && s[n] >= 'a' && s[n] <= 'z' {
				n++
			}
			f = field{value: indexOfName(months, s[:n]) + 1, named: true}
		}
		word := s[:n]
		s = s[n:]
		switch {
		case f.named && f.value == 0:
			if !slices.Contains(ordinals, word) && (d.count > 0 || indexOfName(weekdays, word) < 0) {
				return d, false
			}
		case d.count == len(d.fields):
			return d, false
		default:
			if d.count == 0 && s != "" {
				d.separator = s[0]
			}
			d.fields[d.count] = f
			d.count++
		}
		for s != "" && (s[0] == ' ' || s[0] >= ',' && s[0] <= '/') { // a comma, hyphen, dot or slash
			s = s[1:]
		}
	}
	return d, d.count >= 2 && (d.separator != ',' || d.fields[0].named || d.fields[1].named)
}

// civil returns the seconds since 1970 at the start of a day, if there is such a day.
func civil(year, month, day field) (float64, bool) {
	if year.width != 2 && year.width != 4 || month.width > 2 || day.width > 2 || day.named || month.value < 1 || month.value > 12 {
		return 0, false
	}
	if year.width == 2 {
		// As in POSIX: 69 to 99 are in the 1900s.
		if year.value += 1900; year.value < 1969 {
			year.value += 100
		}
	}
	t := time.Date(year.value, time.Month(month.value), day.value, 0, 0, 0, 0, time.UTC)
	return float64(t.Unix()), t.Day() == day.value
}

// clock reads h:mm, with optional seconds and am or pm, from the start of s.
func clock(s string) (seconds float64, rest string, ok bool) {
	n, hour := accumulate(s, 0, 0)
	sixtieths := func() (float64, bool) {
		if !strings.HasPrefix(rest, ":") || digits(rest[1:]) != 2 || rest[1] > '5' {
			return 0, false
		}
		_, value := accumulate(rest, 1, 0)
		rest = rest[3:]
		return float64(value), true
	}
	rest = s[n:]
	minute, ok := sixtieths()
	if !ok || n == 0 || n > 4 {
		return 0, "", false
	}
	seconds, ok = sixtieths()
	if ok && len(rest) > 1 && (rest[0] == '.' || rest[0] == ',') {
		end := 1 + digits(rest[1:])
		fraction, _ := Plain(rest[:end], rest[0])
		seconds, rest = seconds+fraction, rest[end:]
	}
	rest = strings.TrimLeft(rest, " ")
	for _, half := range [...]string{"am", "pm", "a.m.", "p.m."} {
		if after, found := strings.CutPrefix(rest, half); found && hour <= 12 && (after == "" || after[0] == ' ') {
			if hour, rest = hour%12, strings.TrimLeft(after, " "); half[0] == 'p' {
				hour += 12
			}
			break
		}
	}
	return seconds + 60*minute + 3600*float64(hour), rest, true
}

// isZone reports whether s is empty, or like z, +01:00, utc or -0500 est.
func isZone(s string) bool {
	name := strings.Trim(s, "+-0123456789: ")
	return (s == "" || !isDigit(s[0]) && s[0] != ':') && len(name) <= 5 && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz") == ""
}
