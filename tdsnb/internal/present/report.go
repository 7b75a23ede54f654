package present

import (
	"cmp"
	"html"
	"html/template"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A report's lists hold so many rows, and as many columns as fit across A4.
const reportRows, reportColumns = 10, 7

// A Closer look is an explanation, with what a report shows beside it.
type Closer struct {
	*Explanation
	Tradeoff *chart.Figure
	ToLabel  *table.Table // nil if no labels are needed
}

// WriteReport writes the page on a batch, whose name may be empty.
func (c *Closer) WriteReport(w io.Writer, model *Model, batch string) error {
	return writeReport(w, model, batch, c.reportSections(""))
}

// WriteReport writes the page on every window, with a closer look at some, by their places.
func (t *Timeline) WriteReport(w io.Writer, model *Model, batch string, closer map[int]*Closer) error {
	sections := []chart.Section{reportSection("", t.card().html(), t.Figures()...), reportSection("Every "+t.Noun(), tableHTML(t.cells(), nil))}
	for _, place := range slices.Sorted(maps.Keys(closer)) {
		sections = append(sections, closer[place].reportSections(t.Introduce(place))...)
	}
	return writeReport(w, model, batch, sections)
}

// Introduce heads the closer look at a window.
func (t *Timeline) Introduce(place int) string {
	switch w := t.Windows[place]; {
	case len(t.withStatus(ceiling.Rejected)) == 1:
		return "A closer look at " + t.name(w)
	case w == t.worst():
		return "A closer look at " + t.name(w) + ", the worst"
	default:
		return "A closer look at " + t.name(w) + ", the first rejected"
	}
}

func writeReport(w io.Writer, model *Model, batch string, sections []chart.Section) error {
	title := "Can the model of " + model.Target + " be trusted on the new rows?"
	if batch != "" {
		title = "Can the model of " + model.Target + " be trusted on " + filepath.Base(batch) + "?"
	}
	sections = append(sections, reportSection("The model", model.card().html(), model.Figures()...))
	return chart.WritePage(w, title, append(sections, reportSection("Terms", tableHTML(reportTerms(model.Metric, sections), nil)))...)
}

func (c *Closer) reportSections(heading string) []chart.Section {
	const mostColumns = 3
	v := c.Verdict
	sections := []chart.Section{
		reportSection(heading, v.card().html(), v.Figures()...),
		reportSection("What changed", c.card().html(), slices.Concat(c.causeFigures(), c.columnFigures(mostColumns), []*chart.Figure{c.Map()})...),
	}
	if !v.accepted() && !v.corrupt() {
		sections = append(sections, reportSection("Which rows to keep", "", c.Tradeoff))
	}
	if len(c.Faults) > 0 {
		sections = append(sections, reportSection("Rows at fault", paragraph(
			words.Percent(c.Sample.Share(c.Faults))+" of the rows are at fault. These are the worst, with any cell at fault marked.")+c.faultsHTML()))
	}
	if c.ToLabel != nil {
		sections = append(sections, reportSection("Rows to label", paragraph(
			"Labels would settle it. ToLabel, or --to-label, writes the sheet to fill in; these are among its rows.")+
			tableHTML(rowCells(c.filled(c.ToLabel, c.ToLabel.Columns()[:1]), min(c.ToLabel.Len(), reportRows)), nil)))
	}
	return sections
}

// filled adds a table's columns to some, the causes first, until a page is full.
func (c *Closer) filled(t *table.Table, columns []*table.Column) []*table.Column {
	for _, name := range slices.Concat(dense.Map(c.Causes, func(cause explain.Cause) string { return cause.Column }), t.Names()) {
		if column, err := t.Column(name); err == nil && len(columns) < reportColumns && !slices.Contains(columns, column) {
			columns = append(columns, column)
		}
	}
	return columns
}

// rowCells returns the columns' names, and their first rows.
func rowCells(columns []*table.Column, count int) [][]string {
	rows := [][]string{dense.Map(columns, (*table.Column).Name)}
	for row := range count {
		rows = append(rows, dense.Map(columns, func(column *table.Column) string { return column.Text(row) }))
	}
	return rows
}

// faultsHTML leads with the columns at fault, so that a phone shows them too. It ends
// before the first row whose column a page has no room for.
func (c *Closer) faultsHTML() string {
	rows, reasons := c.Worst(reportRows)
	about := []*table.Column{
		table.Texts("reason", dense.Map(reasons, func(r explain.Reason) string { return r.Text })),
		table.Texts("where", dense.Map(dense.Range(rows.Len()), rows.Where)),
	}
	var leading, culprits []*table.Column // the latter by row, and nil for none
	for _, reason := range reasons {
		var culprit *table.Column
		if reason.Column != "" {
			culprit, _ = rows.Column(reason.Column) // a Go function's predictions are in no column
		}
		if culprit != nil && !slices.Contains(leading, culprit) {
			if len(leading)+len(about) == reportColumns {
				break
			}
			leading = append(leading, culprit)
		}
		culprits = append(culprits, culprit)
	}
	columns := c.filled(rows, slices.Concat(leading, about))
	return tableHTML(rowCells(columns, len(culprits)), func(row, column int) bool { return columns[column] == culprits[row-1] })
}

// reportSection puts a heading, which is text, over a body that is already escaped.
func reportSection(heading, body string, figures ...*chart.Figure) chart.Section {
	if heading != "" {
		body = "<h2>" + html.EscapeString(heading) + "</h2>" + body
	}
	return chart.Section{HTML: template.HTML(body), Figures: figures}
}

func paragraph(text string) string { return "<p>" + html.EscapeString(text) + "</p>" }

// tableHTML writes every row, the first as headings, in a box that scrolls if it must. The function, if any, says which cells to mark.
func tableHTML(rows [][]string, marked func(row, column int) bool) string {
	var page strings.Builder
	for r, row := range rows {
		page.WriteString("<tr>")
		for c, cell := range row {
			switch text := html.EscapeString(cell); {
			case r == 0:
				page.WriteString("<th>" + text + "</th>")
			case marked != nil && marked(r, c):
				page.WriteString("<td><mark>" + cmp.Or(text, "(blank)") + "</mark></td>")
			default:
				page.WriteString("<td>" + text + "</td>")
			}
		}
		page.WriteString("</tr>")
	}
	return `<div class="tdsnb-table"><table>` + page.String() + "</table></div>"
}
