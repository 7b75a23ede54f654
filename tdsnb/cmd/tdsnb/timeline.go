package main

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// windowFlags say how to divide the new rows.
type windowFlags struct {
	By string `placeholder:"day|week|month|value|N" help:"Test the new rows window by window: by the dates or the values in the column --on, or N rows at a time. Exits with 0 only if every window is accepted."`
	On string `placeholder:"COLUMN" help:"The column of the new rows that --by divides."`
}

// by returns nil if the rows are to be tested whole.
func (f *windowFlags) by() (*tdsnb.By, error) {
	byColumn := map[string]func(string) tdsnb.By{"day": tdsnb.ByDay, "week": tdsnb.ByWeek, "month": tdsnb.ByMonth, "value": tdsnb.ByValue}[f.By]
	rows, err := strconv.Atoi(f.By)
	switch {
	case f.By == "" && f.On == "":
		return nil, nil
	case f.By == "":
		return nil, errors.New("--on needs --by day, week, month or value")
	case byColumn != nil && f.On == "":
		return nil, fmt.Errorf("--by %s needs --on, with the column to divide", f.By)
	case byColumn != nil:
		return new(byColumn(f.On)), nil
	case err != nil || rows < 1:
		return nil, fmt.Errorf("--by takes day, week, month, value or a number of rows above 0, not %q; for the values of a column, give --by value --on COLUMN", f.By)
	case f.On != "":
		return nil, fmt.Errorf("--by %d takes rows in the file's order: leave out --on", rows)
	}
	return new(tdsnb.ByRows(rows)), nil
}

// explainedWindow is a window with the reasons for its verdict.
type explainedWindow struct {
	*tdsnb.Window
	*tdsnb.Explanation
}

// testWindows tests every window, and explains the first that is rejected.
func testWindows(model *tdsnb.Model, batch table.Source, by tdsnb.By, options []tdsnb.TestOption) (*outcome, error) {
	timeline, err := tdsnb.TestBy(model, batch, by, options...)
	if err != nil {
		return nil, err
	}
	text := timeline.String()
	var explained *explainedWindow
	if first := timeline.FirstRejected(); first != nil {
		why, err := first.Explain()
		if err != nil {
			return nil, err
		}
		explained = &explainedWindow{first, why}
		text += fmt.Sprintf("\n\nA closer look at %s:\n%v", words.Printable(words.Plain(first.Label)), why)
	}
	return &outcome{
		accepted: timeline.Accepted, text: text, notes: timeline.Notes, writeRows: timeline.WriteResults, writeReport: timeline.WriteReport,
		json: struct {
			*tdsnb.Timeline
			FirstRejected *explainedWindow `json:"first_rejected"`
			Model         *tdsnb.Model     `json:"model"`
		}{timeline, explained, model},
	}, nil
}
