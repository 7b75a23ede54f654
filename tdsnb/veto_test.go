package tdsnb_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

// trips have a skewed distance x1, a temperature x2 and an idle x3.
func trips(n int, seed uint64, warmer float64) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 13))
	return build(n, 3, func(_ int, x []float64) float64 {
		x[0], x[1], x[2] = 5*math.Exp(0.6*rng.NormFloat64()), 12+warmer+5*rng.NormFloat64(), 1+rng.ExpFloat64()
		return x[0] + 0.3*x[1] + rng.NormFloat64()
	})
}

func TestAChangeOfUnitIsVetoedWhereTheModelReliesOnIt(t *testing.T) {
	model := must(tdsnb.Learn(trips(2000, 1, 0), "y"))
	for _, c := range []struct {
		column         string
		factor, offset float64
		vetoed         bool
	}{{"x1", 1 / 1.609, 0, true}, {"x1", 1.35, 0, true}, {"x1", 1000, 0, true}, {"x2", 1.8, 32, true}, {"x3", 1 / 1.609, 0, false}} {
		v, _ := blind(model, withNumbers(trips(800, 2, 0), c.column, func(_ int, x float64) float64 { return c.factor*x + c.offset }), tdsnb.WithTolerance(1e6))
		why := must(tdsnb.Explain(v))
		cause := append(why.Causes, why.Harmless...)[0]
		if v.Accepted == c.vetoed || c.vetoed && v.TrustedRows > 0 || cause.Column != c.column || cause.Kind != "unit" || math.Abs(cause.Factor/c.factor-1) > 0.08 || cause.Offset != c.offset {
			t.Errorf("%+v: %v\n%v", c, v, why)
		}
	}
}

// Seasons move other columns, and the mix of trips a little, while the unit changes.
func TestAChangeOfUnitIsVetoedInAnotherSeason(t *testing.T) {
	flights := datasets.Flights()
	train, rest := flights.Split(0.3, 1)
	march := must(rest.Filter(func(flight table.Row) bool { return flight.Number("month") == 3 }))
	model := must(tdsnb.Learn(must(train.Drop("arr_delay")), "air_time"))
	if v, _ := blind(model, march); v.Vetoes != nil {
		t.Errorf("in miles: %v", v)
	}
	v, _ := blind(model, must(datasets.Rescale(march, "distance", 1.609)))
	if len(v.Vetoes) != 1 || v.Vetoes[0].Column != "distance" || v.TrustedRows > 0 || v.LabelsNeeded > 40 {
		t.Errorf("in kilometres: %v", v)
	}
}

func TestWarmerWeatherIsNoChangeOfUnit(t *testing.T) {
	model := must(tdsnb.Learn(trips(2000, 1, 0), "y"))
	for _, warmer := range []float64{4, 9, 16} {
		v, _ := blind(model, trips(800, 2, warmer))
		why := must(tdsnb.Explain(v))
		if cause := append(why.Causes, why.Harmless...)[0]; v.Vetoes != nil || cause.Column != "x2" || cause.Kind == "unit" {
			t.Errorf("%v degrees warmer: %v\n%v", warmer, v, why)
		}
	}
}

func TestAFewOutliersFakeNoShuffle(t *testing.T) {
	tied := func(_ int, x []float64) { x[5] += x[0] }
	model := must(tdsnb.Learn(plain.draw(2000, 1, tied), "y"))
	for seed := range uint64(5) {
		if v, _ := blind(model, must(datasets.Spike(plain.draw(417, 2+seed, tied), "x1", 0.01, 30, seed))); v.Vetoes != nil || v.TrustedShare < 0.95 {
			t.Error(v)
		}
	}
}

func TestConstantPredictionsAreNamed(t *testing.T) {
	v, _ := blind(ownModel(line(1000, 1, nil)), withNumbers(line(60, 2, nil), "p", func(int, float64) float64 { return 1.5 }))
	wantStatus(t, v, tdsnb.Rejected)
	wantWords(t, v, "the predictions have gone constant")
	if why := must(tdsnb.Explain(v)); len(why.Causes) != 1 || why.Causes[0].Text != "p is 1.5 in 100% of rows, though their inputs differ: the model may have stopped working." {
		t.Error(why)
	}
}

func TestAFewBlankPredictionsAreCountedAndManyReject(t *testing.T) {
	model := ownModel(line(1000, 1, nil))
	for every, want := range map[int]tdsnb.Status{100: tdsnb.Accepted, 4: tdsnb.Rejected} {
		batch := withNumbers(must(line(400, 2, nil).Drop("y")), "p", func(row int, p float64) float64 { return []float64{p, math.NaN()}[one(row%every == 0)] })
		v := must(tdsnb.Test(model, batch))
		wantStatus(t, v, want)
		results := must(v.Results())
		if v.Rows != 400 || v.UntestedRows != 400/every || must(results.Column("trusted")).Text(0) != "false" || must(results.Column("reason")).Text(0) == "" {
			t.Errorf("%v\n%v", v, results)
		}
	}
}
