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

// ByHour is [ByDay] for hours.
func ByHour(column string) By { return byColumn(pass.Hour, column) }

// ByDay makes a window of each day that a column of dates has, by the dates' own clock.
func ByDay(column string) By { return byColumn(pass.Day, column) }

// ByWeek is [ByDay] for weeks, which start on Monday.
func ByWeek(column string) By { return byColumn(pass.Week, column) }

// ByMonth is [ByDay] for calendar months.
func ByMonth(column string) By { return byColumn(pass.Month, column) }

// ByQuarter is [ByDay] for calendar quarters.
func ByQuarter(column string) By { return byColumn(pass.Quarter, column) }

// ByYear is [ByDay] for calendar years.
func ByYear(column string) By { return byColumn(pass.Year, column) }

// ByRows makes a window of each run of so many rows, in the batch's order. The last may be shorter.
func ByRows(count int) By { return By{pass.Division{Unit: pass.Runs, Rows: count}} }

// ByRowsInOrder is [ByRows] in the order of a column of dates. Rows of one time keep the batch's order.
func ByRowsInOrder(count int, column string) By {
	return By{pass.Division{Unit: pass.Runs, Rows: count, Column: column}}
}

// ByValue makes a window of each value of a column, such as a shop.
func ByValue(column string) By { return byColumn(pass.Value, column) }

func (by By) validate() error {
	switch d := by.division; {
	case d.Unit == pass.Whole:
		return errors.New("say how to divide the batch: with ByMonth, ByRows, ByValue or their like")
	case d.Unit == pass.Runs && d.Rows < 1:
		return fmt.Errorf("a window needs at least 1 row, not %d", d.Rows)
	}
	return nil
}
