package pass

import (
	"context"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/audit"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A piece is the rows of one key in one chunk, encoded.
type piece struct {
	key, spelling string
	rows          sample.Rows // that can be tested
	untested      int
	labels        []float64 // nil for none
	notes         []string
}

// pieces shows each piece of a source to visit, as often as it is called.
type pieces func(visit func(piece) error) error

// Read makes a pass over one source, and returns a tally for each key that it has rows
// of. Rows of keys that have no request are passed over. With nil requests it is the
// first pass, over every key.
func (t *Test) Read(ctx context.Context, source table.Source, d Division, requests map[string]Request) (map[string]*Tally, error) {
	return t.count(t.pieces(ctx, source, d, func(key string) bool { _, wanted := requests[key]; return wanted || requests == nil }), d, requests)
}

func (t *Test) pieces(ctx context.Context, source table.Source, d Division, wanted func(key string) bool) pieces {
	return func(visit func(piece) error) error {
		return d.Scan(ctx, t.Model, source, func(chunk *table.Table, after int, groups []Group) error {
			if !slices.ContainsFunc(groups, func(g Group) bool { return wanted(g.Key) }) {
				return nil
			}
			rows, err := t.Model.Encode(chunk, after)
			var labels []float64
			if err == nil && !t.Settings.NoLabels {
				labels, err = t.Model.LabelsIn(chunk, t.Settings.Metric)
			}
			for _, g := range groups {
				if err != nil || !wanted(g.Key) {
					continue
				}
				kept := slices.DeleteFunc(slices.Clone(g.Rows), func(row int) bool { return t.Model.Untested(rows, row) != "" })
				p := piece{g.Key, g.Spelling, rows, len(g.Rows) - len(kept), labels, chunk.Notes()}
				if len(kept) < rows.Len() {
					if p.rows = rows.Take(kept); labels != nil {
						p.labels = dense.Pick(labels, kept)
					}
				}
				err = visit(p)
			}
			return err
		})
	}
}

func (t *Test) count(all pieces, d Division, requests map[string]Request) (map[string]*Tally, error) {
	counters := map[string]*counter{}
	var notes []string
	err := all(func(p piece) (err error) {
		request, wanted := requests[p.key]
		if notes = p.notes; !wanted && requests != nil {
			return nil
		}
		c := counters[p.key]
		if c == nil {
			if c, err = t.newCounter(request); err != nil {
				return err
			}
			counters[p.key], c.tally.Spelling = c, p.spelling
		}
		if c.tally.Spelling = min(c.tally.Spelling, p.spelling); request.Landmarks == nil {
			t.addLabels(&c.tally.Labelled, p)
		}
		c.tally.Rows, c.tally.Untested = c.tally.Rows+p.rows.Len()+p.untested, c.tally.Untested+p.untested
		c.add(p.rows)
		return d.CheckKeys(len(counters))
	})
	if err != nil {
		return nil, err
	}
	tallies := make(map[string]*Tally, len(counters))
	for key, c := range counters {
		c.tally.Notes = notes
		tallies[key] = c.finish()
	}
	return tallies, nil
}

func (t *Test) addLabels(sum *audit.Labelled, p piece) {
	if known := dense.Where(len(p.labels), func(i int) bool { return !math.IsNaN(p.labels[i]) }); len(known) > 0 {
		for k, row := range t.Measure().Rows(p.rows.Take(known)) {
			label := p.labels[known[k]]
			sum.Add(audit.Row{Label: label, Prediction: row.Prediction, Loss: t.Settings.Metric.Loss(label, row.Prediction), Expected: row.Expected()})
		}
	}
}
