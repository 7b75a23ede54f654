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
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

func init() { raw.OpenParquet = open }

const (
	blockRows = 4096

	// maxPartBytes keeps one column of one block within what a raw.Part can index.
	maxPartBytes = 1 << 30
	// cellsPerByte of raw.ExpansionLimit allows for indicators, which pack to a fraction of a bit.
	cellsPerByte = 4
)

type reader struct {
	file    *file.Reader
	group   int   // the next to be started
	left    int64 // rows of the current group
	row     int   // rows so far
	columns []*column
	room    atomic.Int64 // bytes of text that may still be read
}

type column struct {
	name    string
	index   int // among the file's leaves
	read    batchReader
	chunk   file.ColumnChunkReader
	builder raw.Builder
}

// recovered turns the panic with which the library meets some files into an error.
func recovered(err *error) {
	if cause := recover(); cause != nil {
		*err = unreadable(fmt.Errorf("%v", cause))
	}
}

// unreadable does not call the file damaged unless that is all it can be.
func unreadable(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "crypt"):
		return errors.New("the Parquet file is encrypted, and cannot be read; export it without encryption")
	case strings.Contains(text, "magic bytes"), strings.Contains(text, "too small"):
		return fmt.Errorf("the Parquet file is damaged or cut short (%w); copy or export it again", err)
	}
	return fmt.Errorf("the Parquet library cannot read this file (%w); if other programs can, it is not damaged: export it again with their default settings", err)
}

func open(source *io.SectionReader, _ raw.Settings) (_ *raw.Stream, err error) {
	defer recovered(&err)
	properties := parquet.NewReaderProperties(memory.DefaultAllocator)
	properties.BufferedStreamEnabled = true // or each column of a row group is loaded whole
	properties.MaxCompressedPageSize = source.Size()
	properties.MaxUncompressedPageSize = min(maxPartBytes, raw.ExpansionLimit(source.Size()))
	r := &reader{}
	if r.file, err = file.NewParquetReader(source, file.WithReadProps(properties)); err != nil {
		return nil, unreadable(err)
	}
	stream := &raw.Stream{Unit: "row", MarksBlanks: true, Zones: map[int]*time.Location{}, Next: r.next, Close: r.close}
	footer := r.file.MetaData()
	origins, err := readOrigins(footer.KeyValueMetadata())
	if err != nil {
		return nil, unreadable(err)
	}
	for i, leaf := range footer.Schema.Columns() {
		if leaf.MaxRepetitionLevel() > 0 {
			if note := fmt.Sprintf("Column %q holds lists or maps, and was left out.", leaf.ColumnPath()[0]); !slices.Contains(stream.Notes, note) {
				stream.Notes = append(stream.Notes, note)
			}
			continue
		}
		from := origins[leaf.Path()]
		read, err := newBatchReader(leaf, from)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", leaf.Path(), err)
		}
		stream.Zones[len(r.columns)] = from.zone
		r.columns, stream.Names = append(r.columns, &column{name: leaf.Path(), index: i, read: read}), append(stream.Names, leaf.Path())
	}

	r.room.Store(raw.TextLimit(source.Size()))
	switch {
	case len(r.columns) == 0:
		return nil, errors.New("the Parquet file has no column of single values")
	case len(r.columns) > raw.MaxColumns:
		return nil, raw.ErrColumns
	}
	mostCells := cellsPerByte * raw.ExpansionLimit(source.Size())
	rowsLeft := mostCells / int64(len(r.columns))
	for _, group := range footer.RowGroups {
		if group.NumRows < 0 {
			return nil, unreadable(errors.New("a row group has fewer than no rows"))
		}
		if group.NumRows > rowsLeft {
			return nil, fmt.Errorf("the file has more cells than the limit of %d for one of its size; save it in several files, or as CSV", mostCells)
		}
		rowsLeft -= group.NumRows
	}
	return stream, nil
}

func (r *reader) next() (_ raw.Block, err error) {
	defer recovered(&err)
	for ; r.left == 0; r.group++ {
		if r.close(); r.group == r.file.NumRowGroups() {
			return raw.Block{}, raw.ErrEnd
		}
		group := r.file.RowGroup(r.group)
		r.left = group.NumRows()
		for i := 0; i < len(r.columns) && r.left > 0; i++ {
			if r.columns[i].chunk, err = group.Column(r.columns[i].index); err != nil {
				return raw.Block{}, unreadable(err)
			}
		}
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
	for done := 0; done < rows; {
		before := c.builder.Bytes()
		n, err := c.read(c.chunk, &c.builder, rows-done)
		switch done += n; {
		case errors.Is(err, raw.ErrCell):
			return raw.Part{}, &raw.LineError{Unit: "row", Line: r.row + done + 1, Err: fmt.Errorf("column %q: %w", c.name, err)}
		case err != nil || n == 0:
			return raw.Part{}, unreadable(fmt.Errorf("column %q: %w", c.name, cmp.Or(err, c.chunk.Err(), io.ErrUnexpectedEOF)))
		}
		if size := c.builder.Bytes(); size > maxPartBytes || c.chunk.Type() >= parquet.Types.ByteArray && r.room.Add(int64(before-size)) < 0 {
			return raw.Part{}, raw.ErrExpansion
		}
	}
	return c.builder.Finish(), nil
}

func (r *reader) close() {
	for _, c := range r.columns {
		if c.chunk != nil {
			_ = c.chunk.Close() // it only returns buffers to a pool
			c.chunk = nil
		}
	}
}
