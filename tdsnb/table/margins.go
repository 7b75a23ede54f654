package table

import (
	"fmt"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// This file finds what people write around the data: units above it, and notes and blank rows below.

const (
	footerRows   = 8  // the most rows of notes, or of totals, that a footer can have
	footerWindow = 64 // the rows that a row in doubt is compared with
)

// trim takes the margins off a piece of a file, and says what they were.
func (p *piece) trim(unit string) (notes []string) {
	if p.first && p.startsWithUnits() {
		notes = append(notes, fmt.Sprintf("The units on %s %d were left out.", unit, p.lines[0]))
		p.chunk = p.slice(1, len(p.lines))
	}
	if !p.last {
		return notes
	}
	end := p.endOfData(len(p.lines), len(p.columns))
	start := p.startOfNotes(end)
	if start < end {
		notes = append(notes, raw.FooterNote(unit, p.lines[start]))
	}
	p.chunk = p.slice(0, p.endOfData(start, len(p.columns)))
	return notes
}

// isBlank reports whether a row has nothing in it. In a file of one column, that is a blank cell like any other.
func (c *chunk) isBlank(row int) bool {
	for i := range c.columns {
		if raw.Filled(c.columns[i].At(row)) {
			return false
		}
	}
	return len(c.columns) > 1
}

// endOfData returns the end of the last row before end that is not blank in its first columns.
func (c *chunk) endOfData(end, columns int) int {
	own := chunk{columns: c.columns[:columns]}
	for end > 0 && own.isBlank(end-1) {
		end--
	}
	return end
}

func isValue(cell string) bool { return parse.Number(cell).Forms != 0 || parse.Time(cell).Forms != 0 }

// holdsValues reports whether some of a column's rows are numbers or times.
func (c *chunk) holdsValues(column, lo, hi int) bool {
	cells, t := c.columns[column].Slice(lo, hi), newTally()
	t.add(&cells, nil, 0)
	return t.filled > 0 && t.kind(nil) != Text
}

// startsWithUnits reports whether the first row has no value of its own, only
// dashes, or words above columns of numbers.
func (c *chunk) startsWithUnits() bool {
	if len(c.columns) < 2 || len(c.lines) < 2 || c.isBlank(0) {
		return false
	}
	for i := range c.columns {
		cell := parse.Trim(c.columns[i].At(0))
		if strings.Trim(cell, "-–—") != "" && (blankCell(cell) || isValue(cell) || !c.holdsValues(i, 1, min(len(c.lines), footerWindow))) {
			return false
		}
	}
	return true
}

// remark returns a row's text, if it has only some words in its first cell.
func (c *chunk) remark(row int) string {
	for i := 1; i < len(c.columns); i++ {
		if raw.Filled(c.columns[i].At(row)) {
			return ""
		}
	}
	if text := parse.Trim(c.columns[0].At(row)); len(c.columns) > 1 && !isValue(text) && !blankCell(text) {
		return text
	}
	return ""
}

// startOfNotes returns the row at which the remarks before end start, or end. Lone text may
// be a row of blanks, so a remark must be set off by an empty row, be written like
// "Source: ...", or stand under numbers or times.
func (c *chunk) startOfNotes(end int) int {
	var remarks []int
	above := end
	for len(remarks) < footerRows && above > 1 && c.remark(above-1) != "" {
		remarks = append(remarks, above-1)
		above = c.endOfData(above-1, len(c.columns))
	}
	if above == 0 {
		return end
	}
	top, start := max(0, above-footerWindow), end
	setOff := func(row int) bool { return c.lines[row] > c.lines[row-1]+1 || c.isBlank(row-1) }
	spaced := above > top+1 && setOff(top+1) && setOff(above-1) // so that a gap means nothing
	for _, row := range remarks {
		if setOff(row) && !spaced || c.holdsValues(0, top, above) ||
			strings.Contains(c.remark(row), ": ") && !strings.Contains(c.columns[0].At(top), ": ") {
			start = row
		}
	}
	return start
}
