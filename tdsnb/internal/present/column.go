package present

import (
	"fmt"
	"math"
	"slices"
	"sort"
	"strings"
	"time"
	"unicode/utf8"

	"gonum.org/v1/gonum/floats"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/calendar"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Compare draws how an input is spread on both sides.
func (e *Explanation) Compare(column string) (*chart.Figure, error) {
	if input := e.inputNamed(column); input >= 0 {
		return e.columnFigure(input), nil
	}
	if _, err := e.Sample.Table.Column(column); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("%q is not an input of the model, which has no training values of it to compare: print the model to see its inputs", column)
}

// inputNamed returns an input's place among the encoder's columns, or -1.
func (e *Explanation) inputNamed(name string) int {
	return slices.IndexFunc(e.Sample.Encoder.Columns, func(c encode.Column) bool {
		return c.Field.Name == name || !c.Field.Exact && table.Fold(c.Field.Name) == table.Fold(name)
	})
}

// A binning sorts the filled cells of a column into named bins.
type binning struct {
	axis  string
	names []string
	of    func(cell float64) int
}

// A histogram holds the percentage of each side's rows in each bin. The last is for blanks.
type histogram struct {
	binning
	training, batch []float64
}

func (e *Explanation) histogram(column int, b binning) histogram {
	blank := len(b.names)
	b.names = append(b.names, "(blank)")
	members := func(cells []float64) [][]int {
		rows := make([][]int, len(b.names))
		for row, cell := range cells {
			bin := blank
			if !math.IsNaN(cell) {
				bin = b.of(cell)
			}
			rows[bin] = append(rows[bin], row)
		}
		return rows
	}
	h, training := histogram{binning: b}, e.Sample.Cells[column]
	for _, rows := range members(training) {
		h.training = append(h.training, 100*float64(len(rows))/float64(len(training)))
	}
	for _, rows := range members(e.Sample.Batch[column]) {
		h.batch = append(h.batch, 100*e.Sample.Share(rows))
	}
	return h
}

func (e *Explanation) histogramOf(column int) histogram {
	record := &e.Sample.Encoder.Columns[column]
	late := func(c explain.Cause) bool { return c.Column == record.Field.Name && c.Kind == string(ceiling.Period) }
	switch kind := record.Field.Kind; {
	case kind == table.Text:
		return e.histogram(column, e.categoryBins(column))
	case kind == table.Number:
		return e.histogram(column, numberBins(record, e.Sample.Cells[column], e.Sample.Batch[column]))
	case slices.ContainsFunc(e.Causes, late):
		return e.histogram(column, latenessBins(e.Sample.Clock))
	}
	cycles := e.Sample.Encoder.Cycles(column)
	var most histogram
	for i, cycle := range cycles {
		h := e.histogram(column, cycleBins(record.Field.Name, cycle))
		if i == 0 || floats.Distance(h.training, h.batch, 1) > floats.Distance(most.training, most.batch, 1) {
			most = h
		}
	}
	return most
}

func (e *Explanation) columnFigure(column int) *chart.Figure {
	h, field := e.histogramOf(column), e.Sample.Encoder.Columns[column].Field
	used := dense.Where(len(h.names), func(i int) bool { return h.training[i]+h.batch[i] > 0 })
	names, training, batch := dense.Pick(h.names, used), dense.Pick(h.training, used), dense.Pick(h.batch, used)
	labels, widest := make([]string, len(used)), 0
	for i, name := range names {
		widest = max(widest, utf8.RuneCountInString(name))
		if training[i] == 0 { // such a bar matters even when it is too short to see
			labels[i] = words.Percent(batch[i] / 100)
		}
	}
	figure := chart.New(e.findingOn(field.Name))
	bars := figure.Axes(h.axis, "% of rows").Bars
	const charactersAcross = 88
	if field.Kind == table.Text || widest*len(names) > charactersAcross {
		bars = figure.Axes("% of rows", h.axis).HorizontalBars
	}
	bars("training rows", names, training, chart.Neutral)
	return bars("new rows", names, batch, chart.Batch, chart.Labels(labels...))
}

func (e *Explanation) findingOn(column string) string {
	for _, cause := range slices.Concat(e.Causes, e.Harmless) {
		if cause.Column == column {
			return strings.TrimSuffix(cause.Text, ".")
		}
	}
	return column + " looks as it did in training"
}

// numberBins gives each of a few values a bin. Otherwise it cuts the training range
// at round numbers, and adds a bin on either side for all that lies beyond.
func numberBins(record *encode.Column, training, batch []float64) binning {
	const mostValues = 12
	b := binning{axis: record.Field.Name}
	if values := slices.Compact(stats.Sorted(slices.Concat(training, batch))); len(values) <= mostValues {
		b.names, b.of = distinctNames(values), func(cell float64) int { return sort.SearchFloat64s(values, cell) }
		return b
	}
	edges := slices.Concat([]float64{record.Low}, roundCuts(stats.Sorted(training), record.Low, record.High), []float64{record.High})
	names := distinctNames(edges)
	if record.Low >= 1000 && record.High < 10_000 { // so that years read as years
		names = dense.Map(names, func(name string) string { return strings.ReplaceAll(name, ",", "") })
	}
	b.names = []string{"under " + names[0]}
	for i := range len(edges) - 1 {
		b.names = append(b.names, names[i]+" to "+names[i+1])
	}
	b.names = append(b.names, "over "+names[len(names)-1])
	b.of = func(cell float64) int {
		if cell == record.High {
			return len(edges) - 1
		}
		return sort.Search(len(edges), func(i int) bool { return edges[i] > cell })
	}
	return b
}

// roundCuts returns a few evenly spaced round numbers, strictly between low and
// high, that divide the bulk of some sorted values.
func roundCuts(sorted []float64, low, high float64) []float64 {
	const mostBins = 7
	if len(sorted) == 0 {
		return nil
	}
	from, to := stats.At(sorted, 0.01), stats.At(sorted, 0.99)
	if from == to {
		from, to = low, high
	}
	least := to/mostBins - from/mostBins
	step := math.Pow(10, math.Floor(math.Log10(least)))
	for _, factor := range []float64{1, 2, 2.5, 5, 10} {
		if step*factor >= least {
			step *= factor
			break
		}
	}
	var cuts []float64
	for i := range mostBins + 1 {
		if cut := (math.Ceil(from/step) + float64(i)) * step; low < cut && cut <= to && cut < high {
			cuts = append(cuts, cut)
		}
	}
	return slices.Compact(cuts)
}

// distinctNames writes sorted numbers with as many digits as tell them apart.
func distinctNames(values []float64) []string {
	names, distinct := make([]string, len(values)), len(slices.Compact(slices.Clone(values)))
	for digits := 4; digits <= 17; digits++ {
		for i, value := range values {
			names[i] = words.Digits(value, digits)
		}
		if len(slices.Compact(slices.Clone(names))) == distinct {
			break
		}
	}
	return names
}

// categoryBins names the levels with the most rows on the two sides together.
func (e *Explanation) categoryBins(column int) binning {
	const mostLevels, mostUnseen = 5, 3
	record := &e.Sample.Encoder.Columns[column]
	rarity := make([]float64, len(record.Levels))
	for _, cells := range [][]float64{e.Sample.Cells[column], e.Sample.Batch[column]} {
		for _, cell := range cells {
			if cell >= 0 {
				rarity[int(cell)] -= 1 / float64(len(cells))
			}
		}
	}
	shown := stats.Order(rarity)
	if len(shown) > mostLevels+1 {
		shown = shown[:mostLevels]
	}
	var unseen []string
	written, _ := e.Sample.Table.Column(record.Field.Name) // the sample was read by these fields
	for row, cell := range e.Sample.Batch[column] {
		if name := words.Plain(written.Text(row)); cell == encode.Unseen && len(unseen) <= mostUnseen && !slices.Contains(unseen, name) {
			unseen = append(unseen, name)
		}
	}
	novel := "(too rare to learn)"
	if len(unseen) > mostUnseen {
		unseen[mostUnseen] = "…"
	}
	if len(unseen) > 0 {
		novel = "new: " + strings.Join(unseen, ", ")
	}
	return binning{
		axis:  record.Field.Name,
		names: append(dense.Pick(record.Levels, shown), "("+words.Count(len(rarity)-len(shown), "other")+")", novel),
		of: func(cell float64) int {
			if cell == encode.Unseen {
				return len(shown) + 1
			} else if bin := slices.Index(shown, int(cell)); bin >= 0 {
				return bin
			}
			return len(shown)
		},
	}
}

func latenessBins(clock *risk.Clock) binning {
	return binning{clock.Field.Name, []string{"before the training period", "in the training period", "after the training period"}, func(cell float64) int {
		switch {
		case cell < clock.First:
			return 0
		case cell > clock.Last:
			return 2
		}
		return 1
	}}
}

func cycleBins(column string, cycle encode.Cycle) binning {
	clock := func(cell float64) time.Time { return time.Unix(int64(math.Floor(cell)), 0).UTC() }
	switch cycle {
	case encode.Hour:
		return binning{"hour of " + column, strings.Fields("0–3 3–6 6–9 9–12 12–15 15–18 18–21 21–24"),
			func(cell float64) int { return clock(cell).Hour() / 3 }}
	case encode.Weekday:
		return binning{"weekday of " + column, strings.Fields("Mon Tue Wed Thu Fri Sat Sun"),
			func(cell float64) int { return calendar.DaysSinceMonday(clock(cell)) }}
	}
	return binning{"month of " + column, strings.Fields("Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"),
		func(cell float64) int { return int(clock(cell).Month()) - 1 }}
}
