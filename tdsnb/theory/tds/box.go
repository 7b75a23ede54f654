package tds

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/linalg"
)

// mostSteps stops either solver. Both converge in 10 to 40.
const mostSteps = 200

// inBox returns weights with no entry above b in size, and a loss that no such
// weights are below. It follows the central path of a primal-dual interior-point
// method, and keeps the best of each that it meets.
func (t triangle) inBox(b float64) (best []float64, floor float64) {
	n := len(t.target)
	// blur[i] is how far rounding may move the fit, for each unit of weight i.
	const underflow = 1e-150 // the square of a smaller feature is lost
	blur := make([]float64, n)
	for i := range blur {
		blur[i] = t.rounding*mat.Norm(t.r.ColView(i), 2) + underflow
	}
	// The path keeps to weights whose effect can still be computed.
	reach := min(b, t.labels/floats.Min(blur))
	w, damping, least := make([]float64, n), make([]float64, n), t.labels
	best = slices.Clone(w)
	low, high := newWall(n, reach, 1, t.labels*t.labels), newWall(n, reach, -1, t.labels*t.labels)
	for range mostSteps {
		duality := linalg.Dot(low.room, low.force) + linalg.Dot(high.room, high.force)
		if !(duality > 1e-3*solved*t.labels*t.labels) { // the gap is at most twice this, but for rounding
			break
		}
		target, residual := 0.1*duality/float64(2*n), t.less(t.target, w)
		downhill := t.pull(residual)
		for i := range downhill {
			downhill[i] += target/low.room[i] - target/high.room[i]
			damping[i] = math.Sqrt(low.force[i]/low.room[i] + high.force[i]/high.room[i])
		}
		newton := t.damped(damping)
		step := newton.solve(blas.NoTrans, newton.solve(blas.Trans, downhill))
		// Rounding in w is magnified in its own residual, and the step takes that out.
		if bound := t.floorInBox(t.less(residual, step), b) - b*floats.Sum(blur) - t.rounding*t.labels; bound > floor {
			floor = bound
		}

		length := min(low.aim(step, target), high.aim(step, target))
		linalg.Axpy(w, length, step)
		low.move(step, length)
		high.move(step, length)
		doubt := 0.0
		for i := range w {
			w[i] = Clip(w[i], reach)
			doubt += blur[i] * math.Abs(w[i])
		}
		// A tie goes to the later weights, whose gradient is nearer 0.
		if loss := math.Hypot(floats.Norm(t.less(t.target, w), 2), t.rest) + doubt; loss < least+solved*t.labels {
			best, least = slices.Clone(w), min(least, loss)
		}
	}
	return best, floor
}

// floorInBox is weak duality: for any u, and any w in the box,
//
//	‖target − Rw‖² ≥ 2·uᵀ(target − Rw) − ‖u‖² ≥ 2·uᵀtarget − 2b·‖Rᵀu‖₁ − ‖u‖²
//
// It returns the loss that follows, which is the least one if u is the best residual.
func (t triangle) floorInBox(u []float64, b float64) float64 {
	square := 2*linalg.Dot(u, t.target) - 2*b*floats.Norm(t.pull(u), 1) - linalg.Dot(u, u)
	return math.Sqrt(max(square, 0) + t.rest*t.rest)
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
