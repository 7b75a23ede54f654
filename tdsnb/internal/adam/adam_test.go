package adam

import (
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestTheFirstStepHasTheLengthOfTheRate(t *testing.T) {
	optimizer, parameters := Customary(), []float64{0, 0, 0}
	optimizer.Step(parameters, []float64{1e-3, -500, 0}, 0.1)
	if !floats.EqualApprox(parameters, []float64{-0.1, 0.1, 0}, 1e-5) {
		t.Error(parameters)
	}
}

func TestStepsReachTheBottomOfABowl(t *testing.T) {
	const steps = 2000
	optimizer, p := Customary(), []float64{0, 0}
	for step := range steps {
		optimizer.Step(p, []float64{100 * (p[0] - 3), 0.01 * (p[1] + 2)}, 0.05*(1-float64(step)/steps))
	}
	if !floats.EqualApprox(p, []float64{3, -2}, 1e-3) {
		t.Error(p)
	}
}
