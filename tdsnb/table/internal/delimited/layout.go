package delimited

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

const separatorAdvice = "table.Separator (--separator)"

// A dialect is the way that one file writes its cells.
type dialect struct {
	separator byte
	// quotesText says that every text is in quotes, as R writes it, so that a bare NA is none.
	quotesText bool
}

// A layout is what the top of a file says about the rest.
type layout struct {
	dialect
	records []raw.Record // the first ones that are not empty
	ends    []int        // the offset of what follows each of them
	quoted  [][]bool     // whether each of their cells is in quotes
	header  int          // an index into records
}

// findLayout tries the usual separators on the first lines of a file, which are
// all of it if whole is true.
func findLayout(top []byte, whole bool, settings raw.Settings) (*layout, error) {
	separator, start := settings.Separator, 0
	if first := bytes.TrimRight(top[:throughLine(top, 0)], "\r\n"); len(first) == len("sep=;") &&
		strings.EqualFold(string(first[:4]), "sep=") && Separates(rune(first[4])) {
		// Excel's way of naming the separator.
		separator, start = cmp.Or(separator, first[4]), throughLine(top, 0)
	}
	try := func(separator byte) (*layout, error) {
		return newLayout(top, start, separator, whole, settings.HeaderLine)
	}
	if separator != 0 {
		return try(separator)
	}

	// Commas come last, since they also occur in numbers and names.
	var best, single *layout
	var err error
	for _, separator := range []byte("\t;|,") {
		var l *layout
		switch l, err = try(separator); {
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
	if best == nil {
		if spaced, err := try(' '); err == nil && spaced.isSpaced() {
			return spaced, nil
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

var errEnough = errors.New("enough records")

func newLayout(top []byte, start int, separator byte, whole bool, headerLine int) (*layout, error) {
	l := &layout{dialect: dialect{separator: separator}}
	line := 1 + lines(top[:start])
	for ; line < headerLine && start < len(top); line++ {
		start = throughLine(top, start)
	}
	used, broken := eachRecord(top[start:], line, separator, func(r *record) error {
		switch {
		case len(r.cells) > raw.MaxColumns:
			return &raw.LineError{Unit: unit, Line: r.line, Err: raw.ErrColumns}
		case len(l.records) == raw.PreviewRecords:
			return errEnough
		case slices.ContainsFunc(r.cells, raw.Filled):
			quoted := make([]bool, len(r.cells))
			for i := range quoted {
				quoted[i] = r.quoted(i)
			}
			l.records = append(l.records, raw.Record{Line: r.line, Cells: slices.Clone(r.cells)})
			l.ends, l.quoted = append(l.ends, start+r.end), append(l.quoted, quoted)
		}
		return nil
	})
	if broken == nil && whole && start+used < len(top) {
		broken = &raw.LineError{Unit: unit, Line: 1 + lines(top[:start+used]), Err: errOpenQuote}
	}
	if len(l.records) == 0 && broken != nil {
		return nil, broken
	}
	if l.hasRowNames() {
		l.records[0].Cells = slices.Insert(l.records[0].Cells, 0, "")
	}
	var err error
	if l.header, err = raw.FindHeader(l.records, headerLine, unit); err == nil {
		l.quotesText = l.allTextIsQuoted()
	}
	return l, err
}

// hasRowNames reports whether each row starts with a name of its own, above which the
// header has no cell, as from R's write.table. Unquoted decimal commas look the same,
// so the names must be in quotes, or else count the rows where no comma separates.
func (l *layout) hasRowNames() bool {
	if len(l.records) < 2 {
		return false
	}
	names, last := map[string]bool{}, false
	for i, r := range l.records[1:] {
		name := r.Cells[0]
		quoted := l.quoted[i+1][0] && !slices.Contains(l.quoted[0], false)
		counted := l.separator != ',' && name == strconv.Itoa(i+1) && len(r.Cells) > 2
		if len(r.Cells) != len(l.records[0].Cells)+1 || names[name] || !quoted && !counted {
			return false
		}
		names[name], last = true, last || raw.Filled(r.Cells[len(r.Cells)-1])
	}
	return last
}

// allTextIsQuoted reports whether the names are in quotes, and every other word but R's own.
func (l *layout) allTextIsQuoted() bool {
	for i := l.header + 1; i < len(l.records); i++ {
		for j, cell := range l.records[i].Cells {
			if !l.quoted[i][j] && cell != "" && !startsWithFigure(cell) &&
				!slices.Contains([]string{"NA", "NaN", "Inf", "-Inf", "TRUE", "FALSE"}, cell) {
				return false
			}
		}
	}
	return !slices.Contains(l.quoted[l.header], false)
}

// isSpaced reports whether spaces separate cells, and are not just in the cells of a single column.
func (l *layout) isSpaced() bool {
	if l.width() < 2 || l.agreement() < 1 {
		return false
	}
	if !slices.Contains(l.quoted[l.header], false) {
		return true
	}
	rows := l.records[l.header+1:]
	return len(rows) > 0 && !slices.ContainsFunc(rows, func(r raw.Record) bool {
		line := strings.Join(r.Cells, " ")
		numbers := slices.DeleteFunc(slices.Clone(r.Cells), func(cell string) bool { return !startsWithFigure(cell) && cell != "NA" })
		return len(numbers) < 2 || parse.Number(line).Forms != 0 || parse.Time(line).Forms != 0
	})
}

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
