// Package stats holds the few summaries of a list that gonum lacks, or has only
// for sorted lists.
package stats

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// At returns the p-quantile of a sorted list, or NaN if it is empty.
func At(sorted []float64, p float64) float64 {
	if len(sorted) == 0 {
		return math.NaN()
	}
	return sorted[max(0, int(math.Ceil(p*float64(len(sorted))))-1)]
}

// Quantile is At for a list in any order.
func Quantile(values []float64, p float64) float64 { return At(Sorted(values), p) }

// RMS returns the root mean square.
func RMS(values []float64) float64 {
	return floats.Norm(values, 2) / math.Sqrt(float64(len(values)))
}

// Clamp returns the value in [low, high] that is nearest to v.
func Clamp(v, low, high float64) float64 { return min(max(v, low), high) }

// Clip returns the values, with a share of them at each end pulled in to the rest.
func Clip(values []float64, share float64) []float64 {
	sorted := Sorted(values)
	low, high := At(sorted, share), At(sorted, 1-share)
	clipped := make([]float64, len(values))
	for i, v := range values {
		clipped[i] = Clamp(v, low, high)
	}
	return clipped
}

// Drift returns the share of the values' variance that their place in the list
// explains, from the means of ten stretches. It is 0 where chance could do as
// much: a one-way analysis of variance must give p < 0.0001 or so.
func Drift(values []float64) float64 {
	const stretches, significantF = 10, 4.5
	n := len(values)
	if n < 3*stretches {
		return 0
	}
	mean, total := stat.PopMeanVariance(values, nil)
	var between float64
	for s := range stretches {
		part := values[s*n/stretches : (s+1)*n/stretches]
		gap := stat.Mean(part, nil) - mean
		between += gap * gap * float64(len(part)) / float64(n)
	}
	if between/(stretches-1) <= significantF*max(0, total-between)/float64(n-stretches) {
		return 0
	}
	return between / total
}

// Within reports whether no value is NaN or larger in size than a limit.
func Within(limit float64, lists ...[]float64) bool {
	for _, values := range lists {
		if slices.ContainsFunc(values, func(v float64) bool { return !(math.Abs(v) <= limit) }) {
			return false
		}
	}
	return true
}

// Finite reports whether v is neither infinite nor NaN.
func Finite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// StandardScores rescales the labels to mean 0 and variance 1, with wild ones pulled in.
func StandardScores(labels []float64) []float64 {
	scores := Clip(labels, 0.002)
	if floats.Min(scores) == floats.Max(scores) {
		scores = slices.Clone(labels)
	}
	mean, spread := stat.PopMeanStdDev(scores, nil)
	floats.AddConst(-mean, scores)
	floats.Scale(1/spread, scores)
	return scores
}

// Squares returns the square of each value.
func Squares(values []float64) []float64 {
	return floats.MulTo(make([]float64, len(values)), values, values)
}

// Even returns n equal weights that sum to 1.
func Even(n int) []float64 { return slices.Repeat([]float64{1 / float64(n)}, n) }

// Mean returns the mean.
func Mean(values []float64) float64 { return stat.Mean(values, nil) }

// GammaQuantile returns a quantile of the gamma distribution of mean 1 and the given variance.
func GammaQuantile(variance, p float64) float64 {
	const normal = 1e-6 // below which the two agree, and gonum's search for the gamma's is slow
	if variance < normal {
		return 1 + distuv.UnitNormal.Quantile(p)*math.Sqrt(max(0, variance))
	}
	return distuv.Gamma{Alpha: 1 / variance, Beta: 1 / variance}.Quantile(p)
}

// Ranks returns the share of the values that are below each, where equal ones count half.
func Ranks(values []float64) []float64 {
	order, ranks := Order(values), make([]float64, len(values))
	for lo, hi := 0, 0; lo < len(order); lo = hi {
		for hi++; hi < len(order) && values[order[hi]] == values[order[lo]]; {
			hi++
		}
		for _, i := range order[lo:hi] {
			ranks[i] = float64(lo+hi) / float64(2*len(order))
		}
	}
	return ranks
}

// Square returns v².
func Square(v float64) float64 { return v * v }
