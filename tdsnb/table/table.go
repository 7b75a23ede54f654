package table

import (
	"errors"
	"fmt"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// A Table is a list of columns of one length, with distinct names. It never
// changes, and is safe for concurrent use.
type Table struct {
	name    string
	rows    int
	columns []*Column
	index   *nameIndex
	files   []string // that it was read from
	origin  *origin
	notes   []string
}

// New returns a table of the given columns.
func New(columns ...*Column) (*Table, error) {
	t := &Table{}
	if len(columns) > 0 && columns[0] != nil {
		t.rows, t.origin = columns[0].Len(), columns[0].origin
	}
	return t.of(slices.Clone(columns))
}

// of returns a table of other columns for t's rows.
func (t *Table) of(columns []*Column) (*Table, error) {
	index := newNameIndex()
	for i, c := range columns {
		if c == nil {
			return nil, fmt.Errorf("column %d is nil", i+1)
		}
		if Fold(c.Name()) == "" {
			return nil, fmt.Errorf("column %d has no name", i+1)
		}
		if first, taken := index.add(c.Name()); taken {
			return nil, fmt.Errorf("columns %d and %d are both named %s; rename one", first+1, i+1, quote(c.Name()))
		}
		if c.Len() != t.rows {
			return nil, fmt.Errorf("column %s has %d rows, but the table has %d", quote(c.Name()), c.Len(), t.rows)
		}
	}
	for i, c := range columns {
		if !c.field.Exact && index.needsCase(c.Name()) {
			columns[i] = c.Renamed(c.Name())
			columns[i].field.Exact = true
		}
	}
	other := *t
	other.columns, other.index = columns, index
	return &other, nil
}

// FromMatrix copies a matrix into a table. Give a name for each column, or
// none for x1, x2 and so on.
func FromMatrix(m mat.Matrix, names ...string) (*Table, error) {
	if m == nil {
		return nil, errors.New("the matrix is nil")
	}
	_, width := m.Dims()
	if len(names) != 0 && len(names) != width {
		return nil, fmt.Errorf("the matrix has %d columns, but %d names were given", width, len(names))
	}
	columns := make([]*Column, width)
	for j := range columns {
		name := fmt.Sprintf("x%d", j+1)
		if len(names) > 0 {
			name = names[j]
		}
		columns[j] = ownNumbers(name, mat.Col(nil, j, m))
	}
	return New(columns...)
}

// Len returns the number of rows.
func (t *Table) Len() int { return t.rows }

// Name returns the file, folder or pattern that the table was read from, or "".
func (t *Table) Name() string { return t.name }

// Files returns the files that the table was read from.
func (t *Table) Files() []string { return slices.Clone(t.files) }

// Notes says, in sentences, what reading left out or renamed: a title, a row of
// totals, repeated names. In a scan, the last chunk has them all.
func (t *Table) Notes() []string { return slices.Clone(t.notes) }

// Names returns the columns' names, in order.
func (t *Table) Names() []string {
	names := make([]string, len(t.columns))
	for i, c := range t.columns {
		names[i] = c.Name()
	}
	return names
}

// Columns returns the columns, in order.
func (t *Table) Columns() []*Column { return slices.Clone(t.columns) }

// Where says where a row came from, such as "train.csv, line 12", or "row 11"
// for a table made in Go. It is unchanged by taking, filtering and sampling.
func (t *Table) Where(row int) string { return t.origin.where(row) }

// Column finds a column by its name or, failing that, the only one with the same
// [Fold]. The error is a [*MissingColumnError].
func (t *Table) Column(name string) (*Column, error) { return t.Find(Field{Name: name}) }

// Find is [Table.Column] for a field, whose name may have to match in case too.
func (t *Table) Find(f Field) (*Column, error) {
	if i, ok := t.index.find(f.Name, f.Exact); ok {
		return t.columns[i], nil
	}
	return nil, missingColumn(t.name, f.Name, t.Names(), t.Notes())
}

// Select returns the named columns, in the order given.
func (t *Table) Select(names ...string) (*Table, error) {
	columns := make([]*Column, len(names))
	for i, name := range names {
		var err error
		if columns[i], err = t.Column(name); err != nil {
			return nil, err
		}
	}
	return t.of(columns)
}

// Drop returns all columns but the named ones.
func (t *Table) Drop(names ...string) (*Table, error) {
	dropped := map[*Column]bool{}
	for _, name := range names {
		c, err := t.Column(name)
		if err != nil {
			return nil, err
		}
		dropped[c] = true
	}
	return t.of(slices.DeleteFunc(t.Columns(), func(c *Column) bool { return dropped[c] }))
}

// With returns the table with more columns. Each replaces the column of its
// name, or else goes at the end.
func (t *Table) With(columns ...*Column) (*Table, error) {
	all := t.Columns()
	for _, c := range columns {
		if c == nil {
			return nil, errors.New("a column is nil")
		}
		if i, ok := t.index.find(c.Name(), c.field.Exact); ok {
			all[i] = c
		} else {
			all = append(all, c)
		}
	}
	return t.of(all)
}
