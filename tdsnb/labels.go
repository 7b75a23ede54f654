package tdsnb

import (
	"context"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/present"
	"github.com/tds-learning/tds/tdsnb/internal/sheet"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Observed is what the Rows of a batch that have labels show.
//
// Error is in the verdict's metric, with Low and High bounding it on rows like these, and RMSE
// is their root mean squared error whatever the metric. Bias is the mean of prediction less
// label, between BiasLow and BiasHigh, beside their MeanLabel.
//
// Before is the ceiling that the inputs alone gave, and Refutes reports that Error is credibly
// above it. Decides reports that the ceiling comes from the labels, since they are an audit's,
// declared random or on every row; Lowers, that it is then below Before. Round counts an
// audit's sheets, and Blank the rows that the last one has no label for.
type Observed = ceiling.Observed

// LateLabels counts those that were Given to [WithLateLabels], and those that Matched a row.
type LateLabels = present.LateLabels

// ToLabel starts an audit. It draws a budget of rows, at least 30, each with a known chance that
// is higher where the error is expected to be. It returns them as a sheet: "row", which counts
// the batch's rows from 1, "chance", the batch's columns, and the target to fill in. Give
// that to [WithAudit].
//
// On an audit's own verdict it returns a second round: the earlier rows with their labels, and
// a budget more. It reads the batch again, so a file must still be open.
func (v *Verdict) ToLabel(budget int) (*table.Table, error) {
	if err := v.live(); err != nil {
		return nil, err
	}
	return sheet.Write(context.Background(), &v.job.Test, v.tested.Batch, budget, v.job.filled)
}

// takeLabels reads an audit's sheet into the job, or returns the batch with late labels joined.
func (j *Job) takeLabels(s *testSettings, batch table.Source) (_ table.Source, err error) {
	switch {
	case s.sheet != nil:
		if j.filled, err = sheet.Read(s.ctx, &j.Test, batch, *s.sheet); err == nil {
			j.Audit = j.filled.Labelled
		}
	case s.late != nil:
		batch, err = sheet.Join(s.ctx, &j.Test, batch, *s.late, s.key)
		j.Settings.NoLabels = false // the join has passed over the batch's own
	}
	return batch, err
}

func lateLabels(batch table.Source) *LateLabels {
	if joined, ok := batch.(*sheet.Joined); ok {
		return &LateLabels{Given: joined.Given, Matched: joined.Matched()}
	}
	return nil
}
