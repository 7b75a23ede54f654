// Package adam takes the gradient steps of Kingma and Ba (2015), "Adam: A Method for
// Stochastic Optimization".
package adam

import "math"

// An Optimizer moves one list of parameters. Set its fields before the first step.
type Optimizer struct {
	// Momentum and Memory are the shares of the running mean and mean square of the
	// gradient that each step keeps.
	Momentum, Memory float64
	// Floor is added to the root mean square, so that gradients below it move little.
	Floor float64

	mean, square []float64
	steps        float64
}

// Customary returns an optimizer with the paper's settings.
func Customary() Optimizer { return Optimizer{Momentum: 0.9, Memory: 0.999, Floor: 1e-8} }

// Step moves the parameters against a gradient, each by about the rate at most.
func (o *Optimizer) Step(parameters, gradient []float64, rate float64) {
	if o.steps == 0 {
		o.mean, o.square = make([]float64, len(parameters)), make([]float64, len(parameters))
	}
	o.steps++
	meanBias, squareBias := 1-math.Pow(o.Momentum, o.steps), 1-math.Pow(o.Memory, o.steps)
	for i, g := range gradient {
		o.mean[i] += (1 - o.Momentum) * (g - o.mean[i])
		o.square[i] += (1 - o.Memory) * (g*g - o.square[i])
		parameters[i] -= rate * o.mean[i] / meanBias / (math.Sqrt(o.square[i]/squareBias) + o.Floor)
	}
}
