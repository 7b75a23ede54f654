package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table/internal/parse"
	"github.com/tds-learning/tds/tdsnb/table/internal/raw"
)

// A chunk is some rows of a file, before they are typed.
type chunk struct {
	columns []raw.Cells
	lines   []int
}

func (c *chunk) append(block raw.Block) {
	for i, part := range block.Columns {
		c.columns[i].Append(part)
	}
	c.lines = append(c.lines, block.Lines...)
}

func (c *chunk) slice(lo, hi int) chunk {
	part := chunk{make([]raw.Cells, len(c.columns)), c.lines[lo:hi:hi]}
	for i := range c.columns {
		part.columns[i] = c.columns[i].Slice(lo, hi)
	}
	return part
}

// A rowReader cuts a file of any format into chunks. Read takes one chunk of
// all the rows, and a scan takes many.
type rowReader struct {
	name           string
	names          []string
	stream         *raw.Stream
	pending        chunk
	started, ended bool
}

func openRows(name string, r io.Reader, s *settings) (*rowReader, error) {
	rows := &rowReader{name: name}
	var err error
	if rows.stream, err = openStream(r, s); err != nil {
		return nil, rows.locate(err)
	}
	if slices.ContainsFunc(rows.stream.Names, func(name string) bool { return len(name) > raw.MaxCellBytes }) {
		rows.close()
		return nil, rows.locate(raw.ErrCell)
	}
	rows.nameColumns()
	rows.pending.columns = make([]raw.Cells, len(rows.names))
	return rows, nil
}

// nameColumns makes the header's names distinct. Every column of a repeated
// name is numbered, so that asking for that name cannot pick the wrong one.
func (r *rowReader) nameColumns() {
	uses := map[string]int{}
	for i, name := range r.stream.Names {
		if name = unguard(parse.Trim(name)); Fold(name) == "" {
			name = fmt.Sprintf("column %d", i+1)
		}
		r.names = append(r.names, name)
		uses[Fold(name)]++
	}
	numbers := map[string]int{}
	for i, name := range r.names {
		key := Fold(name)
		if uses[key] == 1 {
			continue
		}
		if numbers[key] == 0 {
			r.stream.Notes = append(r.stream.Notes, fmt.Sprintf("%d columns are named %s; they were numbered in order.", uses[key], quote(name)))
		}
		for uses[Fold(r.names[i])] > 0 {
			numbers[key]++
			r.names[i] = fmt.Sprintf("%s (%d)", name, numbers[key])
		}
	}
}

func (r *rowReader) close() {
	if r.stream.Close != nil {
		r.stream.Close()
	}
}

// locate puts the file's name before an error.
func (r *rowReader) locate(err error) error {
	if r.name == "" {
		return err
	}
	if _, hasLine := errors.AsType[*raw.LineError](err); hasLine {
		return fmt.Errorf("%s, %w", r.name, err)
	}
	return fmt.Errorf("%s: %w", r.name, err)
}

// next returns n rows, or fewer at the end of the file.
func (r *rowReader) next(ctx context.Context, n int) (chunk, error) {
	// Reading ahead keeps a footer from going out before it is known to be one.
	for !r.ended && len(r.pending.lines) <= n+footerWindow {
		if err := ctx.Err(); err != nil {
			return chunk{}, err
		}
		block, err := r.stream.Next()
		if r.ended = errors.Is(err, raw.ErrEnd); r.ended {
			r.dropFooter()
		} else if err != nil {
			return chunk{}, r.locate(err)
		}
		r.pending.append(block)
	}
	if !r.started {
		r.started = true
		r.dropUnits()
	}
	all := len(r.pending.lines)
	taken := r.pending.slice(0, min(n, all))
	r.pending = r.pending.slice(min(n, all), all)
	return taken, nil
}

func (r *rowReader) dropUnits() {
	if r.stream.Edited && r.pending.startsWithUnits() {
		r.stream.Notes = append(r.stream.Notes, fmt.Sprintf("The units on %s %d were left out.", r.stream.Unit, r.pending.lines[0]))
		r.pending = r.pending.slice(1, len(r.pending.lines))
	}
}

func (r *rowReader) dropFooter() {
	if !r.stream.Edited {
		return
	}
	if end := r.pending.footer(); end < len(r.pending.lines) {
		r.stream.Notes = append(r.stream.Notes, raw.FooterNote(r.stream.Unit, r.pending.lines[end]))
		r.pending = r.pending.slice(0, end)
	}
}

// A typer turns a file's chunks into tables, and remembers what they settled.
type typer struct {
	rows     *rowReader
	style    style
	profiles []profile
	trained  []*Field // by column; nil for one that is in no field
	index    map[string]int
}

func newTyper(rows *rowReader, s *settings, fields []Field) (*typer, error) {
	n := len(rows.names)
	y := &typer{rows, style{settings: s, separator: rows.stream.Separator}, make([]profile, n), make([]*Field, n), map[string]int{}}
	for i, name := range rows.names {
		y.index[Fold(name)] = i
	}
	declare := func(name string, kind Kind, trained *Field) error {
		i, ok := y.index[Fold(name)]
		if !ok {
			return missingColumn(rows.name, name, rows.names, rows.stream.Notes)
		}
		y.profiles[i], y.trained[i] = declared(kind), trained
		return nil
	}
	for _, name := range s.categories {
		if err := declare(name, Text, nil); err != nil {
			return nil, fmt.Errorf("table.Categories (--categories): %w", err)
		}
	}
	for _, f := range fields {
		if err := cmp.Or(f.check(), declare(f.Name, f.Kind, &f)); err != nil {
			return nil, err
		}
	}
	return y, nil
}

func (y *typer) observe(c chunk) {
	parallel.For(len(c.columns), func(i int) { y.profiles[i].observe(y.rows.names[i], &c.columns[i], y.style.missing) })
	y.style.learn(y.profiles)
}

// table types a chunk that has been observed.
func (y *typer) table(c chunk) (*Table, error) {
	label := y.rows.stream.Unit
	if y.rows.name != "" {
		label = y.rows.name + ", " + label
	}
	t := &Table{
		name: y.rows.name, rows: len(c.lines), columns: make([]*Column, len(c.columns)), index: y.index,
		origin: &origin{labels: []string{label}, lines: c.lines}, notes: slices.Clone(y.rows.stream.Notes),
	}
	style := y.style // a copy, since later chunks add to it
	parallel.For(len(c.columns), func(i int) {
		p := &y.profiles[i]
		t.columns[i] = readColumn(y.rows.names[i], c.columns[i], t.origin, &style, *p, y.trained[i])
		if p.doubtful != 0 && !p.forms.Single() {
			// Rows have now been read in this form, so later ones that disagree must be reported.
			p.forms, p.borrowed = style.settle(*p, y.trained[i]), true
		}
	})
	var used []*Column
	for i, f := range y.trained {
		if f != nil {
			used = append(used, t.columns[i])
		}
	}
	if err := prepare(used); err != nil {
		return nil, err
	}
	return t, nil
}
