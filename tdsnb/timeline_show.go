package tdsnb

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// name is what a sentence calls the window.
func (w *Window) name() string {
	d := w.divider
	switch {
	case w.key.blank:
		return "the rows with no " + d.column
	case d.unit == "week":
		return "the week of " + w.Label
	case d.unit == "rows":
		return "rows " + w.Label
	case d.unit == "value":
		return d.column + " = " + words.Plain(w.Label)
	}
	return w.Label
}

// headline counts the windows that have the timeline's own status.
func (t *Timeline) headline() string {
	if t.Accepted && len(t.Windows) > 1 {
		return "All " + words.Count(len(t.Windows), t.divider.noun()) + " accepted"
	}
	return fmt.Sprintf("%d of %s %s", len(t.withStatus(t.Status)), words.Count(len(t.Windows), t.divider.noun()), t.Status)
}

// finding is the headline, with the first rejection.
func (t *Timeline) finding() string {
	switch first := t.FirstRejected(); {
	case first == nil:
		return t.headline()
	case len(t.withStatus(Rejected)) == 1:
		return t.headline() + ": " + first.name()
	case t.ordered():
		return t.headline() + ", starting with " + first.name()
	default:
		return t.headline() + ", worst of all " + first.name()
	}
}

func (t *Timeline) sentences() []string {
	noun := t.divider.noun()
	said := []string{fmt.Sprintf("Each %s is tested alone, against a limit of %s (the RMSE on held-out training rows is %s).", noun, words.Number(t.Limit), words.Number(t.Baseline))}
	if undecided := len(t.withStatus(Undecided)); undecided > 0 {
		said = append(said, fmt.Sprintf("In %s the rows are too few to be sure; wider windows would help.", words.Count(undecided, "undecided "+noun)))
	}
	for i, w := range t.Windows {
		last := i == len(t.Windows)-1 || t.Windows[i+1].key.blank
		switch {
		case w.key.blank:
			said = append(said, fmt.Sprintf("%s is blank in %s, tested as one more %s.", t.Column, words.Count(w.Rows, "row"), noun))
		case last && w.Short && t.ordered():
			said = append(said, fmt.Sprintf("The last %s is short, with %s, so its verdict rests on less.", noun, words.Count(w.Rows, "row")))
		}
	}
	return said
}

// caveats are those of any one window, and of one with labels if there is one.
func (t *Timeline) caveats() []string {
	labelled := slices.IndexFunc(t.Windows, func(w *Window) bool { return w.Observed != nil })
	return t.Windows[max(0, labelled)].verdict.caveats()
}

// cells lists the windows, under a row of headings.
func (t *Timeline) cells() [][]string {
	rows := [][]string{{t.divider.noun(), "rows", "status", "estimate", "ceiling", "trusted"}}
	if t.By == "value" {
		rows[0][0] = t.Column
	}
	labelled := slices.ContainsFunc(t.Windows, func(w *Window) bool { return w.Observed != nil })
	if labelled {
		rows[0] = append(rows[0], "observed")
	}
	for _, w := range t.Windows {
		size := words.Whole(w.Rows)
		if w.Short {
			size += " (short)"
		}
		ceiling, _ := words.Apart(w.Ceiling, t.Limit)
		row := []string{words.Plain(w.Label), size, string(w.Status), words.Number(w.Estimate), ceiling, words.Percent(w.TrustedShare)}
		if w.Observed != nil {
			row = append(row, words.Number(w.Observed.RMSE))
		}
		rows = append(rows, row)
	}
	return rows
}

// String sums up the timeline, and lists its windows.
func (t *Timeline) String() string {
	if t == nil || t.divider == nil {
		return errNoTimeline.Error()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s. %s\n", t.finding(), strings.Join(append(t.sentences(), t.caveats()...), " "))
	list := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range t.cells() {
		fmt.Fprintf(list, "  %s\n", strings.Join(row, "\t"))
	}
	list.Flush()
	return words.Printable(strings.TrimSuffix(text.String(), "\n"))
}

// Show draws the timeline's summary as a card in a notebook, and prints the timeline elsewhere.
func (t *Timeline) Show() error {
	if t == nil || t.divider == nil {
		return errNoTimeline
	}
	return show(t.card(), t)
}

func (t *Timeline) card() card {
	const mostListed = 5
	c := card{
		colour: statusColours[t.Status], title: t.headline(), subtitle: t.Target + " on " + words.Count(t.Rows, "new row"),
		body: t.sentences(), small: append(t.caveats(), t.Notes...),
	}
	for _, status := range []Status{Rejected, Undecided} {
		windows := t.withStatus(status)
		if len(windows) == 0 {
			continue
		}
		s := section{Title: windows[0].verdict.headline()}
		for _, w := range windows[:min(len(windows), mostListed)] {
			ceiling, _ := words.Apart(w.Ceiling, t.Limit)
			s.Items = append(s.Items, item{w.name(), fmt.Sprintf("ceiling %s on %s, %s trusted", ceiling, words.Count(w.Rows, "row"), words.Percent(w.TrustedShare))})
		}
		if more := len(windows) - mostListed; more > 0 {
			s.Items = append(s.Items, item{Text: "… and " + words.Count(more, "other") + "."})
		}
		c.sections = append(c.sections, s)
	}
	return c
}

// Figures draws each window's ceiling against the limit, and marks the first
// rejection. Groups by text are drawn as bars, the worst first.
func (t *Timeline) Figures() []*chart.Figure {
	switch {
	case t == nil || t.divider == nil:
		return nil
	case t.ordered():
		return []*chart.Figure{t.lineFigure()}
	}
	const mostGroups = 20
	names, values, roles := []string{"baseline"}, []float64{t.Baseline}, []chart.Role{chart.Neutral}
	for _, w := range t.Windows[:min(len(t.Windows), mostGroups)] {
		names, values, roles = append(names, words.Plain(w.Label)+" ("+string(w.Status)+")"), append(values, w.Ceiling), append(roles, statusRoles[w.Status])
	}
	subtitle := "The ceiling for each " + t.Column + "."
	if len(t.Windows) > mostGroups {
		subtitle += fmt.Sprintf(" The %d highest are drawn.", mostGroups)
	}
	return []*chart.Figure{errorBars(t.finding(), t.Target, t.Limit, names, values, roles).Subtitle(subtitle)}
}

func (t *Timeline) lineFigure() *chart.Figure {
	var notes []string
	if t.Status == Rejected {
		notes = append(notes, estimateCaveat)
	}
	var x, ceilings, estimates, observed []float64
	for _, w := range t.Windows {
		x, ceilings, estimates, observed = append(x, w.position), append(ceilings, w.Ceiling), append(estimates, w.Estimate), append(observed, math.NaN())
		if w.Observed != nil {
			observed[len(observed)-1] = w.Observed.RMSE
		}
		if w.key.blank {
			notes = append(notes, fmt.Sprintf("Not drawn: %s with no %s (%s).", words.Count(w.Rows, "row"), t.Column, w.Status))
		}
	}
	figure, across := chart.New(t.finding()).Subtitle(strings.Join(notes, " ")), t.Column
	if t.By == "rows" {
		across = "first row of the window"
	} else if t.divider.dated() {
		across += ", by " + t.By
		figure.TimeX()
	}
	up, logarithmic := errorAxis(t.Target, slices.Concat(ceilings, estimates, []float64{t.Limit})...)
	if logarithmic {
		figure.LogY()
	}
	figure.Axes(across, up).HLine("limit", t.Limit).Line("ceiling", x, ceilings, chart.Neutral).Line("estimate", x, estimates, chart.Batch)
	if slices.ContainsFunc(observed, func(v float64) bool { return !math.IsNaN(v) }) {
		figure.Line("on labelled rows", x, observed, chart.Dots, chart.Dashed)
	}
	for _, status := range []Status{Accepted, Undecided, Rejected} {
		var positions, heights []float64
		for _, w := range t.withStatus(status) {
			positions, heights = append(positions, w.position), append(heights, w.Ceiling)
		}
		if len(positions) > 0 {
			figure.Points(string(status), positions, heights, statusRoles[status])
		}
	}
	if first := t.FirstRejected(); first != nil && !first.key.blank {
		label := "first rejected"
		if first == t.Windows[0] || len(t.Windows) > 30 && slices.Index(t.Windows, first) < len(t.Windows)/15 {
			label = strings.Repeat("\u00a0", 20) + label // a centred label would be cut off at the left edge
		}
		figure.Mark(label, first.position, first.Ceiling, chart.Bad)
	}
	return figure
}
