// Package learn takes a labelled table through every step to a model.
package learn

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/holdout"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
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
	Independent              bool
	Kernel                   kernel.Kernel   `cbor:"-"`
	Predictor                model.Predictor `cbor:"-"`
}

// Learn fits a model of the target, and measures its errors on held-out rows.
func Learn(ctx context.Context, train *table.Table, target string, s *Settings, report progress.Reporter) (*model.Model, error) {
	tr, err := newTraining(train, target, s)
	if err != nil {
		return nil, err
	}
	return (&learner{training: tr, ctx: ctx, settings: s, report: report}).learn(train.Len() - tr.labelled)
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
	units [][]int
	given []float64 // the user's predictions
}

func (l *learner) learn(unlabelled int) (*model.Model, error) {
	s, labels := l.settings, l.target.Floats()
	l.model = &model.Model{
		Summary: model.Summary{
			Target: l.target.Name(), Method: s.Method, Rows: l.rows.Len(), LabelledRows: l.labelled, UnlabelledRows: unlabelled,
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
	l.report.Step("learning", 0, 3)
	if err := l.encode(); err != nil {
		return nil, err
	}
	l.report.Step("learning", 1, 3)
	fit, errs, err := l.fitOverTime()
	if err != nil {
		return nil, err
	}
	l.report.Step("learning", 2, 3)
	l.gather(fit, errs)
	return l.model, l.ctx.Err()
}

// encode plans the columns, encodes them, and finds which rows belong together.
func (l *learner) encode() (err error) {
	s, labels := l.settings, l.target.Floats()
	keep := map[string]bool{}
	for _, name := range slices.Concat(s.Keep, s.Categories) {
		keep[table.Fold(name)] = true
	}
	if l.plan, err = encode.NewPlan(l.inputs, labels, keep); err != nil {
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
	l.data = regress.Data{X: dense.Columns(l.x, 0, known), Y: labels, Owners: l.plan.Owners()[:known], Seed: s.Seed}
	for _, c := range l.plan.Coordinates[:known] {
		l.data.Continuous = append(l.data.Continuous, c.Role.Continuous())
	}
	if err := l.findUnits(); err != nil {
		return err
	}
	return l.plan.LearnLevelMeans(l.x, l.inputs, labels, l.units)
}

// gather keeps a random sample of the held-out rows, as the reference for tests.
func (l *learner) gather(fit *regress.Fit, errs []float64) {
	m, seed := l.model, l.settings.Seed
	kept := rand.New(rand.NewPCG(seed, 6<<32)).Perm(len(errs))[:min(len(errs), regress.MostHeldOut)]
	rows := dense.Pick(fit.Rows, kept)
	fit.Low, fit.High = l.low, l.high
	held := risk.HeldOut{X: dense.Take(l.x, rows), Errors: dense.Pick(errs, kept)}
	if !l.settings.Independent {
		held.Runs = holdout.RunVariances(dense.Pick(held.Errors, stats.Order(dense.Pick(l.clocks()[0].Floats(), rows))), float64(l.labelled)/float64(len(rows)))
	}
	m.Labels = dense.Pick(l.data.Y, rows)
	if l.given != nil {
		// The user's prediction less ours is our error less theirs.
		theirs := floats.SubTo(make([]float64, len(rows)), m.Labels, dense.Pick(l.given, rows))
		held.Gaps = floats.SubTo(theirs, dense.Pick(fit.Errors, kept), theirs)
		held.Given = [2]float64{min(l.low, floats.Min(l.given)), max(l.high, floats.Max(l.given))}
	}
	m.Judge = ceiling.NewJudge(risk.Gather(held, m.Encoder, &fit.Model, among(l.data.Groups, rows), among(l.units, rows), seed))
	m.Cells, _ = m.Encoder.Cells(l.inputs.Take(rows))
	m.Baseline = m.Judge.Baseline()
	if ours := stats.RMS(fit.Errors); l.given != nil && m.Baseline < 0.7*ours {
		m.Notes = append(m.Notes, fmt.Sprintf("Your model's error here is far below that of a model fitted to these rows and held out (%s), as it would be on its own training rows.", words.Number(ours)))
	}
	if fit.Terms != nil {
		m.Degree = fit.Degree()
	}
}

// among returns the sets as positions in rows, in rising order, without the rows that are not there.
func among(sets [][]int, rows []int) [][]int {
	setOf := map[int]int{}
	for s, set := range sets {
		for _, row := range set {
			setOf[row] = s
		}
	}
	kept := make([][]int, len(sets))
	for position, row := range rows {
		kept[setOf[row]] = append(kept[setOf[row]], position)
	}
	return kept
}
