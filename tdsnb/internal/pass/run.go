package pass

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// mostHeld is how many encoded values are held at a time, in tallies and again to spare later passes the reading: 32 MB.
const mostHeld = 4 << 20

// Run tests a whole source.
func (t *Test) Run(ctx context.Context, source table.Source, report progress.Reporter) (outcome *Outcome, err error) {
	err = t.run(ctx, source, Division{}, map[string]*State{"": {Earlier: t.Earlier}}, report, func(_ string, o *Outcome) { outcome = o })
	return outcome, err
}

// Divided is what a test found of each key of a batch.
type Divided struct {
	// Keys come in order of position or, if they have none, the highest ceiling first.
	Keys []Key
	// Outcomes have their key's label as their spelling, and neither rows nor moments. That of
	// empty lines has no verdict and is not among the Keys.
	Outcomes map[string]*Outcome
	Notes    []string
	Ranks    map[float64]int
}

// RunBy finds a batch's keys, and then tests as many at a time as memory allows. It shows
// inspect each such wave's outcomes while they still have their samples.
func (t *Test) RunBy(ctx context.Context, source table.Source, d Division, report progress.Reporter, inspect func(wave map[string]*Outcome) error) (found *Divided, err error) {
	var starts []float64
	if d.Unit == Runs && d.Column != "" {
		if d, starts, err = t.ranked(ctx, source, d); err != nil {
			return nil, err
		}
	}
	found = &Divided{Outcomes: map[string]*Outcome{}, Ranks: d.ranks}
	if found.Keys, found.Notes, err = t.survey(ctx, source, d, report); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(found.Keys, func(key Key) bool { return key.untestable }); i >= 0 {
		rows := found.Keys[i].Rows
		found.Keys, found.Outcomes[""] = slices.Delete(found.Keys, i, i+1), &Outcome{Spelling: BlankLabel, Rows: rows, Untested: rows}
		found.Notes = append(slices.Clip(found.Notes), fmt.Sprintf("Not tested, for having no %s, and no inputs or no prediction: %s.", d.Column, words.Count(rows, "row")))
	}
	for run, start := range starts[:min(len(starts), len(found.Keys))] {
		found.Keys[run].Label += " (from " + encode.Moment(start) + ")"
	}
	var earlier ceiling.Correction
	for left := found.Keys; len(left) > 0; {
		report.Step("testing", len(found.Keys)-len(left), len(found.Keys))
		keys := t.nextWave(left)
		wave, err := t.runWave(ctx, source, d, keys, &earlier)
		if err == nil {
			err = inspect(wave)
		}
		if err != nil {
			return nil, err
		}
		for _, key := range keys {
			if o := wave[key.Name]; o.Rows == key.Rows {
				found.Outcomes[key.Name] = &Outcome{Spelling: key.Label, Rows: o.Rows, Untested: o.Untested, Verdict: o.Verdict}
			} else {
				return nil, model.Changed(source)
			}
		}
		left = left[len(keys):]
	}
	if !d.Ordered(dense.Map(found.Keys, func(key Key) string { return key.Label })) {
		slices.SortStableFunc(found.Keys, func(a, b Key) int {
			return cmp.Compare(found.Outcomes[b.Name].Verdict.Loss, found.Outcomes[a.Name].Verdict.Loss)
		})
	}
	return found, nil
}

// nextWave returns as many of the first keys as can be held together, and at least one.
func (t *Test) nextWave(keys []Key) []Key {
	const sumValues = 2 << 16 // in the second moments of one key
	held := 0
	for i, key := range keys {
		if held += min(key.Rows, sample.Size) * len(t.Model.Encoder.Coordinates); key.Rows > sample.Size {
			held += sumValues
		}
		if held > mostHeld && i > 0 {
			return keys[:i]
		}
	}
	return keys
}

// runWave tests some keys. Where they are in order of time, each is corrected by the labels of those before it.
func (t *Test) runWave(ctx context.Context, source table.Source, d Division, keys []Key, earlier *ceiling.Correction) (map[string]*Outcome, error) {
	states, wave := map[string]*State{}, map[string]*Outcome{}
	for _, key := range keys {
		states[key.Name] = &State{}
	}
	keep := func(key string, o *Outcome) {
		o.Moments, o.Landmarks, wave[key] = nil, nil, o
	}
	if err := t.run(ctx, source, d, states, nil, keep); err != nil || d.Unit == Value {
		return wave, err
	}
	for _, key := range keys {
		if o := wave[key.Name]; key.Name != "" {
			if found := o.Verdict.Findings; earlier.Moves() {
				found.Earlier = *earlier
				// Only a window that is still not accepted needs its trusted part sought again.
				if o.Verdict = ceiling.Decide(t.Measure(), found, t.Settings); o.Verdict.Salvageable() {
					states[key.Name] = &State{Earlier: *earlier}
				}
			}
			*earlier = earlier.After(o.Verdict)
		}
	}
	return wave, t.run(ctx, source, d, states, nil, keep)
}

func (t *Test) run(ctx context.Context, source table.Source, d Division, states map[string]*State, report progress.Reporter, finish func(string, *Outcome)) error {
	all := held(t.pieces(ctx, source, d, func(key string) bool { return states[key] != nil }))
	for stage, total := "reading", 0; len(states) > 0; stage = "testing" {
		requests, done := map[string]Request{}, 0
		for key, state := range states {
			requests[key] = state.Request
		}
		tallies, err := t.count(func(visit func(piece) error) error {
			return all(func(p piece) error {
				report.Step(stage, done, total)
				done += p.rows.Len() + p.untested
				return errors.Join(ctx.Err(), visit(p))
			})
		}, d, requests)
		switch {
		case err != nil:
			return err
		case done == 0 && total == 0:
			return Empty(source)
		case len(tallies) < len(states):
			return model.Changed(source)
		}
		total = done
		keys := slices.Sorted(maps.Keys(states))
		finished, failures := make([]bool, len(keys)), make([]error, len(keys))
		var finishing sync.Mutex
		parallel.For(len(keys), func(i int) {
			if failures[i] = ctx.Err(); failures[i] != nil {
				return
			}
			var outcome *Outcome
			if outcome, failures[i] = t.Advance(states[keys[i]], tallies[keys[i]]); outcome != nil {
				finishing.Lock()
				defer finishing.Unlock()
				finish(keys[i], outcome)
				finished[i], *states[keys[i]] = true, State{} // lets go of its moments
			}
		})
		if err := cmp.Or(failures...); errors.Is(err, model.ErrChanged) {
			return model.Changed(source)
		} else if err != nil {
			return err
		}
		for i, key := range keys {
			if finished[i] {
				delete(states, key)
			}
		}
	}
	return nil
}

// held returns pieces that are read only once, if they are few enough to hold.
func held(all pieces) pieces {
	var kept []piece
	values, complete := 0, false
	return func(visit func(piece) error) error {
		if complete {
			for _, p := range kept {
				if err := visit(p); err != nil {
					return err
				}
			}
			return nil
		}
		err := all(func(p piece) error {
			if kept, values = append(kept, p), values+p.rows.Len()*dense.Width(p.rows.X); values > mostHeld {
				kept = nil
			}
			return visit(p)
		})
		complete = values <= mostHeld
		return err
	}
}

// Empty is the error for a batch with no rows.
func Empty(batch table.Source) error {
	return errors.New(model.At(batch) + "the batch is empty: it has no rows to test")
}
