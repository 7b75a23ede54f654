// Package sheet writes the rows of an audit as a table to fill in, and takes labels back:
// from that table, or from any file by a key.
package sheet

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/tds-learning/tds/tdsnb/internal/audit"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// The columns that a sheet has besides the batch's and the target. Only a later round's has the last.
const (
	rowColumn    = "row"
	chanceColumn = "chance"
	roundColumn  = "round"
)

// A Drawn is the rows of a batch that an audit asks for, in the batch's order.
type Drawn struct {
	Picks      []audit.Pick
	Rows       *table.Table
	meanWeight float64
}

// Draw picks so many rows. The same model, metric, seed and batch always give the same ones.
func Draw(ctx context.Context, t *pass.Test, batch table.Source, size int) (*Drawn, error) {
	var total int
	each := func(visit func(position int, loss float64)) error {
		return t.Model.Scan(ctx, batch, func(chunk *table.Table, after int) error {
			total = after + chunk.Len()
			rows, err := t.Model.Encode(chunk, after)
			if err != nil {
				return err
			}
			if rows = rows.Take(t.Model.Testable(rows)); rows.Len() > 0 {
				for i, row := range t.Measure().Rows(rows) {
					visit(rows.Tags[i].Position, row.Expected())
				}
			}
			return nil
		})
	}
	var sum, count float64
	if err := each(func(_ int, loss float64) { sum, count = sum+loss, count+1 }); err != nil {
		return nil, err
	}
	if count == 0 {
		return nil, pass.Empty(batch)
	}
	draw, d := &audit.Draw{Size: min(size, int(count)), Seed: t.Settings.Seed}, &Drawn{}
	err := each(func(position int, loss float64) { draw.Add(position, audit.Weight(loss/(sum/count))) })
	if err != nil {
		return nil, err
	}
	d.Picks, d.meanWeight = draw.Picks()
	d.Rows, err = t.Model.Fetch(ctx, batch, total, dense.Map(d.Picks, func(p audit.Pick) int { return p.Position }))
	return d, err
}

// List returns the rows of a draw, the highest weight first, with where each is.
func List(ctx context.Context, t *pass.Test, batch table.Source, size int) (*table.Table, error) {
	if size < 1 {
		return nil, fmt.Errorf("ask for at least 1 row to label, not %d", size)
	}
	d, err := Draw(ctx, t, batch, size)
	if err != nil {
		return nil, err
	}
	return explain.Listed(d.Rows.Take(stats.Descending(dense.Map(d.Picks, func(p audit.Pick) float64 { return p.Weight }))))
}

// Write returns the sheet that asks for a budget of labels beyond those of an earlier sheet,
// which may be nil. It has that sheet's rows too, with their labels, and any that the batch has.
func Write(ctx context.Context, t *pass.Test, batch table.Source, budget int, earlier *Filled) (*table.Table, error) {
	if earlier == nil {
		earlier = &Filled{}
	}
	if budget < 1 || len(earlier.labels)+budget < audit.Fewest {
		return nil, fmt.Errorf("an audit needs at least %d labels, and a later round at least 1 more, not %d", audit.Fewest, budget)
	}
	d, err := Draw(ctx, t, batch, len(earlier.labels)+min(budget, math.MaxInt32))
	if err != nil {
		return nil, err
	}
	var known []float64
	if !t.Settings.NoLabels {
		if known, err = t.Model.LabelsIn(d.Rows, t.Settings.Metric); err != nil {
			return nil, err
		}
	}
	var numbers, chances, labels []float64
	for i, pick := range d.Picks {
		label, filled := earlier.labels[pick.Position]
		if !filled || math.IsNaN(label) {
			if label = math.NaN(); known != nil {
				label = known[i]
			}
		}
		chance, _ := strconv.ParseFloat(strconv.FormatFloat(pick.Chance, 'g', 4, 64), 64)
		numbers, chances, labels = append(numbers, float64(pick.Position+1)), append(chances, chance), append(labels, label)
	}
	own := []*table.Column{table.Numbers(rowColumn, numbers), table.Numbers(chanceColumn, chances), table.Numbers(roundColumn, slices.Repeat([]float64{float64(earlier.Round + 1)}, len(numbers)))}
	if slices.ContainsFunc(own, func(c *table.Column) bool { return c.Name() == table.Fold(t.Model.Target) }) {
		return nil, fmt.Errorf("a sheet has a column %q of its own: rename the target", t.Model.Target)
	}
	return table.New(slices.Concat(own[:2+min(1, earlier.Round)], explain.RenamedBeside(t.Model.Unlabelled(d.Rows), own), []*table.Column{table.Numbers(t.Model.Target, labels)})...)
}
