package tdsnb_test

import (
	"math"
	"strings"
	"testing"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

func TestBrokenPredictionsAreNotCalledUnfamiliarRows(t *testing.T) {
	predicted := func(rows *table.Table, times float64) *table.Table {
		predictions := must(plainModel().Predict(rows))
		return withNumbers(rows, "guess", func(row int, _ float64) float64 { return times * predictions[row] })
	}
	model := must(tdsnb.Learn(predicted(plain.draw(2000, 2), 1), "y", tdsnb.WithPrediction("guess"), tdsnb.WithHeldOutPredictions()))
	v, _ := blind(model, predicted(plain.draw(600, 3), 2))
	why := must(tdsnb.Explain(v))
	if s := why.Segment; len(why.Causes) != 1 || s == nil || s.Unfamiliar || !s.Strays {
		t.Errorf("only the predictions were changed: %v", why)
	}
	wantWords(t, why, "predictions stray most there")
	wantWords(t, v, "in inputs or prediction")
}

func TestAWideLimitDoesNotMakeAShiftHarmless(t *testing.T) {
	v, truth := blind(plainModel(), plain.draw(600, 2, func(_ int, x []float64) { x[1] += 4 }), tdsnb.WithTolerance(50))
	text := must(tdsnb.Explain(v)).String()
	if wantWords(t, text, "past the limit", "x2"); !v.Accepted || truth < 2*v.Baseline || strings.Contains(text, "no harm") {
		t.Errorf("the true error is %.2g: %v\n%s", truth, v, text)
	}
}

func TestSpringIsWarmerAndLater(t *testing.T) {
	flights := must(datasets.Flights().Drop("arr_delay"))
	months := func(from, to float64) *table.Table {
		return must(must(flights.Filter(func(r table.Row) bool { return from <= r.Number("month") && r.Number("month") <= to })).Drop("month"))
	}
	model := must(tdsnb.Learn(months(1, 3).Sample(2500, 1), "air_time", tdsnb.WithTime("departure")))
	v, _ := blind(model, months(4, 4).Sample(1000, 1), tdsnb.WithTolerance(1))
	why := must(tdsnb.Explain(v))
	wantWords(t, must(why.Compare("temperature")).Title(), "beyond its training range", "moved as a whole (now mostly 4")
	wantWords(t, must(why.Compare("departure")).Text(), "departure is after", "after the training period")

	// A few wild rows leave the rest where they were.
	few := explained(plainModel(), plain.draw(600, 2, func(row int, x []float64) { x[1] += 20 * float64(one(row%10 == 0)) }))
	if text := few.Causes[0].Text; !strings.Contains(text, "beyond its training range") || strings.Contains(text, "as a whole") {
		t.Error(text)
	}
}

func TestACorruptWindowShowsNoCeiling(t *testing.T) {
	batch := must(plain.draw(800, 2, func(row int, x []float64) { x[1] *= math.Pow(100, float64(row/400)) }).Drop("y"))
	timeline := must(tdsnb.TestBy(plainModel(), batch, tdsnb.ByRows(400)))
	if lines := strings.Split(timeline.String(), "\n"); strings.Contains(lines[2], "none") || strings.Count(lines[3], "none") != 2 {
		t.Error(timeline)
	}
	wantWords(t, timeline.Figures()[0].Text(), "has no ceiling")
}
