package tds

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/linalg"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
)

// Tails is what a sample shows of Definition 4.4, which asks of every unit vector
// w and every t ≥ 0 that
//
//	P(|w·x| > t) ≤ exp(−C·t^(1+γ))
//
// No finite sample rules out a small enough C, so the evidence is in Exponent. The
// bound has no leading factor: inputs that keep away from 0, such as ±1, break it
// for every C, and get a C of about 1/rows.
type Tails struct {
	Gamma float64
	// C is the largest constant, up to 1, with which the sample meets the bound
	// in all the directions tried.
	C float64
	// Exponent is the least slope, over those directions, of ln(−ln P) against
	// ln t in the outer tenth of the rows. An exponential tail gives 1, a heavier
	// one less, and a Gaussian about 1.6, which nears 2 only far beyond any sample.
	// It is +Inf if every direction ends abruptly.
	Exponent float64
	// Direction is the unit vector with that slope.
	Direction []float64

	sizes, shares []float64 // the tail along Direction
}

// tailRows is the fewest rows that leave a tail to measure.
const tailRows = 1000

// CheckTails measures Definition 4.4 on a sample, for a γ in (0, 1]. It tries each
// axis, the directions of the 8 farthest rows, and 16 random ones. Like the
// definition, it measures from the origin, so centre the columns first.
func CheckTails(s Sample, gamma float64) (Tails, error) {
	if err := cmp.Or(s.check("the sample"), atLeast("the number of rows", s.Len(), tailRows),
		share("gamma", gamma)); err != nil {
		return Tails{}, err
	}
	oblique := directions(s.X, 8, 16)
	found := make([]Tails, len(oblique)+s.Inputs())
	parallel.For(len(found), func(i int) {
		if axis := i - len(oblique); axis >= 0 {
			found[i] = measureTail(s.Column(axis), gamma)
			return
		}
		values := make([]float64, s.Len())
		linalg.MulVec(values, s.X, oblique[i])
		found[i] = measureTail(values, gamma)
	})
	heaviest, c := 0, 1.0
	for i, tail := range found {
		if c = min(c, tail.C); tail.Exponent < found[heaviest].Exponent {
			heaviest = i
		}
	}
	tails := found[heaviest]
	if tails.C = c; heaviest < len(oblique) {
		tails.Direction = oblique[heaviest]
	} else {
		tails.Direction = make([]float64, s.Inputs())
		tails.Direction[heaviest-len(oblique)] = 1
	}
	return tails, nil
}

// measureTail measures one direction, and overwrites its values.
func measureTail(values []float64, gamma float64) Tails {
	for i, value := range values {
		values[i] = math.Abs(value)
	}
	slices.Sort(values)
	slices.Reverse(values)
	n, tail := float64(len(values)), Tails{Gamma: gamma, C: 1, Exponent: math.Inf(1)}

	// Just under the k-th largest value, a share k/n is beyond t. The smallest is
	// left out: the bound has no leading factor, so a share of 1 allows no C.
	for k, size := range values[:len(values)-1] {
		tail.C = min(tail.C, -math.Log(float64(k+1)/n)/math.Pow(size, 1+gamma))
	}

	// The slope is fitted at depths that fall by a fifth each, down to 10 rows.
	var logSizes, logDepths []float64
	for rows := n / 10; rows >= 10; rows *= 0.8 {
		if size, share := values[int(rows)-1], math.Floor(rows)/n; size > 0 {
			tail.sizes, tail.shares = append(tail.sizes, size), append(tail.shares, share)
			logSizes, logDepths = append(logSizes, math.Log(size)), append(logDepths, math.Log(-math.Log(share)))
		}
	}
	if len(logSizes) > 1 && logSizes[0] < logSizes[len(logSizes)-1] {
		_, slope := stat.LinearRegression(logDepths, logSizes, nil, false)
		tail.Exponent = 1 / slope
	}
	return tail
}

// String gives the exponent, what it suggests, and the constant.
func (t Tails) String() string {
	reading := "lighter than exponential, as the definition asks"
	switch { // sampling moves the exponent by about a tenth
	case t.Exponent < 0.85:
		reading = "heavier than exponential, against the definition"
	case t.Exponent < 1.15:
		reading = "too near exponential to support the definition"
	}
	return fmt.Sprintf("The heaviest tail found falls like exp(−t^%.2g), which is %s.\nWith γ = %g, the sample allows C ≤ %.3g.",
		t.Exponent, reading, t.Gamma, round.Up(t.C, 3))
}

// Figures draws the heaviest tail against the bound.
func (t Tails) Figures() []*chart.Figure {
	bound := make([]float64, len(t.sizes))
	for i, size := range t.sizes {
		bound[i] = math.Exp(-t.C * math.Pow(size, 1+t.Gamma))
	}
	return []*chart.Figure{chart.New(fmt.Sprintf("The heaviest tail falls like exp(−t^%.2g)", t.Exponent)).
		Subtitle("On these axes an exponential tail is straight, and a lighter one bends down.").
		Axes("t", "share of rows with |w·x| beyond t").LogY().
		Line("sample", t.sizes, t.shares, chart.Dots).Line("bound", t.sizes, bound, chart.Dashed, chart.Neutral)}
}
