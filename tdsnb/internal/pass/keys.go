package pass

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/calendar"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/progress"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Key is one part of a divided batch.
type Key struct {
	Name  string
	Label string // as the user sees it
	Rows  int
	Short bool // under half of the usual rows

	untestable bool // it is the blank key, and has only such rows as empty lines give
}

// ranked readies a division into runs in the order of a date. It holds a count of each distinct time.
func (t *Test) ranked(ctx context.Context, batch table.Source, d Division) (Division, []float64, error) {
	counts := map[float64]int{}
	d.ranks = map[float64]int{}
	err := Division{Unit: Year, Column: d.Column}.Scan(ctx, t.Model, batch, func(chunk *table.Table, _ int, _ []Group) error {
		column, err := d.read(chunk)
		for row := 0; err == nil && row < column.Len(); row++ {
			if !column.Blank(row) {
				counts[column.Floats()[row]]++
			}
		}
		return cmp.Or(err, d.CheckKeys(len(counts)/d.Rows))
	})
	var starts []float64 // the first time of each run
	earlier := 0
	for _, time := range slices.Sorted(maps.Keys(counts)) {
		for d.ranks[time], earlier = earlier, earlier+counts[time]; len(starts)*d.Rows < earlier; {
			starts = append(starts, time)
		}
	}
	return d, starts, err
}

// survey finds a batch's keys, in order of position, and counts their rows.
func (t *Test) survey(ctx context.Context, batch table.Source, d Division, report progress.Reporter) (keys []Key, notes []string, err error) {
	places, blankTestable := map[string]int{}, false
	err = d.Scan(ctx, t.Model, batch, func(chunk *table.Table, after int, groups []Group) error {
		report.Step("reading", after, 0)
		for _, g := range groups {
			if _, seen := places[g.Key]; !seen {
				places[g.Key], keys = len(keys), append(keys, Key{Name: g.Key, Label: g.Spelling})
			}
			key := &keys[places[g.Key]]
			key.Rows, key.Label = key.Rows+len(g.Rows), min(key.Label, g.Spelling)
			if g.Key == "" && !blankTestable {
				rows, err := t.Model.Encode(chunk, after)
				if err != nil {
					return err
				}
				blankTestable = len(t.Model.Testable(rows.Take(g.Rows))) > 0
			}
		}
		if notes = chunk.Notes(); d.CheckKeys(len(keys)) != nil {
			return fmt.Errorf("%s%w", model.At(batch), d.CheckKeys(len(keys)))
		}
		return nil
	})
	if err == nil && len(keys) == 0 {
		err = Empty(batch)
	}
	if place, found := places[""]; found && len(keys) > 1 {
		keys[place].untestable = !blankTestable
	}
	usual := stats.Quantile(dense.Map(keys, func(key Key) float64 { return float64(key.Rows) }), 0.5)
	if d.Unit == Runs && err == nil {
		usual = float64(keys[0].Rows)
	}
	for i, key := range keys {
		keys[i].Short = float64(key.Rows) < usual/2
		if first, err := strconv.Atoi(key.Name); d.Unit == Runs && err == nil {
			keys[i].Label = words.Whole(first+1) + "–" + words.Whole(first+key.Rows)
		} else if key.Name == "" || d.Dated() {
			keys[i].Label = cmp.Or(key.Name, BlankLabel)
		}
	}
	// Negated and compared in reverse, since NaN is less than any number and must come last.
	slices.SortStableFunc(keys, func(a, b Key) int { return cmp.Compare(-d.Position(b.Label), -d.Position(a.Label)) })
	return keys, notes, err
}

// BlankLabel is that of the rows with no value in the dividing column.
const BlankLabel = "(blank)"

// Position places a label on an axis: as a period's first second, a run's first row or
// a value's number. It is otherwise NaN.
func (d Division) Position(label string) float64 {
	if start, ok := calendar.Unit(d.Unit).Parse(label); d.Dated() && ok {
		return float64(start.Unix())
	}
	if d.Unit == Runs {
		label, _, _ = strings.Cut(strings.ReplaceAll(label, ",", ""), "–")
	}
	if number, err := strconv.ParseFloat(label, 64); err == nil && stats.Finite(number) {
		return number
	}
	return math.NaN()
}

// Ordered reports whether windows with these labels have an order of their own.
func (d Division) Ordered(labels []string) bool {
	placed := len(dense.Where(len(labels), func(i int) bool { return !math.IsNaN(d.Position(labels[i])) }))
	return placed > 0 && (placed == len(labels) || placed == len(labels)-1 && slices.Contains(labels, BlankLabel))
}

// Ready returns the division with what [Test.RunBy] learned of the batch.
func (found *Divided) Ready(d Division) Division {
	d.ranks = found.Ranks
	return d
}

// Select returns the rows of one key: as a table if they are few enough to hold, and
// otherwise as a source that picks them out of the batch on every pass.
func (t *Test) Select(ctx context.Context, batch table.Source, d Division, key Key, total int) (table.Source, error) {
	rows := selection{batch, t.Model, d, key, total}
	if key.Rows*len(t.Model.Encoder.Coordinates) > mostHeld {
		return rows, nil
	}
	return t.Model.Fetch(ctx, rows, key.Rows, dense.Range(key.Rows))
}

type selection struct {
	table.Source
	model    *model.Model
	division Division
	key      Key
	total    int // of the batch's rows
}

// Scan passes over the fields, since the batch is already read by the model's.
func (s selection) Scan(ctx context.Context, _ []table.Field, visit func(*table.Table) error) error {
	rows, total := 0, 0
	err := s.division.Scan(ctx, s.model, s.Source, func(chunk *table.Table, _ int, groups []Group) error {
		total += chunk.Len()
		if i := slices.IndexFunc(groups, func(g Group) bool { return g.Key == s.key.Name }); i >= 0 {
			rows += len(groups[i].Rows)
			return visit(chunk.Take(groups[i].Rows))
		}
		return nil
	})
	if err == nil && (rows != s.key.Rows || total != s.total) {
		return model.Changed(s.Source)
	}
	return err
}
