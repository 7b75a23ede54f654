// Package learn takes a labelled table through every step to a model.
package learn

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// mostCoordinates bounds the encoded width, and with it the memory of a fit.
const mostCoordinates = 4000

// Settings are the choices in learning. The options of package tdsnb describe them.
type Settings struct {
	Seed                     uint64
	Method                   model.Method
	Ignore, Keep, Categories []string
	Group, Time, Prediction  string
	Metric                   metric.Metric
	Vouched                  bool
	Independent              bool
	Kernel                   kernel.Kernel   `cbor:"-"`
	Predictor                model.Predictor `cbor:"-"`
}

// Learn fits a model of the target, and measures its errors on held-out rows.
func Learn(ctx context.Context, train table.Source, target string, s *Settings, report progress.Reporter) (*model.Model, error) {
	tr, err := newTraining(ctx, train, target, s, report)
	if err != nil {
		return nil, err
	}
	return (&learner{training: tr, ctx: ctx, settings: s, report: report}).learn()
}

// A learner carries one call of Learn from step to step.
type learner struct {
	*training
	ctx      context.Context
	settings *Settings
	report   progress.Reporter

	model *model.Model
	plan  *encode.Plan
	x     *mat.Dense
	data  regress.Data
	given []float64 // the user's predictions
}

func (l *learner) learn() (*model.Model, error) {
	s, labels := l.settings, l.target.Floats()
	l.model = &model.Model{
		Summary: model.Summary{
			Target: l.target.Name(), Method: s.Method, Metric: s.Metric, Rows: l.rows.Len(), LabelledRows: l.labelled, UnlabelledRows: l.unlabelled,
			MeanRMSE: stat.PopStdDev(labels, nil), Notes: slices.Clone(l.notes),
		},
		TargetField: l.target.Field(), Kernel: s.Kernel, Predictor: s.Predictor,
	}
	if s.Kernel == nil {
		l.model.Kernel = kernel.Matern{}
	}
	if s.Prediction != "" {
		column, _ := l.rows.Column(s.Prediction)
		l.model.Prediction = &table.Field{Name: column.Name(), Kind: table.Number}
		if column.Kind() == table.Number {
			*l.model.Prediction = column.Field()
		}
	}
	var err error
	if l.given, err = l.model.Given(l.rows); err != nil {
		return nil, err
	}
	if row := slices.IndexFunc(l.given, math.IsNaN); row >= 0 {
		return nil, fmt.Errorf("%s: %s gives no prediction, and every labelled row needs one", l.rows.Where(row), l.model.Predicting())
	}
	l.report.Step("learning", 0, 3)
	if err := l.encode(); err != nil {
		return nil, err
	}
	l.report.Step("learning", 1, 3)
	fit, err := l.fit()
	if err != nil {
		return nil, err
	}
	l.report.Step("learning", 2, 3)
	return l.model, cmp.Or(l.gather(fit), l.ctx.Err())
}

func (l *learner) fit() (*regress.Fit, error) {
	if l.settings.Method == model.Kernel {
		return regress.Kernel(l.ctx, l.data, l.model.Kernel)
	}
	fit, err := regress.Polynomial(l.ctx, l.data)
	if err == nil {
		l.model.Degree = fit.Degree()
	}
	return fit, err
}

// encode plans the columns, encodes them, and finds which rows belong together.
func (l *learner) encode() (err error) {
	s, labels := l.settings, l.target.Floats()
	keep := map[string]bool{}
	for _, name := range slices.Concat(s.Keep, s.Categories) {
		if column, err := l.rows.Column(name); err == nil {
			keep[column.Name()] = true
		}
	}
	watched := []*table.Column{l.group, l.clock}
	if l.given != nil {
		watched = append(watched, table.Numbers("the prediction", l.given))
	}
	if l.plan, err = encode.NewPlan(l.inputs, labels, keep, watched...); err != nil {
		return err
	}
	var uses []string
	for _, d := range l.plan.Decisions {
		l.model.Columns = append(l.model.Columns, model.Decision{Column: d.Column, Use: d.Use, Input: !d.Dropped})
		uses = append(uses, fmt.Sprintf("%q is %s", d.Column, d.Use))
	}
	l.model.Columns, l.model.Encoder = append(l.model.Columns, l.decisions...), l.plan.Encoder
	names := l.rows.Names()
	slices.SortFunc(l.model.Columns, func(a, b model.Decision) int { return slices.Index(names, a.Column) - slices.Index(names, b.Column) })
	known := l.plan.Known
	if known == 0 {
		return fmt.Errorf("%sno column can be learned from (%s); WithKept, or --keep, uses one that looks like an ID",
			model.At(l.rows), strings.Join(uses[:min(len(uses), 5)], "; "))
	}
	if width := len(l.plan.Coordinates); width > mostCoordinates {
		return fmt.Errorf("%sthe table is too wide: its columns and categories make %d inputs, and the limit is %d; ignore some columns",
			model.At(l.rows), width, mostCoordinates)
	}
	if l.x, err = l.plan.Encode(l.inputs); err != nil {
		return err
	}
	// The user's model has an error on every row already, and each needs ours beside it.
	l.data = regress.Data{X: dense.Columns(l.x, 0, known), Y: labels, Owners: l.plan.Owners()[:known], Thorough: l.given != nil, Seed: s.Seed}
	for _, c := range l.plan.Coordinates[:known] {
		l.data.Continuous = append(l.data.Continuous, c.Role.Continuous())
	}
	if err := l.findUnits(); err != nil {
		return err
	}
	return l.plan.LearnLevelMeans(l.x, l.inputs, labels, l.data.Groups)
}
