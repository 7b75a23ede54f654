// Package delimited reads CSV and its relatives into raw cells.
//
// The text is cut into blocks of whole records, which are taken apart in
// parallel. A record with quoted cells goes to encoding/csv; the others, which
// are nearly all in a table of numbers, are just split at their separators.
package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

const (
	unit = "line"

	blockBytes  = 128 << 10 // a block and its cells stay in a core's own cache
	batchBlocks = 16        // blocks that are parsed at a time
)

var (
	errEncoding = errors.New(`the text is not UTF-8; save it as UTF-8, or name its encoding, ` +
		`as in table.Encoding("windows-1252") (--encoding windows-1252)`)
	errLongRow = fmt.Errorf("a row is longer than the limit of %d MiB; look for a quote that never closes", raw.MaxRowBytes>>20)
	errUnnamed = errors.New("a value stands in a column that has no name; name it in the header, or remove the value")
)

type reader struct {
	source  io.Reader
	buffer  []byte
	pending []byte // the part of buffer that is still to be parsed
	ended   bool   // source has no more
	line    int    // of pending's start

	dialect
	positions []int // of the columns, among a record's cells
	cells     int   // in a record
	workers   [batchBlocks]worker
	ready     []parsed
	footer    int // the line of a lone cell below the last row so far, or 0
	stream    raw.Stream
}

// Open starts a stream on UTF-8 text.
func Open(source io.Reader, settings raw.Settings) (*raw.Stream, error) {
	r := &reader{source: source}
	var l *layout
	for size := blockBytes; l == nil; size *= 4 {
		if err := r.fill(size); err != nil {
			return nil, err
		}
		// UTF-16 without a byte-order mark is valid UTF-8 with a zero in every other byte.
		if top := r.pending[:min(len(r.pending), 64)]; bytes.Count(top, []byte{0}) > len(top)/4 {
			return nil, &raw.LineError{Unit: unit, Line: 1, Err: errEncoding}
		}
		found, err := findLayout(r.pending, r.ended, settings)
		switch last := r.ended || size >= raw.MaxRowBytes; {
		case err == nil && (last || len(found.records) >= min(raw.PreviewRecords, found.header+10)):
			l = found
		case err == nil:
		case errors.Is(err, raw.ErrEmpty) && last && !r.ended:
			return nil, errLongRow
		case last || errors.Is(err, raw.ErrColumns):
			return nil, err
		}
	}
	r.dialect = l.dialect
	start := l.starts[l.header]
	if err := r.checkEncoding(r.pending[:start.offset], 1); err != nil {
		return nil, err
	}
	r.pending, r.line = r.pending[start.offset:], start.line
	r.stream = raw.Stream{Unit: unit, Footers: true, Notes: raw.HeaderNotes(l.records, l.header, unit), Next: r.next}
	r.positions, r.stream.Names, r.cells = l.columns()
	if r.cells > 1 || settings.Separator != 0 {
		r.stream.Separator = r.separator
	}
	return &r.stream, nil
}

// fill reads until size bytes are pending, or the source ends.
func (r *reader) fill(size int) error {
	if r.ended || len(r.pending) >= size {
		return nil
	}
	if cap(r.buffer) < size {
		r.buffer = make([]byte, size)
	}
	n := copy(r.buffer[:size], r.pending)
	for n < size && !r.ended {
		// Not io.ReadFull, which would pass a truncated gzip file off as a short one.
		more, err := r.source.Read(r.buffer[n:size])
		if n, r.ended = n+more, err == io.EOF; err != nil && !r.ended {
			return err
		}
	}
	r.pending = r.buffer[:n]
	return nil
}

func (r *reader) next() (raw.Block, error) {
	if len(r.ready) == 0 {
		if err := r.parseBatch(); err != nil {
			return raw.Block{}, err
		}
	}
	p := r.ready[0]
	r.ready = r.ready[1:]
	if r.footer != 0 && len(p.Lines) > 0 {
		return raw.Block{}, r.ragged(r.footer, 1)
	}
	r.footer = cmp.Or(r.footer, p.footer)
	return p.Block, p.err
}

// parseBatch makes at least one block ready, or returns io.EOF.
func (r *reader) parseBatch() error {
	// In a wide table, a block needs more bytes for its parts to be worth keeping apart.
	size := max(blockBytes, r.cells<<8)
	var blocks [][]byte
	var lines []int
	for want := size * batchBlocks; len(blocks) == 0; want = 2 * len(r.pending) {
		if err := r.fill(want); err != nil {
			return err
		}
		for len(blocks) < batchBlocks {
			block := r.take(size)
			if len(block) == 0 {
				break
			}
			blocks, lines = append(blocks, block), append(lines, r.line)
			r.line += r.lines(block)
		}
		switch {
		case len(blocks) > 0:
		case r.ended:
			if r.footer != 0 {
				r.stream.Notes = append(r.stream.Notes, raw.FooterNote(unit, r.footer))
			}
			return io.EOF
		case len(r.pending) > raw.MaxRowBytes:
			return &raw.LineError{Unit: unit, Line: r.line, Err: errLongRow}
		}
	}
	r.ready = make([]parsed, len(blocks))
	parallel.For(len(blocks), func(i int) { r.ready[i] = r.workers[i].parse(r, blocks[i], lines[i]) })
	return nil
}

// take removes about size bytes of whole records from what is pending.
func (r *reader) take(size int) []byte {
	data := r.pending
	if len(r.positions) == 1 {
		// Here an empty line is a blank cell, but only if a value follows it.
		end := len(bytes.TrimRight(data, "\r\n "))
		if end == 0 {
			return nil
		}
		data = data[:min(end+indexOrEnd(data[end:], r.newline)+1, len(data))]
	}
	n := r.cut(data, size)
	if n == 0 && r.ended {
		n = len(data)
	}
	r.pending = r.pending[n:]
	return data[:n]
}

func (d dialect) checkEncoding(text []byte, line int) error {
	if utf8.Valid(text) {
		return nil
	}
	for record := range bytes.SplitSeq(text, []byte{d.newline}) {
		if !utf8.Valid(record) {
			break
		}
		line++
	}
	return &raw.LineError{Unit: unit, Line: line, Err: errEncoding}
}

func (r *reader) ragged(line, cells int) error {
	advice := "give every row all its cells"
	if cells > r.cells {
		advice = fmt.Sprintf("put quotes around any cell that contains %q", r.separator)
	}
	return &raw.LineError{Unit: unit, Line: line, Err: fmt.Errorf(
		"the number of cells is %d, but the header has %d; %s, or name the separator with %s or the header with table.HeaderLine (--header-line)",
		cells, r.cells, advice, separatorAdvice)}
}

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
