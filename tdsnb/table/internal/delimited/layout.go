package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

const separatorAdvice = "table.Separator (--separator)"

// A layout is what the top of a file says about the rest.
type layout struct {
	dialect
	records []raw.Record // the first ones that are not empty
	starts  []position   // of what follows each of them
	header  int          // an index into records
}

type position struct{ offset, line int }

// findLayout tries the usual separators on the top of a file, which is all of
// it if whole is true.
func findLayout(top []byte, whole bool, settings raw.Settings) (*layout, error) {
	d := dialect{separator: settings.Separator, newline: '\n'}
	if bytes.Count(top, []byte{'\r'}) > 2*d.lines(top) {
		d.newline = '\r'
	}
	start := position{0, 1}
	if s := d.first(top); len(s.text) == len("sep=;") && strings.EqualFold(string(s.text[:4]), "sep=") && Separates(rune(s.text[4])) {
		// Excel's way of naming the separator.
		d.separator, start = cmp.Or(d.separator, s.text[4]), position{s.size, 2}
	}
	if d.separator != 0 {
		return d.layout(top, start, whole, settings.HeaderLine)
	}

	// Commas come last, since they also occur in numbers and names.
	var best, single *layout
	var err error
	for _, separator := range []byte("\t;|,") {
		d.separator = separator
		var l *layout
		switch l, err = d.layout(top, start, whole, settings.HeaderLine); {
		case errors.Is(err, raw.ErrColumns):
			return nil, err
		case err != nil:
		case l.width() == 1:
			if single == nil || l.agreement() >= single.agreement() {
				single = l
			}
		case best == nil || l.beats(best):
			best = l
		}
	}
	if best == nil && single != nil && (err == nil || !single.containsInHeader(',')) {
		best = single
	}
	if best == nil {
		return nil, err
	}
	return best, nil
}

// Separates reports whether r can be a separator.
func Separates(r rune) bool { return r > 0 && r < 0x7f && !strings.ContainsRune("\"\r\n", r) }

func (d dialect) layout(top []byte, at position, whole bool, headerLine int) (*layout, error) {
	l := &layout{dialect: d}
	p := splitter{dialect: d}
	var broken error
	for at.offset < len(top) && len(l.records) < raw.PreviewRecords {
		s, line := d.first(top[at.offset:]), at.line
		if !s.complete && !whole {
			break
		}
		at = position{at.offset + s.size, line + d.lines(top[at.offset:at.offset+s.size])}
		if line < headerLine {
			continue
		}
		cells, err := p.split(s)
		if err == nil && len(cells) > raw.MaxColumns {
			err = raw.ErrColumns
		}
		if err != nil {
			broken = &raw.LineError{Unit: unit, Line: line, Err: err}
			break
		}
		if slices.ContainsFunc(cells, filled) {
			record := raw.Record{Line: line}
			for _, cell := range cells {
				record.Cells = append(record.Cells, string(cell))
			}
			l.records, l.starts = append(l.records, record), append(l.starts, at)
		}
	}
	if len(l.records) == 0 && broken != nil {
		return nil, broken
	}
	var err error
	l.header, err = raw.FindHeader(l.records, headerLine, unit)
	return l, err
}

func filled(cell []byte) bool { return len(bytes.TrimSpace(cell)) > 0 }

func (l *layout) width() int { return len(l.records[l.header].Cells) }

func (l *layout) containsInHeader(c rune) bool {
	return strings.ContainsRune(l.records[l.header].Cells[0], c)
}

// agreement is the share of records, from the header on, that are as wide as it.
func (l *layout) agreement() float64 {
	same := 0
	for _, r := range l.records[l.header:] {
		if len(r.Cells) == l.width() {
			same++
		}
	}
	return float64(same) / float64(len(l.records)-l.header)
}

// beats reports whether l's separator explains the file better than other's. A
// few ragged rows do not count against it: they are for the reader to report.
func (l *layout) beats(other *layout) bool {
	const margin = 0.25
	if gain := l.agreement() - other.agreement(); gain > margin || gain < -margin {
		return gain > 0
	}
	return l.records[l.header].Line < other.records[other.header].Line && l.width() >= other.width()
}

// columns returns the positions and names of the columns, and how many cells a
// row has. Some exports end only the header, or only the rows, with a separator.
func (l *layout) columns() (positions []int, names []string, cells int) {
	rows := l.records[l.header+1:]
	positions, names = raw.Columns(l.records[l.header], l.width(), func(position int) bool {
		return slices.ContainsFunc(rows, func(r raw.Record) bool {
			return position < len(r.Cells) && raw.Filled(r.Cells[position])
		})
	})
	needed := positions[len(positions)-1] + 1
	votes := map[int]int{}
	for _, r := range rows {
		if n := len(r.Cells); n >= needed && !slices.ContainsFunc(r.Cells[needed:], raw.Filled) {
			if votes[n]++; 2*votes[n] > len(rows) {
				return positions, names, n
			}
		}
	}
	return positions, names, l.width()
}
