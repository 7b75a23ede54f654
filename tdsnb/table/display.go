package table

import (
	"fmt"
	"html"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf8"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// The size of a preview.
const (
	previewRows    = 10
	previewColumns = 30
	previewRunes   = 32  // of a name, and of a cell that keeps to one line
	wrappedRunes   = 240 // of a cell that can wrap: room for the reason of a row
)

// preview returns the lines of a preview: names, kinds, then the first rows,
// whose cells are cut to so many runes.
func (t *Table) preview(runes int) [][]string {
	lines := make([][]string, 2+min(t.rows, previewRows))
	for _, c := range t.columns[:min(len(t.columns), previewColumns)] {
		lines[0] = append(lines[0], printable(c.Name(), previewRunes))
		lines[1] = append(lines[1], c.Kind().String())
		for row := range len(lines) - 2 {
			lines[2+row] = append(lines[2+row], c.previewCell(row, runes))
		}
	}
	return lines
}

func (c *Column) previewCell(row, runes int) string {
	text := c.Text(row)
	// A computed number has 17 digits, of which a reader wants a few.
	if c.Kind() == Number && !c.Blank(row) && len(text) > 12 && strings.Contains(text, ".") {
		return strconv.FormatFloat(c.floats[row], 'g', 7, 64)
	}
	return printable(text, runes)
}

// printable shortens text, and takes out what would steer a terminal or break a line.
func printable(s string, runes int) string {
	return strings.Map(func(r rune) rune {
		if !unicode.IsGraphic(r) {
			return ' '
		}
		return r
	}, clip(s, runes))
}

func (t *Table) caption() string {
	caption := words.Count(t.rows, "row") + " × " + words.Count(len(t.columns), "column")
	var shown []string
	if t.rows > previewRows {
		shown = append(shown, words.Count(previewRows, "row"))
	}
	if len(t.columns) > previewColumns {
		shown = append(shown, words.Count(previewColumns, "column"))
	}
	if shown != nil {
		caption += " (first " + strings.Join(shown, " and ") + " shown)"
	}
	return caption
}

// String returns a preview as aligned text.
func (t *Table) String() string {
	var out strings.Builder
	aligned := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	for _, line := range t.preview(previewRunes) {
		fmt.Fprintln(aligned, strings.Join(line, "\t"))
	}
	_ = aligned.Flush() // a strings.Builder cannot fail
	return out.String() + strings.Join(append([]string{t.caption()}, t.notes...), "\n")
}

// HTML returns a preview in which all of the user's text is escaped. Long cells
// wrap. It takes its colours from the page, so it suits light and dark themes.
func (t *Table) HTML() string {
	const rule = "border-bottom:1px solid rgba(128,128,128,.5)"
	var out strings.Builder
	// The classes keep MathJax from reading the text between two dollar signs as a formula.
	out.WriteString(`<div class="tex2jax_ignore mathjax_ignore" style="overflow-x:auto">` +
		`<table style="color:inherit;border-collapse:collapse;table-layout:auto;margin:0;font-variant-numeric:tabular-nums"><thead>`)
	for i, line := range t.preview(wrappedRunes) {
		tag, look := "td", ""
		switch i {
		case 0:
			tag = "th"
		case 1:
			tag, look = "th", "font-weight:normal;opacity:.7;"+rule
		}
		out.WriteString("<tr>")
		for j, cell := range line {
			side := "left"
			if t.columns[j].Kind() == Number {
				side = "right"
			}
			wrap := "white-space:nowrap"
			if i > 1 && utf8.RuneCountInString(cell) > previewRunes {
				wrap = "white-space:normal;min-width:24em;overflow-wrap:anywhere"
			}
			fmt.Fprintf(&out, `<%s style="padding:.2em .7em;%s;text-align:%s;%s">%s</%[1]s>`,
				tag, wrap, side, look, html.EscapeString(cell))
		}
		out.WriteString("</tr>")
		if i == 1 {
			out.WriteString("</thead><tbody>")
		}
	}
	fmt.Fprintf(&out, `</tbody></table><div style="padding:.4em .7em;font-size:.85em;opacity:.7">%s</div></div>`,
		html.EscapeString(strings.Join(append([]string{t.caption()}, t.notes...), " · ")))
	return out.String()
}

// Show displays a preview: as HTML in a notebook, and as text on standard
// output elsewhere.
func (t *Table) Show() error {
	if notebook.Active() {
		return notebook.Display(t.HTML())
	}
	_, err := fmt.Println(t)
	return err
}
