package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestDrift(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	values := make([]float64, 20_000)
	for i := range values {
		values[i] = rng.NormFloat64()
	}
	if got := Drift(values); got != 0 {
		t.Errorf("noise drifts by %v", got)
	}
	for i := range values[:10_000] {
		values[i] += 2 // a step of ±1 adds a variance of 1
	}
	if got := Drift(values); math.Abs(got-0.5) > 0.02 {
		t.Errorf("a step explains %v of the variance, want 0.5", got)
	}
}

func TestQuantilesPassOverBlanks(t *testing.T) {
	values := []float64{4, math.NaN(), 1, 3, 2}
	for p, want := range map[float64]float64{0: 1, 0.5: 2, 0.51: 3, 1: 4} {
		if got := Quantile(values, p); got != want {
			t.Errorf("the %v quantile is %v, want %v", p, got, want)
		}
	}
}
