package present

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

var statusRoles = map[ceiling.Status]chart.Role{ceiling.Accepted: chart.Good, ceiling.Rejected: chart.Bad, ceiling.Undecided: chart.Warning}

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
	side := "over"
	if v.Ceiling <= v.Limit {
		side = "within"
	}
	bound, limit := words.Apart(v.Ceiling, v.Limit)
	title := fmt.Sprintf("%s: the ceiling, %s, is %s the limit of %s", v.headline(), bound, side, limit)
	if v.refuted() {
		title = fmt.Sprintf("Rejected: the labels show an RMSE of %s, more than the inputs explain", words.Number(v.Observed.RMSE))
	}
	names, values := []string{"baseline", "estimate", "ceiling"}, []float64{v.Baseline, v.Estimate, v.Ceiling}
	roles := []chart.Role{chart.Neutral, chart.Batch, statusRoles[v.Status]}
	if !v.accepted() && v.TrustedRows > 0 {
		names, values, roles = append(names, "ceiling of the trusted "+words.Percent(v.TrustedShare)), append(values, v.TrustedCeiling), append(roles, chart.Good)
	}
	if o := v.Observed; o != nil {
		names, values, roles = append(names, "on "+words.Count(o.Rows, "labelled row")), append(values, o.RMSE), append(roles, chart.Batch)
	}
	figure := errorBars(title, v.Target, v.Limit, names, values, roles)
	if v.Status == ceiling.Rejected && !v.refuted() {
		figure.Subtitle(estimateCaveat)
	}
	return []*chart.Figure{figure}
}

// Spectrum draws the largest ratios of a batch's second moments to those of the
// training rows that are like it, one for each direction.
func Spectrum(c *spectral.Comparison) (*chart.Figure, error) {
	const mostDirections = 30
	ratios, err := c.Spectrum()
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
