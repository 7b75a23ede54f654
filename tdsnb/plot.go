package tdsnb

import (
	"fmt"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// Plot draws a verdict, or anything else that can give figures. In a notebook they
// appear under the cell. Elsewhere Plot writes a page, and says where.
func Plot(items ...chart.Plottable) error { return chart.Show(items...) }

var statusRoles = map[Status]chart.Role{Accepted: chart.Good, Rejected: chart.Bad, Undecided: chart.Warning}

// Figures draws the baseline, the estimate, the ceiling and the limit on one scale.
func (v *Verdict) Figures() []*chart.Figure {
	if v == nil || v.model == nil {
		return nil
	}
	side := "over"
	if v.Ceiling <= v.Limit {
		side = "within"
	}
	ceiling, limit := words.Apart(v.Ceiling, v.Limit)
	return []*chart.Figure{
		chart.New(fmt.Sprintf("%s: the ceiling, %s, is %s the limit of %s", v.headline(), ceiling, side, limit)).
			Axes("RMSE of "+v.Target, "").
			HorizontalBars("", []string{"baseline", "estimate", "ceiling"}, []float64{v.Baseline, v.Estimate, v.Ceiling},
				chart.Roles(chart.Neutral, chart.Batch, statusRoles[v.Status]), chart.Values).
			VLine("limit", v.Limit),
	}
}
