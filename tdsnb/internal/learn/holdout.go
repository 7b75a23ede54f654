package learn

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

const fewestUnits = 5

// findUnits settles which rows are held out together, and says so in the model.
func (l *learner) findUnits() error {
	n, m := l.rows.Len(), l.model
	if l.data.Duplicates = holdout.Singles(n); !l.settings.Independent {
		l.data.Duplicates = holdout.Duplicates(l.data.X, l.data.Y, l.data.Owners, l.settings.Seed)
	}
	var groups [][]int
	if l.group != nil {
		groups = rowsByValue(l.group)
	}
	l.units = holdout.Units(n, l.data.Duplicates, groups, l.settings.Seed)
	switch {
	case l.group != nil && len(l.units) < fewestUnits:
		return fmt.Errorf("%stoo few groups: %q has %d, and at least %d are needed", model.At(l.rows), l.group.Name(), len(l.units), fewestUnits)
	case len(l.units) < fewestUnits:
		return fmt.Errorf("%stoo few rows: the %d are copies of only %d; WithIndependentRows, or --independent, counts each", model.At(l.rows), n, len(l.units))
	case l.group != nil:
		m.Notes = append(m.Notes, fmt.Sprintf("Rows with the same %s were held out together, in %s.", l.group.Name(), words.Count(len(l.units), "group")))
	case len(l.units) < n-n/100:
		m.Notes = append(m.Notes, fmt.Sprintf("Duplicates and near-duplicates were held out together: the rows make %s.", words.Count(len(l.units), "set")))
	}
	return nil
}

// rowsByValue parts the rows by a column's value. Each blank row stands alone.
func rowsByValue(column *table.Column) [][]int {
	var sets [][]int
	place := map[string]int{}
	for row := range column.Len() {
		key := table.Fold(column.Text(row))
		if _, seen := place[key]; !seen || column.Blank(row) {
			place[key], sets = len(sets), append(sets, nil)
		}
		sets[place[key]] = append(sets[place[key]], row)
	}
	return sets
}

// fitOverTime fits the model, and returns the held-out errors of the model under
// test on the fit's Rows. If time predicts them, it holds out whole periods instead.
func (l *learner) fitOverTime() (*regress.Fit, []float64, error) {
	clock := l.clock
	if clock != nil {
		l.model.Notes = append(l.model.Notes, fmt.Sprintf("The baseline comes from the latest fifth of the rows by %s, held out together.", clock.Name()))
	} else {
		fit, errs, err := l.fit(l.units)
		if err != nil || l.settings.Independent {
			return fit, errs, err
		}
		if clock = l.findTrend(fit.Rows, errs); clock == nil {
			return fit, errs, nil
		}
		l.model.Notes = append(l.model.Notes, fmt.Sprintf("There is a trend: %s predicts the errors. So the baseline comes from the latest fifth of the rows, held out together.", clock.Name()))
	}
	l.model.Trend = clock.Name()
	l.expire(clock)
	periods := holdout.Periods(l.units, clock.Floats())
	fit, errs, err := l.fit(periods)
	if err == nil {
		holdout.MatchLatest(fit.Rows, errs, periods[0])
	}
	return fit, errs, err
}

// expire makes batches answer for dates that are further ahead than the baseline looked.
func (l *learner) expire(clock *table.Column) {
	sorted := stats.Sorted(clock.Floats())
	// From the middle of the times, so that one mistyped year does not stretch it.
	horizon := (stats.At(sorted, 0.95) - stats.At(sorted, 0.05)) / 0.9 / holdout.PeriodCount
	ofClock := func(d model.Decision) bool { return d.Column == clock.Name() }
	if clock.Kind() != table.Time || math.IsNaN(horizon) || horizon == 0 || slices.ContainsFunc(l.decisions, ofClock) {
		return
	}
	deadline := l.plan.Expire(clock, horizon)
	var wider mat.Dense
	wider.Augment(l.x, mat.NewDense(l.rows.Len(), 1, nil))
	l.x = &wider
	d := &l.model.Columns[slices.IndexFunc(l.model.Columns, ofClock)]
	if !d.Input {
		d.Use, d.Input = "date", true
	}
	d.Use += "; rows after " + encode.Day(deadline) + " raise the ceiling"
}

func (l *learner) fit(groups [][]int) (fit *regress.Fit, errs []float64, err error) {
	if l.data.Groups = groups; l.settings.Method == model.Moments {
		fit, err = regress.Polynomial(l.ctx, l.data)
	} else {
		fit, err = regress.Kernel(l.ctx, l.data, l.model.Kernel)
	}
	if err != nil {
		return nil, nil, err
	}
	errs = slices.Clone(fit.Errors)
	if l.given != nil {
		for i, row := range fit.Rows {
			errs[i] = l.data.Y[row] - l.given[row]
		}
	}
	return fit, errs, nil
}

// findTrend returns the first clock that predicts the errors: a date, the order of the rows, or a key.
func (l *learner) findTrend(rows []int, errs []float64) *table.Column {
	byRow := make(map[int]float64, len(rows))
	for i, row := range rows {
		byRow[row] = errs[i]
	}
	for _, clock := range l.clocks() {
		if holdout.Trend(byRow, l.units, clock.Floats(), l.data.Y) {
			return clock
		}
	}
	return nil
}

// clocks returns what may order the rows in time, the likeliest first.
func (l *learner) clocks() []*table.Column {
	if l.clock != nil {
		return []*table.Column{l.clock}
	}
	order := make([]float64, l.rows.Len())
	for row := range order {
		order[row] = float64(row)
	}
	clocks := slices.Insert(slices.Clone(l.plan.Clocks), 0, table.Numbers("the row order", order))
	slices.SortStableFunc(clocks, func(a, b *table.Column) int { return int(b.Kind() - a.Kind()) }) // dates first
	return clocks
}
