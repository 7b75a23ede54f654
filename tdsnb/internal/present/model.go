package present

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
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
	said := []string{fmt.Sprintf("From %s, the held-out RMSE is %s.", rows, words.Number(m.Baseline)), againstMean(m.Baseline, m.MeanRMSE)}
	if m.UnlabelledRows > 0 {
		said = append(said, fmt.Sprintf("Left out for having no label: %s.", words.Count(m.UnlabelledRows, "row")))
	}
	return append(append(said, m.Notes...), ownCaveat(m.Own)...)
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
	return card{colour: neutralColour, title: m.headline(), body: m.sentences(), sections: []section{columns}}
}

// Figures draws predicted against actual on held-out rows, and which columns matter.
func (m *Model) Figures() []*chart.Figure {
	return []*chart.Figure{m.fitFigure(), m.effectsFigure()}
}

func (m *Model) fitFigure() *chart.Figure {
	predicted := floats.SubTo(make([]float64, len(m.Held.Labels)), m.Held.Labels, m.Held.Judge.Errors)
	ends := []float64{floats.Min(predicted), floats.Max(predicted)}
	return chart.New(fmt.Sprintf("%s is predicted with a held-out RMSE of %s", m.Target, words.Number(m.Baseline))).
		Subtitle(againstMean(m.Baseline, m.MeanRMSE)).Axes("predicted "+m.Target, "actual "+m.Target).
		Points("held-out rows", predicted, m.Held.Labels, chart.Batch).Line("no error", ends, ends, chart.Neutral, chart.Dashed)
}

func (m *Model) effectsFigure() *chart.Figure {
	effects := m.Held.Judge.Geometry.Effects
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
