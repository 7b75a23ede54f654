package capacity

import (
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/dustin/go-humanize"
	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// wholeRows is where a count stops being printed in full.
const wholeRows = 1e9

// count prints a number of rows.
func count(rows float64) string {
	if rows < wholeRows {
		return humanize.Comma(int64(rows))
	}
	return fmt.Sprintf("%.3g", rows)
}

// A line is a bound, as the report's table words it.
type line struct {
	Bound
	Result string
}

// lines lists the bounds that apply, and then the others.
func (r *Report) lines() []line {
	var apply, fail []line
	for _, b := range r.Bounds {
		switch {
		case !b.Applies():
			fail = append(fail, line{b, "does not apply: " + b.Failed})
		case b.UpToConstant:
			apply = append(apply, line{b, r.value(b) + ", up to a constant"})
		default:
			apply = append(apply, line{b, r.value(b)})
		}
	}
	return slices.Concat(apply, fail)
}

// about describes the class, and how a real network was fitted into it.
func (r *Report) about() string {
	text := r.Class.String()
	switch {
	case r.Class.Ones == 1:
		text += " The last input is always 1, and carries the first layer's biases."
	case r.Class.Ones > 1:
		text += fmt.Sprintf(" The last %d inputs are always 1, and carry the bias.", r.Class.Ones)
	}
	if r.Class.Offset != 0 {
		text += fmt.Sprintf(" A constant of %.3g in the output is held fixed.", r.Class.Offset)
	}
	return text
}

// String gives the summary, the class and a line for each theorem.
func (r *Report) String() string {
	var out strings.Builder
	fmt.Fprintf(&out, "%s\n%s\n\n", r.Summary(), r.about())
	columns := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, l := range r.lines() {
		fmt.Fprintf(columns, "%s\t%v\t%s\n", l.Theorem, l.Kind, l.Result)
	}
	_ = columns.Flush() // a strings.Builder cannot fail
	return strings.TrimSpace(out.String())
}

var card = template.Must(template.New("report").Parse(`<div class="tex2jax_ignore mathjax_ignore" style="max-width:60em;line-height:1.45">
<p style="margin:.3em 0"><b>{{.Headline}}</b> {{.Reason}}</p>
<p style="margin:.3em 0 .6em;opacity:.75">{{.About}}</p>
<table style="border-collapse:collapse;table-layout:auto;margin:0">
<thead><tr>{{range .Columns}}<th style="padding:.2em .7em;text-align:left">{{.}}</th>{{end}}</tr></thead>
<tbody>{{range .Lines}}<tr style="{{if .Applies}}font-weight:600{{else}}opacity:.65{{end}}">
<td style="padding:.2em .7em;text-align:left;white-space:nowrap">{{.Theorem}}</td>
<td style="padding:.2em .7em;text-align:left">{{.Kind}}</td>
<td style="padding:.2em .7em;text-align:left">{{.Covers}}</td>
<td style="padding:.2em .7em;text-align:left">{{.Result}}</td></tr>
{{end}}</tbody></table></div>`))

// Show displays the report: as a table in a notebook, and as text on standard
// output elsewhere.
func (r *Report) Show() error {
	if !notebook.Active() {
		_, err := fmt.Println(r)
		return err
	}
	html, err := r.html()
	if err != nil {
		return err
	}
	return notebook.Display(html)
}

func (r *Report) html() (string, error) {
	var out strings.Builder
	err := card.Execute(&out, map[string]any{
		"Headline": r.headline(), "Reason": r.reason(), "About": r.about(),
		"Columns": []string{"", "Bound", "About", "For this class"}, "Lines": r.lines(),
	})
	return out.String(), err
}

// Figures draws ε against rows for each theorem that applies, around the
// question that was asked. Lower bounds are dashed.
func (r *Report) Figures() []*chart.Figure {
	figure := chart.New(strings.TrimSuffix(r.headline(), ".")).Axes("rows", "ε")
	fewest, most := math.Inf(1), 1.0
	for _, b := range r.Bounds {
		if b.Applies() {
			fewest, most = min(fewest, b.Rows), max(most, b.Rows)
		}
	}
	if fewest > most {
		return []*chart.Figure{figure.Subtitle("The report says which condition each theorem needs.").Line("", []float64{1}, []float64{math.NaN()})}
	}
	figure.LogX().LogY()
	const margin, points = 100, 200
	rows := floats.LogSpan(make([]float64, points), max(1, fewest/margin), min(most, math.MaxFloat64/(2*margin))*margin)
	for i, t := range r.theorems {
		b := r.Bounds[i]
		if !b.Applies() {
			continue
		}
		// A lower bound may hold on so short a stretch that the grid would miss it.
		along := append(slices.Clone(rows), b.Rows)
		slices.Sort(along)
		epsilons := make([]float64, len(along))
		for j, m := range along {
			if epsilons[j] = t.atRows(m).Epsilon; epsilons[j] == 0 {
				epsilons[j] = math.NaN()
			}
		}
		name := fmt.Sprintf("%s, %v", b.Theorem, b.Kind)
		if b.UpToConstant {
			name += "*"
			figure.Subtitle("* known only up to a constant")
		}
		if b.Kind == Lower {
			figure.Line(name, along, epsilons, chart.Dashed)
		} else {
			figure.Line(name, along, epsilons)
		}
	}
	if r.askedRows {
		return []*chart.Figure{figure.HLine(fmt.Sprintf("ε = %.3g", r.given), r.given)}
	}
	return []*chart.Figure{figure.VLine(count(r.given)+" rows", r.given)}
}
