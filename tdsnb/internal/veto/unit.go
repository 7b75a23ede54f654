package veto

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A Conversion turns a column's training values into the batch's: times Factor, plus Offset.
type Conversion struct{ Factor, Offset float64 }

// temperatures are the common conversions that also move the zero. Any other line is not
// looked for, since it would fit every change of season.
var temperatures = []Conversion{{1.8, 32}, {1 / 1.8, -32 / 1.8}, {1, 273.15}, {1, -273.15}, {1.8, -459.67}, {1 / 1.8, 459.67 / 1.8}}

// harmOf returns the mean squared change in the predictions that undoing a conversion would make.
func harmOf(r *risk.Reference, x *mat.Dense, column int, c Conversion) float64 {
	j, rows := r.Encoder.ValueOf(column), dense.Head(x, enoughRows)
	mended := mat.DenseCopyOf(rows)
	for i, value := range r.Encoder.Numbers(column, rows) {
		mended.Set(i, j, r.Encoder.At(j, (value-c.Offset)/c.Factor))
	}
	return metric.RMSE.Mean(r.Model.Predict(mended), r.Model.Predict(rows))
}

// enoughRows show a mean to within 5% of a standard deviation.
const enoughRows = 512

// Units returns the columns of some encoded rows that seem to be in another unit, whether or not that matters.
//
// Rows that are simply larger can look the same. So the converted training values must fit
// to within chance, and better than the same values moved along; they must leave the training
// range and the training values as the conversion would; and the other columns must not have followed.
func Units(r *risk.Reference, x *mat.Dense) []Veto {
	// Miles and kilometres, at 1.6, are the nearest of the common units.
	const commonFactor = 1.5
	// So much more loss would take a batch over the default limit.
	const graveHarm = 1.5*1.5 - 1
	const related = 0.5
	columns := make([]comparison, len(r.Encoder.Columns))
	parallel.For(len(columns), func(column int) {
		if r.Encoder.ValueOf(column) >= 0 {
			columns[column] = compare(&r.Encoder.Columns[column], stats.Sorted(r.Cells[column]), stats.Sorted(r.Encoder.Numbers(column, x)), r.Clustering)
		}
	})
	converted := func(column int) bool { return columns[column].Factor != 0 }
	suspects := dense.Where(len(columns), converted)
	var found []Veto
	for _, column := range suspects {
		c, own := columns[column], mat.Col(nil, r.Encoder.ValueOf(column), r.X)
		harm := harmOf(r, x, column, c.Conversion)
		// A small factor that does no grave harm, or one that related columns share, is taken for a real change, unless values left the range.
		small := c.Offset == 0 && math.Abs(math.Log(c.Factor)) < math.Log(commonFactor) && harm < graveHarm*stats.Square(stats.RMS(r.Errors))
		shared := slices.ContainsFunc(suspects, func(other int) bool {
			return other != column && math.Abs(stat.Correlation(own, mat.Col(nil, r.Encoder.ValueOf(other), r.X), nil)) > related
		})
		if (!small && !shared || c.leaves) && !followed(r, x, column, c.Conversion, converted) {
			found = append(found, Veto{Kind: Unit, Column: column, Harm: harm, Conversion: c.Conversion})
		}
	}
	return found
}

// A comparison is the conversion that a column seems to have had, or the zero one.
type comparison struct {
	Conversion
	leaves bool // the training range, in more rows than chance would
}

// compare takes a column's sorted values on both sides.
func compare(column *encode.Column, before, after []float64, clustering float64) (best comparison) {
	// Two samples of one distribution are within 1.63 of the noise 99 times in 100, by Kolmogorov's law.
	const fewestRows, leastFactor, byChance = 20, 1.25, 1.63
	if min(len(before), len(after)) < fewestRows {
		return best
	}
	least := byChance * math.Sqrt(clustering/float64(len(before))+clustering/float64(len(after)))
	if misfit(before, after, Conversion{Factor: 1}) < 1.5*least {
		return best
	}
	scaled := likeliestFactor(before, after)
	moved := misfit(before, after, Conversion{1, stats.At(after, 0.5) - stats.At(before, 0.5)})
	if gap := math.Abs(math.Log(scaled.Factor)); stats.Finite(gap) && gap >= math.Log(leastFactor) && misfit(before, after, scaled) < min(least, moved) {
		best.Conversion = scaled
	}
	for _, c := range temperatures {
		// Each must do what no plain factor does, and take the values well clear of where they were.
		apart := misfit(before, after, Conversion{Factor: 1}) > 0.5 && misfit(before, after, scaled) > least
		if gap := misfit(before, after, c); apart && gap < least && (c.Factor == 1 || gap < moved) {
			best.Conversion, least = c, gap
		}
	}
	if best.Factor == 0 {
		return best
	}
	count := func(values []float64, holds func(float64) bool) float64 {
		return float64(len(dense.Where(len(values), func(i int) bool { return holds(values[i]) })))
	}
	rows := float64(len(after)) / float64(len(before))
	outside, expected := count(after, column.Outside), rows*count(before, func(v float64) bool { return column.Outside(best.Factor*v + best.Offset) })
	// Where training has only a few values, a choice among rows keeps to them and a conversion does not.
	isOld := func(v float64) bool {
		return math.Abs(before[min(sort.SearchFloat64s(before, v-1e-9*math.Abs(v)), len(before)-1)]-v) <= 1e-9*math.Abs(v)
	}
	old, wouldBe := count(after, isOld)/float64(len(after)), count(before, func(v float64) bool { return isOld(math.Round(best.Factor*v + best.Offset)) })/float64(len(before))
	if outside < expected/3-1-rows || old > 0.98 && wouldBe < 0.5 && len(slices.Compact(slices.Clone(before))) < len(before)/20 {
		return comparison{}
	}
	best.leaves = outside > 3+6*rows // chance gives 2·rows
	return best
}

// likeliestFactor starts from the ratio of two samples' sizes, which any real change that came
// with a conversion has moved, and takes the middle of the factors near it that fit best.
func likeliestFactor(before, after []float64) Conversion {
	const steps, step = 8, 0.01
	rough := size(after) / size(before)
	if !stats.Finite(math.Log(rough)) {
		return Conversion{Factor: rough}
	}
	factors := dense.Map(dense.Range(2*steps+1), func(i int) float64 { return rough * math.Exp(step*float64(i-steps)) })
	gaps := dense.Map(factors, func(factor float64) float64 { return misfit(before, after, Conversion{Factor: factor}) })
	best := dense.Where(len(gaps), func(i int) bool { return gaps[i] <= floats.Min(gaps)+1/float64(len(after)) })
	return Conversion{Factor: factors[best[len(best)/2]]}
}

// size returns the mean size of the middle of some sorted values or, if that is 0, of those that are not 0.
func size(sorted []float64) float64 {
	if middle := floats.Norm(stats.Clip(sorted, 0.1), 1); middle > 0 {
		return middle / float64(len(sorted))
	}
	return floats.Norm(sorted, 1) / float64(len(dense.Where(len(sorted), func(i int) bool { return sorted[i] != 0 })))
}

// misfit is Kolmogorov's distance between converted training values and a batch's. Values
// may slip by a little, since rounding and a rough factor move ties apart.
func misfit(before, after []float64, c Conversion) (gap float64) {
	spread := stats.At(before, 0.9) - stats.At(before, 0.1)
	slip := cmp.Or(spread, size(before)) / 50
	share := func(limit float64) float64 { return float64(sort.SearchFloat64s(before, limit)) / float64(len(before)) }
	for i, step := 0, max(1, len(after)/256); i < len(after); i += step {
		value := (after[i] - c.Offset) / c.Factor
		gap = max(gap, float64(i+1)/float64(len(after))-share(value+slip), share(value-slip)-float64(i)/float64(len(after)))
	}
	return gap
}

// followed reports whether the other columns moved as a real change in one would have them:
// training rows that are like the batch's in those have gone a third of its way, or one
// that is related to it has itself moved by a standard deviation.
func followed(r *risk.Reference, x *mat.Dense, column int, c Conversion, converted func(int) bool) bool {
	const unrelated = 0.2 // a correlation that explains 4%
	j, rows := r.Encoder.ValueOf(column), dense.Head(x, enoughRows)
	donors := r.Donors(rows, func(other int) bool { return !converted(other) }, 0)
	middle := func(values []float64) float64 { return stats.Mean(stats.Clip(values, 0.1)) }
	training, batch := mat.Col(nil, j, r.X), mat.Col(nil, j, x)
	if c.Offset == 0 { // a factor moves values away from 0 on both sides
		size := func(z float64) float64 { return math.Abs(r.Encoder.Decode(j, z)) }
		training, batch = dense.Map(training, size), dense.Map(batch, size)
	}
	before, expected, after := middle(training), middle(dense.Pick(training, donors)), middle(batch)
	if (expected-before)/(after-before) > 1.0/3 {
		return true
	}
	for k, other := range r.Encoder.Coordinates[:r.Encoder.Known] {
		if other.Role == encode.Value && !converted(other.Column) && r.Geometry.Effects[other.Column] > notableHarm*stats.Square(stats.RMS(r.Errors)) &&
			math.Abs(middle(mat.Col(nil, k, rows))-middle(mat.Col(nil, k, r.X))) > 1 && math.Abs(stat.Correlation(mat.Col(nil, j, r.X), mat.Col(nil, k, r.X), nil)) > unrelated {
			return true
		}
	}
	return false
}
