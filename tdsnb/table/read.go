package table

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tds-learning/tds/tdsnb/table/internal/delimited"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// stdinName stands for "-" in messages.
const stdinName = "standard input"

// Read loads a whole file, or standard input if path is "-". The content
// decides the format, whatever the file's name.
func Read(path string, options ...Option) (*Table, error) {
	if path == "-" {
		return readAll(stdinName, os.Stdin, options)
	}
	file, info, err := openFile(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if !info.Mode().IsRegular() {
		return readAll(path, file, options)
	}
	return readAll(path, io.NewSectionReader(file, 0, info.Size()), options)
}

// ReadCSV loads a table from delimited text, plain or gzipped.
func ReadCSV(r io.Reader, options ...Option) (*Table, error) { return readAll("", r, options) }

func openFile(path string) (*os.File, os.FileInfo, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		err = fmt.Errorf("%s is a folder; name a file", path)
	}
	if err != nil {
		return nil, nil, errors.Join(err, file.Close())
	}
	return file, info, nil
}

func readAll(name string, r io.Reader, options []Option) (*Table, error) {
	s, err := newSettings(options)
	if err != nil {
		return nil, err
	}
	rows, err := openRows(name, r, s)
	if err != nil {
		return nil, err
	}
	defer rows.close()
	typer, err := newTyper(rows, s, nil)
	if err != nil {
		return nil, err
	}
	all, err := rows.next(context.Background(), math.MaxInt/2)
	if err != nil {
		return nil, err
	}
	typer.observe(all)
	return typer.table(all)
}

// openStream recognises a format by its first bytes.
func openStream(r io.Reader, s *settings) (*raw.Stream, error) {
	buffered := bufio.NewReader(r)
	magic, err := buffered.Peek(5)
	if err != nil && err != io.EOF {
		return nil, err
	}
	switch starts := func(prefix string) bool { return bytes.HasPrefix(magic, []byte(prefix)) }; {
	case (starts("PAR1") || starts("PARE")) && len(magic) == 5 && magic[4] > '\r' && magic[4] < ' ':
		return openOptional(raw.OpenParquet, "a Parquet file", "parquet", r, buffered, s)
	case starts("PK\x03\x04"):
		return openOptional(raw.OpenXLSX, "an Excel workbook or other zip file", "xlsx", r, buffered, s)
	case starts("\xd0\xcf\x11\xe0"):
		return nil, errors.New("this is an old or password-protected Excel workbook; save it as .xlsx with no password, or as CSV")
	case starts("\x1f\x8b"):
		packed := &counter{Reader: buffered}
		unpacked, err := gzip.NewReader(packed)
		if err != nil {
			return nil, damagedGzip(err)
		}
		return openText(bufio.NewReader(&expansion{counter{Reader: unpacked}, packed}), s)
	}
	return openText(buffered, s)
}

func openText(text *bufio.Reader, s *settings) (*raw.Stream, error) {
	var decoder transform.Transformer = transform.Nop
	if s.encoding != nil {
		decoder = s.encoding.NewDecoder()
	} else if first, err := text.Peek(1); err != nil && err != io.EOF {
		return nil, err
	} else if len(first) == 0 || first[0] < 0xef {
		return delimited.Open(text, s.Settings) // no byte-order mark, so nothing to copy through a decoder
	}
	return delimited.Open(transform.NewReader(text, unicode.BOMOverride(decoder)), s.Settings)
}

// openOptional opens a format that needs an import, and random access.
func openOptional(open raw.Opener, what, pkg string, r, fromStart io.Reader, s *settings) (*raw.Stream, error) {
	if open == nil {
		return nil, fmt.Errorf(`this is %s; to read it, add: import _ "github.com/tds-learning/tds/tdsnb/table/%s"`, what, pkg)
	}
	file, ok := r.(*io.SectionReader)
	if !ok {
		data, err := io.ReadAll(fromStart)
		if err != nil {
			return nil, err
		}
		file = io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
	}
	return open(io.NewSectionReader(file, 0, file.Size()), s.Settings)
}

type counter struct {
	io.Reader
	n int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.Reader.Read(p)
	c.n += int64(n)
	return n, err
}

// An expansion fails as soon as it has given too much for what it has taken.
type expansion struct {
	unpacked counter
	packed   *counter
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.unpacked.Read(p)
	switch {
	case e.unpacked.n > raw.ExpansionLimit(e.packed.n):
		return 0, raw.ErrExpansion
	case err != nil && !errors.Is(err, io.EOF):
		return n, damagedGzip(err)
	}
	return n, err
}

func damagedGzip(err error) error {
	return fmt.Errorf("the gzip data is damaged or cut short (%w); copy or export the file again", err)
}
