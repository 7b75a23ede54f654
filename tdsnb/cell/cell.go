// Package cell keeps a notebook's cells short, and a mistake in one to a single
// message with no stack trace.
//
//	var train = cell.Must(table.Read("train.csv"))
//	var model = cell.Must(tdsnb.Learn(train, "price"))
//	%%
//	cell.Show(model)
//	cell.Plot(tdsnb.Test(model, batch))
//
// Each function ends the program if it is given an error, so it is no use in a
// library or a server.
package cell

import (
	"fmt"
	"html"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// Must returns the value of a call, or ends the cell with its error.
func Must[T any](value T, err error) T {
	Check(err)
	return value
}

// Check ends the cell with err, unless that is nil.
func Check(err error) {
	if err != nil {
		stop(err)
	}
}

// Show shows each item in its own way: a result as its card, a table as a table, a
// figure as a chart, and anything else as it prints. The items may be what a call
// returns, with its error.
func Show(items ...any) {
	for _, item := range values(items) {
		switch item := item.(type) {
		case interface{ Show() error }:
			Check(item.Show())
		case chart.Plottable:
			Plot(item)
		default:
			showText(fmt.Sprint(item))
		}
	}
}

// showText keeps its place among a cell's cards and charts. What a cell prints takes
// another way to the notebook, and may arrive after them.
func showText(text string) {
	if notebook.Active() {
		Check(notebook.Display(`<pre style="font-family:monospace">` + html.EscapeString(text) + "</pre>"))
	} else {
		fmt.Println(text)
	}
}

// Plot draws the items' figures. The items may be what a call returns, with its error.
func Plot(items ...any) {
	var plottables []chart.Plottable
	for _, item := range values(items) {
		var figures []*chart.Figure
		if plottable, ok := item.(chart.Plottable); ok {
			figures = plottable.Figures()
		}
		if len(figures) == 0 {
			stop(fmt.Errorf("this %T has no figures to plot", item))
		}
		for _, figure := range figures {
			plottables = append(plottables, figure)
		}
	}
	Check(chart.Show(plottables...))
}

// values checks the errors among some items, and returns the others.
func values(items []any) (others []any) {
	for _, item := range items {
		if err, ok := item.(error); ok {
			stop(err)
		} else if item != nil {
			others = append(others, item)
		}
	}
	return others
}
