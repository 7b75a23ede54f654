package tdsnb

import (
	"context"
	"io"

	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Results returns the batch, in order, with six more columns: each row's "prediction", whether
// it is "trusted" ("true" or "false"), the "reason" if not, its "expected_error" in the target's
// units, and an interval for its label from "low" to "high"; see [WithCoverage]. A column of
// the batch that has one of those names gets " (input)" added to it.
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

// WriteResults writes the [Verdict.Results] as CSV, in bounded memory. If w has a Name that
// ends in .tsv, as a file may, tabs separate the cells.
func (v *Verdict) WriteResults(w io.Writer) error {
	return v.eachResult(writerFor(w).Write)
}

func writerFor(w io.Writer) *table.Writer {
	if file, named := w.(interface{ Name() string }); named {
		if writer, err := table.NewWriterFor(w, file.Name()); err == nil {
			return writer
		}
	}
	return table.NewWriter(w)
}

func (v *Verdict) eachResult(visit func(*table.Table) error) error {
	if err := v.live(); err != nil {
		return err
	}
	return v.job.eachResult(v.tested.Batch, pass.Division{}, map[string]*pass.Outcome{"": v.tested.Outcome}, visit)
}

func (j *Job) eachResult(batch table.Source, d pass.Division, outcomes map[string]*pass.Outcome, visit func(*table.Table) error) error {
	report := reporterOf(j.progress)
	defer report.Finish()
	return explain.EachResult(context.Background(), &j.Test, batch, d, outcomes, report, visit)
}
