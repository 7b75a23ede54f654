package main

import (
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// level is the chance that the per-column tests reject an unshifted batch, at most.
const level = 0.05

// driftedColumn tests each input of a batch against the training rows', with
// Bonferroni's correction. It returns the one of least p-value, or "" if all pass.
func driftedColumn(train, batch *table.Table, model *tdsnb.Model) (string, error) {
	worst, least := "", level/float64(len(batch.Columns()))
	for _, column := range batch.Columns() {
		if !slices.ContainsFunc(model.Columns, func(d tdsnb.Decision) bool { return d.Input && d.Column == column.Name() }) {
			continue
		}
		reference, err := train.Column(column.Name())
		if err != nil {
			return "", err
		}
		test := kolmogorovSmirnov
		if column.Kind() == table.Text {
			test = chiSquare
		}
		if p := test(reference, column); p < least {
			worst, least = column.Name(), p
		}
	}
	return worst, nil
}

// kolmogorovSmirnov returns the two-sample test's asymptotic p-value. A blank
// counts as less than any number, so that the test can see new blanks.
func kolmogorovSmirnov(a, b *table.Column) float64 {
	sorted := func(c *table.Column) []float64 {
		filled := stats.Sorted(c.Floats())
		return append(slices.Repeat([]float64{-math.MaxFloat64}, c.Len()-len(filled)), filled...)
	}
	n, m := float64(a.Len()), float64(b.Len())
	x := stat.KolmogorovSmirnov(sorted(a), nil, sorted(b), nil) * math.Sqrt(n*m/(n+m))
	if x < 0.2 { // the series is slow here, and its sum is 1 to twelve places
		return 1
	}
	p := 0.0
	for k := 1.0; k <= 30; k++ {
		p -= 2 * math.Pow(-1, k) * math.Exp(-2*k*k*x*x)
	}
	return p
}

// chiSquare returns the p-value of Pearson's test that two columns have the same categories in the same shares.
func chiSquare(a, b *table.Column) float64 {
	sides, counts := [2]*table.Column{a, b}, map[string][2]float64{}
	for side, column := range sides {
		for row := range column.Len() {
			count := counts[column.Text(row)]
			count[side]++
			counts[column.Text(row)] = count
		}
	}
	if len(counts) < 2 {
		return 1
	}
	var observed, expected []float64
	for _, category := range slices.Sorted(maps.Keys(counts)) {
		count := counts[category]
		for side, column := range sides {
			observed = append(observed, count[side])
			expected = append(expected, (count[0]+count[1])*float64(column.Len())/float64(a.Len()+b.Len()))
		}
	}
	return distuv.ChiSquared{K: float64(len(counts) - 1)}.Survival(stat.ChiSquare(observed, expected))
}
