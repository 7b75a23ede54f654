// Package delimited reads CSV and its relatives into raw cells. It finds the
// separator and the header, and gives blocks of lines to encoding/csv side by side.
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

	blockBytes = 128 << 10 // a block and its cells stay in a core's own cache
	mostBlocks = 16        // that are parsed at a time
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
	mend    func([]byte) []byte

	dialect
	positions []int              // of the columns, among a record's cells
	cells     int                // in a record
	idle      chan []raw.Builder // only as many are made as run at once
	blocks    int                // to parse next time
	ready     []block
	footer    int // the line of a lone cell below the last row so far, or 0
	stream    raw.Stream
}

// Open starts a stream on UTF-8 text.
func Open(source io.Reader, settings raw.Settings) (*raw.Stream, error) {
	r := &reader{source: source, idle: make(chan []raw.Builder, mostBlocks), blocks: 1}
	var l *layout
	for size := blockBytes; l == nil; size *= 4 {
		if err := r.fill(size); err != nil {
			return nil, err
		}
		// UTF-16 without a byte-order mark is valid UTF-8 with a zero in every other byte.
		if top := r.pending[:min(len(r.pending), 64)]; bytes.Count(top, []byte{0}) > len(top)/4 {
			return nil, &raw.LineError{Unit: unit, Line: 1, Err: errEncoding}
		}
		if r.mend == nil {
			if r.mend = lineEndMender(r.pending); r.mend != nil {
				r.pending = r.mend(r.pending)
			}
		}
		found, err := findLayout(r.wholeLines(), r.ended, settings)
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
	start := l.ends[l.header]
	if err := checkEncoding(r.pending[:start], 1); err != nil {
		return nil, err
	}
	r.pending, r.line = r.pending[start:], 1+lines(r.pending[:start])
	r.stream = raw.Stream{Unit: unit, Edited: true, Notes: raw.HeaderNotes(l.records, l.header, unit), Next: r.next}
	r.positions, r.stream.Names, r.cells = l.columns()
	if r.cells > 1 || settings.Separator != 0 {
		r.stream.Separator = r.separator
	}
	r.stream.MarksBlanks = r.quotesText
	return &r.stream, nil
}

// lineEndMender returns what turns a file's line ends into ones that encoding/csv knows, or nil
// if they are already. Old Macs write \r, and Python on Windows easily writes \r\r\n.
func lineEndMender(top []byte) func([]byte) []byte {
	switch feeds := lines(top); {
	case 2*bytes.Count(top, []byte("\r\r\n")) > feeds:
		return func(text []byte) []byte { return slices.DeleteFunc(text, func(c byte) bool { return c == '\r' }) }
	case bytes.Count(top, []byte{'\r'}) > 2*feeds:
		return func(text []byte) []byte { return text[:copy(text, bytes.ReplaceAll(text, []byte{'\r'}, newline))] }
	}
	return nil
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
		if r.mend != nil {
			more = len(r.mend(r.buffer[n : n+more]))
		}
		if n, r.ended = n+more, err == io.EOF; err != nil && !r.ended {
			return err
		}
	}
	r.pending = r.buffer[:n]
	return nil
}

// wholeLines returns what is pending, up to its last line end.
func (r *reader) wholeLines() []byte {
	text := r.pending
	if !r.ended {
		text = text[:bytes.LastIndexByte(text, '\n')+1]
	}
	if len(r.positions) == 1 {
		// Here an empty line is a blank cell, but only if a value follows it.
		filled := len(bytes.TrimRight(text, "\r\n "))
		text = text[:min(filled, 1)*throughLine(text, filled)]
	}
	return text
}

// throughLine returns the offset of what follows the line that holds text[at].
func throughLine(text []byte, at int) int {
	at = min(at, len(text))
	if end := bytes.IndexByte(text[at:], '\n'); end >= 0 {
		return at + end + 1
	}
	return len(text)
}

func (r *reader) next() (raw.Block, error) {
	if len(r.ready) == 0 {
		if err := r.parseMore(); err != nil {
			return raw.Block{}, err
		}
	}
	b := r.ready[0]
	r.ready = r.ready[1:]
	if r.footer != 0 && slices.ContainsFunc(b.Columns, func(p raw.Part) bool { return p.Text != "" }) {
		return raw.Block{}, r.ragged(r.footer, 1)
	}
	r.footer = cmp.Or(r.footer, b.footer)
	return b.Block, b.err
}

// parseMore makes at least one block ready, or returns raw.ErrEnd.
func (r *reader) parseMore() error {
	// In a wide table, a block needs more bytes for its parts to be worth keeping apart.
	for size := max(blockBytes, r.cells<<8); ; size *= 2 {
		if err := r.fill(size*r.blocks + size); err != nil {
			return err
		}
		text := r.wholeLines()
		r.parseBlocks(text, size)
		switch {
		case len(r.ready) > 0:
			return nil
		case r.ended && len(text) == 0:
			if r.footer != 0 {
				r.stream.Notes = append(r.stream.Notes, raw.FooterNote(unit, r.footer))
			}
			return raw.ErrEnd
		case r.ended && size >= len(text):
			return &raw.LineError{Unit: unit, Line: r.line, Err: errOpenQuote}
		case size > raw.MaxRowBytes:
			return &raw.LineError{Unit: unit, Line: r.line, Err: errLongRow}
		}
		r.blocks = 1
	}
}

// parseBlocks cuts text at line ends, in the hope that none is within quotes. The
// blocks after one that was are thrown away, and fewer are tried next time.
func (r *reader) parseBlocks(text []byte, size int) {
	var blocks []block
	for line := r.line; len(text) > 0 && len(blocks) < r.blocks; {
		end := throughLine(text, size)
		blocks = append(blocks, block{text: text[:end], line: line})
		text, line = text[end:], line+lines(text[:end])
	}
	parallel.For(len(blocks), func(i int) {
		var columns []raw.Builder
		select {
		case columns = <-r.idle:
		default:
			columns = make([]raw.Builder, len(r.positions))
		}
		blocks[i].parse(r, columns)
		r.idle <- columns
	})
	r.blocks = min(2*r.blocks, mostBlocks)
	for _, b := range blocks {
		if b.used > 0 || b.err != nil {
			r.ready = append(r.ready, b)
			r.pending, r.line = r.pending[b.used:], b.line+lines(b.text[:b.used])
		}
		if b.used < len(b.text) {
			r.blocks = 1
			return
		}
	}
}

func checkEncoding(text []byte, line int) error {
	if utf8.Valid(text) {
		return nil
	}
	for record := range bytes.Lines(text) {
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
