package tds

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/kernel"
)

// A Gap is one moment on both sides.
type Gap struct {
	// Powers has the exponent of each input: 2, 0, 1 is x₁²·x₃.
	Powers      []int
	Train, Test float64
}

// Size returns |Test − Train|, which is +Inf if the moment overflowed.
func (g Gap) Size() float64 {
	if size := math.Abs(g.Test - g.Train); !math.IsNaN(size) {
		return size
	}
	return math.Inf(1)
}

// Name returns the monomial, as in x1^2·x3.
func (g Gap) Name() string {
	var factors []string
	for j, power := range g.Powers {
		if power == 1 {
			factors = append(factors, fmt.Sprintf("x%d", j+1))
		} else if power > 1 {
			factors = append(factors, fmt.Sprintf("x%d^%d", j+1, power))
		}
	}
	return cmp.Or(strings.Join(factors, "·"), "1")
}

// String says how the moment moved.
func (g Gap) String() string {
	return fmt.Sprintf("the mean of %s went from %.3g to %.3g", g.Name(), g.Train, g.Test)
}

// Gaps holds the moment that moved most at each degree, from degree 1 up.
type Gaps []Gap

// Largest returns the moment that moved most of all.
func (gs Gaps) Largest() Gap {
	if len(gs) == 0 {
		return Gap{}
	}
	return slices.MaxFunc(gs, func(a, b Gap) int { return cmp.Compare(a.Size(), b.Size()) })
}

// String gives a line for each degree.
func (gs Gaps) String() string { return lines(gs) }

// Figures draws the largest gap at each degree.
func (gs Gaps) Figures() []*chart.Figure {
	names, sizes := make([]string, len(gs)), make([]float64, len(gs))
	for i, g := range gs {
		names[i], sizes[i] = g.Name(), g.Size()
		if !stats.Finite(sizes[i]) {
			names[i], sizes[i] = g.Name()+" (overflows)", math.NaN()
		}
	}
	largest := gs.Largest()
	return []*chart.Figure{chart.New(fmt.Sprintf("The mean of %s moved most, by %.3g", largest.Name(), largest.Size())).
		Axes("the moment that moved most at each degree", "|test − training|").Bars("gap", names, sizes, chart.Batch)}
}

// CompareMoments compares every moment up to a degree between two samples.
func CompareMoments(train, test Sample, degree int) (Gaps, error) {
	if err := cmp.Or(checkPair(train, test), atLeast("the degree", degree, 1)); err != nil {
		return nil, err
	}
	half, err := newMonomials(Number(float64(max(train.Len(), test.Len()))), train.Inputs(), degree-degree/2, "lower the degree")
	if err != nil {
		return nil, err
	}
	return momentGaps(half, degree, train, test, nil)
}

// momentGaps reads the moments up to a degree from the second moments of the
// monomials up to half of it. If exact is not nil, it replaces the training sample.
func momentGaps(half *kernel.Monomials, degree int, train, test Sample, exact func(powers []int) float64) (Gaps, error) {
	var before *mat.Dense
	if exact == nil {
		before = secondMoments(half, train.X)
	}
	after := secondMoments(half, test.X)

	factors := make([][]int, half.Len())
	for i := range factors {
		factors[i] = half.Factors(i)
	}
	gaps, powers := make(Gaps, degree), make([]int, test.Inputs())
	for i, head := range factors[1:] {
		for j, tail := range factors {
			if !splitsEvenly(head, tail) || len(head)+len(tail) > degree {
				continue
			}
			clear(powers)
			for _, input := range slices.Concat(head, tail) {
				powers[input]++
			}
			gap := Gap{Test: after.At(i+1, j)}
			if exact != nil {
				gap.Train = exact(powers)
			} else {
				gap.Train = before.At(i+1, j)
			}
			if !stats.Finite(gap.Train) {
				return nil, errOverflow
			}
			if worst := &gaps[total(powers)-1]; worst.Powers == nil || gap.Size() > worst.Size() {
				gap.Powers = slices.Clone(powers)
				*worst = gap
			}
		}
	}
	return gaps, nil
}

// splitsEvenly reports whether head and tail are the two halves of a sorted list
// of factors, so that each moment is visited once.
func splitsEvenly(head, tail []int) bool {
	extra := len(head) - len(tail)
	return (extra == 0 || extra == 1) && (len(tail) == 0 || head[len(head)-1] <= tail[0])
}
