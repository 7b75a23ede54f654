package main

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb"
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
}

func (o outcome) harmful() bool  { return o.truth > harmfulAbove*o.control }
func (o outcome) harmless() bool { return o.truth <= harmlessUpTo*o.control }
func (o outcome) held() bool     { return o.truth <= o.verdict.Ceiling }

func (o outcome) isSalvaged() bool     { return !o.verdict.Accepted && o.verdict.TrustedRows > 0 }
func (o outcome) salvageHarmful() bool { return o.salvaged > harmfulAbove*o.control }

// hasCause reports whether there is a right answer to ask of Explain.
func (o outcome) hasCause() bool { return o.harmful() && o.column != "" && !o.verdict.Accepted }

func (s study) measure(with settings) ([]outcome, error) {
	model, err := tdsnb.Learn(s.train, s.target, tdsnb.WithMethod(with.method), tdsnb.WithSeed(with.seed))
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
	if o.drifted, err = driftedColumn(train, inputs); err != nil {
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
	if o.isSalvaged() {
		o.salvaged, err = trustedError(o.verdict, residuals)
	}
	return err
}

func trustedError(verdict *tdsnb.Verdict, residuals []float64) (float64, error) {
	results, err := verdict.Results()
	if err != nil {
		return 0, err
	}
	trusted, err := results.Column("trusted")
	if err != nil {
		return 0, err
	}
	var kept []float64
	for i, residual := range residuals {
		if trusted.Text(i) == "true" {
			kept = append(kept, residual)
		}
	}
	return stats.RMS(kept), nil
}
