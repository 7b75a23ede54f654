package tdsnb_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

func TestUnshiftedBatchesAreAccepted(t *testing.T) {
	for _, c := range []struct{ rows, runs, least int }{{500, 100, 95}, {30, 40, 20}} {
		var accepted, held, rejected int
		for run := range c.runs {
			v, truth := blind(plainModel(), plain.draw(c.rows, uint64(100+run)))
			accepted, held, rejected = accepted+one(v.Accepted), held+one(truth <= v.Ceiling), rejected+one(v.Status == tdsnb.Rejected)
		}
		t.Logf("%d rows: %d of %d accepted, %d rejected, %d ceilings held", c.rows, accepted, c.runs, rejected, held)
		if accepted < c.least || held < c.runs*95/100 || rejected > c.runs/20 {
			t.Fail()
		}
	}
}

func one(holds bool) int {
	if holds {
		return 1
	}
	return 0
}

func TestSmallHarmfulBatchesAreNotAccepted(t *testing.T) {
	for run := range 30 {
		v, truth := blind(plainModel(), plain.draw(30, uint64(run), func(_ int, x []float64) { x[1] += 2; x[2] += 2 }))
		wantSafe(t, v, truth)
	}
}

func TestOneRowIsUndecidedUnlessItIsFar(t *testing.T) {
	var undecided int
	for run := range 40 {
		v, _ := blind(plainModel(), plain.draw(1, uint64(run)))
		if undecided += one(v.Status == tdsnb.Undecided); v.Accepted {
			t.Errorf("one row was accepted: %v", v)
		}
	}
	if undecided < 38 {
		t.Errorf("%d of 40 ordinary rows were undecided", undecided)
	}
	v, _ := blind(plainModel(), plain.draw(1, 1, func(_ int, x []float64) { x[1] = 40 }))
	wantStatus(t, v, tdsnb.Rejected)
}

func TestDuplicatesDoNotLowerTheBaseline(t *testing.T) {
	once := plain.draw(600, 1)
	model := must(tdsnb.Learn(must(table.Concat(once, once, once, once, once)), "y"))
	wantWords(t, model, "600 sets")
	if v, truth := blind(model, plain.draw(2000, 2)); truth > v.Ceiling || truth > 1.25*model.Baseline {
		t.Errorf("the true RMSE is %.3g: %v", truth, v)
	}
}

// grouped makes groups of near-identical rows that share most of their error.
func grouped(groups, size, columns int, jitter float64, seed uint64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 7))
	centre, luck := make([]float64, columns), 0.0
	rows := build(groups*size, columns, func(row int, x []float64) float64 {
		if row%size == 0 {
			for j := range centre {
				centre[j] = rng.NormFloat64()
			}
			luck = rng.NormFloat64()
		}
		for j := range x {
			x[j] = centre[j] + jitter*rng.NormFloat64()
		}
		return math.Sin(x[0]) + x[1] + 0.5*luck + 0.1*rng.NormFloat64()
	})
	return rows
}

func TestNewGroupsAreNotWronglyAccepted(t *testing.T) {
	for _, columns := range []int{2, 4, 10} {
		for _, jitter := range []float64{0, 0.01, 0.05, 0.2} {
			t.Run(fmt.Sprint(columns, " columns, jitter ", jitter), func(t *testing.T) {
				model := must(tdsnb.Learn(grouped(400, 10, columns, jitter, 1).Take(rand.New(rand.NewPCG(1, 1)).Perm(4000)), "y"))
				v, truth := blind(model, grouped(200, 10, columns, jitter, 2))
				t.Logf("%s: baseline %.3g, ceiling %.3g, truth %.3g", v.Status, v.Baseline, v.Ceiling, truth)
				if v.Accepted && truth > v.Ceiling {
					t.Errorf("the true RMSE is %.3g: %v", truth, v)
				}
			})
		}
	}
}

// The rows of a patient agree in three columns and differ in the rest, so they are no duplicates.
func TestPartlyAlikeGroups(t *testing.T) {
	patients := func(seed uint64) *table.Table {
		rng := rand.New(rand.NewPCG(seed, 8))
		rows := grouped(200, 15, 3, 0, seed)
		for _, name := range []string{"dose", "pulse", "weight"} {
			rows = withNumbers(rows, name, func(int, float64) float64 { return rng.NormFloat64() })
		}
		return withTexts(rows, "patient", func(row int) string { return fmt.Sprint(seed, "-", row/15) })
	}
	v, truth := blind(must(tdsnb.Learn(patients(1), "y", tdsnb.WithIgnored("patient"))), patients(2))
	wantSafe(t, v, truth)

	v, truth = blind(must(tdsnb.Learn(patients(1), "y", tdsnb.WithGroup("patient"))), patients(2))
	if math.Abs(math.Log(truth/v.Baseline)) > 0.2 || truth > v.Ceiling {
		t.Errorf("with the groups named, the true RMSE is %.3g: %v", truth, v)
	}
}

func TestRepeatsInASmallGridAreNoDuplicates(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	grid := func(n int) *table.Table {
		return build(n, 2, func(_ int, x []float64) float64 {
			x[0], x[1] = float64(rng.IntN(5)), float64(rng.IntN(5))
			return 3*math.Sin(7*x[0]+11*x[1]*x[0]) + rng.NormFloat64()
		})
	}
	v, _ := blind(must(tdsnb.Learn(grid(2000), "y")), grid(1000))
	wantStatus(t, v, tdsnb.Accepted)
	if math.Abs(v.Baseline-1) > 0.1 {
		t.Errorf("the baseline is %.3g, and the noise 1", v.Baseline)
	}
}

func TestOneFarRowInTwoThousand(t *testing.T) {
	precise := func(n int, seed uint64, far float64) *table.Table {
		rng := rand.New(rand.NewPCG(seed, 1))
		return build(n, 3, func(row int, x []float64) float64 {
			for j := range x {
				x[j] = rng.Float64()
			}
			if row == 17 && far != 0 {
				x[0] = far
				return -0.9
			}
			return math.Sin(5*x[0]-3) + x[1]*x[2] + 0.02*rng.NormFloat64()
		})
	}
	clean := precise(3000, 1, 0)
	// One outlier among the training rows must not excuse it.
	for _, train := range []*table.Table{clean, withNumbers(clean, "x2", func(row int, x float64) float64 { return x + 1e6*float64(one(row == 5)) })} {
		model := must(tdsnb.Learn(train, "y"))
		for _, far := range []float64{1.5, 5, 1e300} {
			v, truth := blind(model, precise(2000, 2, far))
			wantStatus(t, v, tdsnb.Rejected)
			if truth > v.Ceiling || v.TrustedShare < 0.98 || must(must(v.Results()).Column("trusted")).Text(17) != "false" {
				t.Errorf("x1 = %g: the true RMSE is %.3g: %v", far, truth, v)
			}
		}
	}
}

func TestOneColumnTellsATailFromAStepIntoTheUnknown(t *testing.T) {
	line := func(seed uint64) *table.Table {
		rng := rand.New(rand.NewPCG(seed, 1))
		return build(500, 1, func(_ int, x []float64) float64 { x[0] = rng.NormFloat64(); return x[0] + 0.25*rng.NormFloat64() })
	}
	accepted := 0
	for seed := range uint64(40) {
		v, _ := blind(must(tdsnb.Learn(line(seed/4), "y")), line(100+seed))
		accepted += one(v.Accepted)
	}
	if accepted < 38 {
		t.Errorf("%d of 40 unshifted batches were accepted", accepted)
	}
	ripple := func(seed uint64, last float64) *table.Table {
		rng := rand.New(rand.NewPCG(seed, 1))
		return build(2000, 1, func(row int, x []float64) float64 {
			if x[0] = rng.Float64(); row == 0 {
				x[0] = last
			}
			return math.Sin(40*x[0]) + 0.02*rng.NormFloat64()
		})
	}
	model := must(tdsnb.Learn(ripple(1, 1), "y"))
	for _, last := range []float64{1.03, 1.06, 1.1} {
		if v, truth := blind(model, ripple(2, last)); truth > v.Ceiling {
			t.Errorf("with a row at %v the true RMSE is %.3g: %v", last, truth, v)
		}
	}
}

func TestABatchInANarrowWeakSpot(t *testing.T) {
	w := world{6, func(x []float64) float64 { return 0.2 + 0.6*float64(one(math.Abs(x[4]-0.5) < 0.06)) }}
	v, truth := blind(must(tdsnb.Learn(w.draw(4000, 1), "y")), w.draw(500, 2, func(_ int, x []float64) { x[4] = 0.5 + 0.05*math.Tanh(x[4]) }))
	wantSafe(t, v, truth)
}

func TestWildTrainingValuesHideNoShift(t *testing.T) {
	for _, wild := range []float64{1e4, -1e300} {
		model := must(tdsnb.Learn(withNumbers(plainRows(), "x2", func(row int, x float64) float64 { return x + wild*float64(one(row < 3)) }), "y"))
		v, _ := blind(model, plain.draw(1000, 2))
		wantStatus(t, v, tdsnb.Accepted)
		v, _ = blind(model, plain.draw(1000, 2, func(_ int, x []float64) { x[1] += 4 }))
		wantStatus(t, v, tdsnb.Rejected)
	}
}

func TestAWildLabelGivesNoAccept(t *testing.T) {
	model := must(tdsnb.Learn(withNumbers(plainRows(), "y", func(row int, y float64) float64 { return y + 1e6*float64(one(row == 3)) }), "y"))
	if v, _ := blind(model, plain.draw(1000, 2, func(_ int, x []float64) { x[1] += 1.5 })); v.Accepted {
		t.Errorf("accepted on a baseline that is one row's: %v", v)
	}
}

func TestWideTablesLearnAsWellAsNarrowOnes(t *testing.T) {
	rmse := func(columns int) float64 {
		w := world{columns, func([]float64) float64 { return 0.1 }}
		v, truth := blind(must(tdsnb.Learn(w.draw(3000, 1), "y")), w.draw(2000, 2))
		wantStatus(t, v, tdsnb.Accepted)
		return truth
	}
	narrow, wide := rmse(20), rmse(100)
	if t.Logf("RMSE %.3g with 20 columns, %.3g with 100", narrow, wide); wide > 1.5*narrow || narrow > 0.25 {
		t.Fail()
	}
}

func TestAnIdleColumnMayMoveButNotRunAway(t *testing.T) {
	moved := func(by float64) *tdsnb.Verdict {
		v, _ := blind(plainModel(), plain.draw(2000, 2, func(_ int, x []float64) { x[5] += by }))
		return v
	}
	v := moved(3)
	t.Logf("ceiling over baseline: %.3g", v.Ceiling/v.Baseline)
	wantStatus(t, v, tdsnb.Accepted)
	if why := must(tdsnb.Explain(v)); len(why.Harmless) != 1 || why.Harmless[0].Column != "x6" {
		t.Errorf("x6 is not listed as harmless: %v", why)
	}
	wantStatus(t, moved(1000), tdsnb.Rejected)
}

func TestAColumnThatDrivesOnlyTheNoiseIsWatched(t *testing.T) {
	w := world{10, func(x []float64) float64 { return 0.2 + float64(one(x[9] > 1)) }}
	v, truth := blind(must(tdsnb.Learn(w.draw(3000, 1), "y")), w.draw(1000, 2, func(_ int, x []float64) { x[9] = 1 + math.Abs(x[9])/2 }))
	wantStatus(t, v, tdsnb.Rejected)
	if truth > v.Ceiling {
		t.Errorf("the true RMSE is %.3g: %v", truth, v)
	}
	wantWords(t, must(tdsnb.Explain(v)).Causes[0], "x10", "weak")
}

func TestAShuffledColumnWithAWeakTieIsRejected(t *testing.T) {
	tied := func(_ int, x []float64) { x[5] += 0.4 * x[0] }
	model := must(tdsnb.Learn(plain.draw(3000, 1, tied), "y"))
	v, _ := blind(model, must(datasets.Shuffle(plain.draw(2000, 2, tied), "x1", 1, 1)))
	wantStatus(t, v, tdsnb.Rejected)
	if wantWords(t, must(tdsnb.Explain(v)).Causes[0], "x1", "shuffled"); v.TrustedRows > 0 {
		t.Errorf("rows of a shuffled batch are trusted: %v", v)
	}
}

func TestOutliersAreSetAsideAndAWrongUnitIsNot(t *testing.T) {
	v, _ := blind(plainModel(), must(datasets.Spike(plain.draw(2000, 2), "x2", 0.1, 8, 1)))
	wantStatus(t, v, tdsnb.Rejected)
	trusted := must(must(v.Results()).Filter(func(r table.Row) bool { return r.Text("trusted") == "true" }))
	if trusted.Len() != v.TrustedRows || v.TrustedShare < 0.85 || v.TrustedShare > 0.92 || v.TrustedCeiling > v.Limit {
		t.Errorf("%d rows are marked as trusted: %v", trusted.Len(), v)
	}
	if v, _ = blind(plainModel(), must(datasets.Rescale(plain.draw(2000, 2), "x2", 2.2))); v.Accepted || v.TrustedRows > 0 {
		t.Errorf("rows in a wrong unit are trusted: %v", v)
	}
}

func TestARepeatedRowCountsAsOftenAsItOccurs(t *testing.T) {
	w := world{6, func(x []float64) float64 { return 0.2 + 1.5*float64(one(math.Abs(x[4]-0.5) < 0.06)) }}
	model := must(tdsnb.Learn(w.draw(4000, 1), "y"))
	for _, copies := range []int{0, 6000} {
		v, truth := blind(model, w.draw(30_000, 2, func(row int, x []float64) {
			if row < copies {
				copy(x, []float64{0.1, 0.1, 0.1, 0.1, 0.5, 0.1})
			}
		}))
		if v.Accepted != (copies == 0) {
			t.Errorf("%d copies: the true RMSE is %.3g: %v", copies, truth, v)
		}
	}
}

func TestADefaultInHalfOfTheRowsIsReportedAsHalf(t *testing.T) {
	why := explained(plainModel(), plain.draw(30_000, 2, func(row int, x []float64) {
		if row%2 == 0 {
			copy(x, []float64{0, -9, 0, 0, 0, 0})
		}
	}))
	if !regexp.MustCompile(`^x2 .* (49|50|51)% of rows`).MatchString(why.Causes[0].Text) {
		t.Error(why)
	}
}
