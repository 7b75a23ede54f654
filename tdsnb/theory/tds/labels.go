package tds

import (
	"cmp"
	"fmt"
	"math"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
)

// ClipLevel is Lemma D.3. Suppose that E[y²·g(|y|)] ≤ bound for a rising function
// g with the given inverse; for a fourth moment, that is [math.Sqrt]. Clipping y
// at M = g⁻¹(bound/ε²) then changes any loss by at most ε.
func ClipLevel(bound, epsilon float64, inverse func(float64) float64) (float64, error) {
	if err := cmp.Or(positive("the bound", bound), fraction("epsilon", epsilon),
		require(inverse != nil, "the inverse of g", nil, "a function such as math.Sqrt")); err != nil {
		return 0, err
	}
	m := inverse(bound / (epsilon * epsilon))
	return m, positive("the inverse of g at bound/ε²", m)
}

// Clipped returns the source with its labels clipped to ±m. This is the reduction
// of Corollary D.2: with m from [ClipLevel], either algorithm runs on unbounded
// labels, and its excess loss grows by at most 4ε.
func Clipped(source Source, m float64) Source { return clipped{source, m} }

type clipped struct {
	Source
	m float64
}

func (c clipped) Moments() func(powers []int) float64 { return exactMoments(c.Source) }

func (c clipped) Draw(n int, seed uint64) (Sample, error) {
	s, err := c.Source.Draw(n, seed)
	if err := cmp.Or(err, positive("the clipping level", c.m), s.checkLabelled("the sample")); err != nil {
		return Sample{}, err
	}
	labels := make([]float64, len(s.Y)) // the source may own s.Y
	for i, y := range s.Y {
		labels[i] = Clip(y, c.m)
	}
	return Sample{X: s.X, Y: labels}, nil
}

// A Counterexample is Proposition D.1: a bound on the test labels' second moment
// is not enough for any algorithm.
//
// Training always gives x = 0 and y = 0. Both test distributions give the same,
// except that with probability P the input is Spike = √(Y/P). Its label is then
// Spike under Linear, and 0 under Flat. Each is fitted exactly by a linear
// function, so opt + λ = 0. A sample much smaller than 1/P holds no spike, and
// must be accepted; yet no prediction at the spike suits both.
type Counterexample struct {
	Y, P, Spike         float64
	Train, Linear, Flat Distribution
}

// NewCounterexample returns the construction, on one input, for test labels of
// second moment at most y and a spike of probability p.
func NewCounterexample(y, p float64) (Counterexample, error) {
	spike := math.Sqrt(y / p)
	if err := cmp.Or(positive("Y", y), fraction("P", p), atLeast("√(Y/P)", spike, 0)); err != nil {
		return Counterexample{}, err
	}
	train := Cube(1).Scaled(0).Labelled(func([]float64) float64 { return 0 }, 0)
	flat := train.Spiked(p, spike)
	return Counterexample{
		Y: y, P: p, Spike: spike, Train: train, Flat: flat,
		Linear: flat.Labelled(func(x []float64) float64 { return x[0] }, 0),
	}, nil
}

// Losses returns the exact test losses of a hypothesis that is right at 0 and
// makes the given prediction at the spike. They add up to at least √Y.
func (c Counterexample) Losses(prediction float64) (linear, flat float64) {
	return math.Sqrt(c.P) * math.Abs(prediction-c.Spike), math.Sqrt(c.P) * math.Abs(prediction)
}

// Unseen returns the probability that n test rows hold no spike.
func (c Counterexample) Unseen(n int) float64 { return math.Exp(float64(n) * math.Log1p(-c.P)) }

// String states the dilemma.
func (c Counterexample) String() string {
	return fmt.Sprintf("One test row in %v lies at x = %v, where its label is %[2]v or 0.\nAny prediction there has a loss of at least %.3g in one of the two cases.",
		Number(1/c.P), Number(c.Spike), round.Down(math.Sqrt(c.Y)/2, 3))
}

// Figures draws both losses against the prediction at the spike.
func (c Counterexample) Figures() []*chart.Figure {
	linear := func(prediction float64) float64 { loss, _ := c.Losses(prediction); return loss }
	flat := func(prediction float64) float64 { _, loss := c.Losses(prediction); return loss }
	return []*chart.Figure{chart.New("No prediction at the spike suits both test distributions").
		Axes("prediction at the spike", "test loss").
		Curve("if y = x", linear, 0, c.Spike).Curve("if y = 0", flat, 0, c.Spike).
		HLine("√Y/2", math.Sqrt(c.Y)/2, chart.Bad)}
}
