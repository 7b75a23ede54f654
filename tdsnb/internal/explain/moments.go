package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A Moment is the mean of a product of inputs, in their own units, on both sides.
type Moment struct {
	Factors  []string `json:"factors"`
	Training float64  `json:"training"`
	Batch    float64  `json:"batch"`
}

// String reads like "mean of area × rooms: +38%".
func (m Moment) String() string {
	name := "mean of " + strings.Join(m.Factors, " × ")
	if ratio := m.Batch / m.Training; m.Training > 0 && ratio > 0 && ratio < 5 && math.Abs(ratio-1) >= 0.01 {
		return fmt.Sprintf("%s: %+.0f%%", name, 100*(ratio-1))
	}
	from, to := words.Apart(m.Training, m.Batch)
	return fmt.Sprintf("%s: %s → %s", name, from, to)
}

// MovedMoments returns the few moments that moved most, of those that moved by more
// than chance. It looks at each coordinate, each of the model's monomials, and the
// products of two coordinates that the model multiplies by anything.
func MovedMoments(encoder *encode.Encoder, ref *risk.Reference, batch *mat.Dense) []Moment {
	const most, significant = 5, 4.5 // standard errors: under 1% false alarms among a thousand moments
	type scored struct {
		term  []int
		score float64
	}
	var moved []scored
	rows := 1/float64(dense.Len(batch)) + 1/float64(dense.Len(ref.X))
	standard := func(_ int, z float64) float64 { return z }
	for _, term := range candidateTerms(ref.Model.Terms, encoder) {
		// Standardised products show a change of relation that the raw means would bury.
		before, after := product(ref.X, term, standard), product(batch, term, standard)
		mean, variance := stat.PopMeanVariance(before, nil)
		newMean, newVariance := stat.PopMeanVariance(after, nil)
		if score := math.Abs(newMean-mean) / math.Sqrt(max(variance, newVariance, 1e-12)*rows); score > significant {
			moved = append(moved, scored{term, score / math.Sqrt(float64(len(term)))})
		}
	}
	slices.SortStableFunc(moved, func(a, b scored) int { return cmp.Compare(b.score, a.score) })
	var moments []Moment
	for _, m := range moved {
		moment := Moment{
			Training: stat.Mean(product(ref.X, m.term, encoder.Decode), nil),
			Batch:    stat.Mean(product(batch, m.term, encoder.Decode), nil),
		}
		for _, j := range m.term {
			moment.Factors = append(moment.Factors, encoder.Name(j))
		}
		if len(moments) < most && stats.Finite(moment.Training) && stats.Finite(moment.Batch) {
			moments = append(moments, moment)
		}
	}
	return moments
}

func candidateTerms(model [][]int, encoder *encode.Encoder) [][]int {
	const mostPaired = 30
	var terms [][]int
	var paired []int
	for j := range encoder.Coordinates {
		terms = append(terms, []int{j})
		multiplied := slices.ContainsFunc(model, func(term []int) bool { return len(term) > 1 && slices.Contains(term, j) })
		if multiplied || j < min(encoder.Known, mostPaired) {
			paired = append(paired, j)
			for _, k := range paired {
				if k != j || encoder.Coordinates[j].Role.Continuous() {
					terms = append(terms, []int{k, j})
				}
			}
		}
	}
	for _, term := range model {
		if len(term) > 2 {
			terms = append(terms, term)
		}
	}
	return terms
}

func product(x *mat.Dense, factors []int, value func(coordinate int, z float64) float64) []float64 {
	products := make([]float64, dense.Len(x))
	for i := range products {
		products[i] = 1
		for _, j := range factors {
			products[i] *= value(j, x.RawRowView(i)[j])
		}
	}
	return products
}
