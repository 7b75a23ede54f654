package encode

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A column that is left out cannot show its shift. So looking like a key is not enough:
// it must also say nothing of the label that the other columns do not.

// A look is the way in which a column resembles a key.
type look int

const (
	measurement look = iota
	rowNames         // as pandas and R write them
	namedKey         // whole numbers, mostly distinct, under a key's name
	counter          // whole numbers that never repeat, though their range is narrow
	uniqueTexts
)

var (
	// identifierName matches the names that people and programs give to keys. NO is a gas.
	identifierName = regexp.MustCompile(`(?i:(^|[^\pL])(id|key|uuid|timestamp)$|^(index|idx|rowid|row|rownames?|row.?(no|num|number)|unnamed.*|no\.|#)$)|^[Nn]o$|\p{Ll}(Id|ID)$`)
	// indexName matches what row names are called by package table, by pandas and by readr.
	indexName = regexp.MustCompile(`^(column 1|Unnamed: 0(\.\d+)?|__index_level_\d+__|\.\.\.1)$`)
)

func lookOf(column *table.Column) look {
	switch column.Kind() {
	case table.Number:
		return lookOfNumbers(column.Name(), column.Floats())
	case table.Text:
		if _, counts := countLevels(column); textsIdentify(counts) {
			return uniqueTexts
		}
	}
	return measurement
}

func lookOfNumbers(name string, values []float64) look {
	if slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) && !math.IsNaN(v) }) {
		return measurement
	}
	sorted := stats.Sorted(values)
	n := float64(len(sorted))
	sorted = slices.Compact(sorted)
	// Whole numbers drawn from so narrow a range would repeat about n²/2R times.
	const repeatsExpected = 10
	switch distinct := float64(len(sorted)); {
	case distinct < 2:
	case indexName.MatchString(name):
		return rowNames
	case identifierName.MatchString(name) && distinct > n/2:
		return namedKey
	case distinct == n && n*n/(2*(sorted[len(sorted)-1]-sorted[0])) >= repeatsExpected:
		return counter
	}
	return measurement
}

// countLevels returns a category's levels, and the rows of each.
func countLevels(column *table.Column) (levels []string, counts []int) {
	codes, levels := column.Codes()
	counts = make([]int, len(levels))
	for _, code := range codes {
		if code >= 0 {
			counts[code]++
		}
	}
	return levels, counts
}

// textsIdentify reports whether most rows have a text of their own, as keys and
// free text do. Counts holds the rows of each level.
func textsIdentify(counts []int) bool {
	var rows, alone, levels int
	for _, count := range counts {
		rows, levels = rows+count, levels+min(count, 1)
		if count == 1 {
			alone++
		}
	}
	return levels > mostIndicators && 2*alone > rows
}

// leaveOut decides on a column that looks like a key. It returns why it is left out, or ""
// if it is to be used. Neither is safe if the error is not nil.
func (p *Plan) leaveOut(column *table.Column, looks look, rest *leftover) (why string, err error) {
	name, values := column.Name(), column.Floats()
	var share float64
	if looks == uniqueTexts {
		share, why = rest.explainedByTexts(column), "left out: looks like an ID or free text"
	} else {
		share, why = rest.explainedBy(dense.Pick(values, rest.rows)), "left out: looks like a row number or an ID"
	}
	inOrder := monotone(values)
	switch {
	case looks == rowNames:
	case looks == uniqueTexts && share >= telling && !indexName.MatchString(name):
		return "", fmt.Errorf("column %q has texts that mostly occur once, such as %q, so it cannot be learned from; but the numbers in them, or their order, "+
			"predict the label, so a shift in it would go unseen. Write it as plain numbers or as dates such as 2024-01-31 18:30, or %s",
			name, example(column), ignoreAdvice)
	case looks == uniqueTexts:
	case inOrder && (looks == namedKey && share >= telling || looks == counter && share > 0 && monotone(rest.allLabels)):
		// New rows may be numbered from 1 again, and would then look like the first training rows.
		return "", fmt.Errorf("column %q numbers the rows, and yet predicts the label: the rows are sorted by the label, or by time, or it is a measurement. "+
			"Learn from it with WithKept (--keep), name it as the time with WithTime (--time), or %s", name, ignoreAdvice)
	case share >= telling, looks == counter && (share > 0 || !inOrder && shareExplained(values, rest.allLabels) > 0):
		return "", nil
	}
	if share > 0 {
		p.caveats[name] = fmt.Sprintf("%s was left out, though it explains %.0f%% of what the other columns leave of the label. A shift in it cannot be seen.",
			name, max(1, 100*share))
	}
	return why, nil
}

const ignoreAdvice = "leave it out with WithIgnored (--ignore)"

func monotone(values []float64) bool {
	filled := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	return slices.IsSorted(filled) || slices.IsSortedFunc(filled, func(a, b float64) int { return cmp.Compare(b, a) })
}

func example(column *table.Column) string {
	_, levels := column.Codes()
	const most = 40
	if letters := []rune(levels[0]); len(letters) > most {
		return string(letters[:most]) + "…"
	}
	return levels[0]
}

var figures = regexp.MustCompile(`\d+`)

// explainedByTexts is the most of explainedBy over what a text may hide: its place in the
// alphabet, and each of its first numbers, which may be a quantity or a part of a date.
func (l *leftover) explainedByTexts(column *table.Column) (share float64) {
	const mostNumbers = 7 // from the year to the millisecond
	var keys [1 + mostNumbers][]float64
	for k := range keys {
		keys[k] = slices.Repeat([]float64{math.NaN()}, len(l.rows))
	}
	texts := make([]string, len(l.rows))
	for i, row := range l.rows {
		texts[i] = table.Fold(column.Text(row))
		for k, number := range figures.FindAllString(texts[i], mostNumbers) {
			keys[1+k][i], _ = strconv.ParseFloat(number, 64) // an infinity keeps the order
		}
	}
	sorted := slices.Sorted(slices.Values(texts))
	for i, text := range texts {
		if !column.Blank(l.rows[i]) {
			place, _ := slices.BinarySearchFunc(sorted, text, strings.Compare)
			keys[0][i] = float64(place)
		}
	}
	for _, key := range keys {
		share = max(share, l.explainedBy(key))
	}
	return share
}
