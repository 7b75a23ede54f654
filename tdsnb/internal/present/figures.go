package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/spectral"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

var statusRoles = map[ceiling.Status]chart.Role{ceiling.Accepted: chart.Good, ceiling.Rejected: chart.Bad, ceiling.Undecided: chart.Warning}

// mostBars is the length at which a ranking is cut.
const mostBars = 12

// errorAxis names an axis for some errors, and reports whether they are so far
// apart that only a logarithmic one would show the small ones.
func errorAxis(of metric.Metric, target string, values ...float64) (name string, logarithmic bool) {
	if name = of.Name() + " of " + target; of == metric.MAPE {
		name += ", %"
	}
	if least := floats.Min(values); least > 0 && floats.Max(values) > 12*least {
		return name + " (log scale)", true
	}
	return name, false
}

// scaled returns errors as an axis has them.
func scaled(of metric.Metric, values ...float64) []float64 {
	if of != metric.MAPE {
		return values
	}
	return dense.Map(values, func(v float64) float64 { return 100 * v })
}

// errorBars draws errors against a verdict's limit.
func (v *Verdict) errorBars(title string, names []string, values []float64, roles []chart.Role) *chart.Figure {
	labels := make([]string, len(values))
	for i, value := range values {
		labels[i], _ = v.Metric.WriteApart(value, v.Limit)
	}
	axis, logarithmic := errorAxis(v.Metric, v.Target, append([]float64{v.Limit}, values...)...)
	figure := chart.New(title).Axes(axis, "").VLine("limit", scaled(v.Metric, v.Limit)[0])
	for i, name := range names { // beside a bar, the limit could strike its value through
		labels[i] = name + ": " + labels[i]
	}
	if logarithmic {
		figure.LogX()
	}
	return figure.HorizontalBars("", labels, scaled(v.Metric, values...), chart.Roles(roles...))
}

// Figures draws the ceiling against the limit, and then its terms.
func (v *Verdict) Figures() []*chart.Figure {
	bound, limit := v.Metric.WriteApart(v.Ceiling, v.Limit)
	side, what := "over", "ceiling"
	if v.Ceiling <= v.Limit {
		side = "within"
	}
	names, values := []string{"baseline", "estimate", "ceiling"}, []float64{v.Baseline, v.Estimate, v.Ceiling}
	roles := []chart.Role{chart.Neutral, chart.Batch, statusRoles[v.Status]}
	if v.exact() {
		what, names, values = v.Metric.Name(), []string{"baseline", "ceiling without the labels", "from the labels"}, []float64{v.Baseline, v.Observed.Before, v.Ceiling}
	} else if o := v.Observed; o != nil {
		names, values, roles = append(names, "on "+words.Count(o.Rows, "labelled row")), append(values, o.Error), append(roles, chart.Batch)
	}
	if !v.accepted() && v.TrustedRows > 0 {
		names, values, roles = append(names, "ceiling of the trusted "+words.Percent(v.trustedShare())), append(values, v.TrustedCeiling), append(roles, chart.Good)
	}
	title := fmt.Sprintf("%s: the %s, %s, is %s the limit of %s", headline(v.Status), what, bound, side, limit)
	switch {
	case v.corrupt():
		names[1], names[2], roles[1], roles[2] = "estimate, were the cells right", "ceiling, were the cells right", chart.Neutral, chart.Neutral
		return []*chart.Figure{v.errorBars("Rejected. "+strings.TrimSuffix(v.vetoed(), "."), names, values, roles)}
	case v.refuted():
		title = fmt.Sprintf("Rejected: the labels show an %s of %s, more than the inputs explain", v.Metric.Name(), v.Metric.Write(v.Observed.Error))
	}
	figures := []*chart.Figure{v.errorBars(title, names, values, roles)}
	if len(v.Terms) > 1 && !v.decided() {
		figures = append(figures, v.termsFigure())
	}
	return figures
}

// termsFigure draws what each term adds to the baseline. Those too small to see are summed.
func (v *Verdict) termsFigure() *chart.Figure {
	const mostTerms = 8
	terms := slices.Clone(v.Terms[1:])
	slices.SortStableFunc(terms, func(a, b ceiling.Item) int { return cmp.Compare(math.Abs(b.Amount), math.Abs(a.Amount)) })
	shown := 1
	for shown < min(len(terms), mostTerms) && math.Abs(terms[shown].Amount) > math.Abs(terms[0].Amount)/50 {
		shown++
	}
	if rest := terms[shown:]; len(rest) > 1 {
		terms = append(terms[:shown:shown], ceiling.Item{Kind: ceiling.Kind(words.Count(len(rest), "other")), Amount: floats.Sum(dense.Map(rest, func(t ceiling.Item) float64 { return t.Amount }))})
	}
	if last := len(terms) - 1; last > 0 && math.Abs(terms[last].Amount) < v.Ceiling/1000 { // lost in the ceiling's rounding
		terms = terms[:last]
	}
	var names []string
	var amounts []float64
	var roles []chart.Role
	for _, term := range terms {
		name, role, sign := string(term.Kind), chart.Batch, "+"
		if term.Column != "" && term.Column != name {
			name += " (" + term.Column + ")"
		}
		if term.Amount < 0 {
			role, sign = chart.Good, "−"
		}
		names, amounts, roles = append(names, name+": "+sign+v.Metric.Write(math.Abs(term.Amount))), append(amounts, term.Amount), append(roles, role)
	}
	axis, _ := errorAxis(v.Metric, v.Target, 1)
	baseline, bound := v.Metric.WriteApart(v.Baseline, v.Ceiling)
	return chart.New(fmt.Sprintf("From the baseline of %s to the ceiling of %s", baseline, bound)).Axes("added to the "+axis, "").
		HorizontalBars("", names, scaled(v.Metric, amounts...), chart.Roles(roles...))
}

// Tradeoff draws the error against the share of rows that are kept, the safest first.
func (v *Verdict) Tradeoff(curve []ceiling.Kept) *chart.Figure {
	title := "No part of the batch can be trusted"
	if v.TrustedRows > 0 {
		title = fmt.Sprintf("The safest %s of the rows can be trusted", words.Percent(v.trustedShare()))
	}
	of := func(value func(ceiling.Kept) float64) []float64 { return scaled(v.Metric, dense.Map(curve, value)...) }
	shares := dense.Map(curve, func(k ceiling.Kept) float64 { return 100 * k.Share })
	estimates, ceilings := of(func(k ceiling.Kept) float64 { return k.Estimate }), of(func(k ceiling.Kept) float64 { return k.Ceiling })
	axis, logarithmic := errorAxis(v.Metric, v.Target, slices.Concat(estimates, ceilings, scaled(v.Metric, v.Limit))...)
	subtitle := "From the inputs alone. To keep another share, sort the rows by expected_error."
	if v.corrupt() {
		subtitle = "This is how it would be, were the cells right."
	}
	figure := chart.New(title).Subtitle(subtitle).Axes("rows kept, safest first, %", axis).XRange(0, 100).HLine("limit", scaled(v.Metric, v.Limit)[0]).
		Line("ceiling", shares, ceilings, chart.Neutral, chart.Dots).Line("estimate", shares, estimates, chart.Batch)
	if logarithmic {
		figure.LogY()
	}
	if v.TrustedRows > 0 && !v.decided() {
		figure.Points("trusted", []float64{100 * v.trustedShare()}, scaled(v.Metric, v.TrustedCeiling), chart.Good)
	}
	return figure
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
		Axes("direction, worst first", "ratio of second moments").Points("", ranks, ratios, chart.Roles(roles...)).HLine("usual largest by chance", c.Chance)
	if ratios[0] > 12*c.Chance {
		figure.LogY()
	}
	return figure, nil
}
