package chart

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// nameBox returns the width that each category's name has, and how many lines the
// longest takes. That is 0 if they are so crowded that only some names can be read.
func (f *Figure) nameBox(a *axis) (room, lines int) {
	room = labelWidth
	if a == &f.x {
		room = (width - 100) / max(len(a.categories), 1)
	}
	for _, name := range a.categories {
		if room < min(textWidth(name), 7*charWidth) {
			return room, 0
		}
		lines = max(lines, wrappedLines(name, room))
	}
	return room, lines
}

// wrappedHeight returns what the names under upright bars need beyond one line.
func (f *Figure) wrappedHeight() int {
	_, lines := f.nameBox(&f.x)
	return labelLine * max(lines-1, 0)
}

// wrappedLines estimates how many lines a text takes when it breaks between words,
// and within a word that is wider than the room.
func wrappedLines(text string, room int) int {
	lines, used := 1, 0
	for word := range strings.SplitSeq(printable(text), " ") {
		if used > 0 && used+textWidth(word) > room {
			lines, used = lines+1, 0
		}
		for used += textWidth(word); used > room && room > 0; used -= room {
			lines++
		}
		used += charWidth
	}
	return lines
}

// printable replaces the characters that would break a line or make an SVG
// picture invalid, and cuts a text that no chart has room for.
func printable(text string) string {
	const longest = 120
	if utf8.RuneCountInString(text) > longest {
		text = string([]rune(text)[:longest-1]) + "…"
	}
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == 0xFFFE || r == 0xFFFF {
			return ' '
		}
		return r
	}, text)
}

func textWidth(text string) int { return charWidth * utf8.RuneCountInString(printable(text)) }
