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
	positions []int        // of the columns, among a record's cells
	cells     int          // in a record
	idle      chan *worker // only as many are made as run at once
	ready     []parsed
	footer    int // the line of a lone cell below the last row so far, or 0
	stream    raw.Stream
}

// Open starts a stream on UTF-8 text.
func Open(source io.Reader, settings raw.Settings) (*raw.Stream, error) {
	r := &reader{source: source, idle: make(chan *worker, batchBlocks)}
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
	r.stream = raw.Stream{Unit: unit, Edited: true, Notes: raw.HeaderNotes(l.records, l.header, unit), Next: r.next}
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

// parseBatch makes at least one block ready, or returns raw.ErrEnd.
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
			return raw.ErrEnd
		case len(r.pending) > raw.MaxRowBytes:
			return &raw.LineError{Unit: unit, Line: r.line, Err: errLongRow}
		}
	}
	r.ready = make([]parsed, len(blocks))
	parallel.For(len(blocks), func(i int) {
		var w *worker
		select {
		case w = <-r.idle:
		default:
			w = &worker{}
		}
		if r.ready[i] = w.parse(r, blocks[i], lines[i]); r.ready[i].err == nil {
			r.idle <- w // after an error it holds half a block
		}
	})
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
