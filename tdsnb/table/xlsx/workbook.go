package xlsx

import (
	"archive/zip"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"net/url"
	"path"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A workbook is what its sheets' cells refer to.
type workbook struct {
	parts map[string]*zip.File // by their names in lower case, which is how those compare
	links []relationship

	Properties struct {
		In1904 bool `xml:"date1904,attr"`
	} `xml:"workbookPr"`
	Sheets []sheetEntry `xml:"sheets>sheet"`

	strings []string
	formats []format // by style
	room    int64    // bytes of text that a sheet's cells may have
}

type sheetEntry struct {
	Name  string `xml:"name,attr"`
	State string `xml:"state,attr"`
	Link  string `xml:"id,attr"`
}

// A relationship leads from one part of the package to another.
type relationship struct {
	ID     string `xml:"Id,attr"`
	Type   string `xml:",attr"`
	Target string `xml:",attr"`
}

var errNoWorkbook = errors.New("this is an Office file, but no workbook in XML; save the table as .xlsx or CSV")

func newWorkbook(archive *zip.Reader) (*workbook, error) {
	b := &workbook{parts: map[string]*zip.File{}}
	for _, part := range archive.File {
		b.parts[partKey(part.Name)] = part
	}
	top, err := b.relationships("/")
	if err != nil {
		return nil, damaged(err)
	}
	main := targetOf(top, "officeDocument")
	if strings.HasSuffix(main, ".bin") {
		return nil, errors.New("this is a binary workbook (.xlsb), which cannot be read; save it as .xlsx or CSV")
	}
	if err := b.decode(main, b); err != nil {
		return nil, damaged(err)
	}
	if len(b.Sheets) == 0 {
		return nil, errNoWorkbook
	}
	if b.links, err = b.relationships(main); err != nil {
		return nil, damaged(err)
	}
	var shared struct {
		Items []richText `xml:"si"`
	}
	var styles styleSheet
	for kind, into := range map[string]any{"sharedStrings": &shared, "styles": &styles} {
		// Some writers name a part that they have no need of, and leave it out.
		if name := targetOf(b.links, kind); b.parts[partKey(name)] != nil {
			err = errors.Join(err, b.decode(name, into))
		}
	}
	if err != nil {
		return nil, damaged(err)
	}
	for _, item := range shared.Items {
		b.strings = append(b.strings, item.String())
	}
	b.formats = styles.formats()
	return b, nil
}

func partKey(name string) string {
	if plain, err := url.PathUnescape(name); err == nil {
		name = plain
	}
	return strings.ToLower(path.Clean("/" + strings.ReplaceAll(name, `\`, "/")))
}

// relationships returns those of a part, with their targets as paths from the top.
func (b *workbook) relationships(part string) ([]relationship, error) {
	var list struct{ Relationship []relationship }
	folder, name := path.Split(part)
	err := b.decode(folder+"_rels/"+name+".rels", &list)
	for i, r := range list.Relationship {
		if !strings.HasPrefix(r.Target, "/") {
			list.Relationship[i].Target = path.Join(folder, r.Target)
		}
	}
	return list.Relationship, err
}

// targetOf matches the end of a type, whose start differs between the strict and the transitional standard.
func targetOf(links []relationship, kind string) string {
	for _, r := range links {
		if path.Base(r.Type) == kind {
			return r.Target
		}
	}
	return ""
}

// read lends out a part's XML, which is UTF-8 or, after a byte-order mark, UTF-16.
func (b *workbook) read(name string, use func(*xml.Decoder) error) error {
	part := b.parts[partKey(name)]
	if part == nil {
		return fmt.Errorf("its part %q is missing", name)
	}
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	decoder := xml.NewDecoder(transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
	decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	if err := use(decoder); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, content) // the checksum is tested at the end
	return err
}

func (b *workbook) decode(name string, into any) error {
	return b.read(name, func(d *xml.Decoder) error { return d.Decode(into) })
}

// A richText is a string, whole or in runs. A Japanese word's reading is no part of it.
type richText struct {
	Whole string   `xml:"t"`
	Runs  []string `xml:"r>t"`
}

func (t *richText) String() string { return unescape(t.Whole + strings.Join(t.Runs, "")) }

// escapes are how a workbook writes what XML cannot hold, in units of UTF-16.
var escapes = regexp.MustCompile(`(_x[0-9A-Fa-f]{4}_)+`)

func unescape(text string) string {
	if !strings.Contains(text, "_x") {
		return text
	}
	return escapes.ReplaceAllStringFunc(text, func(run string) string {
		var units []uint16
		for ; run != ""; run = run[len("_x0000_"):] {
			unit, _ := strconv.ParseUint(run[2:6], 16, 16)
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	})
}
