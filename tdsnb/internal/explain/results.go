package explain

import (
	"context"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/table"
)

// EachResult visits a batch chunk by chunk, with what the outcome of its key says of each
// row. If the batch is divided, a last column has that outcome's spelling.
func EachResult(ctx context.Context, t *pass.Test, batch table.Source, d pass.Division, outcomes map[string]*pass.Outcome, report progress.Reporter, visit func(*table.Table) error) error {
	total, done := 0, 0
	for _, o := range outcomes {
		total += o.Rows
	}
	err := d.Scan(ctx, t.Model, batch, func(chunk *table.Table, after int, groups []pass.Group) error {
		report.Step("writing", after, total)
		done += chunk.Len()
		rows, err := t.Model.Encode(chunk, after)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(groups, func(g pass.Group) bool { return outcomes[g.Key] == nil }) {
			return model.Changed(batch)
		}
		var results *table.Table
		if d.Unit == pass.Whole {
			results, err = Tested{t, outcomes[""], batch}.results(chunk, rows)
		} else {
			results, err = windowResults(t, chunk, rows, groups, outcomes)
		}
		if err != nil {
			return err
		}
		return visit(results)
	})
	if err == nil && done != total {
		return model.Changed(batch)
	}
	return err
}

func windowResults(t *pass.Test, chunk *table.Table, rows sample.Rows, groups []pass.Group, outcomes map[string]*pass.Outcome) (*table.Table, error) {
	var parts []*table.Table
	places, labels, placed := make([]int, chunk.Len()), make([]string, chunk.Len()), 0
	for _, g := range groups {
		part, err := Tested{Test: t, Outcome: outcomes[g.Key]}.results(chunk.Take(g.Rows), rows.Take(g.Rows))
		if err != nil {
			return nil, err
		}
		parts = append(parts, part)
		for _, row := range g.Rows {
			places[row], labels[row], placed = placed, outcomes[g.Key].Spelling, placed+1
		}
	}
	joined, err := table.Concat(parts...)
	if err != nil {
		return nil, err
	}
	added := []*table.Column{table.Texts("window", labels)}
	return table.New(append(RenamedBeside(joined.Take(places), added), added...)...)
}

func (t Tested) results(chunk *table.Table, rows sample.Rows) (*table.Table, error) {
	n, v, testable := rows.Len(), t.Verdict, t.Model.Testable(rows)
	blanks := func() []float64 { return slices.Repeat([]float64{math.NaN()}, n) }
	predictions, sizes, lows, highs := blanks(), blanks(), blanks(), blanks()
	trusted, reasons, tested := slices.Repeat([]string{"false"}, n), make([]string, n), chunk
	if len(testable) < n {
		for i := range reasons {
			reasons[i] = t.Model.Untested(rows, i)
		}
		predictions, tested, rows = t.Model.Reference.Predict(rows), chunk.Take(testable), rows.Take(testable)
	}
	if len(testable) > 0 {
		if v == nil {
			return nil, model.ErrChanged
		}
		c, err := t.caseOf(tested, rows)
		if err != nil {
			return nil, err
		}
		var untrusted []int
		for k, i := range testable {
			r := &c.Measured[k]
			expected, allowed := v.Outlook(r)
			low, high := c.Interval(r, allowed, t.Settings.Coverage)
			predictions[i] = r.Prediction
			if sizes[i], lows[i], highs[i] = rounded(c.Size(expected, r.Prediction), low, high); v.Trusted.Holds(r) {
				trusted[i] = "true"
			} else {
				untrusted = append(untrusted, k)
			}
		}
		for k, reason := range c.reasons(untrusted) {
			reasons[testable[untrusted[k]]] = reason.Text
		}
	}
	added := []*table.Column{
		table.Numbers("prediction", predictions), table.Texts("trusted", trusted), table.Texts("reason", reasons),
		table.Numbers("expected_error", sizes), table.Numbers("low", lows), table.Numbers("high", highs),
	}
	return table.New(append(RenamedBeside(chunk, added), added...)...)
}

// rounded keeps five digits of an error's size, and as many places of its interval, which only widens.
func rounded(size, low, high float64) (float64, float64, float64) {
	places := 4 - int(math.Floor(math.Log10(size)))
	if places < 0 {
		return math.Round(size), math.Floor(low), math.Ceil(high)
	}
	scale := math.Pow10(places)
	return math.Round(size*scale) / scale, math.Floor(low*scale) / scale, math.Ceil(high*scale) / scale
}

// RenamedBeside returns a table's columns, renamed where need be to stand beside some others.
func RenamedBeside(t *table.Table, others []*table.Column) []*table.Column {
	columns := t.Columns()
	all := slices.Concat(columns, others)
	named := func(columns []*table.Column, name string) bool {
		return slices.ContainsFunc(columns, func(c *table.Column) bool { return table.Fold(c.Name()) == table.Fold(name) })
	}
	renamed := slices.Clone(columns)
	for i, column := range columns {
		if name := column.Name(); named(others, name) {
			for named(all, name) {
				name += " (input)"
			}
			renamed[i] = column.Renamed(name)
		}
	}
	return renamed
}
