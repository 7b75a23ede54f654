package sheet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/audit"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Filled is a sheet that has come back.
type Filled struct {
	ceiling.Labelled
	labels map[int]float64 // by position in the batch; NaN for a blank
}

// Read checks that a sheet is the one that was drawn from a batch, in any order, and adds up its labels.
//
// The draw is made again, so nothing rests on the sheet but its labels. A row that was left
// blank may be one that the model gets badly wrong, so it counts at the worst that the labels' range allows.
func Read(ctx context.Context, t *pass.Test, batch table.Source, sheet *table.Table) (*Filled, error) {
	places, round, err := placesIn(sheet)
	if err != nil {
		return nil, err
	}
	labels, err := t.Model.LabelsIn(sheet, t.Settings.Metric)
	if err == nil && labels == nil {
		_, err = sheet.Column(t.Model.Target)
	}
	if err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(labels, stats.Finite) {
		return nil, fmt.Errorf("%sthe sheet has no labels: fill in its column %q", model.At(sheet), t.Model.Target)
	}
	d, err := Draw(ctx, t, batch, max(sheet.Len(), audit.Fewest))
	if err != nil {
		return nil, err
	}
	order, err := d.match(sheet, places)
	if err == nil {
		err = d.checkCells(t.Model, sheet.Take(order))
	}
	if err != nil {
		return nil, err
	}
	rows, err := t.Model.Encode(d.Rows, 0)
	if err != nil {
		return nil, err
	}
	f, m := &Filled{ceiling.Labelled{Round: round, Guess: d.meanWeight}, map[int]float64{}}, t.Measure()
	for i, prediction := range m.Predict(rows) {
		pick, label := d.Picks[i], labels[order[i]]
		row := audit.Row{Label: label, Prediction: prediction, Loss: m.Metric.Loss(label, prediction), Expected: pick.Weight, Chance: pick.Chance}
		if f.labels[pick.Position] = label; math.IsNaN(label) {
			f.Blanks.Add(audit.Row{Loss: m.Worst(prediction), Expected: pick.Weight, Chance: pick.Chance})
		} else {
			f.Add(row)
		}
	}
	return f, nil
}

// placesIn returns the sheet's row for each position in the batch that it names, and its round.
func placesIn(sheet *table.Table) (places map[int]int, round int, err error) {
	wholes := func(name string) ([]float64, error) {
		conformed, err := sheet.Conform([]table.Field{{Name: name, Kind: table.Number}})
		if err != nil {
			return nil, err
		}
		values := conformed.Columns()[0].Floats()
		if row := slices.IndexFunc(values, func(v float64) bool { return !(v >= 1 && v == math.Trunc(v) && v < 1e15) }); row >= 0 {
			return nil, fmt.Errorf("%s: %q must stay a whole number from 1, as the sheet had it", sheet.Where(row), name)
		}
		return values, nil
	}
	numbers, err := wholes(rowColumn)
	if _, missing := errors.AsType[*table.MissingColumnError](err); missing {
		return nil, 0, fmt.Errorf("%w, so it is no sheet from ToLabel or --to-label. Other labels join by a key: WithLateLabels, or --key", err)
	} else if err != nil {
		return nil, 0, err
	}
	places = map[int]int{}
	for row, number := range numbers {
		if first, repeated := places[int(number)-1]; repeated {
			return nil, 0, fmt.Errorf("%s: row %d is repeated from %s: keep one", sheet.Where(row), int(number), sheet.Where(first))
		}
		places[int(number)-1] = row
	}
	if _, absent := sheet.Column(roundColumn); absent != nil || sheet.Len() == 0 {
		return places, 1, nil //nolint:nilerr // a first round's sheet has no such column
	}
	rounds, err := wholes(roundColumn)
	if err != nil {
		return nil, 0, err
	}
	const mostRounds = 20 // whose confidence a float64 still tells from 1
	return places, int(min(slices.Max(rounds), mostRounds)), nil
}

// match returns the sheet's row for each pick.
func (d *Drawn) match(sheet *table.Table, places map[int]int) ([]int, error) {
	const advice = "The sheet may be for another batch, model, metric or seed, or rows may have been added or removed. Leave a label blank, and keep its row"
	order := make([]int, len(d.Picks))
	for i, pick := range d.Picks {
		place, found := places[pick.Position]
		if order[i] = place; !found {
			return nil, fmt.Errorf("%sthe sheet lacks row %d, which an audit of this batch with %s draws. %s", model.At(sheet), pick.Position+1, words.Count(len(d.Picks), "label"), advice)
		}
	}
	if len(places) > len(order) {
		return nil, fmt.Errorf("%sthe sheet has %s, and the batch only %d to test. %s", model.At(sheet), words.Count(len(places), "row"), len(order), advice)
	}
	return order, nil
}

// checkCells compares the model's columns in a sheet, whose rows are in the order of the picks, with the batch's.
func (d *Drawn) checkCells(m *model.Model, sheet *table.Table) error {
	for _, field := range m.Fields() {
		drawn, err := d.Rows.Conform([]table.Field{field})
		if err != nil {
			return err
		}
		if slices.Contains([]string{rowColumn, chanceColumn, roundColumn}, table.Fold(field.Name)) {
			field.Name += " (input)"
		}
		if err := sameColumn(drawn.Columns()[0], sheet, field); err != nil {
			return err
		}
	}
	return nil
}

// sameColumn allows for a spreadsheet that wrote dates or decimals in its own way. Where
// that is ambiguous, the batch's own cells settle it.
func sameColumn(want *table.Column, sheet *table.Table, field table.Field) (first error) {
	for _, form := range [][2]string{{field.Dates, field.Decimal}, {"dmy", ","}, {"mdy", "."}} {
		field.Dates, field.Decimal = form[0], form[1]
		conformed, err := sheet.Conform([]table.Field{field})
		if err == nil {
			got := conformed.Columns()[0]
			changed := dense.Where(want.Len(), func(row int) bool { return !sameCell(want, got, row) })
			if len(changed) == 0 {
				return nil
			}
			err = fmt.Errorf("%s, column %q: the sheet has %s, and that row of the batch has %s. The row was changed, or the sheet is for another batch",
				sheet.Where(changed[0]), field.Name, words.Quote(got.Text(changed[0])), words.Quote(want.Text(changed[0])))
		}
		first, field.Separator = cmp.Or(first, err), ""
	}
	return first
}

// sameCell allows for the digits, seconds or leading zeros that a spreadsheet did not show.
func sameCell(want, got *table.Column, row int) bool {
	if want.Blank(row) || got.Blank(row) {
		return want.Blank(row) == got.Blank(row)
	}
	if want.Kind() == table.Text {
		return keyOf(want, row) == keyOf(got, row)
	}
	exact, shown := want.Floats()[row], got.Floats()[row]
	if want.Kind() == table.Time {
		const day = 24 * 60 * 60
		return math.Abs(exact-shown) < 60 || shown == math.Floor(exact/day)*day
	}
	digits, exponent, _ := strings.Cut(strconv.FormatFloat(math.Abs(shown), 'e', -1, 64), "e")
	power, _ := strconv.Atoi(exponent)
	last := math.Pow10(power - max(0, len(digits)-2)) // the place of the last digit shown
	if math.Abs(shown) < 1e11 {                       // a spreadsheet writes only larger numbers with an exponent
		last = min(last, 1)
	}
	return math.Abs(exact-shown) <= 0.5000001*last+1e-14*math.Abs(exact)
}
