package explain

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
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
	return table.New(append(renamedBeside(joined.Take(places), added), added...)...)
}

func (t Tested) results(chunk *table.Table, rows sample.Rows) (*table.Table, error) {
	v := t.Verdict
	cut, err := t.Model.Judge.FaultCut(v.Trusted)
	if err != nil {
		return nil, err
	}
	ordinary, err := t.Model.Judge.Ordinary(rows, cut)
	if err != nil {
		return nil, err
	}
	whole, err := t.caseOf(chunk, rows)
	if err != nil {
		return nil, err
	}
	trusted, reasons := make([]string, rows.Len()), make([]string, rows.Len())
	for i := range trusted {
		if trusted[i] = strconv.FormatBool(ordinary[i] && v.Trusted.Rows > 0); ordinary[i] && v.Trusted.Rows == 0 {
			reasons[i] = cmp.Or(whole.CellReason(i), "the batch is "+string(v.Status))
		}
	}
	odd := dense.Where(len(ordinary), func(i int) bool { return !ordinary[i] })
	for k, reason := range whole.Reasons(odd) {
		reasons[odd[k]] = reason
	}
	added := []*table.Column{
		table.Numbers("prediction", t.Model.Judge.Predict(rows)), table.Texts("trusted", trusted), table.Texts("reason", reasons),
	}
	return table.New(append(renamedBeside(chunk, added), added...)...)
}

// renamedBeside returns a table's columns, renamed where need be to stand beside some others.
func renamedBeside(t *table.Table, others []*table.Column) []*table.Column {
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
