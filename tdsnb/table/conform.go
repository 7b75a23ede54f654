package table

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
)

// A Field is a column's name and kind, with what its rows settled about how it
// is written. It is plain data, which a saved model stores. Only Name and Kind
// are needed.
type Field struct {
	Name string
	Kind Kind

	// Exact says that another column's name differed only in case, so that this one must match in case too.
	Exact bool `json:",omitempty"`
	// Missing lists the spellings that the user declared to be blanks.
	Missing []string `json:",omitempty"`

	Separator string `json:",omitempty"` // of the file; "" if it had none
	Decimal   string `json:",omitempty"` // "." or ","; "" if nothing settled it
	Dates     string `json:",omitempty"` // as given to [Dates]; "" if nothing settled it
	Dotted    bool   `json:",omitempty"` // the dates were written like 31.01.2024
	Unit      string `json:",omitempty"` // what stood beside the numbers, such as "$" or "%"
	Binary    bool   `json:",omitempty"` // every number was 0 or 1, so true and false can stand for them

	// Zones lists the clocks that the times may have been on, each as given to [Zone]. Unzoned
	// says that times with no offset are on that clock. With neither, times are read as written.
	Zones   []string `json:",omitempty"`
	Unzoned bool     `json:",omitempty"`

	// Words lists the categories that elsewhere would mean a blank, such as "none".
	Words []string `json:",omitempty"`
	// True and False are the levels of a boolean column, to which other spellings are matched.
	True  string `json:",omitempty"`
	False string `json:",omitempty"`
}

// Field describes the column, so that other tables can be read like it.
func (c *Column) Field() Field {
	f := c.field
	f.Missing = slices.Clone(f.Missing)
	switch f.Kind {
	case Number:
		f.Binary = !slices.ContainsFunc(c.floats, func(v float64) bool { return v != 0 && v != 1 && !math.IsNaN(v) })
	case Time:
		f.Zones, f.Unzoned = c.clocks()
	case Text:
		found := c.categories()
		f.Words, f.True, f.False = slices.Clone(found.words), found.yes, found.no
	}
	return f
}

// Conform returns just the fields' columns, in their order, each read as its
// field's kind whatever this table took it for. A field's form settles only
// what this table leaves ambiguous, and times are put on its clock. The error is a [*MissingColumnError], or a
// [*CellError] for a cell that cannot be read so.
func (t *Table) Conform(fields []Field) (*Table, error) {
	columns := make([]*Column, len(fields))
	for i, f := range fields {
		var err error
		if columns[i], err = t.Find(f); err != nil {
			return nil, err
		}
		if err := f.check(); err != nil {
			return nil, err
		}
	}
	parallel.For(len(fields), func(i int) { columns[i] = columns[i].conform(fields[i]) })
	if err := prepare(columns); err != nil {
		return nil, err
	}
	conformed, err := t.of(columns)
	for i := 0; err == nil && i < len(fields); i++ {
		conformed.notes = union(conformed.notes, columns[i].zoneNotes(&fields[i]))
	}
	return conformed, err
}

func (f Field) check() error {
	if f.Kind != Number && f.Kind != Text && f.Kind != Time {
		return fmt.Errorf("field %s has the unknown kind %d", quote(f.Name), f.Kind)
	}
	for _, name := range f.Zones {
		if _, ok := parse.Zone(name); !ok {
			return fmt.Errorf("field %s has the unknown time zone %s", quote(f.Name), quote(name))
		}
	}
	return nil
}

// prepare finishes reading columns that are sure to be used, and returns the first one's fault.
func prepare(columns []*Column) error {
	faults := make([]error, len(columns))
	parallel.For(len(columns), func(i int) {
		if faults[i] = columns[i].Err(); columns[i].Kind() == Text {
			columns[i].categories()
		}
	})
	return cmp.Or(faults...)
}

// conform reads the column as f, and keeps any faults for Err.
func (c *Column) conform(f Field) *Column {
	p := c.profile
	switch {
	case c.Kind() != f.Kind:
		p.declare(f.Kind)
		p.weigh(c.Name(), &c.cells, union(c.field.Missing, f.Missing), c.style.forms)
		p.narrow(&c.cells)
	case f.Kind == Text, c.assumed, !fitsUnit(c.field.Unit, f.Unit), !c.joined && c.Err() != nil:
	default:
		missing := union(c.field.Missing, f.Missing)
		if len(missing) == len(c.field.Missing) {
			return c.onClock(&f)
		}
		masked := *c
		masked.field.Missing, masked.floats, masked.flaws = missing, slices.Clone(c.floats), slices.Clone(c.flaws)
		masked.blankOut(f.Missing)
		return masked.onClock(&f)
	}
	p.exact = c.field.Exact
	return readColumn(c.Name(), c.cells, c.origin, c.style, p, &f)
}
