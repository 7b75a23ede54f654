package present

import (
	"html"
	"html/template"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// reportRows is how many rows each of a report's lists holds.
const reportRows = 10

// WriteReport writes the page on a batch, whose name may be empty.
func (e *Explanation) WriteReport(w io.Writer, model *Model, batch string) error {
	sections, err := e.reportSections("")
	if err != nil {
		return err
	}
	return writeReport(w, model, batch, sections)
}

// WriteReport writes the page on every window, given the explanation of the first that is rejected.
func (t *Timeline) WriteReport(w io.Writer, model *Model, batch string, why *Explanation) error {
	sections := []chart.Section{reportSection("", t.card().html(), t.Figures()...)}
	if first := t.firstRejected(); first != nil {
		more, err := why.reportSections("A closer look at " + t.name(first))
		if err != nil {
			return err
		}
		sections = append(sections, more...)
	}
	sections = append(sections, reportSection("Every "+t.Noun(), tableHTML(t.cells())))
	return writeReport(w, model, batch, sections)
}

func writeReport(w io.Writer, model *Model, batch string, sections []chart.Section) error {
	title := "Can the model of " + model.Target + " be trusted on the new rows?"
	if batch != "" {
		title = "Can the model of " + model.Target + " be trusted on " + filepath.Base(batch) + "?"
	}
	return chart.WritePage(w, title, append(sections,
		reportSection("The model", model.card().html(), model.Figures()...),
		reportSection("Terms", tableHTML(reportTerms)))...)
}

var reportTerms = [][]string{
	{"term", "meaning"},
	{"RMSE", "The root mean squared error: the size of a typical miss, in the target's units."},
	{"baseline", "The RMSE on labelled rows that the model was not fitted to."},
	{"estimate", "The RMSE on those of them that are most like the new rows."},
	{"ceiling", "How high the RMSE on the new rows could be, if the same inputs still give the same outcomes. How often it holds is measured, not proved."},
	{"limit", "The greatest ceiling that is accepted."},
}

func (e *Explanation) reportSections(heading string) ([]chart.Section, error) {
	const mostColumns = 3
	v := e.Verdict
	sections := []chart.Section{
		reportSection(heading, v.card().html(), v.Figures()...),
		reportSection("What changed", e.card().html(), slices.Concat(e.causeFigures(), e.columnFigures(mostColumns), []*chart.Figure{e.Map()})...),
	}
	atFault, err := e.AtFault()
	if err != nil {
		return nil, err
	}
	if atFault.Len() > 0 {
		sections = append(sections, reportSection("Rows at fault", paragraph(
			words.Percent(e.Sample.Share(e.Faults))+" of the rows are unlike the training rows. These are the most unusual.")+rowsHTML(atFault)))
	}
	if v.accepted() {
		return sections, nil
	}
	toLabel, err := e.ToLabel(reportRows)
	if err != nil {
		return nil, err
	}
	if toLabel.Len() > 0 {
		sections = append(sections, reportSection("Rows to label", paragraph(
			"If these rows are not mistakes, their labels would help most. Add them to the training rows, and learn again.")+rowsHTML(toLabel)))
	}
	return sections, nil
}

// reportSection puts a heading, which is text, over a body that is already escaped.
func reportSection(heading, body string, figures ...*chart.Figure) chart.Section {
	if heading != "" {
		body = "<h2>" + html.EscapeString(heading) + "</h2>" + body
	}
	return chart.Section{HTML: template.HTML(body), Figures: figures}
}

func paragraph(text string) string { return "<p>" + html.EscapeString(text) + "</p>" }

// rowsHTML writes the first rows of a table with all of its columns, which its own preview would not.
func rowsHTML(t *table.Table) string {
	rows := [][]string{t.Names()}
	for row := range min(t.Len(), reportRows) {
		var cells []string
		for _, column := range t.Columns() {
			cells = append(cells, column.Text(row))
		}
		rows = append(rows, cells)
	}
	return `<div style="overflow-x:auto;white-space:nowrap">` + tableHTML(rows) + "</div>"
}

// tableHTML writes every row, the first as headings.
func tableHTML(rows [][]string) string {
	var page strings.Builder
	tag := "th"
	for _, row := range rows {
		page.WriteString("<tr>")
		for _, cell := range row {
			page.WriteString("<" + tag + ">" + html.EscapeString(cell) + "</" + tag + ">")
		}
		page.WriteString("</tr>")
		tag = "td"
	}
	return "<table>" + page.String() + "</table>"
}
