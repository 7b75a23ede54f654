package parse

import (
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that a zone's name is known on every machine

	"golang.org/x/text/cases"
	"golang.org/x/text/language"
)

// abbreviations holds the hours east of UTC for the short names that mean one
// thing. CST, IST and BST do not.
var abbreviations = map[string]int{
	"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3,
	"hkt": 8, "sgt": 8, "awst": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13,
	"edt": -4, "est": -5, "cdt": -5, "mdt": -6, "mst": -7, "pdt": -7, "pst": -8, "akdt": -8, "akst": -9, "hst": -10,
}

// A zone is what follows a time of day.
type zone struct {
	known  bool
	offset int
	place  *time.Location // if it has the offset's place
}

// readZone reads nothing, or the likes of z, +01:00, gmt+0100, -0500 est, cet and europe/paris.
func readZone(s string) (z zone, ok bool) {
	if strings.Contains(s, "/") && startsWithLetter(s) {
		place, ok := Zone(cases.Title(language.Und).String(strings.ReplaceAll(s, "_", " ")))
		return zone{known: true, place: place}, ok
	}
	rest := strings.TrimLeft(s, "abcdefghijklmnopqrstuvwxyz")
	if name := s[:len(s)-len(rest)]; rest == "" {
		hours, known := abbreviations[name]
		return zone{known: known, offset: 3600 * hours}, len(name) <= 5 && name != "am" && name != "pm"
	} else if name != "" && name != "utc" && name != "gmt" {
		return z, false
	}
	stated, name, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
	z.offset, z.known = readOffset(stated)
	return z, z.known && !strings.Contains(name, " ")
}

// readOffset reads +1, +01, +0100, +01:00 or +01:00:00, in seconds.
func readOffset(s string) (seconds int, ok bool) {
	if len(s) < 2 || s[0] != '+' && s[0] != '-' {
		return 0, false
	}
	figures := strings.ReplaceAll(s[1:], ":", "")
	if len(figures)%2 == 1 {
		figures = "0" + figures
	}
	size, rest, ok := compactClock(figures)
	if s[0] == '-' {
		size = -size
	}
	const farthest = 18 * 3600
	return int(size), ok && rest == "" && size >= -farthest && size <= farthest
}

var places sync.Map // by name, since loading one reads a file

// Zone finds a zone by its IANA name, such as Europe/Paris, or its offset, such as +05:30.
func Zone(name string) (*time.Location, bool) {
	if place, ok := places.Load(name); ok {
		return place.(*time.Location), true
	}
	place, err := time.LoadLocation(strings.ReplaceAll(name, " ", "_"))
	if offset, ok := readOffset(name); ok {
		place = time.FixedZone(OffsetName(offset), offset)
	} else if strings.EqualFold(name, "utc") {
		place = time.UTC
	} else if err != nil || name == "" || name == "Local" { // which would differ between machines
		return nil, false
	}
	places.Store(name, place)
	return place, true
}

// OffsetName writes seconds east of UTC as +05:30, with seconds if there are any.
func OffsetName(offset int) string {
	return strings.TrimSuffix(time.Time{}.In(time.FixedZone("", offset)).Format("-07:00:00"), ":00")
}

// OffsetAt returns a zone's offset at so many seconds after 1970 began in UTC.
func OffsetAt(instant float64, place *time.Location) int {
	_, offset := time.Unix(int64(instant), 0).In(place).Zone()
	return offset
}

// OffsetOfWall returns a zone's offset when its clocks show a time.
func OffsetOfWall(wall float64, place *time.Location) int {
	return OffsetAt(wall-float64(OffsetAt(wall, place)), place)
}
