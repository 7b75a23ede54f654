package pass

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/tds-learning/tds/tdsnb/internal/calendar"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// mostKeys is about as many as a chart can tell apart, and bounds the time of a mistaken call.
const mostKeys = 1000

// A Unit is what a batch is divided by.
type Unit string

// The units.
const (
	Whole   Unit = ""
	Hour    Unit = "hour"
	Day     Unit = "day"
	Week    Unit = "week"
	Month   Unit = "month"
	Quarter Unit = "quarter"
	Year    Unit = "year"
	Runs    Unit = "rows"
	Value   Unit = "value"
)

// A Division gives each row a key: its period's label, its run's start, or its folded
// value. A blank, and every row under the zero division, has the key "".
type Division struct {
	Unit   Unit
	Column string
	Rows   int // in a run

	// ranks holds, for runs in the order of the Column, how many rows are earlier than each time.
	ranks map[float64]int
}

// Dated reports whether the keys are periods.
func (d Division) Dated() bool { return d.Unit != Whole && d.Unit != Runs && d.Unit != Value }

func (d Division) readsDates() bool { return d.Dated() || d.Unit == Runs && d.Column != "" }

// Noun is what a sentence calls the rows of one key.
func (d Division) Noun() string {
	switch d.Unit {
	case Runs:
		return "window"
	case Value:
		return "group"
	}
	return string(d.Unit)
}

// CheckKeys refuses a batch that has been found to have too many keys.
func (d Division) CheckKeys(keys int) error {
	switch {
	case keys <= mostKeys:
		return nil
	case d.Unit == Value:
		return fmt.Errorf("column %q has more than %s, and so makes more than %s, which is the limit: choose a coarser one", d.Column, words.Count(mostKeys, "value"), words.Count(mostKeys, d.Noun()))
	}
	return fmt.Errorf("the batch has more than %s, which is the limit: choose larger ones, or test a part of it", words.Count(mostKeys, d.Noun()))
}

// A Group is the rows of a chunk that have one key.
type Group struct {
	Key, Spelling string
	Rows          []int
}

// Scan makes one pass over a batch, and gives each chunk with its groups.
func (d Division) Scan(ctx context.Context, m *model.Model, batch table.Source, visit func(chunk *table.Table, after int, groups []Group) error) error {
	var more []table.Field
	passed := map[float64]int{} // rows with each time, so that ties keep the file's order
	if d.readsDates() {         // so that the whole file settles the dates' order
		more = []table.Field{{Name: d.Column, Kind: table.Time}}
	}
	err := m.Scan(ctx, batch, func(chunk *table.Table, after int) error {
		groups, err := d.groups(chunk, after, passed)
		if err != nil {
			return err
		}
		return visit(chunk, after, groups)
	}, more...)
	if bad, ok := errors.AsType[*table.CellError](err); ok && d.readsDates() && table.Fold(bad.Column) == table.Fold(d.Column) {
		return fmt.Errorf("these windows need dates, while ByValue, or --by value, takes any column: %w", err)
	}
	return err
}

func (d Division) groups(chunk *table.Table, after int, passed map[float64]int) ([]Group, error) {
	const blank = math.MinInt64
	if d.Unit == Whole {
		return []Group{{Rows: dense.Range(chunk.Len())}}, nil
	}
	column, err := d.read(chunk)
	if err != nil {
		return nil, err
	}
	var groups []Group
	places := map[int64]int{}
	for row := range chunk.Len() {
		id, spelling := int64(blank), ""
		switch {
		case column == nil:
			id = int64((after + row) / d.Rows * d.Rows)
		case column.Blank(row):
		case d.Unit == Runs:
			time := column.Floats()[row]
			id = int64((d.ranks[time] + passed[time]) / d.Rows * d.Rows)
			passed[time]++
		case d.Dated():
			id = calendar.Unit(d.Unit).Start(column.Floats()[row]).Unix()
		default:
			codes, _ := column.Codes()
			id, spelling = int64(codes[row]), strings.TrimSpace(column.Text(row))
		}
		place, seen := places[id]
		if !seen {
			g := Group{Spelling: strings.Clone(spelling)} // the copy lets go of the chunk
			switch {
			case id == blank:
			case d.Unit == Value:
				_, levels := column.Codes()
				g.Key = strings.Clone(table.Fold(levels[id]))
			case d.Dated():
				g.Key = calendar.Unit(d.Unit).Label(time.Unix(id, 0).UTC())
			default:
				g.Key = strconv.FormatInt(id, 10)
			}
			place, places[id], groups = len(groups), len(groups), append(groups, g)
		}
		g := &groups[place]
		if g.Rows = append(g.Rows, row); spelling < g.Spelling {
			g.Spelling = strings.Clone(spelling)
		}
	}
	return groups, nil
}

// read returns the column that divides the rows, as dates or as text.
func (d Division) read(chunk *table.Table) (*table.Column, error) {
	field := table.Field{Name: d.Column, Kind: table.Text}
	if d.Column == "" && d.Unit == Runs {
		return nil, nil
	} else if d.readsDates() {
		field.Kind = table.Time
	}
	if column, err := chunk.Column(d.Column); err == nil && column.Kind() == field.Kind {
		return column, column.Err()
	}
	conformed, err := chunk.Conform([]table.Field{field})
	if err != nil {
		return nil, err
	}
	return conformed.Columns()[0], nil
}
