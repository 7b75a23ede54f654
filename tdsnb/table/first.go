package table

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/natefinch/atomic"
)

// ChunkRows is the number of rows in each chunk of a scan but the last.
const ChunkRows = 16384

// A Field is a column's name and kind, and the form that its rows settled.
type Field struct {
	Name string
	Kind Kind
}

// A Source gives its rows in chunks, any number of times.
type Source interface {
	Name() string
	Scan(ctx context.Context, fields []Field, visit func(chunk *Table) error) error
}

// An Option says how to read a file.
type Option func(*style)

type style struct{ literal bool }

type categories struct {
	codes  []int32
	levels []string
}

func (g *categories) take(rows []int) *categories {
	return &categories{gather(g.codes, rows), g.levels}
}

func (c *Column) categorise(*Field) *categories {
	g, index := &categories{}, map[string]int32{"": -1}
	for row := range c.Len() {
		key := Fold(c.Text(row))
		if _, ok := index[key]; !ok {
			index[key] = int32(len(g.levels))
			g.levels = append(g.levels, trim(c.Text(row)))
		}
		g.codes = append(g.codes, index[key])
	}
	return g
}

// Field describes the column.
func (c *Column) Field() Field { return c.field }

func typed(name string, cells []string, kind Kind, from *origin) *Column {
	c := Texts(name, cells)
	c.origin, c.field.Kind = from, kind
	for row, cell := range cells {
		value, err := strconv.ParseFloat(cell, 64)
		if kind == Text {
			break
		} else if kind == Time {
			var t time.Time
			for _, layout := range []string{time.DateOnly, time.DateTime, time.RFC3339} {
				if t, err = time.Parse(layout, cell); err == nil {
					break
				}
			}
			value = wallSeconds(t)
		}
		if err != nil {
			if value = math.NaN(); cell != "" && cell != "NA" {
				c.flag(row, notNumber)
			}
		}
		c.floats = append(c.floats, value)
	}
	c.flagInfinities()
	return c
}

func (c *Column) texts() (cells []string) {
	for row := range c.Len() {
		cells = append(cells, c.Text(row))
	}
	return cells
}

// Read reads a file.
func Read(path string, _ ...Option) (*Table, error) {
	if path == "-" {
		return ReadCSV(os.Stdin)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	t, err := ReadCSV(bytes.NewReader(data))
	if err == nil {
		t.name, t.origin.labels[0] = path, path+", line"
	}
	return t, err
}

// ReadCSV reads CSV text.
func ReadCSV(r io.Reader, _ ...Option) (*Table, error) {
	records, err := csv.NewReader(r).ReadAll()
	if err != nil || len(records) == 0 {
		return nil, errors.Join(errors.New("no table"), err)
	}
	from := &origin{labels: []string{"line"}, lines: span(2, len(records)+1)}
	var columns []*Column
	for j, name := range records[0] {
		var cells []string
		for _, record := range records[1:] {
			cells = append(cells, record[j])
		}
		for _, kind := range []Kind{Number, Time, Text} {
			if c := typed(name, cells, kind, from); c.Err() == nil {
				columns = append(columns, c)
				break
			}
		}
	}
	return New(columns...)
}

// Conform returns the fields' columns, read by their kinds.
func (t *Table) Conform(fields []Field) (*Table, error) {
	var columns []*Column
	for _, f := range fields {
		c, err := t.Column(f.Name)
		if err != nil {
			return nil, err
		}
		if c.Kind() != f.Kind {
			c = typed(c.Name(), c.texts(), f.Kind, c.origin)
		}
		if err := c.Err(); err != nil {
			return nil, err
		}
		columns = append(columns, c)
	}
	return t.of(columns)
}

// Concat joins tables' rows.
func Concat(tables ...*Table) (*Table, error) {
	var columns []*Column
	from := joinOrigins(tables)
	for _, first := range tables[0].columns {
		var cells []string
		for _, t := range tables {
			c, err := t.Column(first.Name())
			if err != nil {
				return nil, err
			}
			cells = append(cells, c.texts()...)
		}
		columns = append(columns, typed(first.Name(), cells, first.Kind(), from))
	}
	return New(columns...)
}

// Scan implements [Source].
func (t *Table) Scan(ctx context.Context, fields []Field, visit func(chunk *Table) error) error {
	read, err := t.Conform(fields)
	if err != nil {
		return err
	}
	all, err := t.With(read.columns...)
	for lo := 0; lo < t.rows && err == nil; lo += ChunkRows {
		if err = ctx.Err(); err == nil {
			err = visit(all.Take(span(lo, min(t.rows, lo+ChunkRows))))
		}
	}
	return err
}

// A File is a Source on disk.
type File struct{ *Table }

// Open opens a file.
func Open(path string, options ...Option) (*File, error) {
	t, err := Read(path, options...)
	if err != nil {
		return nil, err
	}
	return &File{t}, nil
}

// Close releases the file.
func (f *File) Close() error { return nil }

// Save writes the table as CSV, atomically.
func (t *Table) Save(path string) error {
	var text bytes.Buffer
	if err := t.WriteCSV(&text); err != nil {
		return err
	}
	return atomic.WriteFile(path, &text)
}
