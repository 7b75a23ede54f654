package chart

import (
	"strings"
	"sync"
	"unicode"

	"github.com/go-analyze/charts/chartdraw"
)

// Sizes of text, in pixels.
const (
	fontSize   = 12
	lineHeight = 14
)

// printable replaces the characters that would break a line or make a picture
// invalid. It shortens a text that no chart has room for in the middle, since
// names and values differ at their ends.
func printable(text string) string {
	const head, tail = 80, 39
	if runes := []rune(text); len(runes) > head+1+tail {
		text = string(runes[:head]) + "…" + string(runes[len(runes)-tail:])
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, text)
}

var font = sync.OnceValue(chartdraw.GetDefaultFont)

// runeWidth estimates what a character takes in the reader's own sans-serif font.
func runeWidth(r rune) float64 {
	const (
		units = 1000
		spare = 1.06 // Arial's capitals are wider than those of Roboto, which measures them
	)
	switch glyph := font().Index(r); {
	case unicode.In(r, unicode.Mn, unicode.Cf):
		return 0
	case glyph != 0:
		return spare * fontSize * float64(font().HMetric(units, glyph).AdvanceWidth) / units
	case unicode.In(r, unicode.Arabic, unicode.Hebrew):
		return 0.7 * fontSize
	case unicode.IsSymbol(r):
		return 1.3 * fontSize // an emoji
	default:
		return spare * fontSize // Chinese, Japanese and Korean are square
	}
}

// widest returns the width of the longest of some lines.
func widest(lines ...string) (most float64) {
	for _, line := range lines {
		width := 0.0
		for _, r := range line {
			width += runeWidth(r)
		}
		most = max(most, width)
	}
	return most
}

// wrap breaks a text into lines that fit the room: after a space or a joining
// sign if there is one, and otherwise within a word.
func wrap(text string, room float64) (lines []string) {
	text = strings.Trim(printable(text), " ")
	for text != "" {
		end, pause, width := len(text), 0, 0.0
		for i, r := range text {
			if width += runeWidth(r); width > room && i > 0 && r != ' ' && (runeWidth(r) > 0 || pause == i) {
				if end = i; pause > 0 {
					end = pause
				}
				break
			}
			if r == ' ' || r == '_' || r == '/' {
				pause = i + 1
			}
		}
		lines, text = append(lines, strings.TrimRight(text[:end], " ")), strings.TrimLeft(text[end:], " ")
	}
	return lines
}

func height(lines []string) float64 { return lineHeight * float64(len(lines)) }
