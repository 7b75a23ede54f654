package present

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A Timeline holds what is said of a batch's windows. Package tdsnb describes its fields.
type Timeline struct {
	pass.Division
	// Verdict has the status and rows of all the windows together, and what they share.
	Verdict
	Windows []*Window
}

// A Window is a part of a batch.
type Window struct {
	Label                           string
	Rows                            int
	Short                           bool
	Status                          ceiling.Status
	Estimate, Ceiling, TrustedShare float64
	Observed                        *ceiling.Observed
	Cause                           *explain.Cause
	Vetoes                          []Veto
}

// forecast is the ceiling that the window had before its own labels.
func (w *Window) forecast() float64 {
	if w.Observed != nil {
		return w.Observed.Before
	}
	return w.Ceiling
}

func (w *Window) blank() bool { return w.Label == pass.BlankLabel }

func (t *Timeline) position(w *Window) float64 {
	position := t.Position(w.Label)
	if t.Dated() && !w.blank() {
		return chart.Time(time.Unix(int64(position), 0).UTC())
	}
	return position
}

func (t *Timeline) ordered() bool {
	return t.Ordered(dense.Map(t.Windows, func(w *Window) string { return w.Label }))
}

func (t *Timeline) withStatus(status ceiling.Status) []*Window {
	return slices.DeleteFunc(slices.Clone(t.Windows), func(w *Window) bool { return w.Status != status })
}

func (t *Timeline) firstRejected() *Window {
	if rejected := t.withStatus(ceiling.Rejected); len(rejected) > 0 {
		return rejected[0]
	}
	return nil
}

// worse puts the rejected windows first, and among them those with a veto, and then the highest ceilings.
func worse(a, b *Window) int {
	rank := func(w *Window) (rank int) {
		if w.Status == ceiling.Rejected {
			rank = 1 + min(1, len(w.Vetoes))
		}
		return rank
	}
	return cmp.Or(rank(b)-rank(a), cmp.Compare(b.Ceiling, a.Ceiling))
}

// Worst returns the place of the worst window.
func (t *Timeline) Worst() int { return slices.Index(t.Windows, t.worst()) }

func (t *Timeline) worst() *Window { return slices.MinFunc(t.Windows, worse) }

// name is what a sentence calls a window.
func (t *Timeline) name(w *Window) string {
	switch {
	case w.blank():
		return "the rows with no " + t.Column
	case t.Unit == pass.Week:
		return "the week of " + w.Label
	case t.Unit == pass.Runs:
		return "rows " + w.Label
	case t.Unit == pass.Value:
		return t.Column + " = " + words.Plain(w.Label)
	}
	return w.Label
}

// headline counts the windows that have the timeline's own status.
func (t *Timeline) headline() string {
	if t.accepted() && len(t.Windows) > 1 {
		return "All " + words.Count(len(t.Windows), t.Noun()) + " accepted"
	}
	return fmt.Sprintf("%d of %s %s", len(t.withStatus(t.Status)), words.Count(len(t.Windows), t.Noun()), t.Status)
}

// finding is the headline, with the first rejection.
func (t *Timeline) finding() string {
	switch first := t.firstRejected(); {
	case first == nil:
		return t.headline()
	case len(t.withStatus(ceiling.Rejected)) == 1:
		return t.headline() + ": " + t.name(first)
	case t.ordered() && t.Unit != pass.Value:
		return t.headline() + ", starting with " + t.name(first)
	default:
		return t.headline() + ", worst of all " + t.name(t.worst())
	}
}

func (t *Timeline) sentences() []string {
	noun := t.Noun()
	said := []string{fmt.Sprintf("Each %s is tested alone with %s, against an %s of %s; the baseline is %s.", noun, t.confidence(), t.Metric.Name(), t.Metric.Write(t.Limit), t.Metric.Write(t.Baseline))}
	if labelled := slices.DeleteFunc(slices.Clone(t.Windows), func(w *Window) bool { return w.Observed == nil }); len(labelled) > 0 {
		held := len(dense.Where(len(labelled), func(i int) bool { return labelled[i].Observed.Error <= labelled[i].forecast() }))
		said = append(said, fmt.Sprintf("In %d of the %s with labels, their error was within the ceiling that came before them.", held, words.Count(len(labelled), noun)))
	}
	if t.Late != nil {
		said = append(said, t.Late.sentence())
	}
	if undecided := len(t.withStatus(ceiling.Undecided)); undecided > 0 {
		said = append(said, fmt.Sprintf("In %s the rows are too few to be sure; wider windows would help.", words.Count(undecided, "undecided "+noun)))
	}
	for i, w := range t.Windows {
		last := i == len(t.Windows)-1 || t.Windows[i+1].blank()
		switch {
		case w.blank():
			said = append(said, fmt.Sprintf("%s is blank in %s, tested as one more %s.", t.Column, words.Count(w.Rows, "row"), noun))
		case last && w.Short && t.ordered():
			said = append(said, fmt.Sprintf("The last %s is short, with %s, so its verdict rests on less.", noun, words.Count(w.Rows, "row")))
		}
	}
	return said
}

// caveats are said once for all the windows.
func (t *Timeline) caveats() []string {
	if slices.ContainsFunc(t.Windows, func(w *Window) bool { return w.Observed == nil || w.Observed.Rows < w.Rows }) {
		return append(slices.Clip(t.cautions()), t.assumption())
	}
	return t.cautions()
}

// cells lists the windows, under a row of headings. It leaves out the columns that none has.
func (t *Timeline) cells() [][]string {
	rows := [][]string{{t.Noun(), "rows", "status", "estimate", "ceiling", "trusted", "observed", "before labels", "first cause"}}
	if t.Unit == pass.Value {
		rows[0][0] = t.Column
	}
	for _, w := range t.Windows {
		size := words.Whole(w.Rows)
		if w.Short {
			size += " (short)"
		}
		bound, _ := t.Metric.WriteApart(w.Ceiling, t.Limit)
		row := []string{w.Label, size, string(w.Status), t.Metric.Write(w.Estimate), bound, words.Percent(w.TrustedShare), "", "", ""}
		if corrupt(w.Vetoes) {
			row[3], row[4] = "none", "none"
		}
		if w.Observed != nil {
			row[6], row[7] = t.Metric.WriteApart(w.Observed.Error, w.forecast())
		}
		if w.Cause != nil {
			row[8] = w.Cause.Column + " (" + w.Cause.Kind + ")"
		}
		rows = append(rows, row)
	}
	used := dense.Where(len(rows[0]), func(column int) bool {
		return slices.ContainsFunc(rows[1:], func(row []string) bool { return row[column] != "" })
	})
	return dense.Map(rows, func(row []string) []string { return dense.Pick(row, used) })
}

// String sums up the timeline, and lists its windows.
func (t *Timeline) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s. %s\n", t.finding(), strings.Join(append(t.sentences(), t.caveats()...), " "))
	list := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, row := range t.cells() {
		fmt.Fprintf(list, "  %s\n", strings.Join(dense.Map(row, words.Line), "\t"))
	}
	list.Flush()
	lines := dense.Map(strings.Split(strings.TrimSpace(text.String()), "\n"), func(line string) string { return strings.TrimRight(line, " ") })
	return words.Printable(strings.Join(lines, "\n"))
}

func (t *Timeline) card() card {
	const mostListed = 5
	c := card{
		colour: statusColours[t.Status], title: t.headline(), subtitle: t.Target + " on " + words.Count(t.Verdict.Rows, "new row"),
		body: []string{strings.Join(t.sentences(), " ")}, small: append(t.caveats(), t.Notes...),
	}
	for _, status := range []ceiling.Status{ceiling.Rejected, ceiling.Undecided} {
		windows := t.withStatus(status)
		if len(windows) == 0 {
			continue
		}
		s := section{Title: headline(status)}
		for _, w := range windows[:min(len(windows), mostListed)] {
			bound, _ := t.Metric.WriteApart(w.Ceiling, t.Limit)
			text := fmt.Sprintf("ceiling %s on %s, %s trusted.", bound, words.Count(w.Rows, "row"), words.Percent(w.TrustedShare))
			if w.Cause != nil {
				text = w.Cause.Text
			}
			s.Items = append(s.Items, item{t.name(w), text})
		}
		if more := len(windows) - mostListed; more > 0 {
			s.Items = append(s.Items, item{Text: "… and " + words.Count(more, "other") + "."})
		}
		c.sections = append(c.sections, s)
	}
	return c
}

// Figures draws each window's ceiling against the limit, and marks the first
// rejection. Groups by value are drawn as bars, the worst first.
func (t *Timeline) Figures() []*chart.Figure {
	if t.ordered() && t.Unit != pass.Value {
		return []*chart.Figure{t.lineFigure()}
	}
	windows := slices.Clone(t.Windows)
	slices.SortStableFunc(windows, worse)
	const mostGroups = 20
	names, values, roles := []string{"baseline"}, []float64{t.Baseline}, []chart.Role{chart.Neutral}
	for _, w := range windows[:min(len(windows), mostGroups)] {
		status := string(w.Status)
		if corrupt(w.Vetoes) {
			status = "corrupt"
		}
		names, values, roles = append(names, words.Plain(w.Label)+" ("+status+")"), append(values, w.Ceiling), append(roles, statusRoles[w.Status])
	}
	subtitle := "The ceiling for each " + t.Column + "."
	if len(t.Windows) > mostGroups {
		subtitle += fmt.Sprintf(" The %d worst are drawn.", mostGroups)
	}
	return []*chart.Figure{t.errorBars(t.finding(), names, values, roles).Subtitle(strings.Join(append([]string{subtitle}, t.corruptNote()...), " "))}
}

func (t *Timeline) corruptNote() []string {
	if !slices.ContainsFunc(t.Windows, func(w *Window) bool { return corrupt(w.Vetoes) }) {
		return nil
	}
	return []string{"A corrupt " + t.Noun() + " has no ceiling, and is drawn as if its cells were right."}
}

func (t *Timeline) lineFigure() *chart.Figure {
	notes := t.corruptNote()
	var x, ceilings, estimates, observed []float64
	for _, w := range t.Windows {
		x, ceilings, estimates, observed = append(x, t.position(w)), append(ceilings, w.forecast()), append(estimates, w.Estimate), append(observed, math.NaN())
		if w.Observed != nil {
			observed[len(observed)-1] = w.Observed.Error
		}
		if w.blank() {
			notes = append(notes, fmt.Sprintf("Not drawn: %s with no %s (%s).", words.Count(w.Rows, "row"), t.Column, w.Status))
		}
	}
	figure, across := chart.New(t.finding()).Subtitle(strings.Join(notes, " ")), t.Column
	if t.Unit == pass.Runs {
		across = "first row of the window"
	} else if t.Dated() {
		across += ", by " + string(t.Unit)
		figure.TimeX()
	}
	ceilings, estimates, observed = scaled(t.Metric, ceilings...), scaled(t.Metric, estimates...), scaled(t.Metric, observed...)
	up, logarithmic := errorAxis(t.Metric, t.Target, slices.Concat(ceilings, estimates, scaled(t.Metric, t.Limit))...)
	if logarithmic {
		figure.LogY()
	}
	figure.Axes(across, up).HLine("limit", scaled(t.Metric, t.Limit)[0])
	if slices.ContainsFunc(observed, stats.Finite) {
		figure.Line("ceiling before labels", x, ceilings, chart.Neutral).Line("on labelled rows", x, observed, chart.Batch, chart.Dots, chart.Dashed)
	} else {
		figure.Line("ceiling", x, ceilings, chart.Neutral).Line("estimate", x, estimates, chart.Batch)
	}
	for _, status := range []ceiling.Status{ceiling.Accepted, ceiling.Undecided, ceiling.Rejected} {
		var positions, heights []float64
		for _, w := range t.withStatus(status) {
			positions, heights = append(positions, t.position(w)), append(heights, w.Ceiling)
		}
		if len(positions) > 0 {
			figure.Points(string(status), positions, scaled(t.Metric, heights...), statusRoles[status])
		}
	}
	if first := t.firstRejected(); first != nil && !first.blank() {
		figure.Mark("first rejected", t.position(first), scaled(t.Metric, first.Ceiling)[0], chart.Bad)
	}
	return figure
}
