package encode

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// This file measures what a column says of the label beyond the other columns, before there
// is a model: a quick additive fit takes out what they say, and the column is tried on the rest.

const (
	// telling is the share of the rest at which a column matters, as a trend in the errors does.
	telling = 0.05
	// byChance is how rarely a column that says nothing may seem to say something.
	byChance = 1e-4
	// mostTried rows find a share of half a percent.
	mostTried = 8000
	// stretches of a column's order are enough to show a cycle of a day.
	stretches = 12
)

// A leftover is what some columns leave unexplained of the labels, in a sample of the rows.
type leftover struct {
	allLabels []float64
	rows      []int // in random order
	labels    []float64
	terms     []term
	residuals []float64
}

// A term is one way in which a column may bear on the label.
type term struct {
	trendOf *table.Column // if it is a date's value
	groups  []int         // by row of the sample
	slope   []float64     // by row, standardised; nil for a category
}

func newLeftover(columns []*table.Column, labels []float64) *leftover {
	l := &leftover{allLabels: labels, rows: rand.New(rand.NewPCG(1, 2)).Perm(len(labels))[:min(len(labels), mostTried)]}
	l.labels = standardised(stats.Clip(dense.Pick(labels, l.rows), 0.005))
	bins := int(math.Sqrt(float64(len(l.rows))) / 2)
	for _, column := range columns {
		if codes, _ := column.Codes(); column.Kind() == table.Text {
			groups := make([]int, len(l.rows))
			for i, row := range l.rows {
				groups[i] = int(codes[row]) + 1
			}
			l.terms = append(l.terms, term{groups: groups})
			continue
		}
		values := dense.Pick(column.Floats(), l.rows)
		value := term{groups: stretchesOf(values, bins), slope: standardised(values)}
		if column.Kind() == table.Time {
			value.trendOf = column
			for _, cycle := range coveredCycles(stats.Sorted(column.Floats())) {
				phases := make([]float64, len(values))
				for i, v := range values {
					phases[i] = cycle.Phase(v)
				}
				l.terms = append(l.terms, term{groups: stretchesOf(phases, bins)})
			}
		}
		l.terms = append(l.terms, value)
	}
	l.residuals = crossFit(l.terms, l.labels)
	return l
}

// standardised returns values as they are encoded, less their mean, with 0 for a blank.
func standardised(values []float64) []float64 {
	z, sorted := make([]float64, len(values)), stats.Sorted(values)
	if len(sorted) == 0 || sorted[0] == sorted[len(sorted)-1] {
		return z
	}
	center, scale := standardise(sorted)
	for i, v := range values {
		if !math.IsNaN(v) {
			z[i] = compress((v - center) / scale)
		}
	}
	floats.AddConst(-stat.Mean(z, nil), z)
	return z
}

// stretchesOf numbers the stretches of the values' order from 1, with 0 for a blank. Equal values stay together.
func stretchesOf(values []float64, count int) []int {
	sorted, groups := stats.Sorted(values), make([]int, len(values))
	for i, v := range values {
		if !math.IsNaN(v) {
			below, _ := slices.BinarySearch(sorted, v)
			groups[i] = 1 + below*count/len(sorted)
		}
	}
	return groups
}

// crossFit returns each half of the labels, less a fit to the other half. The fit is by
// backfitting: slopes alone while they help, since they are surer, and then the groups' means too.
func crossFit(terms []term, labels []float64) []float64 {
	const mostSweeps = 30
	n := len(labels)
	heldOut := make([]float64, n)
	for half, bounds := range [2][2]int{{0, n / 2}, {n / 2, n}} {
		f := backfit{slices.Clone(labels), bounds[0], bounds[1]}
		for _, groups := range []bool{false, true} {
			for sweep, moved := 0, true; moved && sweep < mostSweeps; sweep++ {
				moved = false
				for _, t := range terms {
					moved = t.slope != nil && f.takeSlope(t.slope) || moved
					moved = groups && f.takeMeans(t.groups) || moved
				}
			}
		}
		lo, hi := (1-half)*(n/2), n-half*(n-n/2)
		copy(heldOut[lo:hi], f.residuals[lo:hi])
		floats.AddConst(-stat.Mean(heldOut[lo:hi], nil), heldOut[lo:hi])
	}
	return heldOut
}

// A backfit is fitted on the rows from lo to hi, and has a residual for every row.
type backfit struct {
	residuals []float64
	lo, hi    int
}

// helps is Akaike's rule for a step with some parameters that lowers the sum of squares by gain.
func (f backfit) helps(gain float64, parameters int) bool {
	fitted := f.residuals[f.lo:f.hi]
	return gain > 2*float64(parameters)*stat.PopVariance(fitted, nil)
}

func (f backfit) takeSlope(z []float64) bool {
	slope := stat.Covariance(z[f.lo:f.hi], f.residuals[f.lo:f.hi], nil)
	spread := stat.Variance(z[f.lo:f.hi], nil)
	if !(spread > 0) || !f.helps(slope*slope/spread*float64(f.hi-f.lo), 1) {
		return false
	}
	floats.AddScaled(f.residuals, -slope/spread, z)
	return true
}

func (f backfit) takeMeans(groups []int) bool {
	tallies, gain, filled := groupTallies(groups, f.residuals, f.lo, f.hi)
	if filled < 2 || !f.helps(gain, filled-1) {
		return false
	}
	for i, group := range groups {
		f.residuals[i] -= tallies[group].mean()
	}
	return true
}

// groupTallies sums some values about their mean, by group. It also returns the sum of
// squares between the groups, and how many of them have a value.
func groupTallies(groups []int, values []float64, lo, hi int) (tallies []tally, between float64, filled int) {
	tallies = make([]tally, slices.Max(groups)+1)
	mean := stat.Mean(values[lo:hi], nil)
	for i := lo; i < hi; i++ {
		t := &tallies[groups[i]]
		t.sum, t.rows = t.sum+values[i]-mean, t.rows+1
	}
	for _, t := range tallies {
		if t.rows > 0 {
			between, filled = between+t.sum*t.sum/t.rows, filled+1
		}
	}
	return tallies, between, filled
}

// explainedBy is shareExplained for the residuals, by a key for each row of the sample.
func (l *leftover) explainedBy(key []float64) float64 { return shareExplained(key, l.residuals) }

// explainedByTrend is explainedBy for a date that is among the columns, as if its cycles alone were.
func (l *leftover) explainedByTrend(date *table.Column) float64 {
	others := slices.DeleteFunc(slices.Clone(l.terms), func(t term) bool { return t.trendOf == date })
	return shareExplained(dense.Pick(date.Floats(), l.rows), crossFit(others, l.labels))
}

// shareExplained returns the share of the values' variance that a key's order explains, as a
// line or by the means of its stretches, beyond chance. It is 0 unless an F test rules chance out.
func shareExplained(key, values []float64) (share float64) {
	n, total := float64(len(values)), stat.PopVariance(values, nil)
	if !(total > 0) {
		return 0
	}
	test := func(explained, parameters float64) {
		left := n - 1 - parameters
		if parameters < 1 || left < 1 || !(explained > 0) {
			return
		}
		if f := (distuv.F{D1: parameters, D2: left}); explained >= 1 || f.Survival(explained/parameters*left/(1-explained)) < byChance {
			share = max(share, 1-(1-explained)*(n-1)/left)
		}
	}
	_, between, filled := groupTallies(stretchesOf(key, stretches), values, 0, len(values))
	test(between/n/total, float64(filled-1))
	ranks := make([]float64, len(key))
	for i, rank := range stretchesOf(key, len(key)) {
		ranks[i] = float64(rank)
	}
	correlation := stat.Correlation(ranks, values, nil)
	test(correlation*correlation, 1)
	return share
}
