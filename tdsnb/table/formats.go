package table

import (
	"archive/zip"
	"bufio"
	"bytes"
	"compress/bzip2"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tds-learning/tds/tdsnb/table/internal/delimited"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

const (
	unpackAdvice = "unpack it, or pack it with gzip"
	exportAdvice = "export it as CSV or Parquet"
)

// unread lists the formats that are only named, by the bytes that they have at some offset.
var unread = []struct {
	at                  int
	magic, name, advice string
}{
	{0, "\xd0\xcf\x11\xe0", "an old or password-protected Excel workbook", "save it as .xlsx with no password, or as CSV"},
	{0, "\xfd7zXZ\x00", "compressed with xz", unpackAdvice},
	{0, "\x28\xb5\x2f\xfd", "compressed with zstd", unpackAdvice},
	{0, "\x04\x22\x4d\x18", "compressed with LZ4", unpackAdvice},
	{0, "7z\xbc\xaf", "a 7-Zip archive", "unpack it"},
	{0, "Rar!\x1a", "a RAR archive", "unpack it"},
	{257, "ustar\x00", "a tar archive", "unpack it, and name its folder"},
	{257, "ustar  \x00", "a tar archive", "unpack it, and name its folder"},
	{0, "ARROW1\x00", "a Feather (Arrow) file", exportAdvice},
	{0, "FEA1\x00", "a Feather file", exportAdvice},
	{0, "\xff\xff\xff\xff", "an Arrow stream", exportAdvice},
	{0, "Obj\x01", "an Avro file", exportAdvice},
	{0, "SQLite format 3\x00", "an SQLite database", exportAdvice},
	{0, "\x89HDF", "an HDF5 file", exportAdvice},
	{0, "\x93NUMPY", "a NumPy array", exportAdvice},
	{0, "\x80\x04\x95", "a Python pickle", exportAdvice},
	{0, "\x80\x05\x95", "a Python pickle", exportAdvice},
	{0, "X\n\x00\x00\x00", "an R data file", exportAdvice},
	{4, "\nX\n\x00\x00\x00", "an R data file", exportAdvice},
	{0, "<stata_dta>", "a Stata file", exportAdvice},
	{0, "$FL2@(#)", "an SPSS file", exportAdvice},
	{12, "\xc2\xea\x81\x60", "a SAS file", exportAdvice},
	{0, "%PDF-", "a PDF document", "export the table as CSV"},
}

var (
	parquetMagic = regexp.MustCompile(`^PAR[1E][\x0e-\x1f]`) // a column may be named PAR1
	bzip2Magic   = regexp.MustCompile(`^BZh[1-9]1AY&SY`)
	jsonStart    = regexp.MustCompile(`^\s*(\[\s*)?\{\s*"[^"]*"\s*:`)
)

// openStream recognises a format by its first bytes. Packed says that they were unpacked already.
func openStream(r io.Reader, s *settings, packed bool) (*raw.Stream, error) {
	buffered := bufio.NewReader(r)
	top, err := buffered.Peek(265)
	if err != nil && err != io.EOF {
		return nil, err
	}
	has := func(at int, magic string) bool { return bytes.HasPrefix(top[min(at, len(top)):], []byte(magic)) }
	for _, format := range unread {
		if has(format.at, format.magic) {
			return nil, fmt.Errorf("this is %s, which cannot be read; %s", format.name, format.advice)
		}
	}
	source := &counter{Reader: buffered}
	switch isGzip, isZip := has(0, "\x1f\x8b"), has(0, "PK\x03\x04"); {
	case jsonStart.Match(top):
		return nil, errors.New("this is JSON, which cannot be read; " + exportAdvice)
	case packed && (isGzip || isZip || bzip2Magic.Match(top)):
		return nil, errors.New("this is packed twice; unpack it")
	case isGzip:
		return unpack("gzip", &gzipMembers{packed: bufio.NewReader(source)}, &source.n, s)
	case bzip2Magic.Match(top):
		return unpack("bzip2", bzip2.NewReader(source), &source.n, s)
	case isZip || parquetMagic.Match(top):
		file, err := randomAccess(r, buffered)
		if err != nil {
			return nil, err
		}
		if isZip {
			return openZip(file, s)
		}
		return openOptional(raw.OpenParquet, "a Parquet file", "parquet", file, s)
	}
	return openText(buffered, s)
}

func openText(text *bufio.Reader, s *settings) (*raw.Stream, error) {
	var decoder transform.Transformer = transform.Nop
	if s.encoding != nil {
		decoder = s.encoding.NewDecoder()
	} else if first, _ := text.Peek(1); len(first) == 0 || first[0] < 0xef {
		return delimited.Open(text, s.Settings) // no byte-order mark, so nothing to copy through a decoder
	}
	return delimited.Open(transform.NewReader(text, unicode.BOMOverride(decoder)), s.Settings)
}

// randomAccess returns r from its start, in memory if it is no file.
func randomAccess(r, fromStart io.Reader) (*io.SectionReader, error) {
	if file, ok := r.(*io.SectionReader); ok {
		return io.NewSectionReader(file, 0, file.Size()), nil
	}
	data, err := io.ReadAll(fromStart)
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data))), err
}

// openOptional opens a format that needs an import.
func openOptional(open raw.Opener, what, pkg string, file *io.SectionReader, s *settings) (*raw.Stream, error) {
	if open == nil {
		return nil, fmt.Errorf(`this is %s; to read it, add: import _ "github.com/tds-learning/tds/tdsnb/table/%s"`, what, pkg)
	}
	return open(file, s.Settings)
}

// openZip opens a workbook, or the one file in an archive.
func openZip(file *io.SectionReader, s *settings) (*raw.Stream, error) {
	archive, err := zip.NewReader(file, file.Size())
	if err != nil {
		return nil, damaged("workbook or zip", err)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(archive.File, func(f *zip.File) bool { return strings.EqualFold(strings.ReplaceAll(f.Name, `\`, "/"), name) })
	}
	if has("_rels/.rels") {
		return openOptional(raw.OpenXLSX, "an Excel workbook", "xlsx", file, s)
	}
	if has("mimetype") && has("content.xml") {
		return nil, errors.New("this is an OpenDocument file, which cannot be read; save it as .xlsx or CSV")
	}
	members := slices.DeleteFunc(archive.File, func(f *zip.File) bool { return f.Mode().IsDir() || passedOver(path.Base(f.Name)) })
	if len(members) != 1 {
		return nil, fmt.Errorf("this is a zip archive of %d files; unpack it, and name a file or the folder", len(members))
	}
	content, err := members[0].Open()
	if encrypted := members[0].Flags&1 != 0; err != nil || encrypted {
		return nil, errors.New("this is a zip archive that is encrypted, or packed in a way that cannot be read; unpack it")
	}
	size := file.Size()
	return unpack("zip", content, &size, s)
}

func unpack(format string, unpacked io.Reader, packedBytes *int64, s *settings) (*raw.Stream, error) {
	return openStream(&expansion{format, counter{Reader: unpacked}, packedBytes}, s, true)
}

// gzipMembers reads a gzip file as the command does, which passes over the zeros that pad a member.
type gzipMembers struct {
	packed *bufio.Reader
	member gzip.Reader
	within bool
}

func (g *gzipMembers) Read(p []byte) (int, error) {
	for !g.within {
		next, err := g.packed.Peek(1)
		if err != nil {
			return 0, err
		}
		if next[0] == 0 {
			_, _ = g.packed.Discard(1) // it is buffered
			continue
		}
		if err := g.member.Reset(g.packed); err != nil {
			return 0, err
		}
		g.member.Multistream(false)
		g.within = true
	}
	n, err := g.member.Read(p)
	if errors.Is(err, io.EOF) {
		g.within, err = false, nil
	}
	return n, err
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
	format      string
	unpacked    counter
	packedBytes *int64
}

func (e *expansion) Read(p []byte) (int, error) {
	n, err := e.unpacked.Read(p)
	switch {
	case e.unpacked.n > raw.ExpansionLimit(*e.packedBytes):
		return 0, raw.ErrExpansion
	case err != nil && !errors.Is(err, io.EOF):
		return n, damaged(e.format, err)
	}
	return n, err
}

func damaged(format string, err error) error {
	return fmt.Errorf("the %s data is damaged or cut short (%w); copy or export the file again", format, err)
}
