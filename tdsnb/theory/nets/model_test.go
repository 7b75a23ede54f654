package nets

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/table"
)

// valley has y = 500 + 10·|a − b/100|, which two ReLUs fit exactly.
func valley(seed uint64) (*table.Table, []float64) {
	x := gaussian(seeded(seed), 2, 500, 1)
	a, b, y := x.RawRowView(0), x.RawRowView(1), make([]float64, 500)
	for i := range y {
		y[i] = 500 + 10*math.Abs(a[i]-b[i])
		b[i] *= 100
	}
	constant := slices.Repeat([]float64{0.1}, 500)
	return must(table.New(table.Numbers("a", a), table.Numbers("y", y), table.Numbers("b", b), table.Numbers("c", constant))), y
}

func TestFitLearnsInTheTargetsUnits(t *testing.T) {
	train, _ := valley(1)
	fresh, want := valley(2)
	got := must(must(Fit(train, "y", Training{Steps: 600})).Predict(fresh))
	if rmse := floats.Distance(got, want, 2) / math.Sqrt(500); rmse > 0.5 {
		t.Errorf("RMSE %v on fresh rows, where the labels' deviation is 8.5", rmse)
	}
	if !slices.Equal(got, must(must(Fit(train, "y", Training{Steps: 600})).Predict(fresh))) {
		t.Error("one seed gave two networks")
	}
}

func TestDecayShrinksTheWeights(t *testing.T) {
	train, _ := valley(1)
	size := func(decay float64) float64 {
		return must(Fit(train, "y", Training{Steps: 400, Decay: decay})).Network.Norms(0).Frobenius
	}
	if free, decayed := size(0), size(0.01); decayed > free/2 {
		t.Errorf("the Frobenius norm is %v with decay and %v without", decayed, free)
	}
}

func TestBadTrainingSaysWhy(t *testing.T) {
	messy := must(table.New(table.Numbers("y", []float64{1, 2}), table.Numbers("gap", []float64{1, math.NaN()}), table.Texts("day", []string{"a", "b"})))
	x, y := mat.NewDense(2, 1, []float64{1, 2}), []float64{1, 2}
	refuses(t, map[string]error{
		"no rows":                  errorOf(Rows(nil)),
		`row 2: column "gap"`:      errorOf(Fit(messy, "y", Training{})),
		`column "day" holds text`:  errorOf(Rows(messy, "day")),
		"price":                    errorOf(Fit(messy, "price", Training{})),
		"needs inputs":             errorOf(Fit(must(messy.Select("y")), "y", Training{})),
		"1 labels for 2 rows":      errorOf(Train(x, y[:1], Training{})),
		"layer 2 has 0 units":      errorOf(Train(x, y, Training{Hidden: []int{2, 0}})),
		"neither may be negative":  errorOf(Train(x, y, Training{Decay: -1})),
		"training overflowed":      errorOf(Train(mat.NewDense(2, 1, []float64{1e300, 1}), y, Training{Steps: 3})),
		"the leak of a leaky ReLU": errorOf(Train(x, y, Training{Activation: LeakyReLU(2)})),
	})
}

func TestAModelNeverUsesAnotherNetworksScaling(t *testing.T) {
	rows, _ := valley(1)
	m := must(Fit(rows, "y", Training{Steps: 10}))
	want := must(m.Predict(rows))
	if got := must(must(NewModel(m.Network, m.Columns(), m.Scaling())).Predict(rows)); !slices.Equal(got, want) {
		t.Error("a model's parts make another model")
	}
	m.Network = must(SingleReLU(3).Random(1))
	refuses(t, map[string]error{
		"make it with nets.ReadModel":        errorOf(m.Predict(rows)),
		"does not know the columns":          errorOf((&Model{Network: m.Network}).Predict(rows)),
		"no network":                         errorOf(NewModel(nil, nil, Scaling{})),
		"takes 3 inputs, but there are 1":    errorOf(NewModel(m.Network, []string{"a"}, Scaling{})),
		`"A" is named twice`:                 errorOf(NewModel(m.Network, []string{"a", "b", "A"}, Scaling{})),
		`"b" has the mean 0 and the scale 0`: errorOf(NewModel(m.Network, m.Columns(), Scaling{Scales: []float64{1, 0, 1}})),
		"the target has the mean NaN":        errorOf(NewModel(m.Network, m.Columns(), Scaling{TargetMean: math.NaN()})),
	})
}
