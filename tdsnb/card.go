package tdsnb

import (
	"fmt"
	"html"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A card shows a result in a notebook or a report. It takes its text colour from the
// page, and has only the styles that survive in an untrusted notebook.
type card struct {
	colour, title, subtitle string
	figures                 []item // a value, and its name
	body, small             []string
	sections                []section
}

const neutralColour = "#8a8f98"

var statusColours = map[Status]string{Accepted: "#009e73", Rejected: "#d55e00", Undecided: "#c98a00"}

func (c card) html() string {
	var page strings.Builder
	// Every value goes through write, which escapes it.
	write := func(format string, texts ...string) {
		values := make([]any, len(texts))
		for i, text := range texts {
			values[i] = html.EscapeString(text)
		}
		fmt.Fprintf(&page, format, values...)
	}
	write(`<div style="max-width:720px;margin:6px 0;padding:10px 16px;line-height:1.5;font-family:system-ui,sans-serif;font-size:14px;overflow-wrap:anywhere;`+
		`border:1px solid rgba(128,128,128,0.35);border-left:6px solid %s;border-radius:6px">`, c.colour)
	if c.title != "" {
		write(`<div><b style="font-size:19px">%s</b> &nbsp;<span style="opacity:0.75">%s</span></div>`, c.title, c.subtitle)
	}
	for _, figure := range c.figures {
		write(`<div style="display:inline-block;margin:6px 28px 2px 0"><b style="font-size:17px">%s</b><br><span style="font-size:12px;opacity:0.75">%s</span></div>`,
			figure.Lead, figure.Text)
	}
	write(`<div style="margin-top:4px">%s</div>`, strings.Join(c.body, " "))
	for _, s := range c.sections {
		write(`<div style="margin-top:6px"><b>%s</b></div>`, s.Title)
		for _, entry := range s.Items {
			if entry.Lead == "" {
				write(`<div style="margin:2px 0 0 36px;text-indent:-24px">%s</div>`, entry.Text)
			} else {
				write(`<div style="margin:2px 0 0 36px;text-indent:-24px"><b>%s</b>&nbsp; %s</div>`, entry.Lead, entry.Text)
			}
		}
	}
	write(`<div style="margin-top:6px;font-size:12px;opacity:0.75">%s</div></div>`, strings.Join(c.small, " "))
	return page.String()
}

// show draws a card in a notebook, and prints the text elsewhere.
func show(c card, text fmt.Stringer) error {
	if notebook.Active() {
		return notebook.Display(c.html())
	}
	_, err := fmt.Println(text)
	return err
}

// Show draws the verdict as a card in a notebook, and prints it elsewhere.
func (v *Verdict) Show() error {
	if v == nil || v.model == nil {
		return errNoVerdict
	}
	return show(v.card(), v)
}

func (v *Verdict) card() card {
	ceiling, limit := words.Apart(v.Ceiling, v.Limit)
	estimate := "estimate"
	if v.Status == Rejected && !v.refuted() {
		estimate = "estimate (may be too low)"
	}
	return card{
		colour: statusColours[v.Status], title: v.headline(), subtitle: v.Target + " on " + words.Count(v.Rows, "new row"),
		figures: []item{
			{words.Number(v.Baseline), "baseline RMSE"}, {words.Number(v.Estimate), estimate}, {ceiling, "ceiling"}, {limit, "limit"},
			{words.Percent(v.TrustedShare), "of rows trusted"},
		},
		body: v.findings(), small: append(v.caveats(), v.Notes...),
	}
}

// Show draws the model's summary as a card in a notebook, and prints it elsewhere.
func (m *Model) Show() error {
	if m == nil || m.ref == nil {
		return errNoModel
	}
	return show(m.card(), m)
}

// card lists the columns by their use, so that a wide table makes a short card.
func (m *Model) card() card {
	var uses []string
	names := map[string][]string{}
	for _, d := range m.Columns {
		if names[d.Use] == nil {
			uses = append(uses, d.Use)
		}
		names[d.Use] = append(names[d.Use], d.Column)
	}
	columns := section{Title: "Columns"}
	for _, use := range uses {
		columns.Items = append(columns.Items, item{Text: strings.Join(names[use], ", ") + " — " + use})
	}
	return card{colour: neutralColour, title: m.headline(), body: m.sentences(), sections: []section{columns}}
}

// Show draws the explanation as a card in a notebook, and prints it elsewhere.
func (e *Explanation) Show() error {
	if e == nil || e.verdict == nil {
		return errNoVerdict
	}
	return show(e.card(), e)
}

func (e *Explanation) card() card {
	return card{colour: statusColours[e.verdict.Status], body: []string{e.headline()}, sections: e.sections()}
}
