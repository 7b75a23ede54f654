package explain

import (
	"fmt"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/veto"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A Reason says why a row is not trusted.
type Reason struct {
	Text   string
	Column string // that of the cell at fault, or "" if no one cell is
}

// reasons gives that of each of some rows, by the largest part of its expected loss.
func (c *Case) reasons(rows []int) []Reason {
	reasons := make([]Reason, len(rows))
	var odd []int // the places of rows whose cells are each ordinary, and odd together
	for i, row := range rows {
		if reasons[i] = c.reason(row); reasons[i].Text == "" {
			odd = append(odd, i)
		}
	}
	if len(odd) == 0 {
		return reasons
	}
	x := dense.Take(c.Rows.X, dense.Pick(rows, odd))
	owners, gaps := c.Encoder.Owners(), make([]float64, len(c.Encoder.Columns))
	for k, donor := range c.Donors(x, func(int) bool { return true }, c.tested.Settings.Seed) {
		clear(gaps)
		for j, v := range x.RawRowView(k) {
			gaps[owners[j]] += stats.Square((v - c.X.At(donor, j)) * c.Geometry.Plain[j])
		}
		name := c.name(floats.MaxIdx(gaps))
		reasons[odd[k]] = Reason{"an unusual combination, most of all in " + name, name}
	}
	return reasons
}

// reason is the zero one for an unusual combination.
func (c *Case) reason(row int) Reason {
	r, v := &c.Measured[row], c.tested.Verdict
	if found := c.covering(); found != nil {
		switch found.Kind {
		case veto.Unit:
			return Reason{c.name(found.Column) + " seems to be in another unit", c.name(found.Column)}
		case veto.Shuffled:
			return Reason{c.name(found.Column) + " seems to have been shuffled", c.name(found.Column)}
		}
		return Reason{"the predictions have gone constant", c.predictionName()}
	}
	// A part is named once it adds a quarter to the loss, which is a tenth to an RMSE.
	unfamiliar := r.Usual * (r.Unfamiliar - 1)
	largest := max(r.Loss, r.Trend, r.Stray, unfamiliar, r.Usual/4)
	ofCell := r.Novelty != risk.None && r.Novelty != risk.Combination
	switch {
	case ofCell && ((r.Far || v.Trusted.Cut.Overruns(r)) && !c.Wild(r.Gap) || r.Loss == largest || unfamiliar == largest):
		return Reason{c.cellReason(row), c.name(r.Column)}
	case c.Own() && (c.Wild(r.Gap) || r.Stray == largest):
		return Reason{fmt.Sprintf("the prediction, %s, is far from what the labelled rows suggest for it", words.Number(r.Prediction)), c.predictionName()}
	case r.Far || r.Loss == largest || unfamiliar == largest:
		return Reason{}
	case r.Trend == largest && c.Rows.Tags[row].Timed:
		name := c.Clock.Field.Name
		return Reason{fmt.Sprintf("%s is %s, outside the training period, whose errors have a trend", name, c.timeText(c.Rows.Tags[row].Time)), name}
	case v.Trusted.Rows > 0:
		return Reason{Text: "its expected error is higher than that of any trusted row"}
	case r.Usual > c.Metric.LossOf(c.tested.Settings.Limit):
		return Reason{Text: "the error on held-out rows like it is over the limit"}
	}
	return Reason{Text: "the batch is " + string(v.Status)}
}

func (c *Case) cellReason(row int) string {
	r := &c.Measured[row]
	switch name := c.name(r.Column); r.Novelty {
	case risk.NewBlank:
		return name + " is blank"
	case risk.NewCategory:
		return fmt.Sprintf("%s is %s, which training never had", name, c.cellText(r.Column, row))
	default:
		value, span := beyond(&c.Encoder.Columns[r.Column], c.Batch[r.Column][row])
		return fmt.Sprintf("%s is %s, beyond its training range (%s)", name, value, span)
	}
}
