package tdsnb

import (
	"errors"
	"fmt"

	"github.com/tds-learning/tds/tdsnb/internal/pass"
)

// By says how [TestBy] divides a batch into windows. Rows that are blank in the
// column make a window of their own.
type By struct{ division pass.Division }

func byColumn(unit pass.Unit, column string) By { return By{pass.Division{Unit: unit, Column: column}} }

// ByDay makes a window of each day that a column of dates has, by the dates' own clock.
func ByDay(column string) By { return byColumn(pass.Day, column) }

// ByWeek is [ByDay] for weeks, which start on Monday.
func ByWeek(column string) By { return byColumn(pass.Week, column) }

// ByMonth is [ByDay] for calendar months.
func ByMonth(column string) By { return byColumn(pass.Month, column) }

// ByRows makes a window of each run of so many rows, in the batch's order. The last may be shorter.
func ByRows(count int) By { return By{pass.Division{Unit: pass.Runs, Rows: count}} }

// ByValue makes a window of each value of a column, such as a shop or a year.
func ByValue(column string) By { return byColumn(pass.Value, column) }

func (by By) validate() error {
	switch d := by.division; {
	case d.Unit == pass.Whole:
		return errors.New("say how to divide the batch: with ByDay, ByWeek, ByMonth, ByRows or ByValue")
	case d.Unit == pass.Runs && d.Rows < 1:
		return fmt.Errorf("a window needs at least 1 row, not %d", d.Rows)
	}
	return nil
}
