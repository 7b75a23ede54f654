package explain

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// describe gives the plainest account of what happened to a column.
func (c *Case) describe(column int, marginals []marginal, pairs []brokenPair, harmful bool) Finding {
	m, record, name := marginals[column], &c.Encoder.Columns[column], c.name(column)
	found := func(kind Kind, format string, args ...any) Finding {
		return Finding{Column: column, Kind: kind, Text: name + " " + fmt.Sprintf(format, args...) + ".", Partner: -1}
	}
	if m.blanksMoved() && math.Abs(m.blankAfter-m.blankBefore) >= max(m.outside, m.distance-2*m.noise) {
		return found(Blanks, "is blank in %s of rows, against %s in training", words.Percent(m.blankAfter), words.Percent(m.blankBefore))
	}
	if factor, ok := c.unitFactor(column, marginals); ok {
		f := found(Unit, "is about %s times what it was, across its range: probably a change of unit", words.Number(factor))
		if f.Factor = factor; !harmful && c.Ref.Geometry.Effects[column] > c.Ref.Baseline()*c.Ref.Baseline()/4 {
			f.Text += " If it is one, the model relies on this column and the ceiling does not hold."
		}
		return f
	}
	pair := slices.IndexFunc(pairs, func(p brokenPair) bool { return slices.Contains(p.Columns[:], column) })
	outside := m.outsideMoved() && m.outside > (m.distance-2*m.noise)/10 || harmful && !m.moved() && pair < 0 && c.holdsFarCell(column)
	switch {
	case outside && record.Field.Kind == table.Time:
		return found(BeyondRange, "is after %s in %s of rows, as late as %s, and the training rows have a trend",
			encode.Day(record.Deadline), words.Percent(m.outside), encode.Day(m.after[len(m.after)-1]))
	case outside && record.Field.Kind == table.Text:
		return found(NewCategory, "has values that training never had, in %s of rows: %s", words.Percent(m.outside), c.unseen(column))
	case outside:
		extreme := m.after[len(m.after)-1]
		if record.Low-m.after[0] > extreme-record.High {
			extreme = m.after[0]
		}
		return found(BeyondRange, "is beyond its training range (%s) in %s of rows, as far as %s",
			span(record), words.Percent(m.outside), beside(extreme, record))
	case !m.moved() && pair >= 0:
		partner := pairs[pair].Columns[0] + pairs[pair].Columns[1] - column
		f := found(Relation, "looks as before on its own, but no longer goes with %s as it did%s", c.name(partner), c.correlations(column, partner))
		f.Partner = partner
		return f
	case !m.moved():
		return found(Relation, "looks as before on its own, but not beside the other columns")
	}
	if weakness := c.weakness(column); harmful && weakness > 1.1 {
		return found(WeakRegion, "moved to where the model is weak (%s): its error on such training rows is %s times the usual",
			c.movement(column, m), words.Digits(weakness, 2))
	}
	if harmful {
		return found(Moved, "moved to where training rows are few (%s)", c.movement(column, m))
	}
	return found(Moved, "moved (%s)", c.movement(column, m))
}

// holdsFarCell reports whether a column is outside its range in a row that is far.
func (c *Case) holdsFarCell(column int) bool {
	cells := c.Batch[column]
	outside := dense.Where(len(cells), func(row int) bool { return c.Encoder.Columns[column].Outside(cells[row]) })
	return len(outside) > 0 && slices.Contains(c.Ref.Far(c.Rows.Take(outside)), true)
}

// written writes two of a column's values so that they can be told apart. Whole
// numbers keep all their digits, and years have no separator.
func written(record *encode.Column, a, b float64) (string, string) {
	write := func(v float64, short string) string {
		switch abs := math.Abs(v); {
		case record.HoldsYears() && abs < 1e4:
			return fmt.Sprintf("%.7g", v)
		case abs >= 1000 && abs < 1e6 && math.Abs(a-b) >= 2:
			return words.Digits(math.Round(v), 7)
		}
		return short
	}
	first, second := words.Apart(a, b)
	return write(a, first), write(b, second)
}

func between(record *encode.Column, low, high float64) string {
	from, to := written(record, low, high)
	if low == high {
		return from
	}
	return from + " to " + to
}

func span(record *encode.Column) string {
	if record.Low == record.High {
		return "always " + words.Digits(record.Low, 7)
	}
	return between(record, record.Low, record.High)
}

// beside writes a value with enough digits to tell it from the nearer end of the range.
func beside(value float64, record *encode.Column) string {
	text, _ := written(record, value, stats.Clamp(value, record.Low, record.High))
	return text
}

// unitFactor finds a likely change of unit. Rows that are simply larger can look like
// one, but then the other columns move too.
func (c *Case) unitFactor(column int, marginals []marginal) (float64, bool) {
	const movedFar = 0.3
	factor, ok := c.scaling(column, marginals[column])
	if !ok {
		return 0, false
	}
	for other, m := range marginals {
		if other != column && m.moved() && m.distance > movedFar {
			if _, scaled := c.scaling(other, m); !scaled {
				return 0, false
			}
		}
	}
	x := dense.Head(c.Rows.X, sketchRows)
	expected := size(dense.Pick(c.Training[column], c.donors(x, func(other int) bool { return other != column })))
	return factor, math.Abs(math.Log(expected/size(marginals[column].before))) < math.Abs(math.Log(factor))/3
}

// size returns the mean size of the middle of some cells, so that a few outliers do not
// pass for a unit; or that of all, if the middle is 0.
func size(cells []float64) float64 {
	sorted := stats.Sorted(cells)
	return cmp.Or(floats.Norm(stats.Clip(sorted, 0.2), 1), floats.Norm(sorted, 1)) / float64(len(sorted))
}

// scaling finds a factor that turns a column's training values into the batch's.
func (c *Case) scaling(column int, m marginal) (float64, bool) {
	const fewest, least = 10, 1.3
	if c.Encoder.Columns[column].Field.Kind != table.Number || min(len(m.before), len(m.after)) < fewest || !m.moved() {
		return 0, false
	}
	factor := size(m.after) / size(m.before)
	if !stats.Finite(math.Log(factor)) || math.Abs(math.Log(factor)) < math.Log(least) {
		return 0, false
	}
	// Quantiles are compared with a margin, since rounding and ties move them a little.
	slack, margin := 0.04+1.5*m.noise, 0.05*size(m.before)
	for p := 0.05; p < 0.96; p += 0.1 {
		value := stats.At(m.after, p) / factor
		if value < stats.At(m.before, max(0, p-slack))-margin || value > stats.At(m.before, min(1, p+slack))+margin {
			return 0, false
		}
	}
	// A choice among ordinary rows stays within the range, where a factor would leave it.
	leaving := dense.Where(len(m.before), func(i int) bool { return c.Encoder.Columns[column].Outside(factor * m.before[i]) })
	return factor, m.outside >= float64(len(leaving)-4)/float64(len(m.before))/3-1/float64(len(m.after))
}

// unseen lists a column's commonest values that training lacks.
func (c *Case) unseen(column int) string {
	const most = 3
	texts, _ := c.Table.Column(c.name(column))
	counts := map[string]int{}
	for row, cell := range c.Batch[column] {
		if cell == encode.Unseen {
			counts[words.Quote(texts.Text(row))]++
		}
	}
	names := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if len(names) > most {
		names = append(names[:most], words.Count(len(counts)-most, "other"))
	}
	return words.List(names)
}

// movement says how a column's usual values changed.
func (c *Case) movement(column int, m marginal) string {
	record := &c.Encoder.Columns[column]
	switch {
	case len(m.before) == 0 || len(m.after) == 0:
		return "blank on one side"
	case record.Field.Kind == table.Time:
		cycle, _ := c.movedCycle(column)
		return "in its " + cycle.String()
	case record.Field.Kind == table.Text:
		before, after := levelShares(m.before, record), levelShares(m.after, record)
		level := floats.MaxIdx(floats.SubTo(make([]float64, len(before)), after, before))
		return fmt.Sprintf("%s is %s of rows; was %s", words.Quote(record.Levels[level]), words.Percent(after[level]), words.Percent(before[level]))
	}
	middle := func(sorted []float64) string { return between(record, stats.At(sorted, 0.1), stats.At(sorted, 0.9)) }
	if middle(m.after) != middle(m.before) {
		return fmt.Sprintf("now mostly %s; was %s", middle(m.after), middle(m.before))
	}
	after, before := words.Apart(stat.Mean(m.after, nil), stat.Mean(m.before, nil))
	return fmt.Sprintf("its mean is %s; was %s", after, before)
}

// weakness returns the held-out error on rows like the batch's in one column, over the baseline.
func (c *Case) weakness(column int) float64 {
	donors := c.donors(dense.Head(c.Rows.X, 4*sketchRows), func(other int) bool { return other == column })
	return stats.RMS(dense.Pick(c.Ref.Errors, donors)) / c.Ref.Baseline()
}
