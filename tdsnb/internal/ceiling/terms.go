package ceiling

import (
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/risk"
)

// A Kind says what a term allows for.
type Kind string

// The kinds.
const (
	Baseline    Kind = "baseline"
	Mix         Kind = "mix of rows"
	Sampling    Kind = "sampling"
	Spectral    Kind = "spectral test"
	Sparseness  Kind = "sparseness"
	Far         Kind = "far rows"
	BeyondRange Kind = "beyond range"
	Late        Kind = "late dates"
	Shuffled    Kind = "shuffled column"
	Prediction  Kind = "prediction"
	Labels      Kind = "labels"
)

// charges are the kinds that are for something in the rows, and not for their number.
var charges = []Kind{Far, BeyondRange, Late, Shuffled, Prediction}

// A Term is one part of a ceiling.
type Term struct {
	Kind   Kind
	Column int     // or risk.NoColumn
	Loss   float64 // mean squared error
}

// Terms add up to a ceiling. The first is the baseline.
type Terms []Term

// Loss returns the sum of the terms of some kinds or, given none, of all.
func (terms Terms) Loss(kinds ...Kind) (sum float64) {
	for _, term := range terms {
		if len(kinds) == 0 || slices.Contains(kinds, term.Kind) {
			sum += term.Loss
		}
	}
	return max(0, sum)
}

// Rise returns the sum of the terms that raise the ceiling above the baseline.
func (terms Terms) Rise() (sum float64) {
	for _, term := range terms[1:] {
		sum += max(0, term.Loss)
	}
	return sum
}

// Has reports whether there is a term of a kind.
func (terms Terms) Has(kind Kind) bool {
	return slices.ContainsFunc(terms, func(term Term) bool { return term.Kind == kind })
}

// An Item is a term as the user sees it.
type Item struct {
	Kind   Kind    `json:"kind"`
	Column string  `json:"column,omitempty"`
	Amount float64 `json:"amount"`
}

// Items gives the terms in the target's units, so that they add up to the ceiling. Each
// has the share of the rise above the baseline that it has of the rise in loss.
func (terms Terms) Items(ref *risk.Reference) []Item {
	baseline, ceiling := math.Sqrt(terms[0].Loss), math.Sqrt(terms.Loss())
	items := []Item{{Kind: Baseline, Amount: baseline}}
	for _, term := range terms[1:] {
		item := Item{Kind: term.Kind, Amount: term.Loss / (ceiling + baseline)}
		if term.Column != risk.NoColumn {
			item.Column = ref.Encoder.Columns[term.Column].Field.Name
		}
		items = append(items, item)
	}
	return items
}
