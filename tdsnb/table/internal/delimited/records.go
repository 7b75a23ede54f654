package delimited

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

var (
	errOpenQuote  = errors.New(`a cell opens a quote that never closes; close it, and double any quote inside ("")`)
	errAfterQuote = errors.New(`a quoted cell goes on after its closing quote; double any quote inside it (""), ` +
		"or name the separator with " + separatorAdvice)
)

// A record is one row of the file. Its cells last until the next is read.
type record struct {
	cells []string // none for an empty line
	text  []byte   // as written, with its line end
	line  int
	end   int // the offset of what follows it
	csv   *csv.Reader
}

// quoted reports whether a cell is in quotes.
func (r *record) quoted(cell int) bool {
	first, _ := r.csv.FieldPos(0)
	line, column := r.csv.FieldPos(cell)
	text := r.text
	for range line - first {
		_, text, _ = bytes.Cut(text, newline)
	}
	return column <= len(text) && text[column-1] == '"'
}

var newline = []byte{'\n'}

func lines(text []byte) int { return bytes.Count(text, newline) }

func newCSV(text []byte, separator byte) *csv.Reader {
	r := csv.NewReader(bytes.NewReader(text))
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = rune(separator), -1, true
	// Trimming is for a quote after a space. It would swallow a separator that is a tab.
	r.TrimLeadingSpace = separator == ' ' || separator > ' ' && bytes.IndexByte(text, '"') >= 0
	return r
}

// eachRecord visits the records of some whole lines, of which the first has the given
// number. It returns how many bytes they took: not all, if a quote is still open at the end.
func eachRecord(text []byte, line int, separator byte, visit func(*record) error) (used int, err error) {
	strict := newCSV(text, separator)
	var r record
	for used < len(text) {
		cells, err := strict.Read()
		end := int(strict.InputOffset())
		// The library passes over empty lines.
		for used < end && (text[used] == '\n' || bytes.HasPrefix(text[used:], []byte("\r\n"))) {
			used += bytes.IndexByte(text[used:], '\n') + 1
			r = record{line: line, end: used}
			if err := visit(&r); err != nil {
				return used, err
			}
			line++
		}
		r = record{cells, text[used:end], line, end, strict}
		switch {
		case err == nil:
		case errors.Is(err, io.EOF):
			return len(text), nil
		case errors.Is(err, csv.ErrBareQuote):
			// 5" is plain text. Only this record is read leniently, since then a quote that never closes swallows rows.
			r.csv = newCSV(r.text, separator)
			r.csv.LazyQuotes = true
			r.cells, _ = r.csv.Read()
			if last := r.cells[len(r.cells)-1]; len(last) > 0 && last[len(last)-1] == '\n' {
				return used, &raw.LineError{Unit: unit, Line: line, Err: errOpenQuote}
			}
		case end == len(text) && closes(r.text, separator):
			return used, nil
		default:
			return used, &raw.LineError{Unit: unit, Line: line, Err: errAfterQuote}
		}
		if err := visit(&r); err != nil {
			return used, err
		}
		used, line = end, line+lines(r.text)
	}
	return used, nil
}

// closes reports whether all that a record lacks is a closing quote.
func closes(text []byte, separator byte) bool {
	_, err := newCSV(append(bytes.Clone(text), '"'), separator).Read()
	return err == nil || errors.Is(err, csv.ErrBareQuote)
}
