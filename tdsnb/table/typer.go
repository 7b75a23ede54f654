package table

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// mostNotes keeps a folder of many files, each with its title, from filling a page.
const mostNotes = 20

// A typer turns a source's pieces into tables, and remembers what they settled.
type typer struct {
	name     string
	files    []string
	rows     *rowReader
	style    style
	profiles []profile
	trained  []*Field // by column; nil for one that is in no field
	totals   totals   // of the current file
	notes    []string
}

func newTyper(name string, inputs []input, s *settings, fields []Field) (*typer, error) {
	rows, err := openRows(inputs, s)
	if err != nil {
		return nil, err
	}
	y := &typer{
		name: name, files: pathsOf(inputs), rows: rows, profiles: make([]profile, len(rows.names)), trained: make([]*Field, len(rows.names)),
		style: style{settings: s, separator: rows.lead.Separator, marksBlanks: rows.lead.MarksBlanks},
	}
	for i, name := range rows.names {
		y.profiles[i] = profile{exact: rows.index.needsCase(name), zone: rows.lead.Zones[i]}
	}
	if err := y.declare(fields); err != nil {
		rows.close()
		return nil, err
	}
	return y, nil
}

// declare gives columns the kinds that the options and the fields name.
func (y *typer) declare(fields []Field) error {
	declare := func(f Field, trained *Field) error {
		i, ok := y.rows.index.find(f.Name, f.Exact)
		if !ok {
			return missingColumn(y.name, f.Name, y.rows.names, y.rows.lead.Notes)
		}
		y.profiles[i].declare(f.Kind)
		y.trained[i] = trained
		return nil
	}
	for _, name := range y.style.categories {
		if err := declare(Field{Name: name, Kind: Text}, nil); err != nil {
			return fmt.Errorf("table.Categories (--categories): %w", err)
		}
	}
	for _, f := range fields {
		if err := cmp.Or(f.check(), declare(f, &f)); err != nil {
			return err
		}
	}
	return nil
}

// weigh lets a chunk have its say in the kinds.
func (y *typer) weigh(c chunk) {
	parallel.For(len(c.columns), func(i int) {
		missing := y.style.missing
		if y.trained[i] != nil {
			missing = union(missing, y.trained[i].Missing)
		}
		y.profiles[i].weigh(y.rows.names[i], &c.columns[i], missing, y.style.forms)
	})
}

// narrow settles the kinds as they stand, and lets a chunk have its say in the forms.
func (y *typer) narrow(c chunk) {
	parallel.For(len(c.columns), func(i int) {
		y.profiles[i].settle()
		y.profiles[i].narrow(&c.columns[i])
	})
	y.style.rows += len(c.lines)
	y.style.learn(y.profiles)
}

// data types a piece that has had its say, and leaves out its totals.
func (y *typer) data(p piece) (*Table, error) {
	t := y.table(p)
	if p.first {
		y.totals = totals{}
	}
	unit := y.rows.lead.Unit
	summaries, err := y.totals.find(t, p.first, p.last)
	if err != nil {
		return nil, err
	}
	if len(summaries) > 0 {
		p.notes = append(p.notes, totalsNote(unit, gather(p.lines, summaries)))
		if p.chunk = p.without(summaries); p.last && y.rows.lead.Edited {
			p.chunk = p.slice(0, p.endOfData(len(p.lines), p.own))
		}
		if p.first && p.last && len(y.rows.inputs) == 1 && len(p.lines) <= ChunkRows {
			y.reconsider(p.chunk)
		}
		t = y.table(p)
	}
	for _, note := range p.notes {
		if len(y.rows.inputs) > 1 {
			note = p.file + ": " + note
		}
		if len(y.notes) < mostNotes || len(y.rows.inputs) == 1 {
			y.notes = append(y.notes, note)
		} else if len(y.notes) == mostNotes {
			y.notes = append(y.notes, "The notes on further files are not listed.")
		}
	}
	var used []*Column
	for i, f := range y.trained {
		if f != nil {
			used, y.notes = append(used, t.columns[i]), union(y.notes, t.columns[i].zoneNotes(f))
		}
	}
	t.notes = slices.Clip(y.notes)
	return t, prepare(used)
}

// reconsider starts again from some rows, since among few a row of totals can sway a kind or a form.
func (y *typer) reconsider(c chunk) {
	y.style.shown = 0
	for i, p := range y.profiles {
		if y.profiles[i] = (profile{exact: p.exact, zone: p.zone}); p.declared {
			y.profiles[i].declare(p.kind)
		}
	}
	y.weigh(c)
	y.narrow(c)
}

func (y *typer) table(p piece) *Table {
	label := y.rows.lead.Unit
	if p.file != "" {
		label = p.file + ", " + label
	}
	t := &Table{
		name: y.name, files: y.files, rows: len(p.lines), columns: make([]*Column, len(p.columns)), index: y.rows.index,
		origin: &origin{labels: []string{label}, lines: p.lines},
	}
	style := y.style // a copy, since later chunks add to it
	parallel.For(len(p.columns), func(i int) {
		profile := &y.profiles[i]
		t.columns[i] = readColumn(y.rows.names[i], p.columns[i], t.origin, &style, *profile, y.trained[i])
		if profile.doubtful != 0 && !profile.forms.Single() && y.rows.more() {
			// Rows have now been read in this form, so later ones that disagree must be reported.
			profile.forms, profile.borrowed = style.settle(*profile, y.trained[i]), true
		}
	})
	return t
}
