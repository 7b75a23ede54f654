// Package boost fits a positive, skewed quantity, such as a row's loss, by gradient-boosted
// trees with a log link (Friedman, 2001).
//
// The deviance is Tweedie's of power 1.5. Its best constant is the mean, it allows zeros,
// and one wild value moves a leaf by a bounded step. Trees have a fixed depth and split on
// quantile bins, so a fit costs rows × inputs × depth × trees additions.
package boost

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// Losses are noisy, so a small model serves, and it is fitted four times in every Learn.
const (
	trees  = 30
	rate   = 0.15
	depth  = 3
	leaves = 1 << depth
	bins   = 64
	folds  = 3
	// mostInputs bounds the time on a wide table. They are those with the best first splits.
	mostInputs = 24
)

// A tree's node i sends a row to node 2i+1 if its bin is at most the node's, and else to 2i+2.
type tree struct {
	inputs, bins [leaves - 1]uint8
	values       [leaves]float64
}

func (t *tree) leaf(row []uint8) int {
	node := 0
	for range depth {
		var right int // a sum in place of a branch, which would mispredict
		if row[t.inputs[node]] > t.bins[node] {
			right = 1
		}
		node = 2*node + 1 + right
	}
	return node - (leaves - 1)
}

// A Model predicts a mean from a row of inputs.
type Model struct {
	inputs []int
	edges  [][]float64
	trees  []tree
	// The prediction is scale·exp(trust·score). Held-out rows set both, so that
	// trees which found only noise count for nothing.
	scale, trust float64
}

// CrossFit fits some values, whose mean must be above 0. It also returns each row's
// prediction by the trees that did not see its unit.
func CrossFit(x *mat.Dense, values []float64, unitOf []int) (*Model, []float64) {
	n, mean := len(values), stats.Mean(values)
	y := dense.Map(values, func(v float64) float64 { return v / mean })
	m := &Model{inputs: dense.Range(dense.Width(x)), edges: make([][]float64, dense.Width(x))}
	parallel.For(len(m.edges), func(j int) { m.edges[j] = edgesOf(x, j) })
	if len(m.inputs) > mostInputs {
		m.keepBest(x, y)
	}
	binned, scores, fitted := m.bin(x), make([]float64, n), make([][]tree, folds)
	parallel.For(folds, func(fold int) {
		fitted[fold] = fit(binned, y, dense.Where(n, func(i int) bool { return unitOf[i]%folds != fold }))
		for i, row := range binned {
			if unitOf[i]%folds == fold {
				scores[i] = score(fitted[fold], row)
			}
		}
	})
	m.trees = slices.Concat(fitted...)
	m.calibrate(scores, y)
	m.scale *= mean
	return m, dense.Map(scores, m.at)
}

// Predict returns the mean at each row of x.
func (m *Model) Predict(x *mat.Dense) []float64 {
	predictions := make([]float64, dense.Len(x))
	parallel.Blocks(len(predictions), dense.BlockRows, func(lo, hi int) {
		for i, row := range m.bin(dense.Rows(x, lo, hi)) {
			predictions[lo+i] = m.at(score(m.trees, row) / folds)
		}
	})
	return predictions
}

func (m *Model) at(score float64) float64 { return m.scale * math.Exp(m.trust*score) }

func score(trees []tree, row []uint8) (sum float64) {
	for t := range trees {
		sum += trees[t].values[trees[t].leaf(row)]
	}
	return sum
}

func edgesOf(x *mat.Dense, j int) (edges []float64) {
	const enoughRows = 32 * bins
	sorted := stats.Sorted(mat.Col(nil, j, dense.Head(x, enoughRows)))
	for b := 1; b < bins; b++ {
		edges = append(edges, stats.At(sorted, float64(b)/bins))
	}
	return slices.Compact(edges)
}

func (m *Model) bin(x *mat.Dense) [][]uint8 {
	rows, all := make([][]uint8, dense.Len(x)), make([]uint8, dense.Len(x)*len(m.inputs))
	for i := range rows {
		rows[i] = all[i*len(m.inputs):][:len(m.inputs)]
		for k, j := range m.inputs {
			rows[i][k] = uint8(sort.SearchFloat64s(m.edges[k], x.RawRowView(i)[j]))
		}
	}
	return rows
}

func (m *Model) keepBest(x *mat.Dense, y []float64) {
	gains := make([]float64, len(m.inputs))
	parallel.For(len(gains), func(j int) {
		var h histogram
		for i, value := range y {
			h[sort.SearchFloat64s(m.edges[j], x.RawRowView(i)[j])].add(slopesAt(1, value))
		}
		_, gains[j] = h.bestSplit(smallestLeaf(len(y)))
	})
	m.inputs = stats.Descending(gains)[:mostInputs]
	m.edges = dense.Pick(m.edges, m.inputs)
}

// calibrate picks the trust with the least deviance on held-out scores, and the scale that gives their mean.
func (m *Model) calibrate(scores, y []float64) {
	least := math.Inf(1)
	for _, trust := range []float64{0, 0.25, 0.5, 0.75, 1, 1.25} {
		var means, roots, ratios float64
		for i, score := range scores {
			root := math.Exp(trust * score / 2)
			means, roots, ratios = means+root*root, roots+root, ratios+y[i]/root
		}
		// At its best scale, the deviance rises with this product.
		if deviance := roots * ratios; deviance < least {
			least, m.trust, m.scale = deviance, trust, float64(len(y))/means
		}
	}
}
