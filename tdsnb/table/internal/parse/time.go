package parse

import (
	"slices"
	"strings"
	"time"
)

// Time reads a date, with or without a time of day and a zone, as wall-clock
// seconds since 1970.
func Time(cell string) Reading {
	const shortest, longest = len("1/1/24"), 96
	if len(cell) < shortest || len(cell) > longest || !strings.ContainsAny(cell, "0123456789") {
		return Reading{}
	}
	s := strings.ToLower(narrow(cell))
	if at := strings.IndexAny(s, "(["); at > 0 && strings.ContainsAny(s[len(s)-1:], ")]") {
		s = strings.TrimRight(s[:at], " ") // JavaScript and Java name the zone after its offset
	}
	if strings.ContainsAny(s, "年년") {
		s = strings.TrimRight(eastAsian.Replace(s), " ")
	}
	if len(s) == len("2024-01-01/2024-01-07") && s[10] == '/' && s[15] == '-' {
		s = s[:10] // a week, as pandas writes it
	}
	for at := shortest; at < len(s); at++ {
		if isDigit(s[at]) && strings.IndexByte(" t_:-", s[at-1]) >= 0 {
			if r := withClock(s, at); r.Forms != 0 {
				return r
			}
		}
	}
	return readDate(s, 0)
}

var eastAsian = strings.NewReplacer("年", "-", "月", "-", "日", " ", "년", "-", "월", "-", "일", " ")

// withClock reads a date whose time of day starts at s[at].
func withClock(s string, at int) (r Reading) {
	day := strings.TrimSuffix(strings.TrimRight(s[:at-1], ", "), " at")
	compact := len(day) == 8 && digits(day) == 8
	seconds, rest, ok := clock(s[at:], ":.h")
	if !ok && (compact || s[at-1] == 't') {
		seconds, rest, ok = compactClock(s[at:])
	}
	if !ok || seconds > 24*3600 {
		return r
	}
	if compact {
		day = day[:4] + "-" + day[4:6] + "-" + day[6:]
	}
	if year := rest[strings.LastIndexByte(rest, ' ')+1:]; len(year) == 4 && digits(year) == 4 {
		// C's ctime puts the year last.
		day, rest = day+" "+year, strings.TrimRight(rest[:len(rest)-4], " ")
	}
	z, ok := readZone(rest)
	if !ok {
		return r
	}
	r = readDate(day, seconds)
	r.Offset, r.Zoned = z.offset, z.known
	if z.place != nil {
		wall, single := r.In(Orders)
		if !single {
			return Reading{} // its offset would depend on the order
		}
		r.Offset = OffsetOfWall(wall, z.place)
	}
	return r
}

// readDate reads a day, and adds some seconds to its start.
func readDate(s string, seconds float64) (r Reading) {
	d, ok := splitDate(s)
	if !ok {
		return r
	}
	try := func(forms Forms, year, month, day field) {
		if start, ok := civil(year, month, day); ok {
			r.set(forms, start+seconds)
		}
	}
	a, b, c := d.fields[0], d.fields[1], d.fields[2]
	switch first := (field{value: 1, width: 1}); {
	case d.separator == ':' && (a.width != 4 || d.count == 2): // only cameras write dates so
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
	default:
		r.Dotted = d.separator == '.'
		try(DMY, c, b, a)
		try(MDY, c, a, b)
		if a.width+b.width+c.width == 6 && c.width == 2 {
			try(YMD, a, b, c)
		}
	}
	return r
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
			_, value := leading(s)
			f = field{value: value, width: n}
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
		for s != "" && (s[0] == ' ' || s[0] >= ',' && s[0] <= '/' || s[0] == ':' && d.separator == ':') { // a comma, hyphen, dot or slash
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
