package present

import (
	"fmt"
	"strings"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// An Explanation is a report, and the verdict that it explains.
type Explanation struct {
	explain.Report
	Verdict *Verdict
}

func (e *Explanation) columnName(column int) string {
	return e.Sample.Encoder.Columns[column].Field.Name
}

func (e *Explanation) sections() []section {
	const mostHarmless = 8
	causes, pairs, harmless := section{Title: "Causes"}, section{Title: "Broken relations"}, section{Title: "Moved, with little or no harm"}
	if e.Verdict.accepted() { // no blame is shared out, and a wide limit can hide much harm
		harmless.Title = "Moved, without taking the error past the limit"
	} else if len(e.Causes) == 0 {
		harmless.Title = "Moved"
	}
	for _, cause := range e.Causes {
		causes.Items = append(causes.Items, item{words.Percent(cause.Share), cause.Text})
	}
	for _, pair := range e.Pairs {
		pairs.Items = append(pairs.Items, item{Text: pair.Text})
	}
	for _, cause := range e.Harmless[:min(mostHarmless, len(e.Harmless))] {
		harmless.Items = append(harmless.Items, item{Text: cause.Text})
	}
	if more := len(e.Harmless) - mostHarmless; more > 0 {
		harmless.Items = append(harmless.Items, item{Text: "… and " + words.Count(more, "other column") + "."})
	}
	segment := section{Title: "Highest expected error"}
	if e.Segment != nil {
		segment.Items = []item{{Text: e.Segment.String()}}
	}
	var filled []section
	for _, s := range []section{causes, segment, pairs, harmless} {
		if len(s.Items) > 0 {
			filled = append(filled, s)
		}
	}
	return filled
}

// headline is for an explanation with no cause, and empty otherwise.
func (e *Explanation) headline() string {
	switch {
	case len(e.Causes) > 0:
		return ""
	case e.Verdict.Status == ceiling.Rejected:
		return "No single column accounts for the rejection."
	case len(e.Harmless)+len(e.Pairs) == 0 && e.Verdict.Shifted:
		return "The columns moved together, and none alone by more than chance."
	case len(e.Harmless)+len(e.Pairs) == 0:
		return "No column moved by more than chance."
	}
	return ""
}

// String lists the causes, the worst segment, and what moved without harm.
func (e *Explanation) String() string {
	lines := []string{e.headline()}
	for _, s := range e.sections() {
		lines = append(lines, s.Title+":")
		for _, entry := range s.Items {
			lines = append(lines, fmt.Sprintf("  %4s  %s", entry.Lead, entry.Text))
		}
	}
	return words.Printable(strings.TrimSpace(strings.Join(lines, "\n")))
}

func (e *Explanation) card() card {
	return card{colour: statusColours[e.Verdict.Status], body: []string{e.headline()}, sections: e.sections()}
}

// Figures draws the causes, and training against new for the first of them. With no
// cause it draws the first column that moved or, if none did, the [Explanation.Map].
func (e *Explanation) Figures() []*chart.Figure {
	figures := append(e.causeFigures(), e.columnFigures(1)...)
	if len(figures) == 0 {
		figures = append(figures, e.Map())
	}
	return figures
}

// causeFigures has one figure, or none if there are under two causes.
func (e *Explanation) causeFigures() []*chart.Figure {
	if len(e.Causes) < 2 { // one bar would say nothing
		return nil
	}
	const mostHarmless = 3
	var names, labels []string
	var shares []float64
	var roles []chart.Role
	for _, c := range e.Causes[:min(len(e.Causes), mostBars)] {
		names, labels = append(names, c.Column+" ("+c.Kind+")"), append(labels, words.Percent(c.Share))
		shares, roles = append(shares, 100*c.Share), append(roles, chart.Bad)
	}
	for _, c := range e.Harmless[:min(len(e.Harmless), mostHarmless)] {
		names, labels = append(names, c.Column+" (little or no harm)"), append(labels, "")
		shares, roles = append(shares, 100*c.Share), append(roles, chart.Neutral)
	}
	return []*chart.Figure{
		chart.New(fmt.Sprintf("%s accounts for %s of the rejection", e.Causes[0].Column, words.Percent(e.Causes[0].Share))).
			Axes("share of the blame, %", "").XRange(0, 100).HorizontalBars("", names, shares, chart.Roles(roles...), chart.Labels(labels...)),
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
