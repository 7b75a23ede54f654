package pass

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/table"
)

// mostHeld is how many encoded values are held at a time, in tallies and again to spare later passes the reading: 32 MB.
const mostHeld = 4 << 20

// Run tests a whole source.
func (t *Test) Run(ctx context.Context, source table.Source, report progress.Reporter) (outcome *Outcome, err error) {
	err = t.run(ctx, source, Division{}, map[string]*State{"": {}}, report, func(_ string, o *Outcome) { outcome = o })
	return outcome, err
}

// Divided is what a test found of each key of a batch.
type Divided struct {
	// Keys come in order of position or, if they have none, the highest ceiling first.
	Keys []Key
	// Outcomes have their key's label as their spelling, and neither rows nor moments.
	Outcomes map[string]*Outcome
	Notes    []string
}

// RunBy finds a batch's keys, and then tests as many at a time as memory allows.
func (t *Test) RunBy(ctx context.Context, source table.Source, d Division, report progress.Reporter) (*Divided, error) {
	const sumValues = 1 << 16 // in the second moments of one key
	keys, notes, err := t.survey(ctx, source, d, report)
	if err != nil {
		return nil, err
	}
	outcomes := map[string]*Outcome{}
	for len(outcomes) < len(keys) {
		states, held := map[string]*State{}, 0
		for _, key := range keys[len(outcomes):] {
			if held += min(key.Rows, sample.Size) * len(t.Model.Encoder.Coordinates); key.Rows > sample.Size {
				held += sumValues
			}
			if held > mostHeld && len(states) > 0 {
				break
			}
			states[key.Name] = &State{}
		}
		report.Step("testing", len(outcomes), len(keys))
		err := t.run(ctx, source, d, states, nil, func(key string, o *Outcome) { outcomes[key] = &Outcome{Rows: o.Rows, Verdict: o.Verdict} })
		if err != nil {
			return nil, err
		}
	}
	for _, key := range keys {
		if outcomes[key.Name].Spelling = key.Label; outcomes[key.Name].Rows != key.Rows {
			return nil, model.Changed(source)
		}
	}
	if !d.Ordered(dense.Map(keys, func(key Key) string { return key.Label })) {
		slices.SortStableFunc(keys, func(a, b Key) int {
			return cmp.Compare(outcomes[b.Name].Verdict.Value(), outcomes[a.Name].Verdict.Value())
		})
	}
	return &Divided{keys, outcomes, notes}, nil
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
				done += p.rows.Len()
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
