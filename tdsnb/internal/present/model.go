package present

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A Model is a model's summary and, for its figures, the model itself.
type Model struct {
	model.Summary
	Own  bool
	Held *model.Model
}

func (m *Model) headline() string {
	switch {
	case m.Own:
		return "Your model of " + m.Target
	case m.Method == model.Moments:
		return fmt.Sprintf("A polynomial of degree %d for %s", m.Degree, m.Target)
	}
	return "A kernel model of " + m.Target
}

func (m *Model) sentences() []string {
	rows := words.Count(m.Rows, "labelled row")
	if m.Rows < m.LabelledRows {
		rows = fmt.Sprintf("a random %s of the %s", words.Whole(m.Rows), words.Count(m.LabelledRows, "labelled row"))
	}
	said := []string{fmt.Sprintf("From %s, the held-out %s is %s.", rows, m.Metric.Name(), m.Metric.Write(m.Baseline)), againstMean(m.Metric, m.Baseline, m.MeanRMSE)}
	if m.UnlabelledRows > 0 {
		said = append(said, fmt.Sprintf("Left out for having no label: %s.", words.Count(m.UnlabelledRows, "row")))
	}
	if m.Backtest != nil {
		said = append(said, m.backtested()+".")
	}
	if said = slices.Concat(said, m.Notes, m.Cautions); m.Own {
		said = append(said, "If your model was trained on the labelled rows given here, the baseline and every ceiling are too low.")
	}
	return said
}

func (m *Model) backtested() string {
	b := m.Backtest
	tried := "your " + words.Count(len(b.Trials), b.Of)
	if len(b.Trials) < b.Parts {
		tried = fmt.Sprintf("the %s that were tried (you have %s)", words.Count(len(b.Trials), b.Of), words.Whole(b.Parts))
	}
	return fmt.Sprintf("With each left out in turn, the ceiling held in %d of %s", b.Held, tried)
}

func (m *Model) backtestFigure() *chart.Figure {
	trials := m.Backtest.Trials
	labels := dense.Map(trials, func(t ceiling.Trial) string { return t.Label })
	errs, ceilings := dense.Map(trials, func(t ceiling.Trial) float64 { return t.Error }), dense.Map(trials, func(t ceiling.Trial) float64 { return t.Ceiling })
	roles := dense.Map(trials, func(t ceiling.Trial) chart.Role {
		if t.Error > t.Ceiling {
			return chart.Bad
		}
		return chart.Batch
	})
	axis, _ := errorAxis(m.Metric, m.Target, 1)
	return chart.New(m.backtested()).Subtitle("Each error is scaled up by what a model loses for not having seen that "+m.Backtest.Of+". One that broke its ceiling is red.").Axes(axis, "").
		HorizontalBars("ceiling", labels, scaled(m.Metric, ceilings...), chart.Neutral).HorizontalBars("error", labels, scaled(m.Metric, errs...), chart.Batch, chart.Roles(roles...))
}

// String summarises the model, and lists how each column was used.
func (m *Model) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s. %s\n", m.headline(), strings.Join(m.sentences(), " "))
	list := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for _, d := range m.Columns {
		fmt.Fprintf(list, "  %s\t%s\n", d.Column, d.Use)
	}
	list.Flush()
	return words.Printable(strings.TrimSuffix(text.String(), "\n"))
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
	return card{colour: neutralColour, title: m.headline(), body: []string{strings.Join(m.sentences(), " ")}, sections: []section{columns}}
}

// Figures draws predicted against actual on held-out rows, which columns matter, and any backtest.
func (m *Model) Figures() []*chart.Figure {
	figures := []*chart.Figure{m.fitFigure(), m.effectsFigure()}
	if m.Backtest != nil {
		figures = append(figures, m.backtestFigure())
	}
	return figures
}

func (m *Model) fitFigure() *chart.Figure {
	predicted := m.Held.Reference.Predictions()
	ends := []float64{floats.Min(predicted), floats.Max(predicted)}
	return chart.New(fmt.Sprintf("%s is predicted with a held-out %s of %s", m.Target, m.Metric.Name(), m.Metric.Write(m.Baseline))).
		Subtitle(againstMean(m.Metric, m.Baseline, m.MeanRMSE)).Axes("predicted "+m.Target, "actual "+m.Target).
		Points("held-out rows", predicted, m.Held.Reference.Labels, chart.Batch).Line("no error", ends, ends, chart.Neutral, chart.Dashed)
}

func (m *Model) effectsFigure() *chart.Figure {
	effects := m.Held.Reference.Geometry.Effects
	order := stats.Descending(effects)
	var names []string
	var sizes []float64
	for _, column := range order[:min(len(order), mostBars)] {
		names, sizes = append(names, m.Held.Encoder.Columns[column].Field.Name), append(sizes, math.Sqrt(effects[column]))
	}
	title, subtitle := "The predictions depend most on "+names[0], "How far they move when a column is shuffled."
	if sizes[0] == 0 {
		title = "The predictions depend on no column"
	}
	if m.Own {
		subtitle += " Measured on a model fitted to your labelled rows, not on yours."
	}
	if len(order) > mostBars {
		subtitle += fmt.Sprintf(" The first %d of %s.", mostBars, words.Count(len(order), "column"))
	}
	return chart.New(title).Subtitle(subtitle).Axes("root mean squared change in predicted "+m.Target, "").
		HorizontalBars("", names, sizes, chart.Batch, chart.Values)
}
