package tdsnb

import (
	"cmp"
	"context"
	"errors"

	"github.com/tds-learning/tds/tdsnb/internal/cellstore"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Test bounds the model's error on a batch of new rows, and accepts the batch if
// that ceiling is within the limit. A rejection is a verdict, not an error.
//
// The batch is a [table.Table], or a [table.File] of any length. Its columns match
// the training table's by name, and others are ignored. It needs no labels, but if
// it has the target column, the rows that have a value there check the ceiling.
//
// The ceiling assumes that the same inputs still give the same outcomes, that the
// error varies smoothly with the inputs, that labels stay within their training
// range, and that held-out rows were as independent of the other training rows as
// the new ones are. How often it holds is measured, not proved.
func Test(model *Model, batch table.Source, options ...TestOption) (*Verdict, error) {
	job, s, err := newJob(model, options)
	if err := cmp.Or(err, checkBatch(batch)); err != nil {
		return nil, err
	}
	return job.run(s.ctx, batch)
}

func checkBatch(batch table.Source) error {
	t, isTable := batch.(*table.Table)
	file, isFile := batch.(*table.File)
	if batch == nil || isTable && t == nil || isFile && file == nil {
		return errors.New("the batch is nil")
	}
	return nil
}

// A Job is a model and the options to test it by, as steps that can run on many
// machines. It is for package beam; other programs call [Test].
type Job struct {
	pass.Test
	progress func(Progress)
}

// NewJob checks a model and the options of [Test].
func NewJob(model *Model, options ...TestOption) (*Job, error) {
	job, _, err := newJob(model, options)
	return job, err
}

func newJob(model *Model, options []TestOption) (*Job, *testSettings, error) {
	s, err := newTestSettings(options)
	if err != nil {
		return nil, nil, err
	}
	if model == nil || model.learned == nil {
		return nil, nil, errNoModel
	}
	s.Limit = s.limit(model.learned.Baseline)
	return &Job{pass.Test{Model: model.learned, Settings: s.Settings}, s.progress}, s, nil
}

func (j *Job) run(ctx context.Context, batch table.Source) (*Verdict, error) {
	report := reporterOf(j.progress)
	defer report.Finish()
	outcome, err := cellstore.Tested(&j.Test, batch, pass.Division{}, func() (*pass.Outcome, error) { return j.Run(ctx, batch, report) })
	if err != nil {
		return nil, err
	}
	v := j.Verdict(outcome)
	v.job, v.tested = j, explain.Tested{Test: &j.Test, Outcome: outcome, Batch: batch}
	return v, nil
}

// Verdict returns the figures of a job's outcome.
func (j *Job) Verdict(o *pass.Outcome) *Verdict {
	m, found := j.Model, o.Verdict
	v := &Verdict{
		Accepted: found.Status == Accepted, Status: found.Status, Target: m.Target, Rows: o.Rows,
		Baseline: m.Baseline, MeanRMSE: m.MeanRMSE, Estimate: found.Estimate, Ceiling: found.Value(), Terms: found.Terms.Items(m.Judge.Reference),
		Limit: j.Settings.Limit, Confidence: j.Settings.Confidence, Shifted: found.Shifted, Rho: found.Rho, FarRows: found.Far,
		TrustedRows: found.Trusted.Rows, TrustedShare: float64(found.Trusted.Rows) / float64(o.Rows), TrustedCeiling: found.Trusted.Ceiling,
		Observed: found.Observed, Notes: o.Notes, HeldOutRows: len(m.Labels), Own: m.Judge.Own(), Trend: m.Trend,
	}
	if m.Method == Moments {
		v.Moments = explain.MovedMoments(m.Encoder, m.Judge.Reference, o.Sample.X)
	}
	return v
}
