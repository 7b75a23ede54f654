package spectral

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
)

// balance weights the rows of phi so that their mean comes near a target, while
// the weights stay as even as they can. It returns the weights, which sum to 1, and
// the weighted second moments. The first feature must be constant.
//
// The weights are proportional to exp(θᵀφ), and Newton's method finds the θ that
// makes log Σexp(θᵀφ) − θᵀtarget + penalty·‖θ‖²/2 least. The target is a mean over
// the whole batch, so every row has its say.
func balance(phi *mat.Dense, target []float64, penalty float64) ([]float64, *mat.Dense, error) {
	const mostSteps, settled = 30, 1e-4
	n, m := phi.Dims()
	theta, trial, mean := make([]float64, m), make([]float64, m), make([]float64, m)
	weights := make([]float64, n)
	loss := func(theta []float64) float64 {
		linalg.MulVec(weights, phi, theta)
		top := floats.Max(weights)
		floats.AddConst(-top, weights)
		linalg.Exp(weights, weights)
		total := floats.Sum(weights)
		floats.Scale(1/total, weights)
		return top + math.Log(total) - linalg.Dot(theta, target) + penalty/2*linalg.Dot(theta, theta)
	}
	current := loss(theta)
	for step := 0; ; step++ {
		second := moments.Weighted(phi, weights)
		linalg.TMulVec(mean, phi, weights)
		hessian := mat.DenseCopyOf(second)
		moments.Centre(hessian, mean)
		newton, err := moments.NewWhitener(hessian, penalty)
		if err != nil {
			return nil, nil, err
		}
		gradient := floats.SubTo(make([]float64, m), mean, target)
		linalg.Axpy(gradient, penalty, theta)
		direction := newton.Solve(gradient)
		gain := linalg.Dot(gradient, direction)
		if gain < settled || step == mostSteps {
			return weights, second, nil
		}
		for length := 1.0; ; length /= 2 {
			floats.AddScaledTo(trial, theta, -length, direction)
			if next := loss(trial); next <= current-length*gain/4 || length < 1e-9 {
				theta, trial, current = trial, theta, next
				break
			}
		}
	}
}

// meansOf returns the means of features whose first is constant, from their second moments.
func meansOf(second *mat.Dense) []float64 {
	return floats.ScaleTo(make([]float64, dense.Width(second)), 1/math.Sqrt(second.At(0, 0)), second.RawRowView(0))
}
