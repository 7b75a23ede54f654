package table

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// Take returns the given rows, counted from 0, in that order. A row may
// repeat. Like a slice, it panics on a row that is out of range.
func (t *Table) Take(rows []int) *Table {
	for _, row := range rows {
		if row < 0 || row >= t.rows {
			panic(fmt.Sprintf("table: row %d is out of range for %d rows", row, t.rows))
		}
	}
	return t.pick(rows, func(c *Column, from *origin) *Column { return c.take(rows, from) })
}

// slice is Take for a run of rows, with which it shares memory.
func (t *Table) slice(lo, hi int) *Table {
	return t.pick(span(lo, hi), func(c *Column, from *origin) *Column { return c.slice(lo, hi, from) })
}

func (t *Table) pick(rows []int, pick func(c *Column, from *origin) *Column) *Table {
	picked := *t
	picked.rows, picked.columns, picked.origin = len(rows), make([]*Column, len(t.columns)), t.origin.take(rows)
	parallel.For(len(t.columns), func(i int) {
		c, from := t.columns[i], picked.origin
		if c.origin != nil && c.origin != t.origin {
			from = c.origin.take(rows)
		}
		picked.columns[i] = pick(c, from)
	})
	return &picked
}

// Head returns the first n rows, or all if there are fewer.
func (t *Table) Head(n int) *Table { return t.Take(span(0, min(max(n, 0), t.rows))) }

func span(lo, hi int) []int {
	rows := make([]int, hi-lo)
	for i := range rows {
		rows[i] = lo + i
	}
	return rows
}

// Split deals the rows at random into two tables, each in the original order.
// The first gets the given share of them, from 0 to 1.
func (t *Table) Split(share float64, seed uint64) (first, rest *Table) {
	n := 0
	if share > 0 {
		n = int(math.Round(min(share, 1) * float64(t.rows)))
	}
	drawn, left := t.draw(n, seed)
	return t.Take(drawn), t.Take(left)
}

// Sample returns n rows drawn without replacement, in the original order, or
// all if there are fewer.
func (t *Table) Sample(n int, seed uint64) *Table {
	drawn, _ := t.draw(n, seed)
	return t.Take(drawn)
}

// draw is selection sampling: each row is drawn with the chance that fills the places left.
func (t *Table) draw(n int, seed uint64) (drawn, left []int) {
	random := rand.New(rand.NewPCG(seed, 0x7461626c65))
	for row := range t.rows {
		if random.IntN(t.rows-row) < n-len(drawn) {
			drawn = append(drawn, row)
		} else {
			left = append(left, row)
		}
	}
	return drawn, left
}

// Filter returns the rows for which keep is true. It fails if keep asks for a
// column that is missing or of another kind, or for a cell that cannot be read.
func (t *Table) Filter(keep func(Row) bool) (*Table, error) {
	state := &filter{table: t, columns: map[string]*Column{}}
	var rows []int
	for row := range t.rows {
		if keep(Row{state, row}) {
			rows = append(rows, row)
		}
		if state.err != nil {
			return nil, state.err
		}
	}
	return t.Take(slices.Clip(rows)), nil
}

type filter struct {
	table   *Table
	columns map[string]*Column // by the caller's own spelling, which saves a Fold for each cell
	err     error
}

// A Row is one row of a table, as [Table.Filter] presents it.
type Row struct {
	filter *filter
	index  int
}

func (r Row) column(name string) *Column {
	f := r.filter
	c, ok := f.columns[name]
	if !ok && f.err == nil {
		c, f.err = f.table.Column(name)
		f.columns[name] = c
	}
	return c
}

func (r Row) float(name string, kind Kind) float64 {
	switch c := r.column(name); {
	case c == nil:
	case c.Kind() != kind:
		r.filter.err = fmt.Errorf("column %s is of kind %s, not %s", quote(c.Name()), c.Kind(), kind)
	case c.flaws != nil && c.flaws[r.index] != sound && c.flaws[r.index] != infinite:
		r.filter.err = c.take([]int{r.index}, c.origin.take([]int{r.index})).Err()
	default:
		return c.floats[r.index]
	}
	return math.NaN()
}

// Number returns the row's value in a Number column, or NaN if it is blank.
func (r Row) Number(name string) float64 { return r.float(name, Number) }

// Time returns the row's wall clock in a Time column, labelled UTC, or the
// zero time if it is blank.
func (r Row) Time(name string) time.Time {
	seconds := r.float(name, Time)
	if math.IsNaN(seconds) {
		return time.Time{}
	}
	return time.UnixMicro(int64(math.Round(seconds * 1e6))).UTC()
}

// Text returns the row's level in a Text column, or "" if it is blank. For
// other kinds it returns the cell as written.
func (r Row) Text(name string) string {
	c := r.column(name)
	if c == nil {
		return ""
	}
	if c.Kind() != Text {
		return c.Text(r.index)
	}
	if codes, levels := c.Codes(); codes[r.index] >= 0 {
		return levels[codes[r.index]]
	}
	return ""
}
