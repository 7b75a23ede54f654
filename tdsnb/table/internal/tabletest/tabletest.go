// Package tabletest holds the checks that the tests of all file formats share.
package tabletest

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"github.com/tds-learning/tds/tdsnb/table"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// Describe writes a table's typed values on one line, such as
// `x=1|2|_ city="a"|"b"|_`. A column that cannot be used gives its error.
func Describe(t *table.Table) string {
	var columns []string
	for _, c := range t.Columns() {
		if err := c.Err(); err != nil {
			return "error: " + err.Error()
		}
		cells := make([]string, c.Len())
		for row := range cells {
			switch codes, levels := c.Codes(); {
			case c.Blank(row):
				cells[row] = "_"
			case c.Kind() == table.Text:
				cells[row] = fmt.Sprintf("%q", levels[codes[row]])
			case c.Kind() == table.Time:
				cells[row] = "@" + raw.FormatTime(time.UnixMilli(int64(c.Floats()[row]*1e3)).UTC())
			default:
				cells[row] = raw.FormatNumber(c.Floats()[row])
			}
		}
		columns = append(columns, c.Name()+"="+strings.Join(cells, "|"))
	}
	return strings.Join(columns, " ")
}

// Want returns a check that a table is described as want. If want starts with
// "error: ", the check is for an error with all of the pieces between its "…".
func Want(t *testing.T, want string) func(*table.Table, error) {
	return func(read *table.Table, err error) {
		t.Helper()
		got := fmt.Sprint("error: ", err)
		if err == nil {
			got = Describe(read)
		}
		pieces, wantsError := strings.CutPrefix(want, "error: ")
		ok := got == want || wantsError && strings.HasPrefix(got, "error: ")
		for piece := range strings.SplitSeq(pieces, "…") {
			ok = ok && strings.Contains(got, piece)
		}
		if !ok {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

// Exercise checks what must hold of any table, however odd the file that it came from.
func Exercise(t *testing.T, read *table.Table) {
	t.Helper()
	if _, err := table.New(read.Columns()...); err != nil {
		t.Fatal(err)
	}
	_, _ = read.String(), read.HTML()
	for _, c := range read.Columns() {
		if c.Len() != read.Len() {
			t.Fatalf("column %q has %d of %d rows", c.Name(), c.Len(), read.Len())
		}
		for _, kind := range []table.Kind{table.Number, table.Text, table.Time} {
			if as, err := read.Conform([]table.Field{{Name: c.Name(), Kind: kind}}); err == nil && as.Columns()[0].Kind() != kind {
				t.Fatalf("column %q was not read as %s", c.Name(), kind)
			}
		}
		if c.Err() != nil {
			continue
		}
		alone, _ := table.New(c)
		Want(t, Describe(alone))(read.Conform([]table.Field{c.Field()}))
	}
	if err := read.WriteCSV(io.Discard); err != nil {
		t.Fatal(err)
	}
}
