package tdsnb_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

// firstLabels keeps the first labels of some rows, with noise added to them.
func firstLabels(rows *table.Table, count int, noise float64, seed uint64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 3))
	return withNumbers(rows, "y", func(row int, y float64) float64 {
		if row >= count {
			return math.NaN()
		}
		return y + noise*rng.NormFloat64()
	})
}

func TestFiftyLabelsCatchADoubledError(t *testing.T) {
	const runs = 60
	var caught, alarms, covered int
	_, usual := blind(plainModel(), plain.draw(20_000, 2))
	for run := range uint64(runs) {
		rows := plain.draw(500, 200+run)
		same := must(tdsnb.Test(plainModel(), firstLabels(rows, 50, 0, run)))
		changed := must(tdsnb.Test(plainModel(), firstLabels(rows, 50, math.Sqrt(3)*usual, run)))
		alarms, caught = alarms+one(same.Observed.Refutes), caught+one(changed.Observed.Refutes && changed.Status == tdsnb.Rejected)
		covered += one(same.Observed.Low <= usual && usual <= same.Observed.High)
		if run == 0 {
			if wantWords(t, must(tdsnb.Explain(changed)).Causes[0], "y", "labels"); changed.TrustedRows > 0 {
				t.Errorf("rows are still trusted: %v", changed)
			}
		}
	}
	t.Logf("of %d runs: %d caught, %d false alarms, %d intervals cover", runs, caught, alarms, covered)
	if caught < runs*90/100 || alarms > runs*5/100 || covered < runs*90/100 {
		t.Fail()
	}
}

func TestOnlyRandomLabelsLowerACeiling(t *testing.T) {
	rows := plain.draw(1000, 2, func(_ int, x []float64) { x[5] += 12 })
	unlabelled, truth := blind(plainModel(), rows)
	some := firstLabels(rows, 200, 0, 1)
	if v := must(tdsnb.Test(plainModel(), some)); v.Ceiling*v.Ceiling < 0.8*unlabelled.Ceiling*unlabelled.Ceiling { // the other four fifths keep theirs
		t.Errorf("labels moved the ceiling from %v to %v", unlabelled.Ceiling, v.Ceiling)
	}
	if v := must(tdsnb.Test(plainModel(), some, tdsnb.WithRandomLabels())); v.Ceiling >= unlabelled.Ceiling || v.Ceiling < truth || !v.Observed.Lowers {
		t.Errorf("the true RMSE is %.3g, and the ceiling was %.3g: %v", truth, unlabelled.Ceiling, v)
	}
}

func TestPlaceholderLabelsCanBePassedOver(t *testing.T) {
	rows := withTexts(plain.draw(500, 2), "y", func(int) string { return "to come" })
	_, err := tdsnb.Test(plainModel(), rows)
	wantWords(t, err, "to come", "--no-labels")
	wantStatus(t, must(tdsnb.Test(plainModel(), rows, tdsnb.WithoutLabels())), tdsnb.Accepted)
}

// roughGuess is a user's model, which knows only part of the signal and is not clipped.
func roughGuess(rows *table.Table) ([]float64, error) {
	b, c := numbers(rows, "x2"), numbers(rows, "x3")
	return numbers(withNumbers(rows, "guess", func(i int, _ float64) float64 { return b[i]*c[i] + 0.8 }), "guess"), nil
}

func withGuess(rows *table.Table) *table.Table {
	return must(rows.With(table.Numbers("guess", must(roughGuess(rows)))))
}

func TestYourOwnModelIsBounded(t *testing.T) {
	model := must(tdsnb.Learn(withGuess(plainRows()), "y", tdsnb.WithPrediction("guess")))
	batch := withGuess(plain.draw(2000, 2))
	v, truth := blind(model, batch)
	wantStatus(t, v, tdsnb.Accepted)
	wantWords(t, v, "not trained on the labelled rows")
	if math.Abs(v.Baseline/truth-1) > 0.06 || truth > v.Ceiling {
		t.Errorf("the true RMSE is %.3g: %v", truth, v)
	}
	if called, _ := blind(must(tdsnb.Learn(plainRows(), "y", tdsnb.WithPredictor(roughGuess))), batch); called.Ceiling != v.Ceiling {
		t.Errorf("as a function the ceiling is %v, and as a column %v", called.Ceiling, v.Ceiling)
	}
	for name, change := range map[string]func(int, float64) float64{
		"one wild prediction": func(row int, p float64) float64 { return p + 500*float64(one(row == 9)) },
		"a bias":              func(_ int, p float64) float64 { return p + 1.5 },
	} {
		v, truth := blind(model, withNumbers(batch, "guess", change))
		wantStatus(t, v, tdsnb.Rejected)
		if causes := must(tdsnb.Explain(v)).Causes; truth > v.Ceiling || causes[0].Column != "guess" {
			t.Errorf("%s: the true RMSE is %.3g: %v %v", name, truth, v, causes)
		}
	}
}
