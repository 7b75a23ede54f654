package table

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/outfile"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
)

// A Writer writes tables with the same columns as one CSV file, so that a
// result of any length can go out chunk after chunk.
//
// Cells are written as the user wrote them, except that one which a spreadsheet
// would run as a formula gets an apostrophe in front. Reading removes it again.
type Writer struct {
	out    io.Writer
	comma  rune
	names  []string
	blocks [8]bytes.Buffer // formatted side by side
}

// NewWriter returns a Writer of comma-separated UTF-8 text.
func NewWriter(w io.Writer) *Writer { return &Writer{out: w, comma: ','} }

// NewWriterFor is NewWriter for a file of some name: tabs separate the cells if
// that ends in .tsv or .tab. A name that promises another format is an error.
func NewWriterFor(w io.Writer, name string) (*Writer, error) {
	switch ending := strings.ToLower(filepath.Ext(name)); ending {
	case ".tsv", ".tab":
		return &Writer{out: w, comma: '\t'}, nil
	case ".parquet", ".pq", ".feather", ".arrow", ".xlsx", ".xls", ".ods", ".json", ".jsonl", ".gz", ".bz2", ".xz", ".zst", ".zip":
		return nil, fmt.Errorf("cannot write %s: tables are saved as CSV or TSV; end the name in .csv or .tsv, not %s", name, ending)
	}
	return NewWriter(w), nil
}

// Write writes t's rows, after the header if this is the first call. Nothing
// stays buffered.
func (w *Writer) Write(t *Table) error {
	switch names := t.Names(); {
	case len(names) == 0:
		return errors.New("a table with no columns cannot be written")
	case w.names == nil:
		w.names = names
		w.format(&w.blocks[0], 1, len(names), func(_, column int) string { return names[column] })
		if _, err := w.blocks[0].WriteTo(w.out); err != nil {
			return err
		}
	case !slices.Equal(w.names, names):
		return fmt.Errorf("cannot write the columns %q under the header %q", names, w.names)
	}
	const blockRows = ChunkRows / len(w.blocks)
	for start := 0; start < t.rows; start += ChunkRows {
		parallel.Blocks(min(ChunkRows, t.rows-start), blockRows, func(lo, hi int) {
			w.format(&w.blocks[lo/blockRows], hi-lo, len(t.columns), func(row, column int) string {
				return t.columns[column].Text(start + lo + row)
			})
		})
		for i := range w.blocks {
			if _, err := w.blocks[i].WriteTo(w.out); err != nil {
				return err
			}
		}
	}
	return nil
}

// format appends records to a buffer, which cannot fail.
func (w *Writer) format(out *bytes.Buffer, rows, columns int, cell func(row, column int) string) {
	records := csv.NewWriter(out)
	records.Comma = w.comma
	record := make([]string, columns)
	for row := range rows {
		for column := range record {
			record[column] = guard(cell(row, column))
		}
		if columns == 1 && record[0] == "" {
			records.Flush()
			out.WriteString(`""`) // readers skip an empty line
		}
		_ = records.Write(record)
	}
	records.Flush()
}

// formula reports whether a spreadsheet might run a cell.
func formula(cell string) bool {
	cell = parse.Trim(cell)
	if len(cell) < 2 || strings.IndexByte("=+-@", cell[0]) < 0 {
		return false
	}
	_, plain := parse.Plain(cell, '.')
	return !plain && (parse.Number(cell).Forms == 0 || strings.Contains(strings.ToLower(cell), "inf"))
}

func guard(cell string) string {
	if formula(cell) {
		return "'" + cell
	}
	return cell
}

func unguard(cell string) string {
	if rest, ok := strings.CutPrefix(cell, "'"); ok && formula(rest) {
		return parse.Trim(rest)
	}
	return cell
}

// WriteCSV writes the table as a [Writer] does.
func (t *Table) WriteCSV(w io.Writer) error { return NewWriter(w).Write(t) }

// Save writes the table to a CSV or TSV file, as [NewWriterFor] chooses, which appears
// whole or not at all. It will not replace a file that the table was read from.
func (t *Table) Save(path string) error {
	w, err := NewWriterFor(nil, path)
	if err := cmp.Or(err, outfile.Check([]string{path}, t.files...)); err != nil {
		return err
	}
	return outfile.Write(outfile.File{Path: path, Write: func(file io.Writer) error {
		w.out = file
		return w.Write(t)
	}})
}
