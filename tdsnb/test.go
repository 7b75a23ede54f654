package tdsnb

import (
	"errors"
	"math"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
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
	s, err := newTestSettings(options)
	if err != nil {
		return nil, err
	}
	if err := checkArguments(model, batch); err != nil {
		return nil, err
	}
	return testRemembered(model, batch, s)
}

func checkArguments(model *Model, batch table.Source) error {
	t, isTable := batch.(*table.Table)
	file, isFile := batch.(*table.File)
	switch {
	case model == nil || model.ref == nil:
		return errNoModel
	case batch == nil || isTable && t == nil || isFile && file == nil:
		return errors.New("the batch is nil")
	}
	return nil
}

func (s *testSettings) certify() certify.Settings {
	return certify.Settings{Confidence: s.Confidence, Seed: s.Seed, Kernel: s.kernel}
}

func test(model *Model, batch table.Source, s *testSettings) (*Verdict, error) {
	p := &passes{model: model, source: batch, settings: s, report: startProgress(s.progress)}
	defer p.report.finish()
	certificate, sample, err := model.ref.Test(p.batch, s.certify())
	if err != nil {
		return nil, err
	}
	if certificate == nil {
		return nil, errEmpty(batch)
	}
	v := newVerdict(model, batch, s, findings{Certificate: certificate, Sample: sample}, p.labelled)
	v.Notes = p.notes
	err = v.salvage(func(cut float64, seed uint64) (*certify.Certificate, error) {
		settings := s.certify()
		settings.Seed = seed
		part, _, err := model.ref.Test(model.ref.Within(p.batch, cut), settings)
		return part, err
	})
	if err != nil {
		return nil, err
	}
	return v, s.ctx.Err()
}

// salvage trusts a part of a rejected batch, if one passes alone.
func (v *Verdict) salvage(test certify.PartTest) error {
	if v.Status != Rejected || v.refuted() || v.found.Certificate.Scramble != nil { // after either, any row may be wrong
		return nil
	}
	cut, part, err := v.model.ref.Salvage(test, v.found.Sample, v.Limit)
	if part != nil {
		v.trust(cut, part.Rows, part.Ceiling)
	}
	return err
}

// newVerdict decides on a certificate, and on any labels that the batch has.
func newVerdict(model *Model, batch table.Source, s *testSettings, found findings, labelled certify.Labelled) *Verdict {
	const fewRows = 100
	c := found.Certificate
	v := &Verdict{
		Target: model.Target, Rows: c.Rows, FarRows: c.Far, Shifted: c.Shifted, Rho: c.Rho,
		Baseline: model.Baseline, MeanRMSE: model.MeanRMSE, Estimate: c.Estimate, Ceiling: c.Ceiling,
		Limit: s.limit(model.Baseline), Confidence: s.Confidence,
		model: model, batch: batch, settings: s, found: found,
	}
	if labelled.Rows > 0 {
		v.observe(labelled)
	}
	switch {
	case v.refuted():
		v.Status = Rejected
	case v.Ceiling <= v.Limit:
		v.Status, v.Accepted = Accepted, true
		v.trust(certify.NoCut, c.Rows-c.Far, v.Ceiling)
	case c.Rows < fewRows && c.Far == 0 && c.Growth() < 2.5 && c.Estimate*c.Estimate+c.Penalty <= v.Limit*v.Limit:
		v.Status = Undecided // only the noise of so few rows takes it over the limit
	case c.Shifted || c.Far > 0 || v.Estimate > v.Limit || c.Penalty > v.Limit*v.Limit:
		v.Status = Rejected
	default:
		v.Status = Undecided
	}
	if model.Method == Moments {
		v.Moments = model.movedMoments(found.Sample)
	}
	return v
}

// observe lets labels raise the ceiling or, if they are a random sample, lower it.
func (v *Verdict) observe(labelled certify.Labelled) {
	const fewestToLower = 30
	o := v.model.ref.Observe(v.found.Certificate, labelled, v.Confidence)
	whole := labelled.Rows == v.Rows
	v.Observed = &Observed{Rows: labelled.Rows, RMSE: o.RMSE, Low: o.Low, High: o.High, Refutes: o.Refutes || whole && o.RMSE > max(v.Ceiling, v.Limit)}
	switch {
	case v.Observed.Refutes:
		v.Estimate, v.Ceiling = o.RMSE, max(v.Ceiling, o.High)
	case whole && o.RMSE > v.Ceiling:
		v.Ceiling = o.RMSE
	case v.settings.RandomLabels && labelled.Rows >= fewestToLower:
		// A sample can miss the few far rows, so their charge stays.
		if lower := math.Sqrt(o.High*o.High + v.found.Certificate.Penalty); lower < v.Ceiling {
			v.Estimate, v.Ceiling, v.Observed.Lowers = o.RMSE, lower, true
		}
	}
}
