package relay

import (
	"context"
	"fmt"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// MostKeys bounds the memory of a pass, which is about 1 MB a key.
const MostKeys = 1000

// CheckKeys refuses a key column that has been found to have too many values.
func CheckKeys(column string, keys int) error {
	if keys > MostKeys {
		return fmt.Errorf("column %q has more than %s: choose a coarser key", column, words.Count(MostKeys, "value"))
	}
	return nil
}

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
	r := &reading{test: t, Pass: pass, tallies: map[string]*Tally{}, lenses: map[string]*certify.Lens{}}
	var notes []string
	err := t.Scan(ctx, source, func(chunk *table.Table, rows certify.Rows) error {
		notes = chunk.Notes()
		return r.addChunk(chunk, rows)
	})
	if err != nil {
		return nil, err
	}
	if pass.Requests == nil {
		for _, note := range notes {
			for _, tally := range r.tallies {
				tally.addNotes([]string{source.Name() + ": " + note})
			}
		}
	}
	return r.tallies, nil
}

type reading struct {
	Pass
	test    *Test
	tallies map[string]*Tally
	lenses  map[string]*certify.Lens
}

// A group is the rows of a chunk that share a key.
type group struct {
	spelling string
	rows     []int
}

// groups returns the rows of each key, and the key of each row.
func groups(chunk *table.Table, name string) (map[string]*group, []string, error) {
	text := func(int) string { return "" }
	if name != "" {
		column, err := chunk.Column(name)
		if err != nil {
			return nil, nil, err
		}
		text = column.Text // as written, since files may differ on the column's kind
	}
	byKey, keys, folded := map[string]*group{}, make([]string, chunk.Len()), map[string]string{}
	for row := range keys {
		spelling := strings.TrimSpace(text(row))
		key, seen := folded[spelling]
		if !seen {
			spelling = strings.Clone(spelling) // let go of the chunk
			key = table.Fold(spelling)
			folded[spelling] = key
			if byKey[key] == nil {
				byKey[key] = &group{spelling: spelling}
			}
			byKey[key].spelling = min(byKey[key].spelling, spelling)
		}
		keys[row], byKey[key].rows = key, append(byKey[key].rows, row)
	}
	return byKey, keys, nil
}

func (r *reading) addChunk(chunk *table.Table, rows certify.Rows) error {
	byKey, keys, err := groups(chunk, r.Column)
	if err != nil {
		return err
	}
	first := r.Requests == nil
	for key, g := range byKey {
		request, wanted := r.Requests[key]
		if first {
			request.Seed = r.test.Settings.Seed
		} else if !wanted {
			continue
		}
		if r.tallies[key] == nil {
			if err := r.start(key, g.spelling, request); err != nil {
				return err
			}
		}
		own := rows
		if len(byKey) > 1 {
			own = rows.Take(g.rows)
		}
		r.tallies[key].Spelling = min(r.tallies[key].Spelling, g.spelling)
		if err := r.add(key, request.Cut, own); err != nil {
			return err
		}
	}
	if !first {
		return nil
	}
	return r.test.EachError(chunk, rows, func(row int, residual float64) { r.tallies[keys[row]].Labelled.Add(residual) })
}

func (r *reading) start(key, spelling string, request Request) error {
	tally := &Tally{Spelling: spelling}
	if request.Landmarks == nil {
		tally.Sample = &certify.Sample{Seed: request.Seed}
	} else {
		lens, err := r.test.Reference.NewLens(request.Landmarks, r.test.Settings.Kernel)
		if err != nil {
			return err
		}
		r.lenses[key], tally.Summary = lens, lens.NewSummary()
	}
	r.tallies[key] = tally
	return CheckKeys(r.Column, len(r.tallies))
}

func (r *reading) add(key string, cut *float64, rows certify.Rows) error {
	tally, batch := r.tallies[key], rows.Batch()
	tally.Rows += rows.Len()
	if cut != nil {
		batch = r.test.Reference.Within(batch, *cut)
	}
	return batch(func(rows certify.Rows) error {
		if tally.Sample != nil {
			tally.Sample.Add(rows)
		} else {
			r.lenses[key].Add(tally.Summary, rows)
		}
		return nil
	})
}
