package tdsnb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// mostWindows is about as many as a chart can tell apart, and bounds the time of a mistaken call.
const mostWindows = 1000

// By says how [TestBy] divides a batch into windows. Rows that are blank in the
// column make a window of their own.
type By struct {
	unit   string // "day", "week", "month", "rows" or "value"
	column string
	rows   int
}

// ByDay makes a window of each day that a column of dates has, by the dates' own clock.
func ByDay(column string) By { return By{unit: "day", column: column} }

// ByWeek is [ByDay] for weeks, which start on Monday.
func ByWeek(column string) By { return By{unit: "week", column: column} }

// ByMonth is [ByDay] for calendar months.
func ByMonth(column string) By { return By{unit: "month", column: column} }

// ByRows makes a window of each run of so many rows, in the batch's order. The last may be shorter.
func ByRows(count int) By { return By{unit: "rows", rows: count} }

// ByValue makes a window of each value of a column, such as a shop or a year.
func ByValue(column string) By { return By{unit: "value", column: column} }

func (by By) dated() bool { return by.unit == "day" || by.unit == "week" || by.unit == "month" }

// noun is what a sentence calls one window.
func (by By) noun() string {
	switch by.unit {
	case "rows":
		return "window"
	case "value":
		return "group"
	}
	return by.unit
}

func (by By) validate() error {
	switch {
	case by.unit == "":
		return errors.New("say how to divide the batch: with ByDay, ByWeek, ByMonth, ByRows or ByValue")
	case by.unit == "rows" && by.rows < 1:
		return fmt.Errorf("a window needs at least 1 row, not %d", by.rows)
	}
	return nil
}

// A windowKey is the same for all the rows of a window.
type windowKey struct {
	start int64  // a period's first second, or a run's first row
	value string // folded
	blank bool
}

// A divider finds the window of each row of a batch.
type divider struct {
	By
	model    *Model
	batch    table.Source
	settings *testSettings

	// The survey finds these.
	total    int // rows
	mostRows int // that are held at a time
	notes    []string
}

// scan makes one pass over the batch, and gives the key of each row.
func (d *divider) scan(ctx context.Context, visit func(chunk *table.Table, keys []windowKey) error) error {
	fields := d.model.fields()
	if d.dated() && !slices.ContainsFunc(fields, func(f table.Field) bool { return table.Fold(f.Name) == table.Fold(d.column) }) {
		fields = append(fields, table.Field{Name: d.column, Kind: table.Time}) // so that the whole file settles the dates' order
	}
	done := 0
	err := d.batch.Scan(ctx, fields, func(chunk *table.Table) error {
		keys, err := d.keys(chunk, done)
		if done += chunk.Len(); err != nil {
			return err
		}
		return visit(chunk, keys)
	})
	if bad, ok := errors.AsType[*table.CellError](err); ok && d.dated() && table.Fold(bad.Column) == table.Fold(d.column) {
		return fmt.Errorf("windows by %s need dates, while ByValue, or --by value, takes any column: %w", d.unit, err)
	}
	if err == nil && d.total > 0 && done != d.total {
		return errChanged(d.batch)
	}
	return err
}

// keys returns the key of each row of a chunk, which comes after so many rows.
func (d *divider) keys(chunk *table.Table, after int) ([]windowKey, error) {
	keys := make([]windowKey, chunk.Len())
	if d.unit == "rows" {
		for i := range keys {
			keys[i].start = int64((after + i) / d.rows * d.rows)
		}
		return keys, nil
	}
	column, err := d.read(chunk)
	if err != nil {
		return nil, err
	}
	codes, levels := column.Codes()
	folded := make([]string, len(levels))
	for i, level := range levels {
		folded[i] = table.Fold(level)
	}
	for i := range keys {
		switch {
		case column.Blank(i):
			keys[i].blank = true
		case d.dated():
			keys[i].start = d.periodStart(column.Floats()[i]).Unix()
		default:
			keys[i].value = folded[codes[i]]
		}
	}
	return keys, nil
}

// read returns the column that divides the rows, as dates or as text.
func (d *divider) read(chunk *table.Table) (*table.Column, error) {
	field := table.Field{Name: d.column, Kind: table.Text}
	if d.dated() {
		field.Kind = table.Time
	}
	if column, err := chunk.Column(d.column); err == nil && column.Kind() == field.Kind {
		return column, column.Err()
	}
	conformed, err := chunk.Conform([]table.Field{field})
	if err != nil {
		return nil, err
	}
	return conformed.Columns()[0], nil
}

func (by By) periodStart(seconds float64) time.Time {
	day := time.Unix(int64(math.Floor(seconds)), 0).UTC().Truncate(24 * time.Hour)
	switch by.unit {
	case "week":
		return day.AddDate(0, 0, -daysSinceMonday(day))
	case "month":
		return day.AddDate(0, 0, 1-day.Day())
	}
	return day
}

// survey finds the windows, in order, and counts their rows.
func (d *divider) survey(ctx context.Context, report reporter) (windows []*Window, err error) {
	byKey, done := map[windowKey]*Window{}, 0
	err = d.scan(ctx, func(chunk *table.Table, keys []windowKey) error {
		report.step("reading", done, 0)
		done, d.mostRows, d.notes = done+chunk.Len(), mostGathered/len(chunk.Names()), chunk.Notes()
		for row, key := range keys {
			if byKey[key] == nil {
				if len(windows) == mostWindows {
					return fmt.Errorf("%sthe batch has more than %s, which is the limit: choose larger ones, or test a part of it",
						at(d.batch), words.Count(mostWindows, d.noun()))
				}
				byKey[key] = &Window{key: key, divider: d}
				if column, err := chunk.Column(d.column); err == nil {
					byKey[key].Label = column.Text(row)
				}
				windows = append(windows, byKey[key])
			}
			byKey[key].Rows++
		}
		return nil
	})
	d.total = done
	for _, w := range windows {
		d.place(w)
	}
	// Negated and compared in reverse, since NaN is less than any number and must come last.
	slices.SortStableFunc(windows, func(a, b *Window) int { return cmp.Compare(-b.position, -a.position) })
	return windows, err
}

// place gives a window its label, and its position on a chart's axis if it has one.
func (d *divider) place(w *Window) {
	w.position = math.NaN()
	switch start := time.Unix(w.key.start, 0).UTC(); {
	case w.key.blank:
		w.Label = "(blank)"
	case d.unit == "rows":
		w.position = float64(w.key.start + 1)
		w.Label = words.Digits(w.position, 15) + "–" + words.Digits(w.position+float64(w.Rows-1), 15)
	case d.unit == "month":
		w.position, w.Label = chart.Time(start), start.Format("2006-01")
	case d.dated():
		w.position, w.Label = chart.Time(start), start.Format(time.DateOnly)
	default:
		if number, err := strconv.ParseFloat(w.key.value, 64); err == nil && stats.Finite(number) {
			w.position = number
		}
	}
}
