package xlsx

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// The size of a sheet, by ECMA-376.
const mostRows, mostColumns = 1 << 20, 1 << 14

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

// A cellElement is what the XML says of one cell.
type cellElement struct {
	kind                         string
	style                        int
	value, formula, inline       []byte
	hasValue, hasFormula, isText bool
}

// A sheetReader follows the elements of one sheet, token by token: decoding each
// row into a struct makes a whole run 1.6 times as long. See BenchmarkSheet.
type sheetReader struct {
	*workbook
	sheet
	inData, phonetic bool
	row              row
	column           int // from 1
	element          cellElement
	into             *[]byte // where text goes, or nil
	bytes            int64   // of text, with each use of a shared string counted
}

var errOrder = errors.New("rows or cells are out of order")

func (b *workbook) readSheet(entry sheetEntry) (*sheet, error) {
	r := &sheetReader{workbook: b, sheet: sheet{name: entry.Name}}
	err := fmt.Errorf("sheet %q is missing", entry.Name)
	if at := slices.IndexFunc(b.links, func(link relationship) bool { return link.ID == entry.Link }); at >= 0 {
		err = b.read(b.links[at].Target, r.readElements)
	}
	if _, limit := errors.AsType[*raw.LineError](err); err != nil && !limit {
		err = damaged(err)
	}
	return &r.sheet, err
}

func (r *sheetReader) readElements(decoder *xml.Decoder) error {
	for depth := 0; ; {
		token, err := decoder.RawToken()
		switch token := token.(type) {
		case xml.StartElement:
			depth, err = depth+1, r.start(&token)
		case xml.CharData:
			if r.into != nil {
				*r.into = append(*r.into, token...)
			}
		case xml.EndElement:
			depth, r.into, err = depth-1, nil, r.end(token.Name.Local)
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

func attribute(element *xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

func (r *sheetReader) start(element *xml.StartElement) (err error) {
	c := &r.element
	switch name := element.Name.Local; {
	case name == "sheetData":
		r.inData = true
	case name == "mergeCell":
		from, to, _ := strings.Cut(attribute(element, "ref"), ":")
		column, top := place(from)
		if _, bottom := place(to); top > 0 && bottom > top {
			r.merged = append(r.merged, merge{column - 1, top, bottom})
		}
	case !r.inData: // a control's anchor has rows too
	case name == "row":
		line := r.row.line + 1
		if reference := attribute(element, "r"); reference != "" {
			_, line = place(reference)
		}
		if line <= r.row.line || line > mostRows {
			return errOrder
		}
		r.row, r.column = row{line, make([]cell, 0, len(r.row.cells))}, 0
	case name == "c":
		column := r.column + 1
		if reference := attribute(element, "r"); reference != "" {
			column, _ = place(reference)
		}
		if column <= r.column || column > mostColumns {
			return errOrder
		}
		r.column, *c = column, cellElement{kind: attribute(element, "t"), value: c.value[:0], formula: c.formula[:0], inline: c.inline[:0]}
		if style := attribute(element, "s"); style != "" {
			c.style, err = strconv.Atoi(style)
		}
	case name == "v":
		r.into, c.hasValue = &c.value, true
	case name == "f":
		r.into, c.hasFormula = &c.formula, true
	case name == "t" && !r.phonetic:
		r.into, c.isText = &c.inline, true
	case name == "rPh":
		r.phonetic = true
	}
	return err
}

// place reads a reference such as B7. Both parts count from 1, and are 0 if they are not there.
func place(reference string) (column, line int) {
	letters := strings.TrimRight(reference, "0123456789")
	for _, letter := range strings.ToUpper(letters) {
		column = min(26*column+int(letter-'A')+1, mostColumns+1)
	}
	line, _ = strconv.Atoi(reference[len(letters):])
	return column, line
}

func (r *sheetReader) end(name string) error {
	switch {
	case name == "sheetData":
		r.inData = false
	case !r.inData:
	case name == "rPh":
		r.phonetic = false
	case name == "row" && len(r.row.cells) > 0 && (len(r.rows) == 0 || r.rows[len(r.rows)-1].line < r.row.line):
		r.rows = append(r.rows, r.row)
	case name == "c":
		return r.addCell()
	}
	return nil
}

func (r *sheetReader) addCell() error {
	found, err := r.cell(&r.element)
	switch r.bytes += int64(len(found.text)); {
	case len(found.text) > raw.MaxCellBytes:
		return &raw.LineError{Unit: unit, Line: r.row.line, Err: raw.ErrCell}
	case r.bytes > r.room:
		return &raw.LineError{Unit: unit, Line: r.row.line, Err: raw.ErrExpansion}
	case r.column == 0 || r.row.line == 0:
		return errOrder
	case raw.Filled(found.text) || !math.IsNaN(found.number):
		r.row.cells = append(r.row.cells, found)
	}
	return err
}

func (r *sheetReader) cell(c *cellElement) (found cell, err error) {
	found = cell{column: r.column - 1, number: math.NaN()}
	switch value := bytes.TrimSpace(c.value); {
	case c.isText && (c.kind == "inlineStr" || !c.hasValue):
		found.text = unescape(string(c.inline))
	case len(value) == 0:
		// A formula that no spreadsheet has worked out is reported, not taken for a blank.
		if c.hasFormula && (c.kind != "str" || !c.hasValue) {
			found.text = "=" + string(c.formula)
		}
	case c.kind == "s":
		index, err := strconv.Atoi(string(value))
		if err != nil || index < 0 || index >= len(r.strings) {
			return found, fmt.Errorf("row %d refers to a text that is not there", r.row.line)
		}
		found.text = r.strings[index]
	case c.kind == "b":
		found.text = strconv.FormatBool(value[0] == '1' || value[0] == 't')
	case c.kind == "" || c.kind == "n":
		found.number, err = strconv.ParseFloat(string(value), 64)
		found.text = r.timeText(found.number, c.style)
	default: // a string, an ISO date, or an error such as #DIV/0!
		found.text = unescape(string(c.value))
	}
	return found, err
}
