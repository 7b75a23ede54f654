package explain

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

const (
	bins = 4
	// mostPaired is how many columns are paired with all the others: those that matter most.
	mostPaired = 30
	// pairBar is the chi-square, on 15 degrees of freedom, that chance passes once in ten million.
	pairBar = 63
)

// A Pair is two columns whose relation changed, while each looks the same alone.
type Pair struct {
	Columns [2]string `json:"columns"`
	Text    string    `json:"text"`
}

type brokenPair struct {
	columns [2]int
	strain  float64 // the share of rows that would have to move to restore it
}

// brokenPairs compares each pair's joint counts in a coarse grid, which sees curved relations too.
func (c *Case) brokenPairs() (pairs []brokenPair) {
	const most = 5
	marginals, columns := c.marginals, len(c.marginals)
	before, after := make([][]uint8, columns), make([][]uint8, columns)
	for column := range columns {
		before[column], after[column] = c.binned(column)
	}
	order := stats.Descending(c.Geometry.Effects)
	for i, a := range order[:min(columns, mostPaired)] {
		for _, b := range order[i+1:] {
			if marginals[a].moved() || marginals[b].moved() {
				continue
			}
			p, q := jointShares(before[a], before[b]), jointShares(after[a], after[b])
			n, m := float64(len(before[a])), float64(len(after[a]))
			var chiSquare float64
			for cell := range p {
				if pooled := (n*p[cell] + m*q[cell]) / (n + m); pooled > 0 {
					// Two rows' worth is added, since a rare cell is far from normal.
					gap := p[cell] - q[cell]
					chiSquare += gap * gap / (pooled + 2/m) / (1/n + 1/m)
				}
			}
			if chiSquare > pairBar {
				strain := floats.Distance(p, q, 1) / 2
				pairs = append(pairs, brokenPair{[2]int{a, b}, strain})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b brokenPair) int { return cmp.Compare(b.strain, a.strain) })
	return pairs[:min(most, len(pairs))]
}

// binned puts a column's cells in the training quartiles, or in the three commonest levels and the rest.
func (c *Case) binned(column int) (before, after []uint8) {
	training, batch := compared(c.Encoder, column, c.Cells[column]), compared(c.Encoder, column, c.Batch[column])
	edges := []float64{0, 1, 2}
	if sorted := stats.Sorted(training); len(sorted) > 0 && c.Encoder.Columns[column].Field.Kind != table.Text {
		edges = []float64{stats.At(sorted, 0.25), stats.At(sorted, 0.5), stats.At(sorted, 0.75)}
	}
	bin := func(cells []float64) []uint8 {
		result := make([]uint8, len(cells))
		for i, cell := range cells {
			result[i] = uint8(sort.SearchFloat64s(edges, cell))
		}
		return result
	}
	return bin(training), bin(batch)
}

func jointShares(a, b []uint8) []float64 {
	shares := make([]float64, bins*bins)
	for i := range a {
		shares[a[i]*bins+b[i]]++
	}
	floats.Scale(1/float64(len(a)), shares)
	return shares
}

// correlations words the change in two numbers' correlation, if that shows it.
func (c *Case) correlations(a, b int) string {
	if c.Encoder.Columns[a].Field.Kind != table.Number || c.Encoder.Columns[b].Field.Kind != table.Number {
		return ""
	}
	correlation := func(cells [][]float64) float64 {
		both := dense.Where(len(cells[a]), func(i int) bool { return !math.IsNaN(cells[a][i] + cells[b][i]) })
		return stat.Correlation(dense.Pick(cells[a], both), dense.Pick(cells[b], both), nil)
	}
	if before, after := correlation(c.Cells), correlation(c.Batch); math.Abs(after-before) > 0.1 {
		return fmt.Sprintf(" (correlation %.2f in training, %.2f now)", before, after)
	}
	return ""
}
