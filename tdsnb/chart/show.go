package chart

import (
	"bytes"
	"errors"
	"fmt"
	"html/template"
	"io"
	"os"
	"strings"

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
	return showInFile(figures)
}

// Section is a part of a page: some HTML, then some figures. Either may be empty.
type Section struct {
	HTML    template.HTML // written as it is, so any user's text in it must be escaped
	Figures []*Figure
}

// WritePage writes one HTML page that needs no other file. If a figure cannot be
// drawn, it writes nothing.
//
// Once `tdsnb lab` has run on this machine, the page carries ECharts with it.
// Until then it refers to a pinned public copy, checked by its hash, and offline
// it shows each figure's data as a table.
func WritePage(w io.Writer, title string, sections ...Section) error {
	doc, err := newDocument(title, sections)
	if err != nil {
		return err
	}
	if len(doc.figures()) > 0 {
		echarts, _ := notebook.ECharts() // without it, the public copy serves
		if err := doc.goLive(echarts); err != nil {
			return err
		}
	}
	return templates().ExecuteTemplate(w, "page", doc)
}

func showInCell(figures []*Figure) error {
	doc, err := newDocument("", []Section{{Figures: figures}})
	if err != nil {
		return err
	}
	echarts, _ := notebook.ECharts() // without it, tables and the public copy serve
	if err := addPictures(doc.figures(), echarts); err != nil {
		return err
	}
	if os.Getenv(notebook.StaticEnv) == "" {
		if err := doc.goLive(echarts); err != nil {
			return err
		}
	}
	var html strings.Builder
	if err := templates().ExecuteTemplate(&html, "cell", doc); err != nil {
		return err
	}
	return notebook.Display(html.String())
}

func showInFile(figures []*Figure) error {
	var page bytes.Buffer
	if err := WritePage(&page, "", Section{Figures: figures}); err != nil {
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
