package tdsnb

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/cellstore"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sheet"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Test bounds the model's error on a batch of new rows, and accepts the batch if
// that ceiling is within the limit. A rejection is a verdict, not an error.
//
// The batch is a [table.Table], or a [table.File] of any length. Its columns match
// the training table's by name, and others are ignored. It needs no labels, but any
// that it has in the target column are used.
//
// Without labels, the ceiling assumes that the same inputs still give the same outcomes,
// but for what the training rows' own sites or periods show, and that new kinds of row
// cost about what they did when Learn staged them. docs/method.md states it in full.
// An audit needs neither assumption; see [Verdict.ToLabel].
func Test(model *Model, batch table.Source, options ...TestOption) (*Verdict, error) {
	job, s, err := newJob(model, options)
	if err := cmp.Or(err, checkSource(batch, "batch")); err != nil {
		return nil, err
	}
	if batch, err = job.takeLabels(s, batch); err != nil {
		return nil, err
	}
	return job.run(s.ctx, batch)
}

func checkSource(source table.Source, noun string) error {
	t, isTable := source.(*table.Table)
	file, isFile := source.(*table.File)
	if source == nil || isTable && t == nil || isFile && file == nil {
		return errors.New("the " + noun + " is nil")
	}
	return nil
}

// A Job is a model and the options to test it by, as steps that can run on many
// machines. It is for package beam; other programs call [Test].
type Job struct {
	pass.Test
	progress func(Progress)
	filled   *sheet.Filled
}

// NewJob checks a model and the options of [Test].
func NewJob(model *Model, options ...TestOption) (*Job, error) {
	job, s, err := newJob(model, options)
	if err == nil && (s.sheet != nil || s.late != nil) {
		return nil, errors.New("a job takes labels from its rows' target column alone: join them to the rows first")
	}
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
	if err := s.settle(model.learned); err != nil {
		return nil, nil, err
	}
	return &Job{Test: pass.Test{Model: model.learned, Settings: s.Settings}, progress: s.progress}, s, nil
}

func (j *Job) run(ctx context.Context, batch table.Source) (*Verdict, error) {
	report := reporterOf(j.progress)
	defer report.Finish()
	outcome, err := cellstore.Tested(&j.Test, batch, pass.Division{}, func() (*pass.Outcome, error) { return j.Run(ctx, batch, report) })
	if err != nil {
		return nil, err
	}
	v := j.Verdict(outcome)
	v.LateLabels, v.job, v.tested = lateLabels(batch), j, explain.Tested{Test: &j.Test, Outcome: outcome, Batch: batch}
	return v, nil
}

// Verdict returns the figures of a job's outcome.
func (j *Job) Verdict(o *pass.Outcome) *Verdict {
	m, found, s := j.Model, o.Verdict, j.Settings
	v := &Verdict{
		Accepted: found.Status == Accepted, Status: found.Status, Target: m.Target, Metric: s.Metric, Rows: o.Rows,
		Baseline: m.Reference.Baseline(s.Metric), MeanRMSE: m.MeanError(s.Metric), Estimate: s.Metric.Error(found.Expected), Ceiling: found.Value(), Terms: found.Items(),
		Vetoes: j.vetoes(found), Limit: s.Limit, Confidence: s.Confidence, Shifted: found.Shifted, Rho: found.Rho, FarRows: found.Far, UntestedRows: o.Untested,
		TrustedRows: found.Trusted.Rows, TrustedShare: float64(found.Trusted.Rows) / float64(o.Rows), TrustedCeiling: found.Trusted.Ceiling,
		Observed: found.Observed, LabelsNeeded: found.LabelsNeeded, Notes: o.Notes, Cautions: slices.Clone(m.Cautions),
		HeldOutRows: len(m.Reference.Labels), Own: m.Reference.Own(), Trend: m.Trend,
	}
	if m.Method == Moments {
		v.Moments = explain.MovedMoments(m.Encoder, m.Reference, o.Sample.X)
	}
	return v
}

func (j *Job) vetoes(v *ceiling.Verdict) (vetoes []Veto) {
	for _, found := range v.Vetoes {
		vetoes = append(vetoes, Veto{Kind: found.Kind})
		if found.Column != risk.NoColumn {
			vetoes[len(vetoes)-1].Column = j.Model.Encoder.Columns[found.Column].Field.Name
		}
	}
	return vetoes
}
