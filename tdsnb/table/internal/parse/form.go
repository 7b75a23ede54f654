// Package parse reads numbers and times as people write them.
package parse

import (
	"math/bits"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Forms is a set of ways to write a number or a date.
type Forms uint8

// The forms of numbers, by their decimal mark, of dates, by their order, and of
// counts of days, by their start.
const (
	Point Forms = 1 << iota
	Comma
	DMY
	MDY
	YMD
	Excel
	Unix

	Marks  = Point | Comma
	Orders = DMY | MDY | YMD
	Epochs = Excel | Unix
)

// Single reports whether the set has exactly one form.
func (f Forms) Single() bool { return bits.OnesCount8(uint8(f)) == 1 }

var formNames = map[Forms]string{Point: ".", Comma: ",", DMY: "dmy", MDY: "mdy", YMD: "ymd", Excel: "excel", Unix: "unix"}

// Name returns a single form as an option spells it, such as "," or "dmy", and otherwise "".
func (f Forms) Name() string { return formNames[f] }

// Named is the inverse of Name. It returns the empty set for any other text.
func Named(name string) Forms {
	for form, formName := range formNames {
		if name == formName {
			return form
		}
	}
	return 0
}

// A Reading is all that one cell can mean.
type Reading struct {
	Forms  Forms  // in which the cell is valid; empty if it is in none
	Unit   string // such as "$", "%" or "kg"
	values [5]float64

	// The rest is of times.
	Dotted bool // its order is unstated, and dots separate its parts
	Zoned  bool // it states its Offset
	Offset int  // in seconds east of UTC
}

func (r *Reading) set(forms Forms, value float64) {
	r.Forms |= forms
	for ; forms != 0; forms &= forms - 1 {
		r.values[bits.TrailingZeros8(uint8(forms))] = value
	}
}

// In returns the cell's value, if it is valid in some of the given forms and
// they all agree.
func (r *Reading) In(forms Forms) (value float64, ok bool) {
	for forms &= r.Forms; forms != 0; forms &= forms - 1 {
		next := r.values[bits.TrailingZeros8(uint8(forms))]
		if ok && next != value {
			return 0, false
		}
		value, ok = next, true
	}
	return value, ok
}

// Trim removes spaces and invisible characters from both ends.
func Trim(s string) string {
	visible := func(c byte) bool { return c > ' ' && c < utf8.RuneSelf }
	if s == "" || visible(s[0]) && visible(s[len(s)-1]) {
		return s
	}
	return strings.TrimFunc(s, func(r rune) bool { return r == 0 || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
}

// narrow trims s, and turns typographic spaces, minus signs and apostrophes,
// and full-width characters, into their ASCII twins.
func narrow(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r < utf8.RuneSelf:
		case r >= '！' && r <= '～':
			return r - '！' + '!'
		case r == '−' || r == '–':
			return '-'
		case r == '’':
			return '\''
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, Trim(s))
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// digits returns the length of the run of digits that s starts with.
func digits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

// leading returns the length and value of the run of digits that s starts with.
func leading(s string) (width, value int) {
	width = digits(s)
	if width > 0 {
		value, _ = strconv.Atoi(s[:width]) // one that is out of range is no part of a date anyway
	}
	return width, value
}
