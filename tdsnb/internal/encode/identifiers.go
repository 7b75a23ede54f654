package encode

import (
	"math"
	"regexp"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// identifierName matches the names that people and programs give to keys.
var identifierName = regexp.MustCompile(`(?i:(^|[^\pL])(id|key|uuid|timestamp)$|^(index|idx|rowid|row|rownames?|row.?(no|num|number)|unnamed.*|__index_level_\d+__|no\.?|#|)$)|\p{Ll}(Id|ID)$`)

// unnamedFirst is what package table calls the column in which R and pandas write row names.
const unnamedFirst = "column 1"

// numbersIdentify reports whether a numeric column names rows and measures nothing.
// To drop a real input would hide its shift, so the evidence must be strong.
func numbersIdentify(name string, values, sorted, labels []float64) bool {
	if slices.ContainsFunc(sorted, func(v float64) bool { return v != math.Trunc(v) }) {
		return false
	}
	n, distinct := float64(len(sorted)), float64(len(slices.Compact(slices.Clone(sorted))))
	if name == unnamedFirst {
		return distinct == n
	}
	if identifierName.MatchString(name) {
		return distinct > n/2
	}
	// Whole numbers drawn from so narrow a range would repeat about n²/2R times.
	const repeatsExpected = 10
	if distinct < n || n*n/(2*(sorted[len(sorted)-1]-sorted[0])) < repeatsExpected {
		return false
	}
	return slices.IsSorted(values) || stats.Drift(dense.Pick(labels, stats.Order(values))) == 0
}

// textsIdentify reports whether most rows have a text of their own, as keys and
// free text do. Counts holds the rows of each level.
func textsIdentify(counts []int) bool {
	var rows, alone int
	for _, count := range counts {
		rows += count
		if count == 1 {
			alone++
		}
	}
	return len(counts) > mostIndicators && 2*alone > rows
}
