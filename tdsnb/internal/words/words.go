// Package words writes numbers and lists as a sentence would.
package words

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/dustin/go-humanize"
)

// Number writes v to three significant digits, with separators between thousands.
func Number(v float64) string { return Digits(v, 3) }

// Digits is Number with another count of significant digits.
func Digits(v float64, digits int) string {
	short := strconv.FormatFloat(v, 'g', digits, 64)
	if size := math.Abs(v); !(size < 1e15) || size < 1e-4 {
		return short
	}
	rounded, _ := strconv.ParseFloat(short, 64)
	return humanize.Commaf(rounded)
}

// Apart writes two numbers with as many digits as it takes to tell them apart.
func Apart(a, b float64) (string, string) {
	digits := 3
	for digits < 12 && a != b && Digits(a, digits) == Digits(b, digits) {
		digits++
	}
	return Digits(a, digits), Digits(b, digits)
}

// Count writes a count and its noun, such as "1 row" or "2,000 rows".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return Whole(n) + " " + noun
}

// Whole writes all of a whole number's digits.
func Whole(n int) string { return humanize.Comma(int64(n)) }

// Percent writes a share. It never rounds to 0% or 100% what is not.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.0095:
		return Digits(100*share, 1) + "%"
	case share < 1 && share > 0.99:
		return "99%"
	}
	return fmt.Sprintf("%.0f%%", 100*share)
}

// List joins items as "a, b and c".
func List(items []string) string {
	if last := len(items) - 1; last > 0 {
		return strings.Join(items[:last], ", ") + " and " + items[last]
	}
	return strings.Join(items, "")
}

// Quote puts a user's text in quotes, as it is written. Only a text that is longer than a line loses its middle.
func Quote(text string) string {
	const longest = 160
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest/2]) + "…" + string(runes[len(runes)-longest/2:])
	}
	return `"` + Line(text) + `"`
}

// Plain is Quote without the quotes, for a text that is clear without them.
func Plain(text string) string {
	quoted := Quote(text)
	if quoted == `"`+text+`"` && !strings.ContainsFunc(text, unicode.IsSpace) {
		return text
	}
	return quoted
}

// Printable replaces the control characters in a text, which a terminal would obey.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return unicode.ReplacementChar
		}
		return r
	}, text)
}

// Line is Printable for a text that must stay on one line.
func Line(text string) string { return Printable(strings.ReplaceAll(text, "\n", " ")) }
