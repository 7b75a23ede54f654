package learn

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/regress"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// gather keeps a random sample of the held-out rows as the reference for tests, and measures it.
func (l *learner) gather(fit *regress.Fit) (err error) {
	m, s := l.model, l.settings
	kept := rand.New(rand.NewPCG(s.Seed, 6<<32)).Perm(len(fit.Errors))[:min(len(fit.Errors), regress.MostHeldOut)]
	rows, unitOf := dense.Pick(fit.Rows, kept), make([]int, l.rows.Len())
	for unit, members := range l.data.Groups {
		for _, row := range members {
			unitOf[row] = unit
		}
	}
	held := risk.HeldOut{
		X: dense.Take(l.x, rows), Labels: dense.Pick(l.data.Y, rows), Errors: dense.Pick(fit.Errors, kept),
		Units: dense.Pick(unitOf, rows), Stretch: 1, Sites: l.sites(rows),
	}
	if held.Cells, err = m.Encoder.Cells(l.inputs.Take(rows)); err != nil {
		return err
	}
	if fit.Within != nil {
		held.Errors, held.Sites.Apart = dense.Pick(fit.Within, kept), held.Errors
	}
	if l.given != nil {
		l.takeGiven(&held, dense.Pick(l.given, rows))
	}
	fit.Low, fit.High = l.low, l.high
	m.Reference = risk.Gather(held, m.Encoder, &fit.Model, s.Seed)
	measure := m.Reference.In(s.Metric)
	l.findClock(measure, rows)
	measure.Stretch = stretch(measure)
	m.Baseline = m.Reference.Baseline(s.Metric)
	m.Cautions = append(m.Cautions, l.plan.Caveats(cmp.Or(measure.Clock, &risk.Clock{}).Field.Name)...)
	l.nameHeavyRows(measure, rows)
	m.Backtest, err = ceiling.NewBacktest(measure, ceiling.Settings{Metric: s.Metric, Confidence: ceiling.UsualConfidence, Seed: s.Seed})
	return err
}

// takeGiven puts the user's errors in the place of ours, unless they are too small to believe.
func (l *learner) takeGiven(held *risk.HeldOut, given []float64) {
	// On 40 real tables, boosted trees that were truly held out never met both marks.
	const implausible, standardErrors = 0.8, 3
	ours, theirs := held.Errors, floats.SubTo(make([]float64, len(given)), held.Labels, given)
	// The gain must also be credible row by row, since one wild row of ours is no sign of anything.
	gains := floats.SubTo(make([]float64, len(ours)), dense.Map(ours, math.Abs), dense.Map(theirs, math.Abs))
	mean, spread := stat.MeanStdDev(gains, nil)
	if l.settings.Vouched || stats.RMS(theirs) >= implausible*stats.RMS(ours) || mean <= standardErrors*stat.StdErr(spread, float64(len(gains))) {
		held.Errors, held.Gaps = theirs, floats.SubTo(make([]float64, len(given)), ours, theirs)
		return
	}
	held.Gaps = make([]float64, len(given)) // theirs would give the labels away, so a batch pays for all of its own
	l.model.Cautions = append(l.model.Cautions, fmt.Sprintf(
		"Your model's RMSE on the labelled rows, %s, is far below the %s of a model that was fitted to them and held out, as if it was trained on them. So the larger errors are used. If it never saw these rows, say so with WithHeldOutPredictions or --held-out.",
		words.Number(stats.RMS(theirs)), words.Number(stats.RMS(ours))))
}

// nameHeavyRows names the few rows that carry much of the loss, since each widens every margin.
func (l *learner) nameHeavyRows(m *risk.Measure, rows []int) {
	// Even under Laplace's heavy tails, a loss of 50 times the mean comes once in 20,000 rows.
	const mostNamed, leastShare, leastTimes = 3, 0.1, 50
	var places []string
	var share float64
	for _, i := range stats.Descending(m.Losses)[:mostNamed] {
		if times := m.Losses[i] / m.Mean; times >= leastTimes && times >= leastShare*float64(len(rows)) {
			places = append(places, fmt.Sprintf("%s (%s is %s)", l.rows.Where(rows[i]), l.target.Name(), l.target.Text(rows[i])))
			share += times / float64(len(rows))
		}
	}
	if len(places) > 0 {
		l.model.Cautions = append(l.model.Cautions, fmt.Sprintf("%s of the held-out loss comes from %s, which widens every ceiling: %s. Check for a mistake there.",
			words.Percent(share), words.Count(len(places), "training row"), strings.Join(places, "; ")))
	}
}
