package tdsnb

import (
	"fmt"
	"slices"

	"github.com/tds-learning/tds/tdsnb/chart"
)

// Plot draws a [Model], a [Verdict], an [Explanation], a [Timeline], or anything else
// that can give figures. In a notebook they appear under the cell. Elsewhere Plot
// writes a page, and says where.
//
// [Explanation.Compare], [Explanation.Map] and [Verdict.Spectrum] give further figures.
func Plot(items ...chart.Plottable) error {
	var all []chart.Plottable
	for i, item := range items {
		var figures []*chart.Figure
		if item != nil {
			figures = item.Figures()
		}
		if len(figures) == 0 || slices.Contains(figures, nil) {
			return fmt.Errorf("argument %d of Plot is nil or empty: check the error of the call that gave it", i+1)
		}
		for _, figure := range figures {
			all = append(all, figure)
		}
	}
	return chart.Show(all...)
}
