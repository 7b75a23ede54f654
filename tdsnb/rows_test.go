package tdsnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// coverageByThird returns the share of labels within their intervals, in each third of the rows by expected error.
func coverageByThird(v *tdsnb.Verdict, labels []float64) (shares [3]float64) {
	results := must(v.Results())
	lows, highs := numbers(results, "low"), numbers(results, "high")
	for place, row := range stats.Order(numbers(results, "expected_error")) {
		shares[3*place/len(labels)] += 3 * float64(one(lows[row] <= labels[row] && labels[row] <= highs[row])) / float64(len(labels))
	}
	return shares
}

// claims are skewed, and 0 in about half of the rows.
func claims(n int, seed uint64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 14))
	return build(n, 2, func(_ int, x []float64) float64 {
		x[0], x[1] = rng.Float64(), rng.Float64()
		return float64(one(rng.Float64() < 0.2+0.6*x[0])) * math.Exp(2*x[0]+0.7*rng.NormFloat64())
	})
}

func TestIntervalsCoverEasyAndHardRowsAlike(t *testing.T) {
	uneven := func(_ int, x []float64) float64 { return 0.2 + 2*x[1] }
	model, batch := ownModel(line(4000, 1, uneven)), line(4500, 2, uneven)
	for _, coverage := range []float64{0.5, 0.9, 0.99} {
		v, _ := blind(model, batch, tdsnb.WithCoverage(coverage))
		for _, share := range coverageByThird(v, numbers(batch, "y")) {
			if math.Abs(share-coverage) > min(0.05, 1.5*(1-coverage)) {
				t.Errorf("a third of the rows is covered %.3f of the time, at %v", share, coverage)
			}
		}
	}
	v, _ := blind(model, batch)
	var miss float64
	for row, size := range numbers(must(v.Results()), "expected_error") {
		miss += math.Abs(math.Log(size/(0.2+2*numbers(batch, "x2")[row]))) / float64(batch.Len())
	}
	if miss > 0.15 {
		t.Errorf("expected errors are off by %.2f on average, in logarithms", miss)
	}
}

func TestIntervalsSuitASkewedTargetWithManyZeros(t *testing.T) {
	batch := claims(4000, 2)
	v, _ := blind(must(tdsnb.Learn(claims(4000, 1), "y")), batch)
	results := must(v.Results())
	var below, above float64
	for row, prediction := range numbers(results, "prediction") {
		below, above = below+prediction-numbers(results, "low")[row], above+numbers(results, "high")[row]-prediction
	}
	if shares := coverageByThird(v, numbers(batch, "y")); min(shares[0], shares[1], shares[2]) < 0.87 || stats.Quantile(numbers(results, "low"), 0) < 0 || above < 1.5*below {
		t.Errorf("the coverage is %.3f: %v", shares, results)
	}
}

func TestIntervalsWidenForANewSite(t *testing.T) {
	noises := []float64{1, 1.6, 0.7, 1.2, 0.8, 1.4}
	model := ownModel(atSites(3000, 1, "old", noises...), tdsnb.WithGroup("site"))
	width := func(names string) float64 {
		v, _ := blind(model, atSites(600, 2, names, 1))
		results := must(v.Results())
		return numbers(results, "high")[0] - numbers(results, "low")[0]
	}
	if known, fresh := width("old"), width("new"); math.Abs(known/3.29-1) > 0.12 || fresh < 1.25*known {
		t.Errorf("the interval is %.3g wide at a known site with a noise of 1, and %.3g at a new one", known, fresh)
	}
}

func TestTheTrustedPartIsAsLargeAsTheGoodRows(t *testing.T) {
	for _, good := range []int{20, 95} {
		batch := plain.draw(2000, 2, func(row int, x []float64) {
			if x[5]++; row%100 >= good { // the good rows are shifted too, harmlessly
				x[1] += 9
			}
		})
		v, _ := blind(plainModel(), batch)
		wantStatus(t, v, tdsnb.Rejected)
		trusted := must(must(v.Results()).Column("trusted"))
		var kept []int
		for row := range batch.Len() {
			if trusted.Text(row) == "true" {
				kept = append(kept, row)
			}
		}
		alone, truth := blind(plainModel(), batch.Take(kept))
		if math.Abs(100*v.TrustedShare-float64(good)) > 2 || !alone.Accepted || truth > v.TrustedCeiling {
			t.Errorf("%d%% are good, and the trusted rows' RMSE is %.3g: %v\nalone: %v", good, truth, v, alone)
		}
		wantWords(t, must(v.Tradeoff()).Title(), fmt.Sprintf("The safest %.0f%%", 100*v.TrustedShare))
	}
}

func TestCategoriesShowAsWritten(t *testing.T) {
	long := strings.Repeat("a long name ", 5)
	names := []string{long + "east", long + "west", "Saint\u00a0Ives", "東\u3000京", "می\u200cروم", `the "old" town`}
	model := must(tdsnb.Learn(withTexts(plain.draw(600, 1), "town", func(row int) string { return []string{"a", "b"}[row%2] }), "y"))
	v, _ := blind(model, withTexts(plain.draw(len(names), 2), "town", func(row int) string { return names[row] }))
	for row, name := range names {
		wantWords(t, must(must(v.Results()).Column("reason")).Text(row), name)
	}
}

func TestPredictionsThatAreBrokenAsAWholeLeaveNoRowTrusted(t *testing.T) {
	model, batch := ownModel(line(2000, 1, nil)), line(1000, 2, nil)
	scaled, _ := blind(model, withNumbers(batch, "p", func(_ int, p float64) float64 { return 3 * p }))
	fifth, _ := blind(model, withNumbers(batch, "p", func(row int, p float64) float64 { return p + 10*float64(one(row%5 == 0)) }))
	if scaled.TrustedRows > 0 || fifth.Accepted || fifth.TrustedRows < 750 {
		t.Errorf("all tripled: %v\na fifth wrong: %v", scaled, fifth)
	}
}

func TestAnAuditThatConfirmsARejectionKeepsTheTrustedRows(t *testing.T) {
	noisy := func(_ int, x []float64) float64 { return 1 + 5*float64(one(x[1] > 0.9)) }
	model := ownModel(line(4000, 1, noisy))
	batch := line(1000, 2, func(row int, x []float64) float64 {
		if row%2 == 0 {
			x[1] = 0.9 + 0.1*x[1]
		}
		return 1.08 * noisy(row, x)
	})
	before, _ := blind(model, batch)
	sheet := must(before.ToLabel(400))
	rows := dense.Map(numbers(sheet, "row"), func(row float64) int { return int(row) - 1 })
	after, _ := blind(model, batch, tdsnb.WithAudit(must(sheet.With(must(batch.Take(rows).Column("y"))))))
	if after.Status != tdsnb.Rejected || after.Estimate <= before.Estimate || after.TrustedShare < 0.4 || after.TrustedRows > before.TrustedRows {
		t.Errorf("before: %v\nafter: %v", before, after)
	}
}

// Under the same outcomes a line would be followed a little way past its range, but these cells are wrong.
func TestAFewCellsWellBeyondTheRangeAreNotTakenForTrue(t *testing.T) {
	days := func(n int, seed uint64) *table.Table {
		rng := rand.New(rand.NewPCG(seed, 3))
		return build(n, 2, func(_ int, x []float64) float64 {
			x[0], x[1] = 30*rng.Float64(), rng.Float64()
			return x[0] + 2*rng.NormFloat64()
		})
	}
	model := must(tdsnb.Learn(days(2000, 1), "y"))
	if v, _ := blind(model, days(800, 2)); !v.Accepted || v.FarRows > 0 {
		t.Errorf("as they are: %v", v)
	}
	v, truth := blind(model, withNumbers(days(800, 2), "x1", func(row int, x float64) float64 { return x + float64(one(row%40 == 0))*(33-0.7*x) }))
	if v.Accepted || truth > v.Ceiling || v.FarRows != 20 {
		t.Errorf("the true RMSE is %.3g: %v", truth, v)
	}
	// Some of these are barely beyond it.
	v, _ = blind(model, withNumbers(days(800, 2), "x1", func(row int, x float64) float64 { return x + float64(one(row%10 == 0))*(30-0.7*x) }))
	if v.Accepted || v.TrustedRows < 680 || v.TrustedRows > 720 {
		t.Errorf("720 rows are sound: %v", v)
	}
}

func TestAnAuditThatAcceptsANewPlaceTrustsItsRows(t *testing.T) {
	in := func(place string, seed uint64) *table.Table {
		return withTexts(line(600, seed, nil), "place", func(int) string { return place })
	}
	model, batch := ownModel(in("north", 1)), in("south", 2)
	before, _ := blind(model, batch)
	sheet := must(before.ToLabel(100))
	rows := dense.Map(numbers(sheet, "row"), func(row float64) int { return int(row) - 1 })
	after, _ := blind(model, batch, tdsnb.WithAudit(must(sheet.With(must(batch.Take(rows).Column("y"))))))
	if before.TrustedRows > 0 || !after.Accepted || after.TrustedRows != 600 || strings.Contains(after.String(), "Not trusted") ||
		must(must(after.Results()).Column("trusted")).Text(0) != "true" {
		t.Errorf("before: %v\nafter: %v", before, after)
	}
}

func TestAnEmptyLineMakesNoWindow(t *testing.T) {
	var text strings.Builder
	rows := inMonths(600, 2, 0, 3, always(1), always(0))
	if err := must(rows.Drop("y")).WriteCSV(&text); err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(text.String(), "\n")
	batch := must(table.ReadCSV(strings.NewReader(strings.Join(slices.Insert(lines, 100, ",,,"), "\n"))))
	timeline := must(tdsnb.TestBy(ownModel(line(1000, 1, nil)), batch, tdsnb.ByMonth("at")))
	wantWords(t, strings.Join(timeline.Notes, " "), "Not tested, for having no at", "1 row")
	text.Reset()
	if err := timeline.WriteResults(&text); err != nil {
		t.Fatal(err)
	}
	results := must(table.ReadCSV(strings.NewReader(text.String())))
	if reason := must(results.Column("reason")).Text(99); len(timeline.Windows) != 3 || results.Len() != 601 || reason == "" {
		t.Errorf("%d results, and the empty line's reason is %q: %v", results.Len(), reason, timeline)
	}
}
