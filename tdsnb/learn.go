package tdsnb

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// mostCoordinates bounds the encoded width, and with it the memory of a fit.
const mostCoordinates = 4000

// Learn fits a model of the target from the table's other columns, and measures its
// errors on held-out rows. Rows with no label are left out. Print the model to see
// how each column was used.
func Learn(train *table.Table, target string, options ...LearnOption) (*Model, error) {
	s, err := newLearnSettings(options)
	if err != nil {
		return nil, err
	}
	tr, err := newTraining(train, target, s)
	if err != nil {
		return nil, err
	}
	return rememberedModel(tr, train.Len(), s, func() (*Model, error) {
		l := &learner{training: tr, settings: s, report: startProgress(s.progress)}
		defer l.report.finish()
		return l.learn(train.Len() - tr.labelled)
	})
}

// A learner carries one call of Learn from step to step.
type learner struct {
	*training
	settings *learnSettings
	report   reporter

	model *Model
	plan  *encode.Plan
	x     *mat.Dense
	data  regress.Data
	units [][]int
	given []float64 // the user's predictions
}

func (l *learner) learn(unlabelled int) (*Model, error) {
	s, labels := l.settings, l.target.Floats()
	l.model = &Model{
		Target: l.target.Name(), Method: s.Method, Rows: l.rows.Len(), LabelledRows: l.labelled, UnlabelledRows: unlabelled,
		MeanRMSE: stat.PopStdDev(labels, nil), Notes: slices.Clone(l.notes),
		target: l.target.Field(), kernel: s.kernel, predictor: s.predictor,
	}
	if s.kernel == nil {
		l.model.kernel = kernel.Matern{}
	}
	if s.Prediction != "" {
		column, _ := l.rows.Column(s.Prediction)
		l.model.prediction = &table.Field{Name: column.Name(), Kind: table.Number}
		if column.Kind() == table.Number {
			*l.model.prediction = column.Field()
		}
	}
	var err error
	if l.given, err = l.model.givenFor(l.rows); err != nil {
		return nil, err
	}
	l.report.step("learning", 0, 3)
	if err := l.encode(); err != nil {
		return nil, err
	}
	l.report.step("learning", 1, 3)
	fit, errs, err := l.fitOverTime()
	if err != nil {
		return nil, err
	}
	l.report.step("learning", 2, 3)
	l.gather(fit, errs)
	return l.model, s.ctx.Err()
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
		l.model.Columns = append(l.model.Columns, Decision{Column: d.Column, Use: d.Use, Input: !d.Dropped})
		uses = append(uses, fmt.Sprintf("%q is %s", d.Column, d.Use))
	}
	l.model.Columns, l.model.encoder = append(l.model.Columns, l.decisions...), l.plan.Encoder
	names := l.rows.Names()
	slices.SortFunc(l.model.Columns, func(a, b Decision) int { return slices.Index(names, a.Column) - slices.Index(names, b.Column) })
	known := l.plan.Known
	if known == 0 {
		return fmt.Errorf("%sno column can be learned from (%s); WithKept, or --keep, uses one that looks like an ID",
			at(l.rows), strings.Join(uses[:min(len(uses), 5)], "; "))
	}
	if width := len(l.plan.Coordinates); width > mostCoordinates {
		return fmt.Errorf("%sthe table is too wide: its columns and categories make %d inputs, and the limit is %d; ignore some columns",
			at(l.rows), width, mostCoordinates)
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
	evidence := certify.Evidence{X: dense.Take(l.x, rows), Errors: dense.Pick(errs, kept)}
	if !l.settings.Independent {
		evidence.Swings = certify.Swings(dense.Pick(evidence.Errors, stats.Order(dense.Pick(l.clocks()[0].Floats(), rows))), float64(l.labelled)/float64(len(rows)))
	}
	m.labels = dense.Pick(l.data.Y, rows)
	if l.given != nil {
		// The user's prediction less ours is our error less theirs.
		theirs := floats.SubTo(make([]float64, len(rows)), m.labels, dense.Pick(l.given, rows))
		evidence.Gaps = floats.SubTo(theirs, dense.Pick(fit.Errors, kept), theirs)
		evidence.Given = [2]float64{min(l.low, floats.Min(l.given)), max(l.high, floats.Max(l.given))}
	}
	m.ref = certify.Gather(evidence, m.encoder, &fit.Model, among(l.data.Groups, rows), among(l.units, rows), seed)
	m.cells, _ = m.encoder.Cells(l.inputs.Take(rows))
	m.Baseline = m.ref.Baseline()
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
