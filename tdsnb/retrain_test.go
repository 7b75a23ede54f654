package tdsnb_test

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/table"
)

var houseColumns = []string{"living_area", "basement_area", "year_built", "garage_cars", "condition", "price"}

// neighbours is a user's model. Like a forest, it all but repeats the labels that it was trained on.
func neighbours(train *table.Table) tdsnb.Predictor {
	places := func(rows *table.Table) [][]float64 {
		x := make([][]float64, rows.Len())
		for j, scale := range []float64{300, 400, 30, 1, 2} {
			for i, value := range numbers(rows, houseColumns[j]) {
				x[i] = append(x[i], value/scale)
			}
		}
		return x
	}
	known, prices := places(train), numbers(train, "price")
	return func(rows *table.Table) ([]float64, error) {
		return dense.Map(places(rows), func(x []float64) float64 {
			weights := dense.Map(known, func(k []float64) float64 { return math.Pow(0.01+floats.Distance(x, k, 2), -6) })
			return floats.Dot(weights, prices) / floats.Sum(weights)
		}), nil
	}
}

func TestRetrainingByTheManualGivesATrueEstimate(t *testing.T) {
	small, large, err := datasets.SplitRange(must(datasets.Ames().Select(houseColumns...)), "living_area", 0, 0.75)
	if err != nil {
		t.Fatal(err)
	}
	for seed := range uint64(4) {
		train, heldOut := small.Split(0.7, seed)
		first, before := blind(must(tdsnb.Learn(heldOut, "price", tdsnb.WithPredictor(neighbours(train)))), large, tdsnb.WithSeed(seed))
		sheet := must(first.ToLabel(200))
		drawn := dense.Map(numbers(sheet, "row"), func(row float64) int { return int(row) - 1 })
		sheet = withNumbers(sheet, "price", func(i int, _ float64) float64 { return numbers(large, "price")[drawn[i]] })

		// The steps of docs/models.md.
		forModel, forTest := must(sheet.Select(houseColumns...)).Split(0.5, 1)
		retrained := neighbours(must(table.Concat(train, forModel)))
		model := must(tdsnb.Learn(must(table.Concat(heldOut, forTest)), "price", tdsnb.WithPredictor(retrained)))

		v, truth := blind(model, large.Take(dense.Where(large.Len(), func(row int) bool { return !slices.Contains(drawn, row) })))
		t.Logf("the RMSE fell from %.0f to %.0f, and the estimate is %.0f", before, truth, v.Estimate)
		if first.Accepted || truth > 0.7*before || math.Abs(v.Estimate/truth-1) > 0.25 {
			t.Errorf("seed %d: %v", seed, v)
		}
	}
}
