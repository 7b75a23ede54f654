package explain

import (
	"errors"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/veto"
)

// The names under which what is no input is blamed, where it has no column.
const (
	predictionName = "the prediction"
	periodName     = "the period"
)

// shares returns the share of the ceiling's rise that each column accounts for, where that is notable.
func (c *Case) shares() (map[string]float64, error) {
	v, losses := c.tested.Verdict, map[string]float64{}
	if v.Status != ceiling.Rejected {
		return losses, nil
	}
	var unnamed, rise float64
	for _, term := range v.Terms[1:] {
		switch loss := max(0, term.Loss); {
		case loss == 0 || term.Kind == ceiling.Sampling:
			continue
		case term.Column != "":
			losses[term.Column] += loss
		case term.Kind == ceiling.Labels || term.Kind == ceiling.Earlier:
			losses[c.tested.Model.Target] += loss
		case term.Kind == ceiling.Period || term.Kind == ceiling.Trend:
			losses[periodName] += loss
		case term.Kind == ceiling.Prediction && !c.corrupt():
			losses[c.predictionName()] += loss
		default:
			unnamed += loss
		}
		rise += max(0, term.Loss)
	}
	if v.Refuted() {
		losses[c.tested.Model.Target] += v.Expected
	}
	// A veto decides whatever the ceiling is, so it gets all that no other column claims, and as much again as the whole.
	vetoes := slices.DeleteFunc(slices.Clone(v.Vetoes), func(found veto.Veto) bool { return found.Kind == veto.Untested })
	for _, found := range vetoes {
		name := c.predictionName()
		if found.Column != risk.NoColumn {
			name = c.name(found.Column)
		}
		losses[name] += (unnamed + max(rise, v.Loss)) / float64(len(vetoes))
	}
	if len(vetoes) == 0 && unnamed > notableShare*rise {
		if err := c.shareOut(unnamed, losses); err != nil {
			return nil, err
		}
	}
	return c.notable(losses), nil
}

func (c *Case) predictionName() string {
	if field := c.tested.Model.Prediction; field != nil {
		return field.Name
	}
	return predictionName
}

// notable turns losses into shares, and drops those that are small beside the others or beside the baseline.
func (c *Case) notable(losses map[string]float64) map[string]float64 {
	sum := func() float64 { return floats.Sum(slices.Sorted(maps.Values(losses))) }
	least := notableShare * max(sum(), c.tested.Verdict.Terms[0].Loss)
	maps.DeleteFunc(losses, func(_ string, loss float64) bool { return loss < least })
	total := sum()
	for name := range losses {
		losses[name] /= total
	}
	return losses
}

// suspects returns the few columns that changed most, given their weight in the test. One that is as it was is no suspect.
func (c *Case) suspects() []int {
	const mostSuspects = 6 // each takes two ceilings
	signs := make([]float64, len(c.marginals))
	for _, pair := range c.pairs {
		signs[pair.columns[0]], signs[pair.columns[1]] = max(signs[pair.columns[0]], pair.strain), max(signs[pair.columns[1]], pair.strain)
	}
	for j, coordinate := range c.Encoder.Coordinates {
		if m := &c.marginals[coordinate.Column]; coordinate.Role == encode.Blank {
			if m.moved() {
				signs[coordinate.Column] += m.distance + m.outside + math.Abs(m.blankAfter-m.blankBefore)
			}
			signs[coordinate.Column] *= c.Geometry.Plain[j]
		}
	}
	order := stats.Descending(signs)
	return slices.DeleteFunc(order[:min(len(order), mostSuspects)], func(column int) bool { return signs[column] == 0 })
}

// shareOut adds a loss to the suspects. Each is charged by the sum of two effects: what repairing
// it alone takes off the ceiling, which finds a column that disagrees with the others, and what it
// adds alone, which finds one whose move the others follow. These are the two ends of its Shapley value.
func (c *Case) shareOut(loss float64, losses map[string]float64) error {
	suspects := c.suspects()
	if len(suspects) == 0 {
		return nil
	}
	// Each variant says which of the batch's columns it keeps.
	variants := []func(int) bool{func(int) bool { return true }, func(int) bool { return false }}
	for _, suspect := range suspects {
		variants = append(variants, func(column int) bool { return column != suspect }, func(column int) bool { return column == suspect })
	}
	ceilings, failures := make([]float64, len(variants)), make([]error, len(variants))
	parallel.For(len(variants), func(v int) { ceilings[v], failures[v] = c.ceilingWith(variants[v], v > 0) })
	whole, none := ceilings[0], ceilings[1]
	effects := make([]float64, len(suspects))
	for i := range suspects {
		const noise = 0.06 // between two rough ceilings of unshifted rows
		effects[i] = max(0, max(0, whole-ceilings[2+2*i])+max(0, ceilings[3+2*i]-none)-noise*none)
	}
	for i, effect := range effects {
		if effect > 0 {
			losses[c.name(suspects[i])] += loss * effect / floats.Sum(effects)
		}
	}
	return errors.Join(failures...)
}

// ceilingWith returns the part of a rough ceiling that names no column, on rows that
// take all but the kept columns from training rows like them.
func (c *Case) ceilingWith(keep func(column int) bool, repair bool) (float64, error) {
	const roughRows, mostFar = 384, 16 // so small a sample could miss the far rows
	far := dense.Where(c.Rows.Len(), func(i int) bool {
		return i >= roughRows && c.Measured[i].Far && c.Measured[i].Novelty == risk.Combination
	})
	rows := c.Rows.Take(append(dense.Range(min(c.Drawn, roughRows)), far[:min(len(far), mostFar)]...))
	if repair {
		donors := c.Donors(rows.X, keep, c.tested.Settings.Seed)
		repaired := sample.Rows{X: dense.Take(c.X, donors), Tags: slices.Clone(rows.Tags)}
		for j, owner := range c.Encoder.Owners() {
			if keep(owner) {
				repaired.X.SetCol(j, mat.Col(nil, j, rows.X))
			}
		}
		rows = repaired
	}
	// The user's model cannot be asked about repaired rows, so ours stands in for it.
	predictions, gaps := c.Model.Predict(rows.X), slices.Repeat([]float64{stats.Quantile(c.GapLosses, 0.5)}, rows.Len()*int(one(c.Own())))
	bound, err := ceiling.BoundRows(c.Measure, rows, c.RowsAs(rows, predictions, gaps), spectral.RoughLandmarks, c.tested.Settings)
	if err != nil {
		return 0, err
	}
	return c.Metric.Error(max(0, bound.Terms.Loss(ceiling.Baseline, ceiling.Mix, ceiling.Combination, ceiling.Sparseness, ceiling.Spectral))), nil
}
