// Package parquet adds Parquet files to those that package table reads. Import
// it for that effect:
//
//	import _ "github.com/tds-learning/tds/tdsnb/table/parquet"
//
// A struct's fields become columns named like "address.city". Lists and maps are
// left out, with a note.
package parquet

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync/atomic"

	"github.com/parquet-go/parquet-go"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

func init() { raw.OpenParquet = open }

const (
	blockRows = 4096

	// maxPartBytes keeps one column of one block within what a raw.Part can index.
	maxPartBytes = 1 << 30
)

type reader struct {
	groups  []parquet.RowGroup // still to be started
	left    int64              // rows of the current group
	row     int                // rows so far
	columns []*column
	room    atomic.Int64 // bytes of text that may still be read
}

type column struct {
	name    string
	index   int // among the file's leaves
	add     converter
	values  parquet.ColumnChunkValueReader
	builder raw.Builder
}

// recovered turns the panic with which the library meets some damaged files into an error.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = damaged(fmt.Errorf("%v", cause))
	}
}

func damaged(err error) error {
	return fmt.Errorf("the Parquet file is damaged, cut short or encrypted (%w); copy or export it again", err)
}

func open(source *io.SectionReader, _ raw.Settings) (_ *raw.Stream, err error) {
	defer recovered(&err)
	file, err := parquet.OpenFile(source, source.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, damaged(err)
	}
	r := &reader{groups: file.RowGroups()}
	stream := &raw.Stream{Unit: "row", Next: r.next, Close: r.close}
	types := newTypes(file)
	var walk func(parent *parquet.Column)
	walk = func(parent *parquet.Column) {
		for _, c := range parent.Columns() {
			switch name := strings.Join(c.Path(), "."); {
			case c.MaxRepetitionLevel() > 0:
				stream.Notes = append(stream.Notes, fmt.Sprintf("Column %q holds lists or maps, and was left out.", c.Path()[0]))
			case c.Leaf():
				r.columns = append(r.columns, &column{name: name, index: c.Index(), add: types.converter(c)})
				stream.Names = append(stream.Names, name)
			default:
				walk(c)
			}
		}
	}
	walk(file.Root())

	r.room.Store(raw.TextLimit(source.Size()))
	switch {
	case len(r.columns) == 0:
		return nil, errors.New("the Parquet file has no column of single values")
	case len(r.columns) > raw.MaxColumns:
		return nil, raw.ErrColumns
	}
	rowsLeft := raw.ExpansionLimit(source.Size()) / int64(len(r.columns)) // a cell counts as one byte
	for _, group := range r.groups {
		if group.NumRows() < 0 || group.NumRows() > rowsLeft {
			return nil, raw.ErrExpansion
		}
		rowsLeft -= group.NumRows()
	}
	return stream, nil
}

func (r *reader) next() (_ raw.Block, err error) {
	defer recovered(&err)
	for r.left == 0 {
		if r.close(); len(r.groups) == 0 {
			return raw.Block{}, raw.ErrEnd
		}
		chunks := r.groups[0].ColumnChunks()
		for _, c := range r.columns {
			c.values = parquet.NewColumnChunkValueReader(chunks[c.index])
		}
		r.left, r.groups = r.groups[0].NumRows(), r.groups[1:]
	}
	rows := int(min(r.left, blockRows))
	block := raw.Block{Columns: make([]raw.Part, len(r.columns)), Lines: make([]int, rows)}
	faults := make([]error, len(r.columns))
	parallel.For(len(r.columns), func(i int) { block.Columns[i], faults[i] = r.read(r.columns[i], rows) })
	for i := range block.Lines {
		block.Lines[i] = r.row + i + 1
	}
	r.left, r.row = r.left-int64(rows), r.row+rows
	return block, cmp.Or(faults...)
}

func (r *reader) read(c *column, rows int) (_ raw.Part, err error) {
	defer recovered(&err)
	var values [256]parquet.Value
	for done := 0; done < rows; {
		n, err := c.values.ReadValues(values[:min(len(values), rows-done)])
		if err != nil && !errors.Is(err, io.EOF) || n == 0 {
			return raw.Part{}, damaged(fmt.Errorf("column %q: %w", c.name, cmp.Or(err, io.ErrNoProgress)))
		}
		before := c.builder.Bytes()
		for _, value := range values[:n] {
			switch done++; {
			case value.IsNull():
				c.builder.Add("")
			case value.Kind() >= parquet.ByteArray && len(value.ByteArray()) > raw.MaxCellBytes:
				return raw.Part{}, &raw.LineError{Unit: "row", Line: r.row + done, Err: fmt.Errorf("column %q: %w", c.name, raw.ErrCell)}
			default:
				c.add(&c.builder, value)
			}
		}
		if size := c.builder.Bytes(); r.room.Add(int64(before-size)) < 0 || size > maxPartBytes {
			return raw.Part{}, raw.ErrExpansion
		}
	}
	return c.builder.Finish(), nil
}

func (r *reader) close() {
	for _, c := range r.columns {
		if c.values != nil {
			_ = c.values.Close() // it only returns buffers to a pool
			c.values = nil
		}
	}
}
