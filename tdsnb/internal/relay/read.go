package relay

import (
	"context"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Pass says what to find out about which rows.
type Pass struct {
	// Column holds each row's key. If it is "", so is every key.
	Column string
	// Requests are by key, and rows of other keys are passed over. They are nil for
	// the first pass, which samples every key.
	Requests map[string]Request
}

// Read makes a pass over one file, and returns a tally for each key that it has
// rows of. Keys are as from [table.Fold]. Notes start with the source's name.
func (t *Test) Read(ctx context.Context, source table.Source, pass Pass) (map[string]*Tally, error) {
	r := &reading{Pass: pass, test: t, byKey: map[string]*counter{}}
	if err := t.Scan(ctx, source, r.addChunk); err != nil {
		return nil, err
	}
	var notes []string
	for _, note := range r.notes {
		notes = append(notes, source.Name()+": "+note)
	}
	tallies := map[string]*Tally{}
	for key, c := range r.byKey {
		if err := c.flush(); err != nil {
			return nil, err
		}
		c.tally.addNotes(notes)
		tallies[key] = c.tally
	}
	return tallies, nil
}

type reading struct {
	Pass
	test  *Test
	byKey map[string]*counter
	notes []string
}

func (r *reading) addChunk(chunk *table.Table, rows certify.Rows) error {
	spell, err := spellings(chunk, r.Column)
	if err != nil {
		return err
	}
	counters, bySpelling := make([]*counter, rows.Len()), map[string]*counter{}
	for row := range counters {
		spelling := spell(row)
		c, seen := bySpelling[spelling]
		if !seen {
			if c, err = r.counterOf(strings.Clone(spelling)); err != nil { // the copy lets go of the chunk
				return err
			}
			bySpelling[spelling] = c
		}
		if counters[row] = c; c != nil {
			if err := c.add(rows, row); err != nil {
				return err
			}
		}
	}
	if r.Requests != nil {
		return nil
	}
	r.notes = chunk.Notes()
	return r.test.EachError(chunk, rows, func(row int, residual float64) { counters[row].tally.Labelled.Add(residual) })
}

// counterOf returns nil for a key that has no part in this pass.
func (r *reading) counterOf(spelling string) (c *counter, err error) {
	key := table.Fold(spelling)
	if c = r.byKey[key]; c != nil {
		c.tally.Spelling = min(c.tally.Spelling, spelling)
		return c, nil
	}
	request, wanted := r.Requests[key]
	if r.Requests == nil {
		request.Seed = r.test.Settings.Seed
	} else if !wanted {
		return nil, nil
	}
	c = &counter{reference: r.test.Reference, cut: request.Cut, tally: &Tally{Spelling: spelling}}
	if request.Landmarks == nil {
		c.tally.Sample = &certify.Sample{Seed: request.Seed}
	} else {
		if c.lens, err = c.reference.NewLens(request.Landmarks, r.test.Settings.Kernel); err != nil {
			return nil, err
		}
		c.tally.Summary = c.lens.NewSummary()
	}
	r.byKey[key] = c
	return c, CheckKeys(r.Column, len(r.byKey))
}

// A counter adds the rows of one key to its tally. It lets them pile up first, since
// a chunk may have few of them, and each addition has a fixed cost.
type counter struct {
	reference *certify.Reference
	cut       *float64
	lens      *certify.Lens // nil for a sample
	tally     *Tally

	waiting  int
	x, given []float64
}

func (c *counter) add(rows certify.Rows, row int) error {
	const mostValues = 1 << 16 // as much memory as a summary
	c.waiting, c.x = c.waiting+1, append(c.x, rows.X.RawRowView(row)...)
	if rows.Given != nil {
		c.given = append(c.given, rows.Given[row])
	}
	if len(c.x) < mostValues {
		return nil
	}
	return c.flush()
}

func (c *counter) flush() error {
	if c.waiting == 0 {
		return nil
	}
	batch := certify.Rows{X: mat.NewDense(c.waiting, len(c.x)/c.waiting, c.x), Given: c.given}.Batch()
	if c.cut != nil {
		batch = c.reference.Within(batch, *c.cut)
	}
	c.tally.Rows, c.waiting, c.x, c.given = c.tally.Rows+c.waiting, 0, c.x[:0], c.given[:0]
	return batch(func(rows certify.Rows) error {
		if c.lens == nil {
			c.tally.Sample.Add(rows)
		} else {
			c.lens.Add(c.tally.Summary, rows)
		}
		return nil
	})
}
