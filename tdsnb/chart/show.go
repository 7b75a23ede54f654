package chart

import (
	"bytes"
	"errors"
	"fmt"
	"html/template"
	"io"
	"os"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// Show draws the items' figures. In a notebook they appear under the cell, each
// with a still picture for viewers that run no script. Elsewhere Show writes
// them to a page in the temporary folder and prints its path on standard error.
func Show(items ...Plottable) error {
	var figures []*Figure
	for _, item := range items {
		if item == nil {
			return errors.New("chart: an item to show is nil")
		}
		figures = append(figures, item.Figures()...)
	}
	if len(figures) == 0 {
		return errors.New("chart: nothing to show")
	}
	if notebook.Active() {
		return showInCell(figures)
	}
	return showInFile(Section{Figures: figures})
}

// Section is a part of a page: some HTML, then some figures. Either may be empty.
//
// The page has styles for headings, paragraphs, tables and <mark>. A table inside
// <div class="tdsnb-table"> scrolls by itself on a phone, and wraps to fit in print.
type Section struct {
	HTML    template.HTML // written as it is, so any user's text in it must be escaped
	Figures []*Figure
}

// WritePage writes one HTML page that needs no other file, no script and no
// network, and is the same on every machine. Each figure is in it twice, laid out
// for a page and for a phone. If a figure cannot be drawn, it writes nothing.
func WritePage(w io.Writer, title string, sections ...Section) error {
	type part struct {
		HTML  template.HTML
		Views []view
	}
	parts := make([]part, len(sections))
	for i, section := range sections {
		parts[i].HTML = section.HTML
		for _, f := range section.Figures {
			d, err := f.draw()
			if err != nil {
				return err
			}
			parts[i].Views = append(parts[i].Views, d.inline())
		}
	}
	return templates().ExecuteTemplate(w, "page", map[string]any{"Title": title, "Parts": parts})
}

func showInCell(figures []*Figure) error {
	var echarts []byte
	if notebook.Watched() {
		echarts, _ = notebook.ECharts() // without it, the pictures serve
	}
	html, err := cellHTML(figures, echarts)
	if err != nil {
		return err
	}
	return notebook.Display(html)
}

// cellHTML returns the figures' pictures, which come alive if there is a source of ECharts.
func cellHTML(figures []*Figure, echarts []byte) (html string, err error) {
	views, library := make([]view, len(figures)), ""
	for i, f := range figures {
		d, err := f.draw()
		if err != nil {
			return "", err
		}
		if views[i] = d.image(); echarts != nil {
			if views[i].Scenes, err = d.scenesJSON(); err != nil {
				return "", err
			}
		}
	}
	if echarts != nil {
		if library, err = gzipURL(echarts); err != nil {
			return "", err
		}
	}
	return render("cell", map[string]any{"Views": views, "ECharts": library})
}

func showInFile(section Section) error {
	var page bytes.Buffer
	if err := WritePage(&page, "", section); err != nil {
		return err
	}
	file, err := os.CreateTemp("", "tdsnb-chart-*.html")
	if err != nil {
		return fmt.Errorf("chart: %w", err)
	}
	_, err = page.WriteTo(file)
	if err := errors.Join(err, file.Close()); err != nil {
		return fmt.Errorf("chart: %w", errors.Join(err, os.Remove(file.Name())))
	}
	fmt.Fprintln(os.Stderr, "To see the chart, open", file.Name())
	return nil
}
