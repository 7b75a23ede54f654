package tdsnb_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// line returns y = 3·x1 + noise, with an idle x2 and the right prediction p. The edit may change a row's
// inputs, and returns the standard deviation of its noise.
func line(n int, seed uint64, edit func(row int, x []float64) float64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 11))
	rows := build(n, 2, func(row int, x []float64) float64 {
		x[0], x[1] = rng.Float64(), rng.Float64()
		noise := 1.0
		if edit != nil {
			noise = edit(row, x)
		}
		return 3*x[0] + noise*rng.NormFloat64()
	})
	return withNumbers(rows, "p", func(row int, _ float64) float64 { return 3 * numbers(rows, "x1")[row] })
}

func ownModel(rows *table.Table, options ...tdsnb.LearnOption) *tdsnb.Model {
	return must(tdsnb.Learn(rows, "y", append(options, tdsnb.WithPrediction("p"))...))
}

// atSites gives the rows sites in turn, each with noise of its own size.
func atSites(n int, seed uint64, names string, noises ...float64) *table.Table {
	rows := line(n, seed, func(row int, _ []float64) float64 { return noises[row%len(noises)] })
	return withTexts(rows, "site", func(row int) string { return fmt.Sprint(names, row%len(noises)) })
}

// inMonths gives the rows the months from one on, in turn, and labels that a function of the month changes.
func inMonths(n int, seed uint64, first, months int, noise, bias func(month int) float64) *table.Table {
	month := func(row int) int { return first + row%months }
	rows, times := line(n, seed, func(row int, _ []float64) float64 { return noise(month(row)) }), make([]time.Time, n)
	for row := range times {
		times[row] = time.Date(2023, time.Month(1+month(row)), 1+row/months%28, 0, 0, 0, 0, time.UTC)
	}
	return withNumbers(must(rows.With(table.Times("at", times))), "y", func(row int, y float64) float64 { return y + bias(month(row)) })
}

func always(value float64) func(int) float64 { return func(int) float64 { return value } }

func amountOf(v *tdsnb.Verdict, kind ceiling.Kind) (sum float64) {
	for _, term := range v.Terms {
		if term.Kind == kind {
			sum += term.Amount
		}
	}
	return sum
}

// Each term has a batch whose ceiling holds with it and fails without it, and one that is accepted and pays little for it.
func TestEachTermIsNeededWhereItShouldBeAndNowhereElse(t *testing.T) {
	uneven := func(_ int, x []float64) float64 { return 1 + 2*float64(one(x[1] > 0.8)) }
	kinds := func(rows *table.Table, name func(row int) string) *table.Table {
		effects := map[string]float64{"a": -2, "b": 0, "c": 2, "new": 3}
		return withNumbers(withTexts(rows, "kind", name), "y", func(row int, y float64) float64 { return y + effects[name(row)] })
	}
	known := func(row int) string { return []string{"a", "b", "c"}[row%3] }
	wave := func(n int, seed uint64, reach float64) *table.Table {
		rng := rand.New(rand.NewPCG(seed, 1))
		return build(n, 2, func(_ int, x []float64) float64 {
			x[0], x[1] = reach*rng.Float64(), rng.Float64()
			return 2*math.Sin(4*x[0]) + 0.2*rng.NormFloat64()
		})
	}
	band := func(n int, seed uint64, strayEvery int) *table.Table { // the inputs agree, but for the strays'
		rng := rand.New(rand.NewPCG(seed, 1))
		return build(n, 2, func(row int, x []float64) float64 {
			if x[0] = rng.Float64(); row%strayEvery == strayEvery-1 {
				x[1] = 1 - x[0]
			} else {
				x[1] = x[0] + 0.05*rng.NormFloat64()
			}
			return math.Sin(6*x[0])*x[1] + stats.Square(x[0]-x[1]) + 0.03*rng.NormFloat64()
		})
	}
	swings := func(month int) float64 { return []float64{1, 1.5, 0.7, 1.2, 0.8, 1.6}[month%6] }
	drift := func(month int) float64 { return 0.25 * float64(month-6) }
	for _, c := range []struct {
		kind           ceiling.Kind
		model          *tdsnb.Model
		usual, shifted *table.Table
	}{
		{ceiling.Mix, ownModel(line(3000, 1, uneven)), line(1000, 2, uneven), line(1000, 2, func(row int, x []float64) float64 { x[1] = 0.7 + 0.3*x[1]; return uneven(row, x) })},
		{ceiling.BeyondRange, must(tdsnb.Learn(wave(1500, 1, 1), "y")), wave(1000, 2, 1), must(table.Concat(wave(980, 2, 1), wave(40, 3, 1.9)))},
		{
			ceiling.NewCategory, must(tdsnb.Learn(kinds(line(1500, 1, nil), known), "y", tdsnb.WithIgnored("p"))), kinds(line(1000, 2, nil), known),
			kinds(line(1000, 2, nil), func(row int) string { return []string{"a", "b", "c", "new"}[row%4] }),
		},
		{ceiling.Blanks, plainModel(), plain.draw(1000, 2), must(datasets.Blank(plain.draw(1000, 2), "x2", 0.1, 1))},
		{ceiling.Combination, must(tdsnb.Learn(band(1500, 1, 1e6), "y")), band(1000, 2, 1e6), band(1000, 2, 100)},
		{ceiling.Prediction, ownModel(line(1500, 1, nil)), line(1000, 2, nil), withNumbers(line(1000, 2, nil), "p", func(_ int, p float64) float64 { return p + 1 })},
		{ceiling.Sparseness, must(tdsnb.Learn(grouped(400, 10, 6, 0.2, 1).Take(rand.New(rand.NewPCG(1, 1)).Perm(4000)), "y")), nil, grouped(200, 10, 6, 0.2, 2)},
		{ceiling.Trend, ownModel(inMonths(3000, 1, 0, 12, always(1), drift), tdsnb.WithTime("at")), inMonths(1000, 2, 0, 12, always(1), drift), inMonths(1000, 2, 23, 1, always(1), drift)},
		{ceiling.Site, ownModel(atSites(3000, 1, "old", 1, 1.5, 0.7, 1.2), tdsnb.WithGroup("site")), atSites(1000, 2, "old", 1, 1.5, 0.7, 1.2), atSites(1000, 2, "new", 1.6)},
		{ceiling.Period, ownModel(inMonths(3000, 1, 0, 12, swings, always(0)), tdsnb.WithTime("at")), inMonths(1000, 2, 0, 12, swings, always(0)), inMonths(1000, 2, 17, 1, swings, always(0))},
	} {
		t.Run(string(c.kind), func(t *testing.T) {
			v, truth := blind(c.model, c.shifted)
			job := must(tdsnb.NewJob(c.model))
			job.Settings.Without = []ceiling.Kind{c.kind}
			without := job.Verdict(must(job.Run(context.Background(), must(c.shifted.Drop("y")), nil)))
			if truth > v.Ceiling || truth < without.Ceiling {
				t.Errorf("the true RMSE is %.3g, and the ceiling %.3g without the term. With it: %v %v", truth, without.Ceiling, v, v.Terms)
			}
			if c.usual == nil {
				return
			}
			if v, _ := blind(c.model, c.usual); !v.Accepted || math.Abs(amountOf(v, c.kind)) > 0.1*v.Baseline {
				t.Errorf("with no shift: %v %v", v, v.Terms)
			}
		})
	}
}

// Twelve kinds each move the label, by a share of its size or by an amount. The noise is a share of the size in both.
func TestANewCategoryCostsLessAmongSmallRowsOnlyIfTheOldOnesDid(t *testing.T) {
	charges := func(proportional bool) (small, large float64) {
		draw := func(n int, seed uint64, kindOf func(row int) int, name string) *table.Table {
			rng := rand.New(rand.NewPCG(seed, 5))
			return withTexts(build(n, 1, func(row int, x []float64) float64 {
				kind := kindOf(row)
				x[0] = 0.25 * (float64(kind) + 2*rng.Float64())
				size, effect := math.Exp(x[0]), 2.0
				if proportional {
					effect = 0.2 * size
				}
				return size*(1+0.1*rng.NormFloat64()) + effect*float64(kind%2*2-1)
			}), "kind", func(row int) string { return fmt.Sprint(name, kindOf(row)) })
		}
		model := must(tdsnb.Learn(draw(2400, 1, func(row int) int { return row % 12 }, "old"), "y"))
		charge := func(kind int) (loss float64) {
			batch := must(table.Concat(draw(480, 2, func(row int) int { return row % 12 }, "old"), draw(120, 3, func(int) int { return kind }, "new")))
			v, truth := blind(model, batch)
			if truth > v.Ceiling {
				t.Errorf("the true RMSE is %.3g: %v", truth, v)
			}
			return amountOf(v, ceiling.NewCategory)
		}
		return charge(3), charge(9)
	}
	if small, large := charges(true); small > large/3 {
		t.Errorf("where effects go with size, small rows are charged %.3g and large ones %.3g", small, large)
	}
	if small, large := charges(false); small < large/1.5 {
		t.Errorf("where they do not, small rows are charged %.3g and large ones %.3g", small, large)
	}
}

func TestTheSpectralTermGrowsWithRho(t *testing.T) {
	var rhos, amounts []float64
	for _, squeeze := range []float64{1, 0.3, 0.03} { // the rows gather in ever less of the space
		v, _ := blind(plainModel(), plain.draw(1000, 2, func(_ int, x []float64) {
			for j := range 4 {
				x[j] = 1.2*(1-squeeze) + squeeze*x[j]
			}
		}))
		rhos, amounts = append(rhos, v.Rho), append(amounts, amountOf(v, ceiling.Spectral)/v.Baseline)
	}
	if !slices.IsSorted(rhos) || !slices.IsSorted(amounts) || amounts[0] > 0.01 || amounts[2] < 0.1 {
		t.Errorf("ρ is %.3g, and the term %.3g baselines", rhos, amounts)
	}
}

// For a known model under normal noise, n times the mean squared error is a chi-square.
func TestTheSamplingTermFollowsTheChiSquare(t *testing.T) {
	model := ownModel(line(4000, 1, nil))
	for n, quantile := range map[int]float64{5: 11.07, 30: 43.77} {
		v, _ := blind(model, line(n, 2, nil))
		if exact := model.Baseline * math.Sqrt(quantile/float64(n)); v.Ceiling < 0.98*exact || v.Ceiling > 1.08*exact {
			t.Errorf("%d rows: the ceiling is %.3g, and the exact one %.3g", n, v.Ceiling, exact)
		}
	}
}

func TestNoCeilingExceedsWhatTheLabelsRangeAllows(t *testing.T) {
	train := line(1000, 1, nil)
	v, _ := blind(ownModel(train), withNumbers(line(200, 2, func(_ int, x []float64) float64 { x[1] += 1e6; return 1 }), "p", func(row int, _ float64) float64 { return float64(row%2) * 1e-3 }))
	if most := max(slices.Max(numbers(train, "y")), -slices.Min(numbers(train, "y"))); v.Ceiling > most+1e-3 || amountOf(v, ceiling.LabelRange) >= 0 {
		t.Errorf("no label is farther than %.3g from 0: %v %v", most, v, v.Terms)
	}
}

// These are the assumptions of the proposition in docs/method.md: a row's expected loss is a smooth function of
// its inputs, times a log-normal factor of its site. Each batch is from a new site, and tilted towards the hard rows.
func TestTheCeilingHoldsAtEachConfidenceUnderItsAssumptions(t *testing.T) {
	const models, batches = 25, 12
	confidences, held := []float64{0.8, 0.9, 0.95, 0.99}, make([]int, 4)
	for seed := range uint64(models) {
		rng := rand.New(rand.NewPCG(seed, 12))
		draw := func(n, sites int, tilt float64) *table.Table {
			factors, name := make([]float64, sites), rng.Uint64()
			for site := range factors {
				factors[site] = math.Exp(0.3 * rng.NormFloat64())
			}
			return withTexts(line(n, rng.Uint64(), func(row int, x []float64) float64 {
				x[1] = math.Pow(x[1], tilt)
				return math.Sqrt(factors[row%sites]) * (0.5 + x[1])
			}), "site", func(row int) string { return fmt.Sprint(name, "-", row%sites) })
		}
		model := ownModel(draw(640, 8, 1), tdsnb.WithGroup("site"))
		for range batches {
			batch := draw(80, 1, 0.5)
			for i, confidence := range confidences {
				v, truth := blind(model, batch, tdsnb.WithConfidence(confidence), tdsnb.WithLimit(100))
				held[i] += one(truth <= v.Ceiling)
			}
		}
	}
	for i, confidence := range confidences {
		const runs = models * batches
		rate, noise := float64(held[i])/runs, math.Sqrt(confidence*(1-confidence)/runs)
		if t.Logf("at %v it held %.3f of the time", confidence, rate); rate < confidence-noise || rate > 1-(1-confidence)/5 && confidence < 0.99 {
			t.Fail()
		}
	}
}

func TestTheBacktestCountsTheMonthsThatHeld(t *testing.T) {
	model := ownModel(inMonths(2400, 1, 0, 12, func(month int) float64 { return 1 + 2*float64(one(month == 6)) }, always(0)), tdsnb.WithTime("at"))
	wantWords(t, model, "held in 11 of your 12 months")
	for _, trial := range model.Backtest.Trials {
		if broke := trial.Error > trial.Ceiling; broke != (trial.Label == "2023-07") || broke && math.Abs(trial.Error-3) > 0.5 {
			t.Errorf("%+v", trial)
		}
	}
}

func TestTwoSitesSayLessThanTwenty(t *testing.T) {
	ceilingWith := func(sites int) float64 {
		v, _ := blind(ownModel(atSites(4000, 1, "old", slices.Repeat([]float64{1}, sites)...), tdsnb.WithGroup("site")), atSites(1000, 2, "new", 1))
		wantStatus(t, v, tdsnb.Accepted)
		return v.Ceiling / v.Baseline
	}
	if two, twenty := ceilingWith(2), ceilingWith(20); two < 1.08*twenty {
		t.Errorf("the ceiling is %.3g baselines after two sites, and %.3g after twenty", two, twenty)
	}
}

func TestASeasonIsNoTrendAndATrendRunsBothWays(t *testing.T) {
	season := func(month int) float64 { return 0.6 * math.Cos(float64(month)*math.Pi/6) }
	v, _ := blind(ownModel(inMonths(3000, 1, 0, 12, always(1), season), tdsnb.WithTime("at")), inMonths(500, 2, 39, 1, always(1), season))
	if !v.Accepted || amountOf(v, ceiling.Trend) != 0 {
		t.Errorf("two years after a seasonal year: %v %v", v, v.Terms)
	}
	drift := func(month int) float64 { return 0.25 * float64(month-6) }
	v, truth := blind(ownModel(inMonths(3000, 1, 0, 12, always(1), drift), tdsnb.WithTime("at")), inMonths(500, 2, -12, 1, always(1), drift))
	if wantWords(t, must(tdsnb.Explain(v)), "at is before 2023-01-01, where the training rows begin"); v.Accepted || truth > v.Ceiling {
		t.Errorf("a year before a trend, the true RMSE is %.3g: %v", truth, v)
	}
}

func TestPredictionsOnTheTrainingRowsAreNotBelievedUnlessVouchedFor(t *testing.T) {
	train := line(1500, 1, nil)
	labels := numbers(train, "y")
	train = withNumbers(train, "p", func(row int, p float64) float64 { return (p + labels[row]) / 2 })
	v, truth := blind(ownModel(train), line(1000, 2, nil))
	if wantWords(t, v, "as if it was trained on them"); truth > v.Ceiling || !v.Accepted {
		t.Errorf("the true RMSE is %.3g: %v", truth, v)
	}
	if vouched := ownModel(train, tdsnb.WithHeldOutPredictions()); math.Abs(vouched.Baseline-0.5) > 0.03 || vouched.Cautions != nil {
		t.Error(vouched)
	}
}

func TestATrainingRowThatCarriesTheLossIsNamed(t *testing.T) {
	model := ownModel(withNumbers(line(1000, 1, nil), "y", func(row int, y float64) float64 { return []float64{y, 70}[one(row == 41)] }))
	v, _ := blind(model, line(300, 2, nil))
	wantWords(t, v, "1 training row", "row 42 (y is 70)")
	if clean := ownModel(line(1000, 1, nil)); clean.Cautions != nil {
		t.Error(clean)
	}
}
