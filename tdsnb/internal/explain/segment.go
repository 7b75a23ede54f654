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
	"github.com/tds-learning/tds/tdsnb/internal/risk"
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

// A Segment is the part of a batch whose expected error is highest.
type Segment struct {
	Rule  string  `json:"rule"`
	Share float64 `json:"share"`
	// Times is its expected error over that of the other rows.
	Times      float64 `json:"times"`
	Unfamiliar bool    `json:"unfamiliar"`
	Strays     bool    `json:"strays,omitempty"`
}

// String reads like "distance > 2,100 and origin = EWR: 14% of rows, …".
func (s Segment) String() string {
	text := fmt.Sprintf("%s: %s of rows", s.Rule, words.Percent(s.Share))
	switch {
	case s.Times == 0: // as in the JSON of an earlier release
		return text
	case s.Strays:
		return fmt.Sprintf("%s. The predictions stray most there: expect %s times the others' error.", text, words.Digits(s.Times, 2))
	case s.Unfamiliar:
		return fmt.Sprintf("%s. They are unfamiliar, so their error may be %s times the others'.", text, words.Digits(s.Times, 2))
	}
	return fmt.Sprintf("%s. The model is known to be weak on such rows: expect %s times the others' error.", text, words.Digits(s.Times, 2))
}

// worstSegment returns a rule of one or two conditions that best parts the rows of high
// expected loss from the rest. It is nil if no part stands out.
func (c *Case) worstSegment(causes []Cause) *Segment {
	// A second condition must raise the score by 15%, and the part's error be a quarter above the others'.
	const worthwhile, standsOut = 1.15, 1.25
	suspects := slices.DeleteFunc(dense.Map(causes, func(cause Cause) int { return c.columnNamed(cause.Column) }), func(column int) bool { return column < 0 })
	// In the metric's own units, or the few worst rows would make the whole segment.
	risks := dense.Map(c.Measured, func(r risk.Row) float64 { return math.Pow(r.Expected()/c.Mean, 0.5/c.Metric.Power()) })
	usual := stat.Mean(risks, nil)
	rows := dense.Range(len(risks))
	var parts []string
	var bestScore float64
	conditions := c.conditions(suspects)
	for range 2 {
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
	var inside, outside, known, stray float64
	for row := range c.Measured {
		outside += c.Measured[row].Expected()
	}
	for _, row := range rows {
		r := &c.Measured[row]
		inside, known, stray = inside+r.Expected(), known+r.Usual, stray+r.Stray
	}
	times := c.Metric.Error(inside / float64(len(rows)) / ((outside - inside) / float64(len(risks)-len(rows))))
	if len(parts) == 0 || !(times >= standsOut) || !stats.Finite(times) {
		return nil
	}
	unknown := inside - known - stray
	return &Segment{strings.Join(parts, " and "), c.Share(rows), times, unknown > max(known, stray), stray > max(known, unknown)}
}

// conditions lists simple tests on the suspects, and then on the other columns that matter most.
func (c *Case) conditions(suspects []int) []condition {
	const others = 12
	order := stats.Descending(c.Geometry.Effects)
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
