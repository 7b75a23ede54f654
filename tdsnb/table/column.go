package table

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// Kind is what a column holds.
type Kind int

// The kinds of column. Their values are stored in saved models.
const (
	Number Kind = iota
	Text
	Time
)

// String returns "number", "text" or "time".
func (k Kind) String() string {
	switch k {
	case Number:
		return "number"
	case Text:
		return "text"
	case Time:
		return "time"
	}
	return "unknown"
}

// A Column is a named list of numbers, texts or times, any of which may be
// blank. It never changes, and is safe for concurrent use.
type Column struct {
	field   Field // complete, except for what categories adds to a Text column
	cells   raw.Cells
	origin  *origin
	style   *style
	profile profile

	floats     []float64          // Number and Time
	offsets    []int32            // Time, by row: that of the clock in floats, or unstated; nil if all are
	zone       *time.Location     // Time: the clock in floats, if it has a name
	flaws      []flaw             // by row; nil if no cell has one
	categories func() *categories // Text; worked out on first use, since IDs and notes are often never used

	// assumed says that the cells alone did not settle their form, so that
	// Conform must read them again by the training rows' form.
	assumed  bool
	inferred bool // a Text column that no field has had a say in
	joined   bool // from several tables, whose forms may differ
}

// goStyle is the style of columns that are made in Go.
var goStyle = &style{settings: &settings{}, literal: true}

// Numbers returns a column that holds a copy of values. NaN is blank.
func Numbers(name string, values []float64) *Column {
	return ownNumbers(name, slices.Clone(values))
}

// Renamed returns the column under another name.
func (c *Column) Renamed(name string) *Column {
	renamed := *c
	renamed.field.Name, renamed.field.Exact = name, false
	return &renamed
}

func ownNumbers(name string, values []float64) *Column {
	c := &Column{field: Field{Name: name, Kind: Number}, floats: values, style: goStyle, profile: declared(Number)}
	c.cells.Append(raw.Part{Numbers: values})
	c.flagInfinities()
	return c
}

// Texts returns a column of categories. The empty string is blank.
func Texts(name string, values []string) *Column {
	c := &Column{field: Field{Name: name}, style: goStyle, profile: declared(Text)}
	c.cells = raw.Build(len(values), func(b *raw.Builder, row int) { b.Add(values[row]) })
	c.readText(nil)
	return c
}

// Times returns a column of times, each as the clock in its own zone shows it.
// The zero time is blank.
func Times(name string, values []time.Time) *Column {
	c := &Column{field: Field{Name: name, Kind: Time}, floats: make([]float64, len(values)), profile: declared(Time)}
	c.zone, c.offsets = commonZone(values), slices.Repeat([]int32{unstated}, len(values))
	c.style = &style{settings: &settings{zone: c.zone}, literal: true}
	c.cells = raw.Build(len(values), func(b *raw.Builder, row int) {
		t := values[row]
		_, offset := t.Zone()
		switch c.floats[row] = float64(t.Unix()+int64(offset)) + float64(t.Nanosecond())/1e9; {
		case t.IsZero():
			c.floats[row] = math.NaN()
			b.Add("")
		case c.zone == time.UTC: // which is also how Go holds a time that has no zone
			b.Add(raw.FormatTime(t))
		default:
			c.offsets[row] = int32(offset)
			b.Add(raw.FormatInstant(t))
		}
	})
	return c
}

// Name returns the column's name.
func (c *Column) Name() string { return c.field.Name }

// Kind returns what the column holds.
func (c *Column) Kind() Kind { return c.field.Kind }

// Len returns the number of rows.
func (c *Column) Len() int { return c.cells.Len() }

// Blank reports whether a row has no value.
func (c *Column) Blank(row int) bool {
	if c.Kind() == Text {
		return c.categories().codes[row] < 0
	}
	return math.IsNaN(c.floats[row])
}

// Floats returns a Number column's values, or a Time column's wall-clock
// seconds since 1970, so that the hour and weekday of such a value in UTC are
// the local ones; after [Table.Conform] the clock is the training rows'. NaN is blank. The slice is shared and must not be changed.
// It is nil for a Text column.
func (c *Column) Floats() []float64 { return c.floats }

// Codes returns a Text column as indexes into levels, with -1 for a blank.
// Spellings with the same [Fold] are one level, and levels come in the order of
// their first rows. Compare levels of different columns by Fold. The slices
// are shared and must not be changed. They are nil for other kinds.
func (c *Column) Codes() (codes []int32, levels []string) {
	if c.Kind() != Text {
		return nil, nil
	}
	found := c.categories()
	return found.codes, found.levels
}

// Text returns a cell as the user wrote it, or formatted if it never was text.
func (c *Column) Text(row int) string { return c.cells.At(row) }

// take returns the given rows, which come from the places in from.
func (c *Column) take(rows []int, from *origin) *Column {
	taken := *c
	taken.cells, taken.origin = c.cells.Take(rows), from
	taken.floats, taken.offsets, taken.flaws = gather(c.floats, rows), gather(c.offsets, rows), gather(c.flaws, rows)
	if c.Kind() == Text {
		found := c.categories().with(gather(c.categories().codes, rows))
		taken.categories = func() *categories { return found }
	}
	return &taken
}

// slice is take for a run of rows, with which it shares memory.
func (c *Column) slice(lo, hi int, from *origin) *Column {
	part := *c
	part.cells, part.origin = c.cells.Slice(lo, hi), from
	part.floats, part.offsets, part.flaws = between(c.floats, lo, hi), between(c.offsets, lo, hi), between(c.flaws, lo, hi)
	if c.Kind() == Text {
		part.categories = sync.OnceValue(func() *categories { return c.categories().with(c.categories().codes[lo:hi]) })
	}
	return &part
}

// between returns values[lo:hi], or nil for nil.
func between[T any](values []T, lo, hi int) []T {
	if values == nil {
		return nil
	}
	return values[lo:hi:hi]
}

// gather returns the values at rows, or nil for nil.
func gather[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	picked := make([]T, len(rows))
	for i, row := range rows {
		picked[i] = values[row]
	}
	return picked
}
