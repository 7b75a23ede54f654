package delimited

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A block is some lines of the file, and what they hold.
type block struct {
	text []byte
	line int

	raw.Block
	used   int // bytes of text; the rest starts a record whose quote is still open
	footer int // as in reader
	err    error
}

// parse fills in the block. The builders lend their buffers.
func (b *block) parse(r *reader, columns []raw.Builder) {
	if b.err = checkEncoding(b.text, b.line); b.err != nil {
		return
	}
	b.Lines = make([]int, 0, lines(b.text)+1)
	b.used, b.err = eachRecord(b.text, b.line, r.separator, func(row *record) error { return b.add(r, columns, row) })
	b.Columns = make([]raw.Part, len(columns))
	for i := range columns {
		b.Columns[i] = columns[i].Finish()
	}
}

// add appends one record, unless it is an empty line or may be a footer.
func (b *block) add(r *reader, columns []raw.Builder, row *record) error {
	fail := func(err error) error { return &raw.LineError{Unit: unit, Line: row.line, Err: err} }
	cells := row.cells
	switch {
	case len(row.text) > raw.MaxRowBytes:
		return fail(errLongRow)
	case !slices.ContainsFunc(cells, raw.Filled):
		if len(cells) > 1 || len(columns) == 1 {
			for i := range columns {
				columns[i].Add("")
			}
			b.Lines = append(b.Lines, row.line)
		}
		return nil
	case len(cells) == 1 && r.cells > 1 && !startsWithFigure(cells[0]):
		b.footer = cmp.Or(b.footer, row.line)
		return nil
	case b.footer != 0:
		return r.ragged(b.footer, 1)
	case len(cells) != r.cells:
		// A cell too many or too few may have moved the others to the wrong columns.
		return r.ragged(row.line, len(cells))
	}
	column := 0
	for position, cell := range cells {
		switch {
		case len(cell) > raw.MaxCellBytes:
			return fail(raw.ErrCell)
		case column < len(r.positions) && r.positions[column] == position:
			if r.quotesText && cell == "NA" && !row.quoted(position) {
				cell = ""
			}
			columns[column].Add(cell)
			column++
		case raw.Filled(cell):
			return fail(errUnnamed)
		}
	}
	b.Lines = append(b.Lines, row.line)
	return nil
}

// startsWithFigure tells the remains of a row that was cut short from a note.
func startsWithFigure(cell string) bool {
	cell = strings.TrimLeft(cell, " +-.")
	return cell != "" && cell[0] >= '0' && cell[0] <= '9'
}
