package xlsx

import (
	"encoding/xml"
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A workbook is what its sheets' cells refer to.
type workbook struct {
	file    *excelize.File
	targets map[string]string // each part's path, by its relationship's ID
	strings []string
	in1904  bool
	formats map[int]format // by style, as they are met
	room    int64          // bytes of text that a sheet's cells may have
}

func newWorkbook(file *excelize.File) (*workbook, error) {
	properties, err := file.GetWorkbookProps()
	if err != nil {
		return nil, err
	}
	b := &workbook{file: file, targets: map[string]string{}, formats: map[int]format{}}
	b.in1904 = properties.Date1904 != nil && *properties.Date1904

	var relationships struct {
		Relationship []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:",attr"`
		}
	}
	if err := xml.Unmarshal(b.part("_rels/workbook.xml.rels"), &relationships); err != nil {
		return nil, err
	}
	for _, r := range relationships.Relationship {
		b.targets[r.ID] = r.Target
	}
	if shared := b.part("sharedStrings.xml"); shared != nil {
		b.strings, err = readStrings(shared)
	}
	return b, err
}

// part returns a file of the workbook by a path relative to it, or nil.
func (b *workbook) part(target string) []byte {
	path, absolute := strings.CutPrefix(target, "/")
	if !absolute {
		path = "xl/" + target
	}
	content, _ := b.file.Pkg.Load(path)
	data, _ := content.([]byte)
	return data
}

// A format is what a cell's number stands for.
type format int

const (
	amount format = iota
	date
	clock
)

// decoration matches the parts of a number format that are not codes: quoted
// and escaped text, and colours and locales, but not elapsed time such as [h].
var decoration = regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]hms][^\]]*\]|\[magenta\]|general|am/pm`)

func (b *workbook) format(style int) format {
	f, known := b.formats[style]
	if !known {
		if found, err := b.file.GetStyle(style); err == nil {
			f = formatOf(found)
		}
		b.formats[style] = f
	}
	return f
}

func formatOf(style *excelize.Style) format {
	if style.CustomNumFmt != nil {
		switch codes := decoration.ReplaceAllString(strings.ToLower(*style.CustomNumFmt), ""); {
		case strings.ContainsAny(codes, "yd"):
			return date
		case strings.ContainsAny(codes, "hs"):
			return clock
		case strings.Contains(codes, "m"):
			return date
		}
		return amount
	}
	// The built-in formats of ECMA-376, with those for Chinese, Japanese, Korean and Thai.
	switch id := style.NumFmt; {
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id >= 45 && id <= 47, id >= 75 && id <= 80 && id != 77:
		return clock
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return date
	}
	return amount
}

// timeText writes a serial number as the date or time that it stands for, or
// returns "" if it is an amount.
func (b *workbook) timeText(serial float64, style int) string {
	const lastDay = 2958466 // in the year 9999
	f := b.format(style)
	if f == amount || !(serial >= 0 && serial < lastDay) {
		return ""
	}
	days := math.Floor(serial)
	ofDay := time.Duration(math.Round((serial-days)*86400e3)) * time.Millisecond
	if f == clock && days < 400 { // a larger one is a date that shows only its time
		return raw.FormatClock(time.Duration(days)*24*time.Hour + ofDay)
	}
	day, _ := excelize.ExcelDateToTime(days, b.in1904) // it fails only below 0
	return raw.FormatTime(day.Round(24 * time.Hour).Add(ofDay))
}
