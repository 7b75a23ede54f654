package table

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/tds-learning/tds/tdsnb/internal/parallel"
)

// Concat returns the rows of several tables, one table after another. They must
// have the same columns, in any order. A column keeps the kind that it has in
// the first table where it is not wholly blank, and the other tables are read
// by that.
func Concat(tables ...*Table) (*Table, error) {
	if len(tables) == 0 || slices.Contains(tables, nil) {
		return nil, errors.New("joining needs at least one table, and none that is nil")
	}
	first := tables[0]
	joined := &Table{name: first.name, files: first.files, origin: joinOrigins(tables)}
	pieces := make([][]*Column, len(first.columns))
	for n, t := range tables {
		ordered, err := t.Select(first.Names()...)
		if err == nil {
			_, err = first.Select(t.Names()...)
		}
		if err != nil {
			return nil, fmt.Errorf("tables 1 and %d have different columns: %w", n+1, err)
		}
		for i, c := range ordered.columns {
			pieces[i] = append(pieces[i], c)
		}
		joined.rows, joined.notes = joined.rows+t.rows, union(joined.notes, t.notes)
		if t.index != first.index { // which the chunks of one source share, like its files
			joined.files = union(joined.files, t.files)
		}
		if t.name != first.name {
			joined.name = ""
		}
	}
	columns := make([]*Column, len(pieces))
	parallel.For(len(pieces), func(i int) { columns[i] = join(pieces[i], joined.origin) })
	return joined.of(columns)
}

func (c *Column) hasValues() bool {
	return c.Kind() == Text && c.Len() > 0 || c.Err() != nil || slices.ContainsFunc(c.floats, func(v float64) bool { return !math.IsNaN(v) })
}

// join puts columns end to end. Each keeps the reading that its own file gave it.
func join(pieces []*Column, from *origin) *Column {
	lead := pieces[max(0, slices.IndexFunc(pieces, (*Column).hasValues))]
	// The chunks of one scan were read alike, and the latest knows most about the file.
	alike := func(piece *Column) bool {
		return piece.style.settings == lead.style.settings && !piece.style.literal && piece.Kind() == lead.Kind() && piece.field.Unit == lead.field.Unit
	}
	if !slices.ContainsFunc(pieces, func(piece *Column) bool { return !alike(piece) }) {
		lead = slices.MaxFunc(pieces, func(a, b *Column) int { return a.style.rows - b.style.rows })
	}
	field := sync.OnceValue(lead.Field)
	c := &Column{field: lead.field, zone: lead.zone, origin: from, style: lead.style, profile: lead.profile, joined: true}
	c.field.Name = pieces[0].Name()
	oneFile := true
	for i, piece := range pieces {
		oneFile = oneFile && piece.style.settings == lead.style.settings && (piece.inferred || !piece.hasValues())
		if lead.Kind() != Text && piece != lead && !alike(piece) || piece.Kind() != lead.Kind() {
			pieces[i] = piece.conform(field())
		}
		c.cells.Append(piece.cells.Parts...)
	}
	switch {
	case lead.Kind() != Text:
		c.floats = make([]float64, 0, c.Len())
		for _, piece := range pieces {
			for row, f := range piece.flaws {
				c.flag(len(c.floats)+row, f)
			}
			if piece.offsets != nil {
				if c.offsets == nil {
					c.offsets = slices.Repeat([]int32{unstated}, c.Len())
				}
				copy(c.offsets[len(c.floats):], piece.offsets)
			}
			c.floats = append(c.floats, piece.floats...)
		}
	case oneFile:
		c.readText(nil) // so that NA means one thing in all the chunks of a scan
	default:
		c.categories = sync.OnceValue(func() *categories {
			parts := make([]*categories, len(pieces))
			for i, piece := range pieces {
				parts[i] = piece.categories()
			}
			all := merge(parts...)
			all.yes, all.no = all.booleans()
			return all.relabel(all.oneSpelling)
		})
	}
	return c
}
