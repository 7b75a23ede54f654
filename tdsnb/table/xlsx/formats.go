package xlsx

import (
	"math"
	"regexp"
	"strings"
	"time"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A format is what a cell's number stands for.
type format int

const (
	amount format = iota
	date
	timeOfDay
	elapsed
)

type styleSheet struct {
	Own []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Styles []struct {
		ID int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

// formats returns each style's format. The workbook's own come before the built-in ones.
func (s *styleSheet) formats() []format {
	own := map[int]format{}
	for _, f := range s.Own {
		own[f.ID] = formatOfCode(f.Code)
	}
	formats := make([]format, len(s.Styles))
	for i, style := range s.Styles {
		var ok bool
		if formats[i], ok = own[style.ID]; !ok {
			formats[i] = builtIn(style.ID)
		}
	}
	return formats
}

var (
	literals     = regexp.MustCompile(`"[^"]*"|[\\_*].`)
	elapsedCodes = regexp.MustCompile(`\[(h+|m+|s+)\]`)
	// decoration matches colours, conditions and locales, and the words among the codes.
	decoration = regexp.MustCompile(`\[[^\]]*\]|general|standard|am/pm`)
)

func formatOfCode(code string) format {
	code = literals.ReplaceAllString(strings.ToLower(code), "")
	switch codes := decoration.ReplaceAllString(code, ""); {
	case elapsedCodes.MatchString(code):
		return elapsed
	case strings.ContainsAny(codes, "yd"):
		return date
	case strings.ContainsAny(codes, "hs"):
		return timeOfDay
	case strings.Contains(codes, "m"):
		return date
	}
	return amount
}

// builtIn knows the formats of ECMA-376, with those for Chinese, Japanese, Korean and Thai.
func builtIn(id int) format {
	switch {
	case id == 46, id == 79:
		return elapsed
	case id >= 18 && id <= 21, id >= 32 && id <= 35, id >= 45 && id <= 47, id >= 75 && id <= 80 && id != 77:
		return timeOfDay
	case id >= 14 && id <= 22, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 81:
		return date
	}
	return amount
}

// timeText writes a serial number as the date, time or duration that it stands for, or
// returns "" if it is an amount.
func (b *workbook) timeText(serial float64, style int) string {
	const (
		lastDay   = 2958466 // in the year 9999
		leapDay   = 60      // 29 February 1900, which Excel counts though there was none
		shownDays = 400     // a time of day with more is a date that shows only its time
	)
	if style < 0 || style >= len(b.formats) || b.formats[style] == amount || !(math.Abs(serial) < lastDay) {
		return ""
	}
	milliseconds := int64(math.Round(serial * 86400e3))
	if f := b.formats[style]; f == elapsed || f == timeOfDay && math.Abs(serial) < shownDays {
		return raw.FormatClock(milliseconds/1e3, milliseconds%1e3*1e6)
	}
	epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
	if b.Properties.In1904 {
		epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
	} else if serial >= 1 && serial < leapDay {
		epoch = epoch.AddDate(0, 0, 1)
	}
	return raw.FormatTime(time.UnixMilli(epoch.UnixMilli() + milliseconds).UTC())
}
