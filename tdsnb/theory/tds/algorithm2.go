package tds

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/theory/internal/round"
)

// MomentSettings replace published values of Algorithm 2. Zero keeps each.
type MomentSettings struct {
	// Samples is the number of rows from each side.
	Samples int
	// MomentDegree is the highest degree of the moments compared.
	MomentDegree int
	// Tolerance is Δ, the most that a moment may move.
	Tolerance float64
	// B bounds the size of each of the polynomial's coefficients.
	B    float64
	Seed uint64
}

// MomentResult is the result of Algorithm 2.
type MomentResult struct {
	Outcome
	Gaps Gaps
	// Exact says that the training moments were known, not taken from the sample.
	Exact     bool
	Tolerance float64
	Published MomentSizes
}

// MomentMatching runs Algorithm 2, TDS regression by uniform approximation:
//
//  1. Draw rows from each side.
//  2. Reject if a moment of the test rows, up to the stated degree, is more than Δ
//     from the training distribution's. That one is exact for a [KnownSource],
//     and is otherwise taken from the training rows.
//  3. Fit a polynomial of degree ℓ by least squares, with no coefficient above B
//     in size, and return it clipped to ±M.
//
// Each row takes time in proportion to the square of the number of monomials up
// to half the moments' degree. A run past the package's limits returns a
// [TooLargeError] at once.
func MomentMatching(train, test Source, p MomentParameters, s MomentSettings) (*MomentResult, error) {
	if err := cmp.Or(sameInputs(train, test), optional("Samples", s.Samples), optional("MomentDegree", s.MomentDegree),
		optional("Tolerance", s.Tolerance), optional("B", s.B)); err != nil {
		return nil, err
	}
	published, err := p.Published(train.Inputs())
	if err != nil {
		return nil, err
	}
	const remedy = "set a smaller MomentSettings.Samples or MomentDegree, or a lower Degree"
	rows, degree := orPublished(s.Samples, published.Samples), cmp.Or(s.MomentDegree, published.MomentDegree)
	half, err := newMonomials(rows, train.Inputs(), max(degree-degree/2, p.Degree), remedy)
	if err != nil {
		return nil, err
	}

	labelled, unlabelled, err := drawBoth(train, test, count(rows), s.Seed)
	if err != nil {
		return nil, err
	}
	exact := exactMoments(train)
	r := &MomentResult{Exact: exact != nil, Tolerance: cmp.Or(s.Tolerance, published.Tolerance.Float()), Published: published}
	tolerance, b := orPublished(s.Tolerance, published.Tolerance), orPublished(s.B, published.B)
	r.Conditions = Conditions{
		// More moments, or a stricter tolerance, take more rows to match.
		needAtLeast("rows", p.samples(train.Inputs(), max(degree, published.MomentDegree), smaller(tolerance, published.Tolerance)), rows),
		needAtLeast("moment degree", Number(float64(published.MomentDegree)), Number(float64(degree))),
		// Δ is set against B², so a larger B must be paid for.
		needAtMost("tolerance", product(published.Tolerance, larger(product(b, published.B.pow(-1)), Big{}).pow(-2)), tolerance),
		needAtLeast("coefficient bound", published.B, b),
		radiusCondition(published.Radius, p.R),
		exactCondition(r.Exact),
		labelsWithin(p.M, labelled),
	}

	if r.Gaps, err = momentGaps(half, degree, labelled, unlabelled, exact); err != nil {
		return nil, err
	}
	worst := r.Gaps.Largest()
	if worst.Size() > r.Tolerance {
		r.Reason = fmt.Sprintf("%v, a move of more than Δ = %v", worst, tolerance)
		return r, nil
	}

	h, gap, err := FitPolynomial(labelled, p.Degree, cmp.Or(s.B, published.B.Float()), p.M)
	if err != nil {
		return nil, err
	}
	r.Conditions = append(r.Conditions, needAtMost("solver's error", power(p.accuracy(), 2), Number(gap)))
	r.Accepted, r.Hypothesis = true, h
	r.Reason = fmt.Sprintf("no moment up to degree %d moved by more than %.3g, which is within Δ = %v", degree, round.Up(worst.Size(), 3), tolerance)
	return r, nil
}

func radiusCondition(needed Big, radius float64) Condition {
	c := needAtLeast("radius", needed, Number(radius))
	if radius == 0 {
		c.words = fmt.Sprintf("needs at least %v, and R was not given", needed)
	}
	return c
}

// exactCondition has Needed 1, and Used 1 or 0.
func exactCondition(exact bool) Condition {
	c := Condition{Name: "exact training moments", Met: exact, words: "the source knows them"}
	if !exact {
		c.Used, c.words = Number(0), "they were estimated from the training rows"
	}
	return c
}

func exactMoments(s Source) func(powers []int) float64 {
	if known, ok := s.(KnownSource); ok {
		return known.Moments()
	}
	return nil
}

// Figures draws the largest gap at each degree against Δ.
func (r *MomentResult) Figures() []*chart.Figure {
	figures := r.Gaps.Figures()
	if stats.Finite(r.Tolerance) {
		figures[0].Line("tolerance Δ", nil, slices.Repeat([]float64{r.Tolerance}, len(r.Gaps)), chart.Bad, chart.Dashed)
	}
	return figures
}
