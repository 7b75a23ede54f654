package table

import (
	"math"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// This file finds the rows around the data: units above it, and totals and notes below.

const (
	footerRows   = 8  // the most rows that a footer can have
	footerWindow = 64 // the last rows of a file, which decide whether it has one
)

// totalWords label a row that sums up the others, each a Fold.
var totalWords = map[string]bool{
	"total": true, "totals": true, "grand total": true, "subtotal": true, "sum": true, "average": true, "mean": true,
	"summe": true, "gesamt": true, "totale": true, "totaal": true, "somme": true, "итого": true, "合计": true, "合計": true,
}

// footer returns the row at which totals or notes below the data start, or the
// number of rows if there are none.
func (c *chunk) footer() int {
	all := len(c.lines)
	top := max(0, all-footerWindow)
	end := all
	for end > max(top+1, all-footerRows) && (c.isTotal(top, end-1) || c.isNote(top, end-1)) {
		end--
	}
	return end
}

// label returns a row's first filled cell, its column, and how many cells are filled.
func (c *chunk) label(row int) (label string, column, filled int) {
	for i := range c.columns {
		if cell := parse.Trim(c.columns[i].At(row)); cell != "" {
			if filled++; filled == 1 {
				label, column = cell, i
			}
		}
	}
	return label, column, filled
}

func isValue(cell string) bool { return parse.Number(cell).Forms != 0 || parse.Time(cell).Forms != 0 }

// startsWithUnits reports whether the first row has no value of its own, only
// dashes, or words above columns of numbers.
func (c *chunk) startsWithUnits() bool {
	if len(c.columns) < 2 || len(c.lines) < 2 {
		return false
	}
	for i := range c.columns {
		cell := parse.Trim(c.columns[i].At(0))
		if strings.Trim(cell, "-–—") == "" {
			continue
		}
		if blankCell(cell) || isValue(cell) {
			return false
		}
		below := c.columns[i].Slice(1, min(len(c.lines), footerWindow))
		if t := sample(&below, nil); t.filled == 0 || t.kind() == Text {
			return false
		}
	}
	return true
}

// isNote reports whether a row is a lone remark, set off by an empty row or
// written like "Source: ...". Other lone text may be a row of blanks.
func (c *chunk) isNote(top, row int) bool {
	label, column, filled := c.label(row)
	if filled != 1 || column != 0 || len(c.columns) < 2 || isValue(label) || blankCell(label) {
		return false
	}
	if strings.Contains(label, ": ") && !strings.Contains(c.columns[0].At(top), ": ") {
		return true
	}
	setOff := func(row int) bool { return c.lines[row] > c.lines[row-1]+1 }
	return setOff(row) && (row == top+1 || !setOff(top+1)) || row > top+1 && row > len(c.lines)-footerRows && c.isNote(top, row-1)
}

// isTotal reports whether a row is labelled as a total, and either the label is
// out of place in its column or a number bears it out. Total may be a name, too.
func (c *chunk) isTotal(top, row int) bool {
	label, column, _ := c.label(row)
	key := Fold(label)
	if len(c.columns) < 2 || !totalWords[strings.TrimRight(key, ": ")] {
		return false
	}
	for above := top; above < row; above++ {
		if Fold(c.columns[column].At(above)) == key {
			return false
		}
	}
	if isValue(c.columns[column].At(top)) {
		return true
	}
	for i := range c.columns {
		if sumsUp(&c.columns[i], top, row, parse.Point) || sumsUp(&c.columns[i], top, row, parse.Comma) {
			return true
		}
	}
	return false
}

// sumsUp reports whether a cell is the sum of those from top down to it or, if
// there may be more rows above, at least that.
func sumsUp(cells *raw.Cells, top, row int, form parse.Forms) bool {
	value := func(row int) float64 {
		reading := parse.Number(cells.At(row))
		v, _ := reading.In(form)
		return v
	}
	var sum, size float64
	terms := 0
	for above := top; above < row; above++ {
		if v := value(above); v != 0 {
			sum, size, terms = sum+v, size+math.Abs(v), terms+1
		}
	}
	const rounding = 0.005
	total := value(row)
	if cells.Len() >= footerWindow {
		return terms >= footerWindow/2 && math.Abs(total) >= (1-rounding)*size
	}
	return terms >= 2 && math.Abs(total-sum) <= rounding*math.Abs(sum)
}
