package model

import (
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/table"
)

// tag gives each row of a chunk what it has besides its inputs.
func (m *Model) tag(chunk *table.Table, after int) ([]sample.Tag, error) {
	given, err := m.Given(chunk)
	if err != nil {
		return nil, err
	}
	var sites []uint64
	var times []float64
	if s := m.Reference.Sites; s != nil {
		if column := optional(chunk, s.Field); column != nil {
			sites = SitesOf(column)
		}
	}
	if c := m.Reference.Clock; c != nil {
		if column := optional(chunk, c.Field); column != nil {
			times = column.Floats()
		}
	}
	tags := make([]sample.Tag, chunk.Len())
	for i := range tags {
		tag := &tags[i]
		if tag.Position = after + i; given != nil {
			tag.Given = given[i]
		}
		if sites != nil {
			tag.Site = sites[i]
		}
		if times != nil && !math.IsNaN(times[i]) {
			tag.Time, tag.Timed = times[i], true
		}
	}
	return tags, nil
}

// optional returns a column that a batch need not have. Without it, or if it cannot be read
// as it was in training, the rows do not say where they are from, which is the safe side.
func optional(chunk *table.Table, field table.Field) *table.Column {
	conformed, err := chunk.Conform([]table.Field{field})
	if field.Name == "" || err != nil || conformed.Columns()[0].Err() != nil {
		return nil
	}
	return conformed.Columns()[0]
}

// SitesOf returns each row's site, or 0 for a blank.
func SitesOf(column *table.Column) []uint64 {
	sites := make([]uint64, column.Len())
	codes, levels := column.Codes()
	ids := dense.Map(levels, holdout.SiteID)
	for row := range sites {
		if !column.Blank(row) {
			sites[row] = ids[codes[row]]
		}
	}
	return sites
}

// Untested says why an encoded row cannot be tested, or returns "".
func (m *Model) Untested(rows sample.Rows, row int) string {
	switch {
	case math.IsNaN(rows.Tags[row].Given):
		return "it has no prediction"
	case m.Encoder.Empty(rows.X.RawRowView(row)):
		return "every input is blank"
	}
	return ""
}

// Testable returns the places of the rows that can be tested.
func (m *Model) Testable(rows sample.Rows) []int {
	return dense.Where(rows.Len(), func(row int) bool { return m.Untested(rows, row) == "" })
}
