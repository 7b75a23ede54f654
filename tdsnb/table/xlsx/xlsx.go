// Package xlsx adds Excel workbooks to the files that package table reads.
// Import it for that effect:
//
//	import _ "github.com/tds-learning/tds/tdsnb/table/xlsx"
//
// A number is read as it is stored, whatever rounding or symbols its format
// shows. A date's format makes it a time. A formula gives its saved result.
package xlsx

// The parts are decoded with encoding/xml. excelize does not say whether 1.234 is a number, a date
// or text, and gives blanks for shared strings that have another name, or for escaped emoji.

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

func init() { raw.OpenXLSX = open }

// A workbook is held in memory, so these limits do not grow with its size.
const (
	maxBytes = 2 << 30 // unzipped
	maxCells = 50_000_000

	unit = "row"
)

var errSize = fmt.Errorf("the workbook is past the limit of %d GiB unzipped or %d cells in a sheet; save the sheet as CSV",
	maxBytes>>30, maxCells)

func damaged(err error) error {
	return fmt.Errorf("the workbook is damaged (%w); save it again as .xlsx or CSV", err)
}

func open(source *io.SectionReader, settings raw.Settings) (*raw.Stream, error) {
	archive, err := zip.NewReader(source, source.Size())
	if err != nil {
		return nil, damaged(err)
	}
	if err := checkSize(archive, source.Size()); err != nil {
		return nil, err
	}
	book, err := newWorkbook(archive)
	if err != nil {
		return nil, err
	}
	book.room = min(maxBytes, raw.TextLimit(source.Size()))

	s, err := book.choose(settings.Sheet)
	if err != nil {
		return nil, err
	}
	stream, err := s.stream(settings.HeaderLine)
	if err == nil && settings.Sheet == "" && len(book.Sheets) > 1 {
		stream.Notes = append(stream.Notes, fmt.Sprintf("Sheet %q was read; table.Sheet (--sheet) chooses another.", s.name))
	}
	return stream, err
}

// choose reads the named sheet, or else the first visible one that holds a
// table. A cover sheet, with a cell to a row, serves only if there is no other.
func (b *workbook) choose(wanted string) (*sheet, error) {
	var names []string
	longest := &sheet{}
	for _, entry := range b.Sheets {
		if names = append(names, entry.Name); wanted != "" && strings.EqualFold(strings.TrimSpace(entry.Name), strings.TrimSpace(wanted)) {
			return b.readSheet(entry)
		}
		if wanted != "" || entry.State != "" && entry.State != "visible" {
			continue
		}
		s, err := b.readSheet(entry)
		if err != nil || slices.ContainsFunc(s.rows, func(r row) bool { return len(r.cells) > 1 }) {
			return s, err
		}
		if len(s.rows) > len(longest.rows) {
			longest = s
		}
	}
	if wanted != "" {
		return nil, fmt.Errorf("there is no sheet %q; give table.Sheet (--sheet) one of %q", wanted, names)
	}
	return longest, nil
}

// checkSize trusts the zip directory, since archive/zip will not unpack more than it declares.
func checkSize(archive *zip.Reader, size int64) error {
	var total uint64
	for _, part := range archive.File {
		switch total += min(part.UncompressedSize64, 1<<62); {
		case total > uint64(raw.ExpansionLimit(size)):
			return raw.ErrExpansion
		case total > maxBytes:
			return errSize
		}
	}
	return nil
}

// stream finds the header, and gives the rows below it in blocks.
func (s *sheet) stream(headerLine int) (*raw.Stream, error) {
	top, _ := slices.BinarySearchFunc(s.rows, headerLine, func(r row, line int) int { return r.line - line })
	var records []raw.Record
	for _, r := range s.rows[top:min(len(s.rows), top+raw.PreviewRecords)] {
		record := raw.Record{Line: r.line, Cells: make([]string, r.cells[len(r.cells)-1].column+1)}
		for _, c := range r.cells {
			if record.Cells[c.column] = c.text; c.text == "" {
				record.Cells[c.column] = raw.FormatNumber(c.number)
			}
		}
		records = append(records, record)
	}
	header, err := raw.FindHeader(records, headerLine, unit)
	if err != nil {
		return nil, err
	}
	rows := s.rows[top+header+1:]
	var used [mostColumns]bool
	for _, r := range rows {
		for _, c := range r.cells {
			used[c.column] = true
		}
	}
	positions, names := raw.Columns(records[header], len(used), func(position int) bool { return used[position] })
	rows = withGaps(rows, records[header].Line)
	if len(rows)*len(positions) > maxCells {
		return nil, errSize
	}
	if err := s.fillMerged(rows, positions); err != nil {
		return nil, err
	}

	builders := make([]raw.Builder, len(positions))
	next := func() (block raw.Block, err error) {
		const blockRows = 2048 // so that a part of the longest cells stays within 4 GiB
		if len(rows) == 0 {
			return block, raw.ErrEnd
		}
		for _, r := range rows[:min(len(rows), blockRows)] {
			r.addTo(builders, positions)
			block.Lines = append(block.Lines, r.line)
		}
		rows = rows[len(block.Lines):]
		for i := range builders {
			block.Columns = append(block.Columns, builders[i].Finish())
		}
		return block, nil
	}
	return &raw.Stream{Names: names, Unit: unit, Edited: true, Notes: raw.HeaderNotes(records, header, unit), Next: next}, nil
}

// withGaps restores the empty rows, since a row of blanks is often not stored.
func withGaps(rows []row, line int) (all []row) {
	for _, r := range rows {
		for line++; line < r.line; line++ {
			all = append(all, row{line: line})
		}
		all = append(all, r)
	}
	return all
}

func (r row) addTo(builders []raw.Builder, positions []int) {
	cells := r.cells
	for i, position := range positions {
		switch {
		case len(cells) == 0 || cells[0].column != position:
			builders[i].Add("")
			continue
		case cells[0].text == "":
			builders[i].AddNumber(cells[0].number)
		default:
			builders[i].Add(cells[0].text)
		}
		cells = cells[1:]
	}
}

// fillMerged repeats a cell that is merged downwards in each row that it covers.
func (s *sheet) fillMerged(rows []row, positions []int) error {
	byColumn := func(c cell, column int) int { return c.column - column }
	room := len(rows) * len(positions)
	for _, m := range s.merged {
		first, found := slices.BinarySearchFunc(rows, m.top, func(r row, line int) int { return r.line - line })
		if !found {
			continue
		}
		at, found := slices.BinarySearchFunc(rows[first].cells, m.column, byColumn)
		for i := first + 1; found && i < len(rows) && rows[i].line <= m.bottom; i++ {
			if room--; room < 0 {
				return damaged(errors.New("merged cells overlap"))
			}
			if place, taken := slices.BinarySearchFunc(rows[i].cells, m.column, byColumn); !taken {
				rows[i].cells = slices.Insert(rows[i].cells, place, rows[first].cells[at])
			}
		}
	}
	return nil
}
