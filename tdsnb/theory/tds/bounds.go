package tds

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
)

// Bounds are the least R and M that a sample allows in Assumption 3.5.
type Bounds struct {
	// R is the largest norm of a row. M is the largest size of a label, or 0.
	R, M float64
	// Beyond bounds the probability that a new row has a norm above R. It holds
	// with 95% confidence for any distribution, and so does the same figure for M.
	Beyond float64

	norms []float64
}

// CheckBounds measures how far a sample's rows and labels reach.
func CheckBounds(s Sample) (Bounds, error) {
	if err := s.check("the sample"); err != nil {
		return Bounds{}, err
	}
	norms := s.norms()
	slices.Sort(norms)
	return Bounds{
		R: floats.Max(norms), M: floats.Norm(s.Y, math.Inf(1)), norms: norms,
		Beyond: -math.Expm1(math.Log(0.05) / float64(s.Len())), // solves (1 − p)ⁿ = 0.05
	}, nil
}

// String gives the bounds, and what they leave open.
func (b Bounds) String() string {
	labels := ""
	if b.M > 0 {
		labels = fmt.Sprintf(", with labels within ±%.4g", round.Up(b.M, 4))
	}
	return fmt.Sprintf("All %d rows lie within R = %.4g%s. With 95%% confidence, at most %.3g%% of new rows lie farther out.",
		len(b.norms), round.Up(b.R, 4), labels, round.Up(100*b.Beyond, 2))
}

// Figures draws the share of rows beyond each radius.
func (b Bounds) Figures() []*chart.Figure {
	shares := make([]float64, len(b.norms))
	for i := range shares {
		shares[i] = 1 - float64(i)/float64(len(shares))
	}
	return []*chart.Figure{chart.New(fmt.Sprintf("The rows reach R = %.4g", b.R)).Subtitle("A bounded distribution ends in a cliff.").
		Axes("radius", "share of rows at or beyond it").LogY().Line("sample", b.norms, shares, chart.Neutral)}
}
