package encode

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// leastSpread keeps fourth powers of errors within a float64.
const leastSpread = 1e-60

// CheckLabels refuses a numeric target that varies too little to compute with, or that holds
// a fill value such as -999. Keep says that the user vouches for every value.
func CheckLabels(t *table.Table, target *table.Column, keep bool) error {
	labels := target.Floats()
	low, high := math.Inf(1), math.Inf(-1)
	for _, y := range labels {
		if !math.IsNaN(y) {
			low, high = min(low, y), max(high, y)
		}
	}
	if spread := high - low; spread > 0 && spread < leastSpread {
		return fmt.Errorf("%s: the target %q is %g, and varies by only %.3g, below the limit of %g: rescale the column",
			t.Where(slices.Index(labels, high)), target.Name(), high, spread, leastSpread)
	}
	if keep || !(low < high) {
		return nil
	}
	fill, count := findFill(labels, low, high)
	if count == 0 {
		return nil
	}
	row := slices.Index(labels, fill)
	return fmt.Errorf("%s: the target %q is %s in %s, which stands apart from its other values like a code for a missing one; "+
		"declare it blank with table.Missing (--missing=%s), or if it is real, name the target in WithKept (--keep)",
		t.Where(row), target.Name(), target.Text(row), words.Count(count, "row"), strconv.FormatFloat(fill, 'g', -1, 64))
}

// filler matches the digits that people and programs choose for "no value": runs such as 99, 9998,
// 999.9 and 8888, the limits of integers, netCDF's default and the largest float32, and vast powers of ten.
var filler = regexp.MustCompile(`^((9\.9+|9\.99+[0-8]|9\.9[6-8]|8\.88+|7\.77+)e.*|(3\.276[78]|6\.5535)e\+04|(2\.14748364[78]|4\.294967295)e\+09|` +
	`9\.9692\d*e\+36|3\.40\d*e\+38|1e\+[2-5]\d)$`)

func looksLikeFill(v float64) bool {
	return v == -9 || math.Abs(v) > 9 && filler.MatchString(strconv.FormatFloat(math.Abs(v), 'e', -1, 64))
}

// findFill returns a fill value and its rows, which are 0 if there is none.
func findFill(labels []float64, low, high float64) (fill float64, rows int) {
	// A million labels need not be sorted: a sample gives the body, and one pass the rest.
	const sampled = 20_000
	var sample []float64
	for row := 0; row < len(labels); row += len(labels)/sampled + 1 {
		sample = append(sample, labels[row])
	}
	sample = stats.Sorted(sample)
	for _, v := range append([]float64{low, high}, spikes(sample)...) {
		if s := separate(labels, sample, v); s.isFill() {
			return v, s.rows
		}
	}
	return 0, 0
}

// spikes returns the negative values like -999 that are far commoner than their neighbours in a sorted list.
func spikes(sorted []float64) (found []float64) {
	const neighbours = 20
	for lo, hi := 0, 0; lo < len(sorted) && sorted[lo] <= -99; lo = hi {
		for hi < len(sorted) && sorted[hi] == sorted[lo] {
			hi++
		}
		around := slices.Concat(sorted[max(0, lo-neighbours):lo], sorted[hi:min(len(sorted), hi+neighbours)])
		if hi-lo >= 5 && looksLikeFill(sorted[lo]) && 4*len(slices.Compact(slices.Clone(around))) >= 3*len(around) {
			found = append(found, sorted[lo])
		}
	}
	return found
}

// A separation is how one value stands to the other labels, leaving aside any like it.
type separation struct {
	value     float64
	rows      int
	low, high float64 // of the others
	median    float64
	distinct  int // among a sample of them
	nearZero  int // how many are at most 1 in size
}

func separate(labels, sample []float64, value float64) separation {
	s := separation{value: value, low: math.Inf(1), high: math.Inf(-1)}
	// Codes come in families, such as -999 and -998, or -999 and 999.
	code := looksLikeFill(value)
	akin := func(y float64) bool {
		return y == value || code && (y == -value || math.Abs(y-value) <= 3 && math.Abs(value) > 900 && y == math.Trunc(y) && looksLikeFill(y))
	}
	for _, y := range labels {
		switch {
		case y == value:
			s.rows++
		case !math.IsNaN(y) && !akin(y):
			if s.low, s.high = min(s.low, y), max(s.high, y); math.Abs(y) <= 1 {
				s.nearZero++
			}
		}
	}
	others := slices.DeleteFunc(slices.Clone(sample), akin)
	s.median, s.distinct = stats.At(others, 0.5), len(slices.Compact(others))
	return s
}

func (s separation) isFill() bool {
	const recurs, varied = 3, 20
	spread, gap, nearSide := s.high-s.low, s.value-s.high, s.high-s.median
	if s.value < s.high {
		gap, nearSide = s.low-s.value, s.median-s.low
	}
	code, onlyNegative := looksLikeFill(s.value), s.value < 0 && s.low >= 0
	switch {
	case s.distinct < 2:
		return false
	case gap < 0: // a spike within the range
		return code
	case code && s.distinct < varied: // as a price of 99 may be one of a few
		return onlyNegative || gap > 3*spread
	case code:
		return onlyNegative || gap > spread || s.rows >= recurs && gap > nearSide/2
	case s.rows < recurs || s.distinct < varied || s.value == 0:
		return false
	case s.value == -1 && onlyNegative:
		return s.rows > recurs*s.nearZero
	}
	return gap > 10*spread
}
