package tdsnb_test

import (
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

func TestOrderCaseAndExtraColumnsChangeNothing(t *testing.T) {
	batch := must(plain.draw(500, 2).Drop("y"))
	columns := []*table.Column{table.Texts("note", make([]string, 500))}
	for _, column := range slices.Backward(batch.Columns()) {
		columns = append(columns, column.Renamed(" "+strings.ToUpper(column.Name())))
	}
	if want, got := must(tdsnb.Test(plainModel(), batch)), must(tdsnb.Test(plainModel(), must(table.New(columns...)))); got.Ceiling != want.Ceiling {
		t.Errorf("the ceiling is %v, and was %v", got.Ceiling, want.Ceiling)
	}
}

func TestTheOrderOfTheTrainingColumnsChangesNothing(t *testing.T) {
	rows := plain.draw(200, 1)
	names := rows.Names()
	slices.Reverse(names)
	model := must(tdsnb.Learn(must(rows.Select(names...)), "y"))
	if model.Baseline != must(tdsnb.Learn(rows, "y")).Baseline || model.Columns[0].Column != "x6" {
		t.Error(model)
	}
}

func TestAChangeInAConstantColumnIsSeen(t *testing.T) {
	dress := func(rows *table.Table, number float64, text string) *table.Table {
		rows = withNumbers(rows, "rate", func(int, float64) float64 { return number })
		return withTexts(rows, "site", func(int) string { return text })
	}
	model := must(tdsnb.Learn(withTexts(dress(plain.draw(800, 1), 0.2, "north"), "unused", func(int) string { return "" }), "y"))
	for _, c := range []struct {
		rate               float64
		site, unused, want string
	}{{0.2, "North", "", ""}, {0.21, "north", "", "rate"}, {0.2, "south", "", "site"}, {0.2, "north", "7", "unused"}} {
		v, _ := blind(model, withTexts(dress(plain.draw(800, 2), c.rate, c.site), "unused", func(int) string { return c.unused }))
		if causes := must(tdsnb.Explain(v)).Causes; v.Accepted != (c.want == "") || c.want != "" && causes[0].Column != c.want {
			t.Errorf("%+v: %v %v", c, v, causes)
		}
	}
}

func TestNewBlanksAreSeen(t *testing.T) {
	for _, every := range []int{1, 4} {
		v, _ := blind(plainModel(), withNumbers(plain.draw(1000, 2), "x2", func(row int, x float64) float64 {
			if row%every == 0 {
				return math.NaN()
			}
			return x
		}))
		wantStatus(t, v, tdsnb.Rejected)
		wantWords(t, must(tdsnb.Explain(v)).Causes[0].Text, fmt.Sprintf("x2 is blank in %d%% of rows", 100/every))
	}
}

func TestUnlabelledRowsAreLeftOutAndCounted(t *testing.T) {
	labelled := plain.draw(300, 1)
	more := must(table.Concat(labelled, withNumbers(plain.draw(40, 2), "y", func(int, float64) float64 { return math.NaN() })))
	model := must(tdsnb.Learn(more, "y"))
	if wantWords(t, model, "no label: 40 rows"); model.Baseline != must(tdsnb.Learn(labelled, "y")).Baseline {
		t.Error("rows without a label changed the model")
	}
}

func TestAnUnseenCategoryIsAShift(t *testing.T) {
	shops := func(seed uint64, names ...string) *table.Table {
		rows := withTexts(plain.draw(900, seed), "shop", func(row int) string { return names[row%3] })
		return withNumbers(rows, "y", func(row int, y float64) float64 { return y + float64(row%3) })
	}
	v, _ := blind(must(tdsnb.Learn(shops(1, "a", "b", "c"), "y")), shops(2, "a", "B ", "d"))
	wantStatus(t, v, tdsnb.Rejected)
	if wantWords(t, must(tdsnb.Explain(v)).Causes[0].Text, `33% of rows: "d"`); v.FarRows < 300 || v.FarRows > 303 {
		t.Errorf("%d rows are far, and 300 have the new category", v.FarRows)
	}
}

func TestThousandsOfPostcodesAreLearned(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	homes := func(n int) *table.Table {
		var codes []string
		rows := build(n, 1, func(_ int, x []float64) float64 {
			code := rng.IntN(2000)
			codes, x[0] = append(codes, fmt.Sprint("P", code)), rng.NormFloat64()
			return x[0] + 2*math.Sin(float64(code*code)) + 0.3*rng.NormFloat64()
		})
		return must(rows.With(table.Texts("postcode", codes)))
	}
	v, truth := blind(must(tdsnb.Learn(homes(10_000), "y")), homes(2000))
	wantStatus(t, v, tdsnb.Accepted)
	if truth > 0.6 || truth > v.Ceiling { // without the postcode it would be 1.45
		t.Errorf("the true RMSE is %.3g: %v", truth, v)
	}
}

func TestCodesAreNumbersUnlessDeclared(t *testing.T) {
	rows := withNumbers(plain.draw(300, 1), "code", func(row int, _ float64) float64 { return float64(row % 3) })
	if use := useOf(must(tdsnb.Learn(rows, "y")), "code").Use; use != "number" {
		t.Errorf("by default the code is: %s", use)
	}
	model := must(tdsnb.Learn(rows, "y", tdsnb.WithCategories("code")))
	wantWords(t, useOf(model, "code").Use, "category with 3 levels")
	v, _ := blind(model, withNumbers(plain.draw(300, 2), "code", func(int, float64) float64 { return 1.5 }))
	wantStatus(t, v, tdsnb.Rejected)
}

func TestKeysAndFreeTextAreNotLearnedFrom(t *testing.T) {
	keyed := func(first int) *table.Table {
		rng := rand.New(rand.NewPCG(uint64(first), 1))
		order := rng.Perm(1000)
		rows := withNumbers(plain.draw(1000, uint64(first)), "n", func(row int, _ float64) float64 { return float64(first + row) })
		rows = withNumbers(rows, "ticket", func(row int, _ float64) float64 { return float64(first + order[row]) })
		rows = withNumbers(rows, "orderId", func(int, float64) float64 { return float64(first*1e6 + rng.IntN(1e6)) })
		return withTexts(rows, "comment", func(row int) string { return fmt.Sprint("called about case ", first+row) })
	}
	model := must(tdsnb.Learn(keyed(1), "y"))
	for _, name := range []string{"n", "ticket", "orderId", "comment"} {
		if d := useOf(model, name); d.Input || !strings.Contains(d.Use, "ID") {
			t.Errorf("%+v", d)
		}
	}
	v, _ := blind(model, keyed(5000))
	wantStatus(t, v, tdsnb.Accepted)
	if !useOf(must(tdsnb.Learn(keyed(1), "y", tdsnb.WithKept("n"))), "n").Input {
		t.Error("WithKept did not keep the column")
	}
	// Distinct whole numbers that the label depends on are a measurement.
	sizes := numbers(keyed(1), "ticket")
	if !useOf(must(tdsnb.Learn(withNumbers(keyed(1), "y", func(row int, y float64) float64 { return y + sizes[row]/200 }), "y")), "ticket").Input {
		t.Error("a column that predicts the label was dropped")
	}
}

// hourly makes rows an hour apart, whose label follows the time of day and a trend.
func hourly(firstDay, days int, trend float64) *table.Table {
	rng := rand.New(rand.NewPCG(uint64(firstDay), 1))
	var times []time.Time
	rows := build(24*days, 2, func(row int, x []float64) float64 {
		hours := 24*firstDay + row
		times = append(times, time.Date(2024, 1, 1, hours, 0, 0, 0, time.UTC))
		x[0], x[1] = rng.NormFloat64(), rng.NormFloat64()
		return x[0] + 2*math.Cos(2*math.Pi*float64(hours%24)/24) + trend*float64(hours)/24 + 0.3*rng.NormFloat64()
	})
	return must(rows.With(table.Times("when", times)))
}

func TestDatesBecomeTheCyclesThatTrainingCoversTwice(t *testing.T) {
	for days, want := range map[int]string{10: "date, as hour", 60: "date, as hour, weekday"} {
		model := must(tdsnb.Learn(hourly(0, days, 0), "y"))
		v, truth := blind(model, hourly(days, 7, 0))
		if use := useOf(model, "when").Use; use != want || !v.Accepted || truth > 0.4 || model.Trend != "" {
			t.Errorf("%d days: %v\nnext week's true RMSE is %.3g: %v", days, model, truth, v)
		}
	}
}

func TestATrendIsHeldOutInTime(t *testing.T) {
	train, next := hourly(0, 60, 0.04), hourly(60, 7, 0.04)
	for clock, rows := range map[string]*table.Table{"when": train, "the row order": must(train.Drop("when"))} {
		model := must(tdsnb.Learn(rows, "y"))
		v, truth := blind(model, next)
		if wantWords(t, model, "There is a trend: "+clock); truth > v.Ceiling {
			t.Errorf("the true RMSE is %.3g: %v", truth, v)
		}
	}
	for _, options := range [][]tdsnb.LearnOption{nil, {tdsnb.WithTime("when")}} {
		v, truth := blind(must(tdsnb.Learn(train, "y", options...)), hourly(120, 7, 0.04))
		wantStatus(t, v, tdsnb.Rejected)
		if wantWords(t, must(tdsnb.Explain(v)).Causes[0].Text, "when is after 2024-02-29"); truth > v.Ceiling {
			t.Errorf("two months on, the true RMSE is %.3g: %v", truth, v)
		}
	}
	named, unnamed := must(tdsnb.Learn(train, "y", tdsnb.WithTime("when"))), must(tdsnb.Learn(train, "y", tdsnb.WithIndependentRows()))
	if named.Baseline < 1.3*unnamed.Baseline || unnamed.Trend != "" {
		t.Errorf("by time: %v\nas independent: %v", named, unnamed)
	}
}

// Each day has a luck of its own, which no column records.
func TestOneDaysBatchAllowsForThatDaysLuck(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	days := func(count int) *table.Table {
		var luck, weather float64
		return build(100*count, 3, func(row int, x []float64) float64 {
			if row%100 == 0 {
				luck, weather = rng.NormFloat64(), rng.NormFloat64()
			}
			x[0], x[1], x[2] = rng.NormFloat64(), rng.NormFloat64(), weather+rng.NormFloat64()
			return x[0] + x[2] + 0.7*luck + 0.7*rng.NormFloat64()
		})
	}
	model, wrong := must(tdsnb.Learn(days(300), "y")), 0
	for range 60 {
		v, truth := blind(model, days(1))
		wrong += one(v.Accepted && truth > v.Ceiling)
	}
	if t.Logf("%d of 60 days were accepted over their ceiling", wrong); wrong > 3 {
		t.Fail()
	}
}

// Ten days of dates go round no cycle, so the column is watched only for the trend.
func TestADateWithNoCycleStillExpires(t *testing.T) {
	daily := func(first int) *table.Table {
		days := make([]time.Time, 1000)
		for row := range days {
			days[row] = time.Date(2024, 1, first+row/100, 0, 0, 0, 0, time.UTC)
		}
		rows := withNumbers(plain.draw(1000, uint64(first)), "y", func(row int, y float64) float64 { return y + 0.1*float64(first+row/100) })
		return must(rows.With(table.Times("day", days)))
	}
	v, _ := blind(must(tdsnb.Learn(daily(1), "y")), daily(30))
	why := must(tdsnb.Explain(v))
	wantWords(t, why.Causes[0].Text, "day is after")
	wantWords(t, must(must(v.Results()).Column("reason")).Text(0), "day is 2024-01-30")
	if err := why.WriteReport(io.Discard); err != nil {
		t.Error(err)
	}
}

func TestRowNamesAreLeftOutEvenIfTheyPredictTheLabel(t *testing.T) {
	rows := plain.draw(300, 1)
	labels := numbers(rows, "y")
	sorted := slices.Sorted(slices.Values(labels))
	rows = withNumbers(rows, "column 1", func(row int, _ float64) float64 { return float64(slices.Index(sorted, labels[row])) })
	if d := useOf(must(tdsnb.Learn(rows, "y")), "column 1"); d.Input {
		t.Errorf("%+v", d)
	}
}

func TestATableSortedByItsTargetHasNoTrend(t *testing.T) {
	rows := plain.draw(500, 1)
	labels := slices.Clone(numbers(rows, "y"))
	order := rand.New(rand.NewPCG(1, 1)).Perm(500)
	slices.SortFunc(order, func(a, b int) int { return int(math.Copysign(1, labels[a]-labels[b])) })
	if model := must(tdsnb.Learn(rows.Take(order), "y")); model.Trend != "" {
		t.Error(model)
	}
}
