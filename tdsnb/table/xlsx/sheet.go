package xlsx

// A sheet's cells are read here from its XML. excelize's row iterator does not
// say whether 1.234 is a number, a date or text, and its calls that do first
// expand the sheet to a full grid, which a few stray styles make enormous.

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

type sheet struct {
	name   string
	rows   []row // in order, and none of them empty
	merged []merge
}

type row struct {
	line  int
	cells []cell // in order, and none of them blank
}

type cell struct {
	column int     // from 0
	text   string  // "" for a number
	number float64 // as stored
}

// A merge is a range of several rows. Its value is at the top of its first column.
type merge struct{ column, top, bottom int }

// walk calls end for each element with the text of the value, formula or string
// pieces in it, and start with its attributes before that.
func walk(data []byte, start func(*xml.StartElement) error, end func(name string, c *content) error) error {
	decoder := xml.NewDecoder(bytes.NewReader(data))
	var c content
	var into *[]byte
	depth, phonetic := 0, false
	for {
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			depth++
			switch token.Name.Local {
			case "c", "si":
				c = content{value: c.value[:0], formula: c.formula[:0]}
			case "v", "t":
				if into = nil; !phonetic {
					into, c.hasValue = &c.value, true
				}
			case "f":
				into, c.hasFormula = &c.formula, true
			case "rPh": // a Japanese word's reading, which is not part of it
				phonetic = true
			}
			err = start(&token)
		case xml.CharData:
			if into != nil {
				*into = append(*into, token...)
			}
		case xml.EndElement:
			depth, into, phonetic = depth-1, nil, phonetic && token.Name.Local != "rPh"
			err = end(token.Name.Local, &c)
		}
		switch {
		case errors.Is(err, io.EOF) && depth == 0:
			return nil
		case errors.Is(err, io.EOF):
			return io.ErrUnexpectedEOF
		case err != nil:
			return err
		}
	}
}

// content is what one cell or shared string holds.
type content struct {
	value, formula       []byte
	hasValue, hasFormula bool
}

// escape is how a workbook writes a character that XML cannot hold.
var escape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

func (c *content) text() string {
	if !bytes.Contains(c.value, []byte("_x")) {
		return string(c.value)
	}
	return escape.ReplaceAllStringFunc(string(c.value), func(code string) string {
		r, _ := strconv.ParseUint(code[2:6], 16, 16)
		return string(rune(r))
	})
}

func readStrings(data []byte) (all []string, err error) {
	err = walk(data, func(*xml.StartElement) error { return nil }, func(name string, c *content) error {
		if name == "si" {
			all = append(all, c.text())
		}
		return nil
	})
	return all, err
}

func attribute(element *xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// A sheetReader follows the elements of one sheet.
type sheetReader struct {
	*workbook
	sheet
	row    row
	column int // from 1
	kind   string
	style  int
	bytes  int64 // of text, with each use of a shared string counted
}

var errOrder = errors.New("rows or cells are out of order")

func (b *workbook) readSheet(index int) (*sheet, error) {
	entry := b.file.WorkBook.Sheets.Sheet[index]
	r := &sheetReader{workbook: b, sheet: sheet{name: entry.Name}}
	err := fmt.Errorf("sheet %q is missing", entry.Name)
	if data := b.part(b.targets[entry.ID]); data != nil {
		err = walk(data, r.start, r.end)
	}
	if _, limit := errors.AsType[*raw.LineError](err); err != nil && !limit {
		err = damaged(err)
	}
	return &r.sheet, err
}

func (r *sheetReader) start(element *xml.StartElement) (err error) {
	switch reference := attribute(element, "r"); element.Name.Local {
	case "row":
		line := r.row.line + 1
		if reference != "" {
			line, err = strconv.Atoi(reference)
		}
		if line <= r.row.line || line > excelize.TotalRows {
			return errOrder
		}
		r.row, r.column = row{line, make([]cell, 0, len(r.row.cells))}, 0
	case "c":
		column := r.column + 1
		if reference != "" {
			column, err = excelize.ColumnNameToNumber(strings.TrimRight(reference, "0123456789"))
		}
		if column <= r.column || column > excelize.MaxColumns {
			return errOrder
		}
		r.column, r.kind, r.style = column, attribute(element, "t"), 0
		if style := attribute(element, "s"); style != "" {
			r.style, err = strconv.Atoi(style)
		}
	case "mergeCell":
		from, to, _ := strings.Cut(attribute(element, "ref"), ":")
		column, top, _ := excelize.CellNameToCoordinates(from)
		if _, bottom, _ := excelize.CellNameToCoordinates(to); top > 0 && bottom > top {
			r.merged = append(r.merged, merge{column - 1, top, bottom})
		}
	}
	return err
}

func (r *sheetReader) end(name string, c *content) error {
	if name == "row" && len(r.row.cells) > 0 {
		r.rows = append(r.rows, r.row)
	}
	if name != "c" {
		return nil
	}
	found, err := r.cell(c)
	switch r.bytes += int64(len(found.text)); {
	case len(found.text) > raw.MaxCellBytes:
		return &raw.LineError{Unit: unit, Line: r.row.line, Err: raw.ErrCell}
	case r.bytes > r.room:
		return &raw.LineError{Unit: unit, Line: r.row.line, Err: raw.ErrExpansion}
	case raw.Filled(found.text) || !math.IsNaN(found.number):
		r.row.cells = append(r.row.cells, found)
	}
	return err
}

func (r *sheetReader) cell(c *content) (found cell, err error) {
	found = cell{column: r.column - 1, number: math.NaN()}
	switch {
	case len(c.value) == 0:
		// A formula that no spreadsheet has worked out is reported, not taken for a blank.
		if c.hasFormula && (r.kind != "str" || !c.hasValue) {
			found.text = "=" + string(c.formula)
		}
	case r.kind == "s":
		index, err := strconv.Atoi(string(bytes.TrimSpace(c.value)))
		if err != nil || index < 0 || index >= len(r.strings) {
			return found, fmt.Errorf("row %d refers to a text that is not there", r.row.line)
		}
		found.text = r.strings[index]
	case r.kind == "b":
		found.text = strconv.FormatBool(c.value[0] == '1' || c.value[0] == 't')
	case r.kind == "" || r.kind == "n":
		found.number, err = strconv.ParseFloat(string(bytes.TrimSpace(c.value)), 64)
		found.text = r.timeText(found.number, r.style)
	default: // a string, an ISO date, or an error such as #DIV/0!
		found.text = c.text()
	}
	return found, err
}
