package delimited

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
)

// A dialect is the way that one file separates cells and records.
type dialect struct {
	separator byte
	newline   byte // '\n', with or without '\r' before it, or '\r' alone
}

var (
	errOpenQuote  = errors.New(`a cell opens a quote that never closes; close it, and double any quote inside ("")`)
	errAfterQuote = errors.New(`a quoted cell goes on after its closing quote; double any quote inside it (""), ` +
		"or name the separator with " + separatorAdvice)
)

// A span is the first record of some text.
type span struct {
	text     []byte // without its line end
	size     int    // with it
	quoted   bool   // some cell is in quotes
	complete bool   // a line end was found
	err      error
}

// first finds where the first record ends. A quote has meaning only at the
// start of a cell, so that 5" is plain text.
func (d dialect) first(data []byte) span {
	var s span
	end := -1
	for at := 0; ; {
		if at > end {
			end = at + indexOrEnd(data[at:], d.newline)
		}
		open := at + indexOrEnd(data[at:end], '"')
		if open == end {
			break
		}
		if at = open + 1; !d.startsCell(data, open) {
			continue
		}
		s.quoted = true
		for {
			if at += indexOrEnd(data[at:], '"') + 1; at > len(data) {
				return span{text: data, size: len(data), err: errOpenQuote}
			}
			if at == len(data) || data[at] != '"' {
				break
			}
			at++
		}
		if at < len(data) && data[at] != d.separator && data[at] != '\n' && data[at] != '\r' {
			s.err = errAfterQuote
		}
	}
	s.text, s.size, s.complete = bytes.TrimRight(data[:end], "\r"), min(end+1, len(data)), end < len(data)
	return s
}

func indexOrEnd(data []byte, c byte) int {
	if at := bytes.IndexByte(data, c); at >= 0 {
		return at
	}
	return len(data)
}

func (d dialect) startsCell(record []byte, at int) bool {
	for d.separator > ' ' && at > 0 && (record[at-1] == ' ' || record[at-1] == '\t') {
		at--
	}
	return at == 0 || record[at-1] == d.separator
}

// cut returns the length of the shortest run of whole records that reaches
// size, or of all the whole records if they fall short.
func (d dialect) cut(data []byte, size int) int {
	size = min(size, len(data))
	if end := size + indexOrEnd(data[size:], d.newline); end < len(data) && bytes.IndexByte(data[:end], '"') < 0 {
		return end + 1
	}
	at := 0
	for at < size {
		s := d.first(data[at:])
		if !s.complete {
			break
		}
		at += s.size
	}
	return at
}

func (d dialect) lines(data []byte) int { return bytes.Count(data, []byte{d.newline}) }

// A splitter takes records apart, and reuses its buffers.
type splitter struct {
	dialect
	cells [][]byte

	record   bytes.Reader
	buffer   *bufio.Reader
	csv      *csv.Reader
	unquoted []byte
}

// split returns a record's cells, which last until the next call.
func (p *splitter) split(s span) ([][]byte, error) {
	p.cells = p.cells[:0]
	if s.err != nil {
		return nil, s.err
	}
	if s.quoted {
		return p.unquote(s.text)
	}
	for text := s.text; ; {
		at := bytes.IndexByte(text, p.separator)
		if at < 0 {
			p.cells = append(p.cells, text)
			return p.cells, nil
		}
		p.cells, text = append(p.cells, text[:at]), text[at+1:]
	}
}

func (p *splitter) unquote(record []byte) ([][]byte, error) {
	if p.csv == nil {
		p.buffer = bufio.NewReader(nil)
		p.csv = csv.NewReader(p.buffer)
		p.csv.Comma, p.csv.FieldsPerRecord, p.csv.ReuseRecord = rune(p.separator), -1, true
		p.csv.LazyQuotes = true                    // first has already refused the quotes that could swallow cells
		p.csv.TrimLeadingSpace = p.separator > ' ' // it would trim a separator that is a space or tab
	}
	p.record.Reset(record)
	p.buffer.Reset(&p.record)
	cells, err := p.csv.Read()
	p.unquoted = p.unquoted[:0]
	for _, cell := range cells {
		p.unquoted = append(p.unquoted, cell...)
		p.cells = append(p.cells, p.unquoted[len(p.unquoted)-len(cell):])
	}
	return p.cells, err
}
