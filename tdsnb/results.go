package tdsnb

import (
	"cmp"
	"io"
	"slices"
	"strconv"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Results returns the batch, in order, with three more columns: each row's
// "prediction", whether it is "trusted" ("true" or "false"), and the "reason" if
// not. A column of the batch that has one of those names gets " (input)" added to it.
//
// It reads the batch again, so a file must still be open.
func (v *Verdict) Results() (*table.Table, error) {
	var parts []*table.Table
	err := v.eachResult(func(part *table.Table) error {
		parts = append(parts, part)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return table.Concat(parts...)
}

// WriteResults writes the [Verdict.Results] as CSV, in bounded memory.
func (v *Verdict) WriteResults(w io.Writer) error {
	return v.eachResult(table.NewWriter(w).Write)
}

func (v *Verdict) eachResult(visit func(*table.Table) error) error {
	if v == nil || v.model == nil {
		return errNoVerdict
	}
	cut, err := v.faultCut()
	if err != nil {
		return err
	}
	report, done := startProgress(v.settings.progress), 0
	defer report.finish()
	err = v.model.scan(v.settings.ctx, v.batch, func(chunk *table.Table, rows certify.Rows) error {
		report.step("writing", done, v.Rows)
		done += rows.Len()
		result, err := v.result(chunk, rows, cut)
		if err != nil {
			return err
		}
		return visit(result)
	})
	if err == nil && done != v.Rows {
		return errChanged(v.batch)
	}
	return err
}

func (v *Verdict) result(chunk *table.Table, rows certify.Rows, cut float64) (*table.Table, error) {
	ordinary, err := v.model.ref.Ordinary(rows, cut)
	if err != nil {
		return nil, err
	}
	whole, err := v.caseOf(chunk, rows)
	if err != nil {
		return nil, err
	}
	trusted, reasons := make([]string, rows.Len()), make([]string, rows.Len())
	for i := range trusted {
		if trusted[i] = strconv.FormatBool(ordinary[i] && v.TrustedRows > 0); ordinary[i] && v.TrustedRows == 0 {
			reasons[i] = cmp.Or(whole.CellReason(i), "the batch is "+string(v.Status))
		}
	}
	odd := dense.Where(len(ordinary), func(i int) bool { return !ordinary[i] })
	for k, reason := range whole.Reasons(odd) {
		reasons[odd[k]] = reason
	}
	added := []*table.Column{
		table.Numbers("prediction", v.model.ref.Predict(rows)), table.Texts("trusted", trusted), table.Texts("reason", reasons),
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
