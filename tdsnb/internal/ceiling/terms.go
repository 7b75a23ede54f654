package ceiling

import (
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
)

// A Kind says what a term allows for.
type Kind string

// The kinds.
const (
	Baseline    Kind = "baseline"
	Mix         Kind = "mix of rows"
	BeyondRange Kind = "beyond range"
	NewCategory Kind = "new category"
	Blanks      Kind = "blanks"
	Combination Kind = "new combination"
	Prediction  Kind = "prediction"
	Sparseness  Kind = "sparseness"
	Trend       Kind = "trend"
	Site        Kind = "site"
	Period      Kind = "period"
	Spectral    Kind = "spectral test"
	Sampling    Kind = "sampling"
	LabelRange  Kind = "label range"
	Earlier     Kind = "earlier labels"
	Labels      Kind = "labels"
	// Vetoes are no term, but an ablation can leave them out too.
	Vetoes Kind = "vetoes"
)

// A Term is one part of a ceiling.
type Term struct {
	Kind   Kind
	Column string // "" if it has none
	Loss   float64
}

// Terms add up to a ceiling's mean loss. The first is the baseline.
type Terms []Term

// with adds a loss to the term of its kind and column, which is new if need be.
func (terms Terms) with(kind Kind, column string, loss float64) Terms {
	terms = slices.Clone(terms)
	if i := slices.IndexFunc(terms, func(t Term) bool { return t.Kind == kind && t.Column == column }); i >= 0 {
		terms[i].Loss += loss
	} else if loss != 0 || kind == Baseline {
		terms = append(terms, Term{kind, column, loss})
	}
	return terms
}

// Loss returns the sum of the terms of some kinds or, given none, of all.
func (terms Terms) Loss(kinds ...Kind) (sum float64) {
	for _, term := range terms {
		if len(kinds) == 0 || slices.Contains(kinds, term.Kind) {
			sum += term.Loss
		}
	}
	return sum
}

// An Item is a term as the user sees it.
type Item struct {
	Kind   Kind    `json:"kind"`
	Column string  `json:"column,omitempty"`
	Amount float64 `json:"amount"`
}

// Items gives the terms in a metric's units, so that they add up to the ceiling. Each has
// the share of the rise above the baseline that it has of the rise in loss.
func (c *Ceiling) Items() []Item {
	baseline, perLoss := c.Metric.Error(c.Terms[0].Loss), 1.0
	if c.Metric.Power() == 2 {
		perLoss = 1 / max(c.Value()+baseline, math.SmallestNonzeroFloat32)
	}
	return append([]Item{{Kind: Baseline, Amount: baseline}}, dense.Map(c.Terms[1:], func(t Term) Item { return Item{t.Kind, t.Column, t.Loss * perLoss} })...)
}
