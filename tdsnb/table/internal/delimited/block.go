package delimited

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

type parsed struct {
	raw.Block
	footer int // as in reader
	err    error
}

// A worker holds the buffers for parsing one block at a time.
type worker struct {
	splitter
	columns []raw.Builder
}

func (w *worker) parse(r *reader, text []byte, line int) (p parsed) {
	if p.err = r.checkEncoding(text, line); p.err != nil {
		return p
	}
	rows := r.lines(text) + 1
	if w.columns == nil {
		w.dialect, w.columns = r.dialect, make([]raw.Builder, len(r.positions))
		for i := range w.columns {
			w.columns[i].Grow(min(rows, len(text)/len(w.columns)), len(text)/len(w.columns))
		}
	}
	p.Lines = make([]int, 0, rows)
	for len(text) > 0 {
		s := r.first(text)
		if p.err = w.add(r, &p, s, line); p.err != nil {
			return parsed{err: p.err}
		}
		if line++; s.quoted {
			line += r.lines(s.text)
		}
		text = text[s.size:]
	}
	p.Columns = make([]raw.Part, len(w.columns))
	for i := range w.columns {
		p.Columns[i] = w.columns[i].Finish()
	}
	return p
}

// add appends one record to the block, unless it is empty or may be a footer.
func (w *worker) add(r *reader, p *parsed, s span, line int) error {
	fail := func(err error) error { return &raw.LineError{Unit: unit, Line: line, Err: err} }
	if len(s.text) > raw.MaxRowBytes {
		return fail(errLongRow)
	}
	cells, err := w.split(s)
	switch {
	case err != nil:
		return fail(err)
	case !slices.ContainsFunc(cells, filled):
		if len(r.positions) == 1 {
			w.columns[0].Add("")
			p.Lines = append(p.Lines, line)
		}
		return nil
	case len(cells) == 1 && r.cells > 1 && !startsWithFigure(cells[0]):
		p.footer = cmp.Or(p.footer, line)
		return nil
	case p.footer != 0:
		return r.ragged(p.footer, 1)
	case len(cells) != r.cells:
		// A cell too many or too few may have moved the others to the wrong columns.
		return r.ragged(line, len(cells))
	}
	column := 0
	for position, cell := range cells {
		switch {
		case len(cell) > raw.MaxCellBytes:
			return fail(raw.ErrCell)
		case column < len(r.positions) && r.positions[column] == position:
			w.columns[column].AddBytes(cell)
			column++
		case filled(cell):
			return fail(errUnnamed)
		}
	}
	p.Lines = append(p.Lines, line)
	return nil
}

// startsWithFigure tells the remains of a row that was cut short from a note.
func startsWithFigure(cell []byte) bool {
	cell = bytes.TrimLeft(cell, " +-.")
	return len(cell) > 0 && cell[0] >= '0' && cell[0] <= '9'
}
