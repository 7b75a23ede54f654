package xlsx_test

import (
	"archive/zip"
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/tabletest"
	_ "github.com/tds-learning/tds/tdsnb/table/xlsx"
)

const first = "Sheet1"

// workbook returns what excelize saves, after edit.
func workbook(t testing.TB, edit func(f *excelize.File) error) *bytes.Buffer {
	f := excelize.NewFile()
	defer f.Close()
	var saved bytes.Buffer
	if err := errors.Join(edit(f), f.Write(&saved)); err != nil {
		t.Fatal(err)
	}
	return &saved
}

func setRow(f *excelize.File, sheet, cell string, values ...any) error {
	return f.SetSheetRow(sheet, cell, &values)
}

func TestNumberFormats(t *testing.T) {
	for format, want := range map[any]string{
		0: "45322.75", 3: "45322.75", 10: "45322.75", `#,##0 "days"`: "45322.75", `[Red]0.0\h`: "45322.75", "0.00E+00": "45322.75",
		`[$-409]General`: "45322.75", `_-* #,##0\ [$kr.-406]_-`: "45322.75", `[Magenta]0`: "45322.75",
		14: "@2024-01-31 18:00:00", 22: "@2024-01-31 18:00:00", "mmm": "@2024-01-31 18:00:00", `[$-F800]dddd\,\ mmmm\ dd`: "@2024-01-31 18:00:00",
	} {
		tabletest.Want(t, "x="+want)(table.ReadCSV(formatted(t, 45322.75, format, false)))
	}
	tabletest.Want(t, "x=@2028-02-01")(table.ReadCSV(formatted(t, 45322, 14, true)))
	tabletest.Want(t, "x=@1900-03-01")(table.ReadCSV(formatted(t, 61, 14, false)))
	tabletest.Want(t, "x=18")(table.ReadCSV(formatted(t, 0.75, "h:mm AM/PM", false)))
	tabletest.Want(t, "x=36")(table.ReadCSV(formatted(t, 1.5, "[h]:mm", false)))
	tabletest.Want(t, "x=10800")(table.ReadCSV(formatted(t, 450, "[h]:mm", false)))
	tabletest.Want(t, "x=10800")(table.ReadCSV(formatted(t, 450, 46, false)))
	tabletest.Want(t, "x=1.5")(table.ReadCSV(formatted(t, 0.0625, "[mm]", false)))
	tabletest.Want(t, "x=-1.5")(table.ReadCSV(formatted(t, -0.0625, "[h]:mm", true)))
	tabletest.Want(t, "x=@1900-02-28")(table.ReadCSV(formatted(t, 59, 14, false)))
}

// formatted has one cell, in a built-in or custom format.
func formatted(t *testing.T, value float64, format any, in1904 bool) io.Reader {
	return workbook(t, func(f *excelize.File) error {
		var style excelize.Style
		if custom, ok := format.(string); ok {
			style.CustomNumFmt = &custom
		} else {
			style.NumFmt = format.(int)
		}
		id, err := f.NewStyle(&style)
		return errors.Join(err, setRow(f, first, "A1", "x"), setRow(f, first, "A2", value), f.SetCellStyle(first, "A2", "A2", id),
			f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &in1904}))
	})
}

func TestReportLayout(t *testing.T) {
	report := workbook(t, func(f *excelize.File) error {
		_, hidden := f.NewSheet("Lookup")
		_, data := f.NewSheet("Data")
		return errors.Join(hidden, data, setRow(f, first, "A1", "A cover"),
			setRow(f, "Lookup", "A1", "a", "b"), f.SetSheetVisible("Lookup", false),
			setRow(f, "Data", "B1", "Sales"), f.MergeCell("Data", "B1", "E1"),
			setRow(f, "Data", "B3", "city", "stored", "typed", "sold"),
			setRow(f, "Data", "B4", "Oslo", 1.234, "1.234", true), f.MergeCell("Data", "B4", "B5"),
			setRow(f, "Data", "C5", 2, "0,5", false),
			setRow(f, "Data", "B7", "Rome", nil, 1.234, nil),
			setRow(f, "Data", "B8", "Total", 3.234))
	}).String()
	read := func(options ...table.Option) (*table.Table, error) {
		return table.ReadCSV(strings.NewReader(report), options...)
	}
	const want = `city="Oslo"|"Oslo"|_|"Rome" stored=1.234|2|_|_ typed=1234|0.5|_|1.234 sold="true"|"false"|_|_`
	tabletest.Want(t, want)(read())
	tabletest.Want(t, want)(read(table.Sheet("data"), table.HeaderLine(3)))
	tabletest.Want(t, "a= b=")(read(table.Sheet("Lookup")))
	tabletest.Want(t, `error: no sheet "x"…--sheet…"Data"`)(read(table.Sheet("x")))
}

// withSheet returns a workbook whose first sheet has the given XML for its rows.
func withSheet(t testing.TB, blank []byte, rows string) io.Reader {
	source, err := zip.NewReader(bytes.NewReader(blank), int64(len(blank)))
	if err != nil {
		t.Fatal(err)
	}
	var saved bytes.Buffer
	archive := zip.NewWriter(&saved)
	for _, part := range source.File {
		if part.Name != "xl/worksheets/sheet1.xml" {
			err = errors.Join(err, archive.Copy(part))
		} else if w, createErr := archive.Create(part.Name); createErr == nil {
			_, writeErr := io.WriteString(w, "<worksheet><sheetData>"+rows+"</sheetData></worksheet>")
			err = errors.Join(err, writeErr)
		}
	}
	if err := errors.Join(err, archive.Close()); err != nil {
		t.Fatal(err)
	}
	return &saved
}

func blankWorkbook(t testing.TB) []byte {
	return workbook(t, func(*excelize.File) error { return nil }).Bytes()
}

const header = `<row><c t="inlineStr"><is><t>x</t></is></c></row>`

var sheets = map[string]string{
	header + `<row><c><v>1</v></c></row><row r="4"><c r="A4"><f>A2*2</f><v>2</v></c><c r="XFD4" s="0"/></row>`:      "x=1|_|2",
	header + `<row><c t="inlineStr"><is><r><t>a_x0009_</t></r><r><t>b</t></r><rPh><t>c</t></rPh></is></c></row>`:    `x="a\tb"`,
	header + `<row><c t="inlineStr"><v>12</v><is><t>12</t></is></c></row>`:                                          "x=12",
	header + `<row><c t="str"><v>_xD83D__xDE00__x005F_x0041_</v></c></row>`:                                         `x="😀_x0041_"`,
	header + `<row><c t="d"><v>2024-01-31T10:00:00Z</v></c></row>`:                                                  "x=@2024-01-31 10:00:00",
	header + `<row><c t="str"><f>""</f><v/></c></row><row><c t="e"><v>#N/A</v></c></row><row><c><v>1</v></c></row>`: "x=_|_|1",
	header + `<row><c><v>1</v></c></row><row><c t="e"><v>#DIV/0!</v></c></row>`:                                     `error: row 3…"#DIV/0!" is not a number`,
	header + `<row><c><v>1</v></c></row><row><c><f>A2</f></c></row>`:                                                `error: row 3…"=A2" is not a number`,
	header + `<row><c t="s"><v>9</v></c></row>`:                                                                     "error: damaged…row 2",
	header + `<row r="1"><c><v>1</v></c></row>`:                                                                     "error: damaged…order",
	header + `<row><c><v>1</v></c>`:                                                                                 "error: damaged",
	"":                                                                                                              "error: empty",
}

func TestCells(t *testing.T) {
	blank := blankWorkbook(t)
	for rows, want := range sheets {
		tabletest.Want(t, want)(table.ReadCSV(withSheet(t, blank, rows)))
	}
}

func TestPartsAreFoundThroughRelationships(t *testing.T) {
	link := func(id, kind, target string) string {
		return fmt.Sprintf(`<Relationship Id=%q Type="http://purl.oclc.org/ooxml/officeDocument/relationships/%s" Target=%q/>`, id, kind, target)
	}
	var saved bytes.Buffer
	archive := zip.NewWriter(&saved)
	for name, content := range map[string]string{
		"_rels/.rels":              "<Relationships>" + link("a", "officeDocument", "/book/main.xml") + "</Relationships>",
		"book/main.xml":            `<workbook xmlns:r="r"><sheets><sheet name="S" r:id="b"/></sheets></workbook>`,
		"book/_rels/main.xml.rels": "<Relationships>" + link("b", "worksheet", "./../my%20rows.xml") + link("c", "sharedStrings", "Texts.xml") + link("d", "styles", "look.xml") + "</Relationships>",
		"book/texts.xml":           "<sst><si><t>amount</t></si><si><t>due</t></si></sst>",
		// The workbook's own formats swap two built-in ones.
		"book/look.xml": `<styleSheet><numFmts><numFmt numFmtId="14" formatCode="0.0"/><numFmt numFmtId="2" formatCode="yyyy"/></numFmts><cellXfs><xf numFmtId="14"/><xf numFmtId="2"/></cellXfs></styleSheet>`,
		"my rows.xml":   `<worksheet><sheetData><row><c t="s"><v>0</v></c><c t="s"><v>1</v></c></row><row><c><v>45322</v></c><c s="1"><v>45322</v></c></row></sheetData></worksheet>`,
	} {
		if w, err := archive.Create(name); err == nil {
			fmt.Fprint(w, content)
		}
	}
	if err := archive.Close(); err != nil {
		t.Fatal(err)
	}
	tabletest.Want(t, "amount=45322 due=@2024-01-31")(table.ReadCSV(&saved))
}

// BenchmarkSheet sets the reader beside two library routes, which stop short of typed columns.
func BenchmarkSheet(b *testing.B) {
	rows := "<row>" + strings.Repeat(`<c t="str"><v>x</v></c>`, 10) + "</row>" +
		strings.Repeat("<row>"+strings.Repeat(`<c s="0" t="n"><v>0.123456</v></c>`, 10)+"</row>", 20_000)
	saved := must(io.ReadAll(withSheet(b, blankWorkbook(b), rows)))
	b.Run("table", func(b *testing.B) {
		for b.Loop() {
			must(table.ReadCSV(bytes.NewReader(saved)))
		}
	})
	b.Run("excelize", func(b *testing.B) {
		for b.Loop() {
			must(must(excelize.OpenReader(bytes.NewReader(saved))).GetRows(first, excelize.Options{RawCellValue: true}))
		}
	})
	b.Run("structs", func(b *testing.B) {
		for b.Loop() {
			var sheet struct {
				Rows []struct {
					Cells []struct {
						Kind  string `xml:"t,attr"`
						Style int    `xml:"s,attr"`
						Value string `xml:"v"`
					} `xml:"c"`
				} `xml:"row"`
			}
			must(0, xml.Unmarshal([]byte("<sheetData>"+rows+"</sheetData>"), &sheet))
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestRefusals(t *testing.T) {
	blank := blankWorkbook(t)
	tabletest.Want(t, "error: damaged")(table.ReadCSV(bytes.NewReader(blank[:len(blank)/2])))
	tabletest.Want(t, "error: expands past")(table.ReadCSV(withSheet(t, blank, strings.Repeat(" ", 65<<20))))
	tabletest.Want(t, "error: row 2…1 MiB")(table.ReadCSV(withSheet(t, blank, header+`<row><c t="str"><v>`+strings.Repeat("x", 1<<20+1)+`</v></c></row>`)))
}

func FuzzSheet(f *testing.F) {
	blank := blankWorkbook(f)
	for rows := range sheets {
		f.Add(rows)
	}
	f.Add(header + `<row><c><v>1</v></c><c t="b"><v>1</v></c></row><row><c r="B3"><v>2</v></c></row><mergeCell ref="A2:A9"/>`)
	f.Fuzz(func(t *testing.T, rows string) {
		if got, err := table.ReadCSV(withSheet(t, blank, rows)); err == nil {
			tabletest.Exercise(t, got)
		}
	})
}
