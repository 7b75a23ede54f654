package main

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// windowFlags say how to divide the new rows.
type windowFlags struct {
	By string `placeholder:"PERIOD|value|N" help:"Test the new rows window by window: by hour, day, week, month, quarter or year; by each value; or N rows at a time. Exits with 0 only if every window is accepted."`
	On string `placeholder:"COLUMN" help:"The column that --by divides. With N, it holds the dates that put the rows in order."`
}

var divisions = map[string]func(string) tdsnb.By{
	"hour": tdsnb.ByHour, "day": tdsnb.ByDay, "week": tdsnb.ByWeek, "month": tdsnb.ByMonth, "quarter": tdsnb.ByQuarter, "year": tdsnb.ByYear, "value": tdsnb.ByValue,
}

// by returns nil if the rows are to be tested whole.
func (f *windowFlags) by() (*tdsnb.By, error) {
	const choices = "hour, day, week, month, quarter, year, value or a number of rows above 0"
	byColumn := divisions[strings.ToLower(f.By)]
	rows, err := strconv.Atoi(f.By)
	switch {
	case f.By == "" && f.On == "":
		return nil, nil
	case f.By == "":
		return nil, errors.New("--on needs --by, with " + choices)
	case byColumn != nil && f.On == "":
		return nil, fmt.Errorf("--by %s needs --on, with the column to divide", f.By)
	case byColumn != nil:
		return new(byColumn(f.On)), nil
	case err != nil || rows < 1:
		return nil, fmt.Errorf("--by takes %s, not %q; for the values of a column, give --by value --on COLUMN", choices, f.By)
	}
	return new(tdsnb.ByRowsInOrder(rows, f.On)), nil
}

// testWindows tests every window, and explains the first that is rejected and the worst.
func testWindows(model *tdsnb.Model, batch table.Source, by tdsnb.By, options []tdsnb.TestOption) (*outcome, error) {
	timeline, err := tdsnb.TestBy(model, batch, by, options...)
	if err != nil {
		return nil, err
	}
	first, worst := timeline.FirstRejected(), timeline.Worst()
	text, explained := timeline.String(), map[*tdsnb.Window]any{}
	for _, window := range timeline.Windows {
		if window != first && window != worst {
			continue
		}
		why, err := window.Explain()
		if err != nil {
			return nil, err
		}
		explained[window] = object{window, why}
		role := map[bool]string{true: "the worst", false: "the first rejected"}[window == worst]
		text += fmt.Sprintf("\n\nA closer look at %s, %s:\n%v", words.Printable(words.Plain(window.Label)), role, why)
	}
	return &outcome{
		accepted: timeline.Accepted, text: text, notes: timeline.Notes, writeRows: timeline.WriteResults, writeReport: timeline.WriteReport,
		json: object{timeline, map[string]any{"first_rejected": explained[first], "worst": explained[worst]}},
	}, nil
}
