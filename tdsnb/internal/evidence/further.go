package main

import (
	"context"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

func (o *outcome) judgeRows(labels, residuals []float64) error {
	results, err := o.verdict.Results()
	if err != nil {
		return err
	}
	var kept []float64
	row := 0
	_, err = results.Filter(func(r table.Row) bool {
		if r.Text("trusted") == "true" {
			kept = append(kept, residuals[row])
		}
		if r.Number("low") <= labels[row] && labels[row] <= r.Number("high") {
			o.covered += 1 / float64(len(labels))
		}
		row++
		return false
	})
	if o.isSalvaged() {
		o.salvaged = stats.RMS(kept)
	}
	return err
}

var metrics = []tdsnb.Metric{tdsnb.RMSE, tdsnb.MAE, tdsnb.RMSLE, tdsnb.MAPE}

func (o *outcome) judgeMetrics(model *tdsnb.Model, inputs *table.Table, labels []float64, seed uint64) error {
	predictions, err := model.Predict(inputs)
	if err != nil || o.small || o.family == corrupted || o.family == relabeled {
		return err
	}
	o.heldIn = map[tdsnb.Metric]bool{}
	for _, m := range metrics {
		if _, refused := tdsnb.NewJob(model, tdsnb.WithMetric(m)); refused == nil && !slices.ContainsFunc(labels, func(y float64) bool { return m.Admits(y) != "" }) {
			v, err := tdsnb.Test(model, inputs, tdsnb.WithSeed(seed), tdsnb.WithMetric(m))
			if err != nil {
				return err
			}
			o.heldIn[m] = m.Error(m.Mean(labels, predictions)) <= v.Ceiling
		}
	}
	return nil
}

// ablated are the parts of a verdict that can be switched off.
var ablated = []ceiling.Kind{
	ceiling.Mix, ceiling.BeyondRange, ceiling.NewCategory, ceiling.Blanks, ceiling.Combination, ceiling.Prediction, ceiling.Sparseness,
	ceiling.Trend, ceiling.Site, ceiling.Period, ceiling.Spectral, ceiling.Sampling, ceiling.LabelRange, ceiling.Vetoes,
}

func (o *outcome) ablate(model *tdsnb.Model, inputs *table.Table, seed uint64) error {
	o.without = map[ceiling.Kind]*tdsnb.Verdict{}
	for _, kind := range ablated {
		if !slices.ContainsFunc(o.verdict.Terms, func(t tdsnb.Term) bool { return t.Kind == kind }) && (kind != ceiling.Vetoes || o.verdict.Vetoes == nil) {
			continue
		}
		job, err := tdsnb.NewJob(model, tdsnb.WithSeed(seed), tdsnb.WithLimit(math.MaxFloat64)) // which spares the search for trusted rows
		if err != nil {
			return err
		}
		job.Settings.Without = []ceiling.Kind{kind}
		found, err := job.Run(context.Background(), inputs, nil)
		if err != nil {
			return err
		}
		v := job.Verdict(found)
		v.Accepted, o.without[kind] = v.Accepted && v.Ceiling <= o.verdict.Limit, v
	}
	return nil
}

func (o *outcome) audit(model *tdsnb.Model, inputs *table.Table, labels []float64, seed uint64) error {
	if o.small || o.family != natural && o.family != relabeled {
		return nil
	}
	sheet, err := o.verdict.ToLabel(50)
	if err != nil {
		return err
	}
	filled := dense.Map(sheet.Columns()[0].Floats(), func(row float64) float64 { return labels[int(row)-1] })
	if sheet, err = sheet.With(table.Numbers(model.Target, filled)); err == nil {
		o.audited, err = tdsnb.Test(model, inputs, tdsnb.WithSeed(seed), tdsnb.WithAudit(sheet))
	}
	return err
}
