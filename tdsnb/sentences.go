package tdsnb

import (
	"fmt"
	"strings"
	"text/tabwriter"

	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// String gives the verdict in a few sentences.
func (v *Verdict) String() string {
	if v == nil || v.model == nil {
		return errNoVerdict.Error()
	}
	return words.Printable(v.headline() + ". " + strings.Join(append(v.findings(), v.caveats()...), " "))
}

func (v *Verdict) headline() string {
	return strings.ToUpper(string(v.Status[:1])) + string(v.Status[1:])
}

// findings says what the test found.
func (v *Verdict) findings() []string {
	ceiling, limit := words.Apart(v.Ceiling, v.Limit)
	estimate, baseline := words.Number(v.Estimate), words.Number(v.Baseline)
	bound := fmt.Sprintf("The RMSE could be as high as %s, over the limit of %s (%s on held-out training rows).", ceiling, limit, baseline)
	var said []string
	switch c := v.found.Certificate; {
	case v.Accepted:
		opening := "The inputs look like the training rows."
		if v.Observed != nil && v.Observed.Lowers {
			opening = "The ceiling comes from the labelled rows, taken as a random sample."
		} else if v.Shifted {
			opening = "The inputs moved, but stayed where the model has seen data."
		}
		said = append(said, opening, fmt.Sprintf("Expect an RMSE near %s, at most %s (%s on held-out training rows; the limit is %s).", estimate, ceiling, baseline, limit))
	case v.refuted():
		said = append(said, fmt.Sprintf("The labels show a larger error than the %s that the inputs allow, so the same inputs may now give other outcomes.", words.Number(c.Ceiling)))
		if v.Observed.RMSE > 2*v.MeanRMSE {
			said = append(said, "If the labels are placeholders, pass over them with WithoutLabels or --no-labels.")
		}
	case c.Late && c.Penalty > c.Bound/4:
		said = append(said, "The rows are later than a model with a trend can be vouched for.", bound)
	case c.Sparseness > max(1.5, c.Rho/c.Chance) && c.Scramble == nil:
		said = append(said, "The new rows lie farther from the training rows than those do from each other.", bound,
			"If the training rows come in groups, such as visits of one patient, name the column with WithGroup or --group.")
	case v.Status == Undecided:
		opening := "No shift is visible"
		if v.Shifted {
			opening = "The inputs stayed where the model has seen data"
		} else if v.model.ref.Clustering > 2 {
			opening = "The inputs differ no more than groups of training rows do"
		}
		said = append(said, fmt.Sprintf("%s, but %s and %s are too few to be sure.", opening,
			words.Count(v.Rows, "new row"), words.Count(len(v.model.labels), "held-out row")), bound, "More rows would narrow that.")
	case c.Scramble != nil:
		said = append(said, "Each column looks as before, but they no longer go together as they did.", bound)
	case v.Baseline > v.Limit && !v.Shifted:
		said = append(said, "No shift is visible, but the model is not accurate enough for this limit.", bound)
	case c.Gap > c.Bound:
		said = append(said, "The predictions stray from what the labelled rows suggest for such inputs.", bound)
	case !v.Shifted && v.FarRows > 0:
		said = append(said, "Most of the batch looks like the training rows.", bound)
	case c.Growth() < 1.25 && c.Penalty < c.Bound/4:
		said = append(said, fmt.Sprintf("The inputs moved to where the model's error is near %s.", estimate), bound)
	default:
		said = append(said, "The inputs moved to where the model has seen little or no data.", bound)
	}
	if len(v.Moments) > 0 {
		var moved []string
		for _, moment := range v.Moments[:min(3, len(v.Moments))] {
			moved = append(moved, moment.String())
		}
		said = append(said, "The moments that moved most are the "+strings.Join(moved, "; ")+".")
	}
	if o := v.Observed; o != nil {
		said = append(said, fmt.Sprintf("On %s the RMSE is %s (%s to %s at %s%% confidence).", words.Count(o.Rows, "labelled row"),
			words.Number(o.RMSE), words.Number(o.Low), words.Number(o.High), words.Digits(100*v.Confidence, 6)))
	}
	if far := words.Count(v.FarRows, "row"); v.FarRows > 0 && v.Accepted {
		said = append(said, "Not trusted, for being far from all training rows: "+far+".")
	} else if v.FarRows > 0 {
		said = append(said, "Far from all training rows: "+far+".")
	}
	if !v.Accepted && v.TrustedRows > 0 {
		said = append(said, fmt.Sprintf("%s (%s) can still be trusted, with an RMSE of at most %s.",
			words.Count(v.TrustedRows, "row"), words.Percent(v.TrustedShare), words.Number(v.TrustedCeiling)))
	}
	return said
}

// caveats says what every verdict must: what the model is worth, and what a test cannot see.
func (v *Verdict) caveats() []string {
	blind := "This assumes that the same inputs still give the same outcomes; only new labels can check that."
	if v.Observed != nil {
		blind = "Whether the same inputs still give the same outcomes shows only in labelled rows."
	}
	said := []string{blind, v.model.againstMean()}
	if v.model.Trend != "" {
		said = append(said, "The baseline comes from the latest training rows, and the error may grow the later a batch is.")
	}
	return append(said, v.model.ownCaveat()...)
}

func (m *Model) againstMean() string {
	if gain := 1 - m.Baseline/m.MeanRMSE; gain >= 0.02 {
		return fmt.Sprintf("On held-out rows the model's error is %s below that of predicting the mean (%s).", words.Percent(gain), words.Number(m.MeanRMSE))
	}
	return fmt.Sprintf("The model is no better than predicting the mean, whose RMSE is %s.", words.Number(m.MeanRMSE))
}

func (m *Model) ownCaveat() []string {
	if !m.own() {
		return nil
	}
	return []string{"If your model was trained on the labelled rows given here, the baseline and every ceiling are too low."}
}

func (m *Model) headline() string {
	switch {
	case m.own():
		return "Your model of " + m.Target
	case m.Method == Moments:
		return fmt.Sprintf("A polynomial of degree %d for %s", m.Degree, m.Target)
	}
	return "A kernel model of " + m.Target
}

func (m *Model) sentences() []string {
	rows := words.Count(m.Rows, "labelled row")
	if m.Rows < m.LabelledRows {
		rows = fmt.Sprintf("a random %s of the %s", words.Whole(m.Rows), words.Count(m.LabelledRows, "labelled row"))
	}
	said := []string{fmt.Sprintf("From %s, the held-out RMSE is %s.", rows, words.Number(m.Baseline)), m.againstMean()}
	if m.UnlabelledRows > 0 {
		said = append(said, fmt.Sprintf("Left out for having no label: %s.", words.Count(m.UnlabelledRows, "row")))
	}
	return append(append(said, m.Notes...), m.ownCaveat()...)
}

// String summarises the model, and lists how each column was used.
func (m *Model) String() string {
	if m == nil || m.ref == nil {
		return errNoModel.Error()
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s. %s\n", m.headline(), strings.Join(m.sentences(), " "))
	list := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, d := range m.Columns {
		fmt.Fprintf(list, "  %s\t%s\n", d.Column, d.Use)
	}
	list.Flush()
	return words.Printable(strings.TrimSuffix(text.String(), "\n"))
}

// A section is a titled list, in an explanation's text and on its card.
type section struct {
	Title string
	Items []item
}

type item struct{ Lead, Text string }

func (e *Explanation) sections() []section {
	const mostHarmless = 8
	causes, pairs, harmless := section{Title: "What raised the ceiling"}, section{Title: "Broken relations"}, section{Title: "Moved, with little or no harm"}
	if !e.verdict.Accepted && len(e.Causes) == 0 {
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
	segment := section{Title: "Worst segment"}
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
	case e.verdict.Status == Rejected:
		return "No single column accounts for the rejection."
	case len(e.Harmless)+len(e.Pairs) == 0:
		return "No column moved by more than chance."
	}
	return ""
}

// String lists the causes, the worst segment, and what moved without harm.
func (e *Explanation) String() string {
	if e == nil || e.verdict == nil {
		return errNoVerdict.Error()
	}
	lines := []string{e.headline()}
	for _, s := range e.sections() {
		lines = append(lines, s.Title+":")
		for _, entry := range s.Items {
			lines = append(lines, fmt.Sprintf("  %4s  %s", entry.Lead, entry.Text))
		}
	}
	return words.Printable(strings.TrimSpace(strings.Join(lines, "\n")))
}
