package explain

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/veto"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// describe gives the plainest account of what happened to an input. A share of 0 means that it did no harm.
func (c *Case) describe(column int, share float64) Cause {
	m, record, name := c.marginals[column], &c.Encoder.Columns[column], c.name(column)
	found := func(kind, format string, args ...any) Cause {
		return Cause{Column: name, Kind: kind, Text: name + " " + fmt.Sprintf(format, args...) + ".", Share: share}
	}
	ofColumn := func(v veto.Veto) bool { return v.Column == column }
	if i := slices.IndexFunc(c.units, ofColumn); i >= 0 {
		cause := found(unit, "is about %s, across its range: probably a change of unit", conversion(c.units[i].Conversion))
		cause.Factor, cause.Offset = c.units[i].Factor, c.units[i].Offset
		return cause
	}
	charged := func(kind ceiling.Kind) bool {
		return share > 0 && slices.ContainsFunc(c.tested.Verdict.Terms, func(t ceiling.Term) bool { return t.Kind == kind && t.Column == name })
	}
	pair := slices.IndexFunc(c.pairs, func(p brokenPair) bool { return slices.Contains(p.columns[:], column) })
	shuffled := slices.ContainsFunc(c.tested.Verdict.Vetoes, ofColumn)
	outside := m.outsideMoved() && m.outside > (m.distance-2*m.noise)/10 || !m.moved() && pair < 0 && !shuffled && m.outside > 0
	switch {
	case (charged(ceiling.Trend) || charged(ceiling.Period)) && c.Clock != nil:
		return c.describeOutside(name, share)
	case m.blanksMoved() && math.Abs(m.blankAfter-m.blankBefore) >= max(m.outside, m.distance-2*m.noise) || !m.moved() && charged(ceiling.Blanks):
		return found(string(ceiling.Blanks), "is blank in %s of rows, against %s in training", words.Percent(m.blankAfter), words.Percent(m.blankBefore))
	case outside && record.Field.Kind == table.Text:
		return found(string(ceiling.NewCategory), "has values that training never had, in %s of rows: %s", words.Percent(m.outside),
			c.listed(name, func(row int) bool { return c.Batch[column][row] == encode.Unseen }))
	case outside:
		extreme := m.after[len(m.after)-1]
		if record.Low-m.after[0] > extreme-record.High {
			extreme = m.after[0]
		}
		value, span := beyond(record, extreme)
		text := fmt.Sprintf("is beyond its training range (%s) in %s of rows, as far as %s", span, words.Percent(m.outside), value)
		if m.distance-m.outside > m.chance() { // those rows are only the edge of it
			text += ", and has moved as a whole (" + c.movement(column) + ")"
		}
		return found(string(ceiling.BeyondRange), "%s", text)
	case m.stuck():
		return found(stuck, "is %s in every row, against %s of the training rows, as if its feed had stopped or the rows were filtered by it", c.cellText(column, 0), words.Percent(m.stuckBefore))
	case !m.moved():
		text := "looks as before on its own, but not beside the other columns"
		if pair >= 0 {
			partner := c.pairs[pair].columns[0] + c.pairs[pair].columns[1] - column
			text = fmt.Sprintf("looks as before on its own, but no longer goes with %s as it did%s", c.name(partner), c.correlations(column, partner))
		}
		if shuffled {
			text += ". A column may have been shuffled, as by a bad join or sort"
		}
		return found(relation, "%s", text)
	}
	const notablyWeak = 1.1
	if weakness := c.weakness(column, share); weakness > notablyWeak {
		return found(weakRegion, "moved to where the model is weak (%s): its error on such training rows is %s times the usual", c.movement(column), words.Digits(weakness, 2))
	}
	return found(moved, "moved (%s)", c.movement(column))
}

// conversion completes "the column is about …".
func conversion(c veto.Conversion) string {
	text := words.Number(c.Factor) + " times what it was"
	switch {
	case c.Factor == 1:
		text = "what it was"
	case c.Offset == 0:
		return text
	}
	if c.Offset < 0 {
		return text + ", less " + words.Number(-c.Offset)
	}
	return text + ", plus " + words.Number(c.Offset)
}

// describeOutside gives the account of what is no input: the predictions, the labels, the site or the time.
func (c *Case) describeOutside(name string, share float64) Cause {
	v := c.tested.Verdict
	found := func(kind ceiling.Kind, format string, args ...any) Cause {
		return Cause{Column: name, Kind: string(kind), Text: fmt.Sprintf(format, args...) + ".", Share: share}
	}
	switch covering := c.covering(); {
	case name == c.tested.Model.Target && v.Observed != nil && v.Terms.Loss(ceiling.Labels) >= v.Terms.Loss(ceiling.Earlier):
		text := fmt.Sprintf("%s has labels on %s, and they show an %s of %s", name, words.Count(v.Observed.Rows, "row"), c.Metric.Name(), c.Metric.Write(v.Observed.Error))
		if v.Refuted() {
			text += ", more than the inputs explain: the same inputs may now give other outcomes"
		}
		return found(ceiling.Labels, "%s", text)
	case name == c.tested.Model.Target:
		return found(ceiling.Labels, "%s was further off in earlier windows than their inputs explained", name)
	case name == c.predictionName() && covering != nil && covering.Kind == veto.Constant:
		value := stats.Quantile(c.Rows.Given(), 0.5)
		return found(ceiling.Prediction, "%s is %s in %s of rows, though their inputs differ: the model may have stopped working", name, words.Digits(value, 7),
			words.Percent(c.shareWhere(func(row int) bool { return veto.Same(c.Rows.Tags[row].Given, value) })))
	case name == c.predictionName():
		return found(ceiling.Prediction, "%s strays from what the labelled rows suggest for such inputs: by an %s of %s, against %s on those rows",
			name, c.Metric.Name(), c.Metric.Write(c.Metric.Error(v.Findings.Inputs.Gap)), c.Metric.Write(c.Metric.Error(stats.Mean(c.GapLosses))))
	case c.Sites != nil && name == c.Sites.Field.Name:
		return found(ceiling.Site, "%s", c.describeSites())
	}
	return found(ceiling.Period, "%s", c.describePeriods())
}

func (c *Case) describeSites() string {
	const differs = "the error differs between the training rows' own groups"
	name, isNew := c.Sites.Field.Name, func(row int) bool { return c.Measured[row].Site == risk.New && c.Rows.Tags[row].Site != 0 }
	switch {
	case c.shareWhere(isNew) > 0:
		return fmt.Sprintf("%s has values that training never had, in %s of rows: %s. A new group's error is uncertain", name, words.Percent(c.shareWhere(isNew)), c.listed(name, isNew))
	case c.shareWhere(func(row int) bool { return c.Rows.Tags[row].Site == 0 }) > 0:
		return fmt.Sprintf("%s is not given for every row, so those may be from a new group, whose error is uncertain", name)
	}
	return fmt.Sprintf("%s has only known values, but %s", name, differs)
}

func (c *Case) describePeriods() string {
	why := "the error differs between the training rows' own periods"
	if c.tested.Verdict.Terms.Loss(ceiling.Trend) > 0 {
		why = "the training rows' errors have a trend"
	}
	if c.Clock == nil || c.Clock.Field.Name == "" {
		return "The rows may be from another period, and " + why
	}
	for side, word := range []string{"after", "before"} {
		end := []float64{c.Clock.Last, c.Clock.First}[side]
		beyond := func(row int) bool {
			tag := c.Rows.Tags[row]
			return tag.Timed && (side == 0 && tag.Time > end || side == 1 && tag.Time < end)
		}
		if share := c.shareWhere(beyond); share > 0 {
			if c.tested.Verdict.Terms.Loss(ceiling.Trend) == 0 {
				why = "a new period's error is uncertain"
			}
			return fmt.Sprintf("%s is %s %s, where the training rows %s, in %s of rows, and %s", c.Clock.Field.Name, word, c.timeText(end), []string{"end", "begin"}[side], words.Percent(share), why)
		}
	}
	return fmt.Sprintf("The rows may be from one short or new period of %s, and %s", c.Clock.Field.Name, why)
}

func (c *Case) timeText(time float64) string {
	if c.Clock.Field.Kind == table.Time {
		return encode.Moment(time)
	}
	return strconv.FormatFloat(time, 'f', -1, 64)
}

// listed lists the commonest values of a column among some rows.
func (c *Case) listed(name string, among func(row int) bool) string {
	const most = 3
	texts, _ := c.Table.Column(name)
	counts, written := map[string]int{}, map[string]string{}
	for _, row := range dense.Where(c.Table.Len(), among) {
		text := strings.TrimSpace(texts.Text(row))
		key := table.Fold(text)
		counts[key], written[key] = counts[key]+1, min(cmp.Or(written[key], text), text)
	}
	keys := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	names := dense.Map(keys[:min(most, len(keys))], func(key string) string { return words.Quote(written[key]) })
	if others := len(keys) - most; others > 0 && c.Drawn == c.Total {
		names = append(names, words.Count(others, "other"))
	} else if others > 0 { // a sample cannot count them
		names = append(names, "others")
	}
	return words.List(names)
}

// movement says how a column's usual values changed.
func (c *Case) movement(column int) string {
	m, record := c.marginals[column], &c.Encoder.Columns[column]
	switch {
	case len(m.before) == 0 || len(m.after) == 0:
		return "blank on one side"
	case record.Field.Kind == table.Time:
		cycle, _ := c.movedCycle(column)
		return "in its " + cycle.String()
	case record.Field.Kind == table.Text:
		before, after := levelShares(c.Cells[column], record), levelShares(c.Batch[column][:c.Drawn], record)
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

// weakness returns the held-out error on rows like the batch's in a harmful column, over the usual one.
func (c *Case) weakness(column int, share float64) float64 {
	const enoughRows = 2048
	if share == 0 {
		return 0
	}
	donors := c.Donors(dense.Head(c.Rows.X, enoughRows), func(other int) bool { return other == column }, c.tested.Settings.Seed)
	return c.Metric.Error(stats.Mean(dense.Pick(c.Losses, donors)) / c.Mean)
}
