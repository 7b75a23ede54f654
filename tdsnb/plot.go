package tdsnb

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// Plot draws a [Model], a [Verdict], an [Explanation], a [Timeline], or anything else
// that can give figures. In a notebook they appear under the cell. Elsewhere Plot
// writes a page, and says where.
//
// [Explanation.Compare], [Explanation.Map] and [Verdict.Spectrum] give further figures.
func Plot(items ...chart.Plottable) error {
	var all []chart.Plottable
	for i, item := range items {
		var figures []*chart.Figure
		if item != nil {
			figures = item.Figures()
		}
		if len(figures) == 0 || slices.Contains(figures, nil) {
			return fmt.Errorf("argument %d of Plot is nil or empty: check the error of the call that gave it", i+1)
		}
		for _, figure := range figures {
			all = append(all, figure)
		}
	}
	return chart.Show(all...)
}

var statusRoles = map[Status]chart.Role{Accepted: chart.Good, Rejected: chart.Bad, Undecided: chart.Warning}

const estimateCaveat = "The estimate comes from similar training rows, so it may be too low where there are none."

// mostBars is the length at which a ranking is cut.
const mostBars = 12

// errorAxis names an axis for some errors, and reports whether they are so far
// apart that only a logarithmic one would show the small ones.
func errorAxis(target string, values ...float64) (name string, logarithmic bool) {
	if least := floats.Min(values); least > 0 && floats.Max(values) > 12*least {
		return "RMSE of " + target + " (log scale)", true
	}
	return "RMSE of " + target, false
}

// errorBars draws errors against the limit.
func errorBars(title, target string, limit float64, names []string, values []float64, roles []chart.Role) *chart.Figure {
	labels := make([]string, len(values))
	for i, value := range values {
		labels[i], _ = words.Apart(value, limit)
	}
	axis, logarithmic := errorAxis(target, append([]float64{limit}, values...)...)
	figure := chart.New(title).Axes(axis, "").VLine("limit", limit)
	if !logarithmic {
		return figure.HorizontalBars("", names, values, chart.Roles(roles...), chart.Labels(labels...))
	}
	for i, name := range names { // beside a short bar, the limit would strike its value through
		labels[i] = name + ": " + labels[i]
	}
	return figure.LogX().HorizontalBars("", labels, values, chart.Roles(roles...))
}

// Figures draws the baseline, the estimate, the ceiling and the limit on one scale.
func (v *Verdict) Figures() []*chart.Figure {
	if v == nil || v.model == nil {
		return nil
	}
	side := "over"
	if v.Ceiling <= v.Limit {
		side = "within"
	}
	ceiling, limit := words.Apart(v.Ceiling, v.Limit)
	title := fmt.Sprintf("%s: the ceiling, %s, is %s the limit of %s", v.headline(), ceiling, side, limit)
	if v.refuted() {
		title = fmt.Sprintf("Rejected: the labels show an RMSE of %s, more than the inputs explain", words.Number(v.Observed.RMSE))
	}
	names, values := []string{"baseline", "estimate", "ceiling"}, []float64{v.Baseline, v.Estimate, v.Ceiling}
	roles := []chart.Role{chart.Neutral, chart.Batch, statusRoles[v.Status]}
	if !v.Accepted && v.TrustedRows > 0 {
		names, values, roles = append(names, "ceiling of the trusted "+words.Percent(v.TrustedShare)), append(values, v.TrustedCeiling), append(roles, chart.Good)
	}
	if o := v.Observed; o != nil {
		names, values, roles = append(names, "on "+words.Count(o.Rows, "labelled row")), append(values, o.RMSE), append(roles, chart.Batch)
	}
	figure := errorBars(title, v.Target, v.Limit, names, values, roles)
	if v.Status == Rejected && !v.refuted() {
		figure.Subtitle(estimateCaveat)
	}
	return []*chart.Figure{figure}
}

// Spectrum draws the largest ratios of the batch's second moments to those of the
// training rows that are like it, one for each direction. The first is [Verdict.Rho].
func (v *Verdict) Spectrum() (*chart.Figure, error) {
	const mostDirections = 30
	if v == nil || v.model == nil {
		return nil, errNoVerdict
	}
	c := v.found.Certificate
	ratios, err := v.model.ref.Spectrum(v.found.Sample, c, v.settings.kernel)
	if err != nil {
		return nil, err
	}
	// Ratios far below 1 are the ridge's doing, and would take up a log axis.
	ratios = dense.Pick(ratios, dense.Where(min(len(ratios), mostDirections), func(i int) bool { return i == 0 || ratios[i] > 0.1 }))
	ranks, roles := make([]float64, len(ratios)), make([]chart.Role, len(ratios))
	for i, ratio := range ratios {
		if ranks[i], roles[i] = float64(i+1), chart.Batch; ratio > 2*c.Chance {
			roles[i] = chart.Bad
		}
	}
	title := "No direction has much more of the batch than of the training rows"
	if roles[0] == chart.Bad {
		title = fmt.Sprintf("In its worst direction the batch has %s times the training rows' weight", words.Number(c.Rho))
	}
	figure := chart.New(title).Subtitle("Each direction is a shape that the model's error could take. A ratio says how much its mean square could grow.").
		Axes("direction, worst first", "ratio of second moments").Points("", ranks, ratios, chart.Roles(roles...)).HLine("largest by chance", c.Chance)
	if ratios[0] > 12*c.Chance {
		figure.LogY()
	}
	return figure, nil
}

// Figures draws predicted against actual on held-out rows, and which columns matter.
func (m *Model) Figures() []*chart.Figure {
	if m == nil || m.ref == nil {
		return nil
	}
	return []*chart.Figure{m.fitFigure(), m.effectsFigure()}
}

func (m *Model) fitFigure() *chart.Figure {
	predicted := floats.SubTo(make([]float64, len(m.labels)), m.labels, m.ref.Errors)
	ends := []float64{floats.Min(predicted), floats.Max(predicted)}
	return chart.New(fmt.Sprintf("%s is predicted with a held-out RMSE of %s", m.Target, words.Number(m.Baseline))).
		Subtitle(m.againstMean()).Axes("predicted "+m.Target, "actual "+m.Target).
		Points("held-out rows", predicted, m.labels, chart.Batch).Line("no error", ends, ends, chart.Neutral, chart.Dashed)
}

func (m *Model) effectsFigure() *chart.Figure {
	effects := m.ref.Geometry.Effects
	order := stats.Descending(effects)
	var names []string
	var sizes []float64
	for _, column := range order[:min(len(order), mostBars)] {
		names, sizes = append(names, m.encoder.Columns[column].Field.Name), append(sizes, math.Sqrt(effects[column]))
	}
	title, subtitle := "The predictions depend most on "+names[0], "How far they move when a column is shuffled."
	if sizes[0] == 0 {
		title = "The predictions depend on no column"
	}
	if m.own() {
		subtitle += " Measured on a model fitted to your labelled rows, not on yours."
	}
	if len(order) > mostBars {
		subtitle += fmt.Sprintf(" The first %d of %s.", mostBars, words.Count(len(order), "column"))
	}
	return chart.New(title).Subtitle(subtitle).Axes("root mean squared change in predicted "+m.Target, "").
		HorizontalBars("", names, sizes, chart.Batch, chart.Values)
}

// Figures draws the causes, and training against new for the first of them. With no
// cause it draws the first column that moved or, if none did, the [Explanation.Map].
func (e *Explanation) Figures() []*chart.Figure {
	if e == nil || e.verdict == nil {
		return nil
	}
	figures := append(e.causeFigures(), e.columnFigures(1)...)
	if len(figures) == 0 {
		figures = append(figures, e.mapFigure())
	}
	return figures
}

// causeFigures has one figure, or none if there is no cause.
func (e *Explanation) causeFigures() []*chart.Figure {
	if len(e.Causes) == 0 {
		return nil
	}
	const mostHarmless = 3
	var names, labels []string
	var shares []float64
	var roles []chart.Role
	for _, c := range e.Causes[:min(len(e.Causes), mostBars)] {
		names, labels = append(names, c.Column), append(labels, words.Percent(c.Share)+": "+c.Kind)
		shares, roles = append(shares, 100*c.Share), append(roles, chart.Bad)
	}
	for _, c := range e.Harmless[:min(len(e.Harmless), mostHarmless)] {
		names, labels = append(names, c.Column), append(labels, "moved, with little or no harm")
		shares, roles = append(shares, 100*c.Share), append(roles, chart.Neutral)
	}
	return []*chart.Figure{
		chart.New(fmt.Sprintf("%s accounts for %s of the ceiling's rise", names[0], words.Percent(e.Causes[0].Share))).
			Axes("share of the rise, %", "").XRange(0, 100).HorizontalBars("", names, shares, chart.Roles(roles...), chart.Labels(labels...)),
	}
}

// columnFigures compares the first few inputs among the causes or, with no cause, among those that moved.
func (e *Explanation) columnFigures(most int) []*chart.Figure {
	listed := e.Causes
	if len(listed) == 0 {
		listed = e.Harmless
	}
	var figures []*chart.Figure
	for _, cause := range listed {
		if column := e.inputNamed(cause.Column); column >= 0 && len(figures) < most {
			figures = append(figures, e.columnFigure(column))
		}
	}
	return figures
}
