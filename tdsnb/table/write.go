package table

import (
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
)

// A Writer writes tables with the same columns as one CSV file, so that a
// result of any length can be written chunk after chunk.
type Writer struct {
	csv   *csv.Writer
	names []string
}

// NewWriter returns a Writer of comma-separated UTF-8 text.
func NewWriter(w io.Writer) *Writer { return &Writer{csv: csv.NewWriter(w)} }

// Write writes t's rows, after the header if this is the first call.
func (w *Writer) Write(t *Table) error {
	if w.names == nil {
		w.names = t.Names()
		_ = w.csv.Write(w.names)
	} else if !slices.Equal(w.names, t.Names()) {
		return fmt.Errorf("columns differ: %s", strings.Join(t.Names(), ", "))
	}
	record := make([]string, len(t.columns))
	for row := range t.rows {
		for i, c := range t.columns {
			record[i] = c.Text(row)
		}
		_ = w.csv.Write(record)
	}
	w.csv.Flush()
	return w.csv.Error()
}

// WriteCSV writes the table as a [Writer] does.
func (t *Table) WriteCSV(w io.Writer) error { return NewWriter(w).Write(t) }
