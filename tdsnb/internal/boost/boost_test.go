package boost

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

func losses(n, width int, mean func(x []float64) float64) (*mat.Dense, []float64) {
	rng, x, y := rand.New(rand.NewPCG(1, 1)), mat.NewDense(n, width, nil), make([]float64, n)
	x.Apply(func(int, int, float64) float64 { return rng.Float64() }, x)
	for i := range y {
		y[i] = mean(x.RawRowView(i)) * math.Pow(rng.NormFloat64(), 2)
	}
	return x, y
}

func TestTheMeanOfSkewedLossesIsFoundAmongManyInputs(t *testing.T) {
	mean := func(x []float64) float64 { return 1e6 * math.Exp(2*x[70]) * (1 + 3*math.Round(x[3])) }
	x, y := losses(6000, 80, mean)
	model, _ := CrossFit(x, y, dense.Range(len(y)))
	var miss float64
	for i, got := range model.Predict(x) {
		miss += math.Abs(math.Log(got/mean(x.RawRowView(i)))) / float64(len(y))
	}
	if miss > 0.2 {
		t.Errorf("the mean is missed by %.2f, in logarithms", miss)
	}
}

func TestCrossFittedValuesKnowNothingOfTheirOwnUnit(t *testing.T) {
	x, y := losses(300, 5, func([]float64) float64 { return 1 })
	copies := dense.Map(dense.Range(3000), func(i int) int { return i % 300 })
	_, usual := CrossFit(dense.Take(x, copies), dense.Pick(y, copies), copies)
	if mean, spread := stat.MeanStdDev(usual, nil); math.Abs(mean/stat.Mean(y, nil)-1) > 1e-9 || spread > 0.2 {
		t.Errorf("pure noise is expected to be %.3f ± %.3f", mean, spread)
	}
}
