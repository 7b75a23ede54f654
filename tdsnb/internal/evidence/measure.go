package main

import (
	"cmp"
	"errors"
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

const (
	// harmfulAbove times the control rows' error is tdsnb's default tolerance.
	harmfulAbove = 1.5
	// Between harmlessUpTo and harmfulAbove, either verdict is fair.
	harmlessUpTo = 1.2
)

type settings struct {
	seed   uint64
	method tdsnb.Method
}

// An outcome is what both tests said of a batch, and the truth.
type outcome struct {
	batch
	study   string
	verdict *tdsnb.Verdict
	// The true errors on the control rows, the batch, and the trusted rows of a batch that is not accepted.
	control, truth, salvaged float64
	cause                    string // Explain's first, for a harmful batch with a changed column
	drifted                  string // the per-column tests' worst column, if they reject

	covered float64                         // the share of labels within their intervals
	heldIn  map[tdsnb.Metric]bool           // under each metric that the labels allow
	without map[ceiling.Kind]*tdsnb.Verdict // with each of its terms left out
	audited *tdsnb.Verdict                  // with 50 labels, on a natural shift
}

func (o outcome) harmful() bool  { return o.truth > harmfulAbove*o.control }
func (o outcome) harmless() bool { return o.truth <= harmlessUpTo*o.control }
func (o outcome) held() bool     { return o.truth <= o.verdict.Ceiling }

// bounded reports that the verdict gives a ceiling, which one with a veto does not.
func (o outcome) bounded() bool { return o.verdict.Vetoes == nil }

// with returns the outcome under another verdict, if there is one.
func (o outcome) with(v *tdsnb.Verdict) outcome {
	o.verdict = cmp.Or(v, o.verdict)
	return o
}

func (o outcome) isSalvaged() bool     { return !o.verdict.Accepted && o.verdict.TrustedRows > 0 }
func (o outcome) salvageHarmful() bool { return o.salvaged > harmfulAbove*o.control }

// hasCause reports whether there is a right answer to ask of Explain.
func (o outcome) hasCause() bool { return o.harmful() && o.column != "" && !o.verdict.Accepted }

func (s study) measure(with settings) ([]outcome, error) {
	model, err := tdsnb.Learn(s.train, s.target, append(s.options, tdsnb.WithMethod(with.method), tdsnb.WithSeed(with.seed))...)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	_, residuals, err := unlabel(model, s.control)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.name, err)
	}
	outcomes := make([]outcome, len(s.batches))
	for i, b := range s.batches {
		outcomes[i] = outcome{batch: b, study: s.name, control: stats.RMS(residuals)}
		if err := outcomes[i].judge(model, s.train, with.seed); err != nil {
			return nil, fmt.Errorf("%s, %s: %w", s.name, b.name, err)
		}
	}
	return outcomes, nil
}

// unlabel returns rows without their target, and the model's true errors on them.
func unlabel(model *tdsnb.Model, rows *table.Table) (inputs *table.Table, residuals []float64, err error) {
	labels, err := rows.Column(model.Target)
	if err != nil {
		return nil, nil, err
	}
	if inputs, err = rows.Drop(model.Target); err != nil {
		return nil, nil, err
	}
	predictions, err := model.Predict(inputs)
	if err != nil {
		return nil, nil, err
	}
	return inputs, floats.SubTo(predictions, predictions, labels.Floats()), nil
}

func (o *outcome) judge(model *tdsnb.Model, train *table.Table, seed uint64) error {
	inputs, residuals, err := unlabel(model, o.rows)
	if err != nil {
		return err
	}
	o.truth = stats.RMS(residuals)
	if o.drifted, err = driftedColumn(train, inputs, model); err != nil {
		return err
	}
	if o.verdict, err = tdsnb.Test(model, inputs, tdsnb.WithSeed(seed)); err != nil {
		return err
	}
	if o.hasCause() {
		why, err := tdsnb.Explain(o.verdict)
		if err != nil {
			return err
		}
		if len(why.Causes) > 0 {
			o.cause = why.Causes[0].Column
		}
	}
	labels, _ := o.rows.Column(model.Target)
	return errors.Join(o.judgeRows(labels.Floats(), residuals), o.judgeMetrics(model, inputs, labels.Floats(), seed), o.ablate(model, inputs, seed), o.audit(model, inputs, labels.Floats(), seed))
}
