package tds

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/moments"
)

// mostSteps stops either solver. Both converge in 10 to 40.
const mostSteps = 200

// factor returns the Cholesky whitener of G + diag(extra(i)). Each diagonal entry
// also grows by a trace of itself, which lets a singular G through.
func (p leastSquares) factor(extra func(i int) float64) (moments.Whitener, error) {
	g := mat.DenseCopyOf(p.g)
	for i := range dense.Len(g) {
		if entry := g.At(i, i)*(1+resolution) + extra(i); entry > 0 {
			g.Set(i, i, entry)
		} else {
			g.Set(i, i, 1) // a feature that is always 0 gets the weight 0
		}
	}
	w, err := moments.NewWhitener(g, 0)
	if err != nil {
		return w, fmt.Errorf("tds: %w: scale the inputs towards 1, or lower the degree", err)
	}
	return w, nil
}

// inBall returns the best weights of norm at most radius. They are the ridge
// solution w(μ) = (G + μI)⁻¹c for the least μ that fits the ball. As 1/‖w(μ)‖ is
// concave and nearly straight, Newton's method climbs to that μ from 0.
func (p leastSquares) inBall(radius float64) (w []float64, err error) {
	mu, norm := 0.0, 0.0
	for range mostSteps {
		ridge, err := p.factor(func(int) float64 { return mu })
		if err != nil {
			return nil, err
		}
		w = ridge.Solve(p.c)
		if norm = floats.Norm(w, 2); norm <= radius*(1+1e-9) {
			break
		}
		mu += (norm/radius - 1) * norm * norm / linalg.Dot(w, ridge.Solve(w))
	}
	if norm > radius {
		floats.Scale(radius/norm, w)
	}
	return w, nil
}

// inBox returns the best weights with no entry above b in size, and a bound on
// how far their error is above the least. When the free solution does not fit,
// it follows the central path of a primal-dual interior-point method.
func (p leastSquares) inBox(b float64) (w []float64, gap float64, err error) {
	free, err := p.factor(func(int) float64 { return 0 })
	if err != nil {
		return nil, 0, err
	}
	if w = free.Solve(p.c); floats.Norm(w, math.Inf(1)) <= b {
		slope := p.slope(w)
		return w, linalg.Dot(slope, free.Solve(slope)), nil
	}

	n := len(w)
	clear(w)
	low, high := newWall(n, b, 1, p.labels), newWall(n, b, -1, p.labels)
	for range mostSteps {
		// By convexity, no point of the box gains more than the slope promises.
		slope := p.slope(w)
		gap = 2 * (linalg.Dot(slope, w) + b*floats.Norm(slope, 1))
		duality := linalg.Dot(low.room, low.force) + linalg.Dot(high.room, high.force)
		if gap <= 1e-10*p.labels || duality <= 1e-16*p.labels {
			break
		}
		target := 0.1 * duality / float64(2*n)
		newton, err := p.factor(func(i int) float64 { return low.force[i]/low.room[i] + high.force[i]/high.room[i] })
		if err != nil {
			return nil, 0, err
		}
		for i := range slope {
			slope[i] = target/low.room[i] - target/high.room[i] - slope[i]
		}
		step := newton.Solve(slope)
		length := min(low.aim(step, target), high.aim(step, target))
		linalg.Axpy(w, length, step)
		low.move(step, length)
		high.move(step, length)
	}
	for i := range w {
		w[i] = Clip(w[i], b)
	}
	return w, gap, nil
}

// A wall is one side of the box: each weight's room to it, and the Lagrange
// multiplier with which it pushes back.
type wall struct {
	sign                float64 // how room changes with the weight
	room, force, change []float64
}

func newWall(n int, room, sign, scale float64) wall {
	return wall{sign, slices.Repeat([]float64{room}, n), slices.Repeat([]float64{scale / room}, n), make([]float64, n)}
}

// aim sets the change of force that brings room × force to the target, and
// returns the share of the step, at most 1, that keeps both positive.
func (w wall) aim(step []float64, target float64) float64 {
	worst := 0.0
	for i, room := range w.room {
		w.change[i] = (target - w.force[i]*(room+w.sign*step[i])) / room
		worst = max(worst, -w.sign*step[i]/room, -w.change[i]/w.force[i])
	}
	return min(1, 0.99/worst)
}

func (w wall) move(step []float64, length float64) {
	linalg.Axpy(w.room, length*w.sign, step)
	linalg.Axpy(w.force, length, w.change)
}
