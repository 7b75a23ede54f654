package raw

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// PreviewRecords is how many records, from the top of a file, decide its layout.
const PreviewRecords = 100

// A Record is a row near the top of a file. At least one cell is filled.
type Record struct {
	Line  int
	Cells []string
}

// Filled reports whether a cell holds more than spaces.
func Filled(cell string) bool { return strings.TrimSpace(cell) != "" }

func (r Record) count(test func(string) bool) int {
	n := 0
	for _, cell := range r.Cells {
		if test(cell) {
			n++
		}
	}
	return n
}

// breadth is the number of columns that r would name as a header. An index
// column, which comes first, needs no name.
func (r Record) breadth() int {
	n := r.count(Filled)
	if !Filled(r.Cells[0]) && n == len(r.Cells)-1 {
		n++
	}
	return n
}

// figure reports whether a cell has digits, and no letters but an exponent's.
func figure(cell string) bool {
	return strings.ContainsFunc(cell, unicode.IsDigit) && !strings.HasPrefix(strings.ToLower(cell), "e") &&
		!strings.ContainsFunc(cell, func(r rune) bool { return unicode.IsLetter(r) && r != 'e' && r != 'E' })
}

// numbered reports whether the cells count from 0, as pandas names an array's columns.
func (r Record) numbered() bool {
	names := slices.DeleteFunc(slices.Clone(r.Cells), func(cell string) bool { return !Filled(cell) })
	for i, name := range names {
		if name != strconv.Itoa(i) {
			return false
		}
	}
	return true
}

// typicalFill is how many cells a data row fills. The last records have a say,
// because a short table can have more lines above its header than below.
func typicalFill(records []Record) int {
	median := func(records []Record) int {
		fills := make([]int, len(records))
		for i, r := range records {
			fills[i] = r.count(Filled)
		}
		slices.Sort(fills)
		return fills[len(fills)/2]
	}
	if n := len(records); n > 2 && n < 10 {
		return max(median(records), min(records[n-1].count(Filled), records[n-2].count(Filled)))
	}
	return median(records)
}

const headerAdvice = "table.HeaderLine (--header-line)"

// FindHeader returns the index of the record that names the columns: the one
// at the given line, or if that is 0, the first below any title, export
// details or row of group names.
func FindHeader(records []Record, line int, unit string) (int, error) {
	if line > 0 {
		if at := slices.IndexFunc(records, func(r Record) bool { return r.Line == line }); at >= 0 {
			return at, nil
		}
		return 0, &LineError{unit, line, errors.New("there is no header here; correct " + headerAdvice)}
	}
	if len(records) == 0 {
		return 0, ErrEmpty
	}
	typical, best := typicalFill(records), -1
	for i, r := range records {
		breadth, words := r.breadth(), r.count(figure) == 0
		if 2*breadth <= typical || breadth < typical && strings.HasPrefix(r.Cells[0], "#") {
			continue
		}
		if best < 0 || words && breadth > records[best].breadth() {
			best = i
		}
		if breadth >= typical {
			break
		}
	}
	if r := records[best]; r.count(figure) == r.count(Filled) && !r.numbered() {
		return 0, &LineError{unit, r.Line, errors.New("the table starts with numbers, not column names; " +
			"add a header, or if this is the header, say so with " + headerAdvice)}
	}
	return best, nil
}

// Columns returns the positions and names of a table's columns: those that have
// a name, and those for which used is true.
func Columns(header Record, width int, used func(position int) bool) (positions []int, names []string) {
	for position := range width {
		name := ""
		if position < len(header.Cells) {
			name = header.Cells[position]
		}
		if Filled(name) || used(position) {
			positions, names = append(positions, position), append(names, name)
		}
	}
	return positions, names
}

// HeaderNotes says what was passed over to reach records[header].
func HeaderNotes(records []Record, header int, unit string) []string {
	if header == 0 {
		return nil
	}
	return []string{fmt.Sprintf("The header is on %s %d; what is above it was left out.", unit, records[header].Line)}
}

// FooterNote says that the rows from line on are not data.
func FooterNote(unit string, line int) string {
	return fmt.Sprintf("The notes from %s %d on were left out.", unit, line)
}
