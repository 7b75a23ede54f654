package explain

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Divided is what a test found of each key of a batch, with the first cause, if any, of each that is rejected.
type Divided struct {
	*pass.Divided
	Causes map[string]*Cause
}

// RunBy is [pass.Test.RunBy], and finds those causes while each key's sample is at hand.
func RunBy(ctx context.Context, t *pass.Test, batch table.Source, d pass.Division, report progress.Reporter) (found *Divided, err error) {
	found = &Divided{Causes: map[string]*Cause{}}
	found.Divided, err = t.RunBy(ctx, batch, d, report, func(wave map[string]*pass.Outcome) error {
		causes, err := firstCauses(ctx, t, batch, wave)
		maps.Copy(found.Causes, causes)
		return err
	})
	return found, err
}

func firstCauses(ctx context.Context, t *pass.Test, batch table.Source, outcomes map[string]*pass.Outcome) (map[string]*Cause, error) {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(outcomes)), func(key string) bool { return outcomes[key].Verdict.Status != ceiling.Rejected })
	if len(keys) == 0 {
		return nil, nil
	}
	positions := dense.Map(keys, func(key string) []int { return Tested{Outcome: outcomes[key]}.sampled() })
	rows, err := t.Model.Fetch(ctx, batch, model.AnyTotal, slices.Concat(positions...))
	if err != nil {
		return nil, err
	}
	found, failures, ends := make([]*Cause, len(keys)), make([]error, len(keys)), []int{0}
	for _, some := range positions {
		ends = append(ends, ends[len(ends)-1]+len(some))
	}
	parallel.For(len(keys), func(k int) {
		c, err := Tested{t, outcomes[keys[k]], batch}.caseAt(rows.Take(dense.Range(ends[k+1])[ends[k]:]), positions[k])
		var r *Report
		if failures[k] = cmp.Or(ctx.Err(), err); failures[k] == nil {
			r, failures[k] = c.report()
		}
		if r != nil && len(r.Causes) > 0 {
			found[k] = &r.Causes[0]
		}
	})
	causes := map[string]*Cause{}
	for k, key := range keys {
		causes[key] = found[k]
	}
	return causes, cmp.Or(failures...)
}
