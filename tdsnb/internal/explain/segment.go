package explain

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A condition picks rows by one column.
type condition struct {
	text  string
	cells []float64
	holds func(cell float64) bool
}

// WorstSegment returns a rule of one or two conditions that best parts the risky rows
// from the rest, and the rows that it picks. A row's risk is its expected loss, and
// much more if it is at fault or outside the training range. The rule is empty if no part stands out.
func (c *Case) WorstSegment(atFault []int, suspects []int) (rule string, rows []int, err error) {
	const faultRisk, worthwhile, standsOut = 10, 1.15, 1.2
	fixed, err := c.Ref.Fixed()
	if err != nil {
		return "", nil, err
	}
	risks := fixed.Smooth(stats.Squares(c.Ref.Errors), c.Rows.X)
	for i, loss := range risks {
		risks[i] = min(faultRisk/2, max(0, loss)/max(math.Pow(c.Ref.Baseline(), 2), math.SmallestNonzeroFloat64))
	}
	for _, column := range suspects {
		for row, cell := range c.Batch[column] {
			if c.Encoder.Columns[column].Outside(cell) {
				risks[row] = faultRisk / 2
			}
		}
	}
	for _, row := range atFault {
		risks[row] = faultRisk
	}
	usual := stat.Mean(risks, nil)
	rows = dense.Range(len(risks))
	var parts []string
	var bestScore float64
	for _, others := range []int{0, 8} { // the first condition is on a cause
		conditions := c.conditions(suspects, others)
		best, bar := -1, worthwhile*bestScore
		for k, candidate := range conditions {
			var excess, count float64
			for _, row := range rows {
				if candidate.holds(candidate.cells[row]) {
					excess, count = excess+risks[row]-usual, count+1
				}
			}
			if score := excess / math.Sqrt(count); score > bar { // NaN for no rows
				best, bar = k, 1.001*score // so that a tie goes to the first, a suspect's plainest
			}
		}
		if best < 0 {
			break
		}
		chosen := conditions[best]
		rows = slices.DeleteFunc(rows, func(row int) bool { return !chosen.holds(chosen.cells[row]) })
		parts, bestScore = append(parts, chosen.text), bar
	}
	// A row or two are no segment, unless they are the whole trouble.
	if few := len(rows) < 5 && len(atFault) > 2*len(rows); few || len(parts) == 0 || stat.Mean(dense.Pick(risks, rows), nil) < standsOut*usual {
		return "", nil, nil
	}
	return strings.Join(parts, " and "), rows, nil
}

// conditions lists simple tests on the suspects, and then on so many of the other columns that matter most.
func (c *Case) conditions(suspects []int, others int) []condition {
	order := stats.Descending(c.Ref.Geometry.Effects)
	order = slices.DeleteFunc(order, func(column int) bool { return slices.Contains(suspects, column) })
	var all []condition
	for _, column := range slices.Concat(suspects, order[:min(others, len(order))]) {
		record, name, cells := &c.Encoder.Columns[column], c.name(column), c.Batch[column]
		add := func(text string, holds func(float64) bool) {
			all = append(all, condition{name + " " + text, cells, holds})
		}
		add("is blank", math.IsNaN)
		switch sorted := stats.Sorted(cells); {
		case len(sorted) == 0:
		case record.Field.Kind == table.Text:
			add("is new", func(cell float64) bool { return cell == encode.Unseen })
			for level, text := range record.Levels[:min(len(record.Levels), 24)] {
				add("= "+words.Plain(text), func(cell float64) bool { return cell == float64(level) })
			}
		case record.Field.Kind == table.Number:
			cuts := []float64{record.High, record.Low}
			for _, p := range []float64{0.01, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99} {
				cuts = append(cuts, stats.At(sorted, p))
			}
			digits := 3
			if record.HoldsYears() {
				digits = 4
			}
			for digits < 12 && words.Digits(sorted[0], digits-1) == words.Digits(sorted[len(sorted)-1], digits-1) {
				digits++
			}
			for _, cut := range cuts {
				cut, _ := strconv.ParseFloat(fmt.Sprintf("%.*g", digits, cut), 64) // the rule is exactly as written
				text := words.Digits(cut, digits)
				if record.HoldsYears() {
					text = strings.ReplaceAll(text, ",", "")
				}
				add("> "+text, func(cell float64) bool { return cell > cut })
				add("< "+text, func(cell float64) bool { return cell < cut })
			}
		}
	}
	return all
}
