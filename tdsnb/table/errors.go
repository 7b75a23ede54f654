package table

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// A MissingColumnError reports a name that a table does not have.
type MissingColumnError struct {
	Table   string   // the file, or ""
	Name    string   // the name that was asked for
	Nearest string   // a similar name that the table has, or ""
	Names   []string // all that it has
	Notes   []string // as from [Table.Notes], which may say why
}

func (e *MissingColumnError) Error() string {
	if len(e.Notes) == 0 {
		return e.message()
	}
	return fmt.Sprintf("%s (%s)", e.message(), strings.Join(e.Notes[:min(3, len(e.Notes))], " "))
}

func (e *MissingColumnError) message() string {
	message := fmt.Sprintf("%s has no column %s", subject(e.Table), quote(e.Name))
	if e.Nearest != "" {
		return fmt.Sprintf("%s; did you mean %s?", message, quote(e.Nearest))
	}
	const most = 12
	var listed []string
	for _, name := range e.Names[:min(most, len(e.Names))] {
		listed = append(listed, quote(name))
	}
	if len(e.Names) > most {
		listed = append(listed, fmt.Sprintf("and %d more", len(e.Names)-most))
	}
	if len(listed) == 0 {
		return message
	}
	return message + "; it has " + strings.Join(listed, ", ")
}

func missingColumn(table, name string, names, notes []string) *MissingColumnError {
	err := &MissingColumnError{Table: table, Name: name, Names: names, Notes: notes}
	key := Fold(shorten(name))
	best := math.MaxInt
	for _, candidate := range names {
		other := Fold(shorten(candidate))
		distance := levenshtein.ComputeDistance(key, other)
		similar := 2*distance <= max(len(key), len(other)) ||
			min(len(key), len(other)) >= 3 && (strings.Contains(other, key) || strings.Contains(key, other))
		if similar && distance < best {
			best, err.Nearest = distance, candidate
		}
	}
	return err
}

// A CellError reports a cell that cannot be read as its column's kind.
type CellError struct {
	Where  string // such as "train.csv, line 12"
	Column string
	Value  string
	Reason string // what is wrong, and what to do
	Others int    // how many more cells of the column cannot be read
}

func (e *CellError) Error() string {
	others := ""
	if e.Others > 0 {
		others = fmt.Sprintf(" (and %d more)", e.Others)
	}
	return fmt.Sprintf("%s, column %s: %s%s %s", e.Where, quote(e.Column), quote(e.Value), others, e.Reason)
}

// A flaw is why a cell has no usable value.
type flaw uint8

const (
	sound flaw = iota
	notNumber
	notTime
	infinite
	eitherMark
	otherMark
	otherUnit
	eitherOrder
	otherOrder
	eitherEpoch
	dateNotNumber
	zoneStated
	zoneUnstated
	zoneUnknown
)

const (
	missingAdvice = `correct it, or declare that it means a blank with table.Missing (--missing)`
	zoneAdvice    = `table.Zone (--zone, as in --zone Europe/Paris or --zone UTC)`
)

var reasons = [...]string{
	notNumber:     "is not a number; " + missingAdvice + ", or read the column as text with table.Categories (--categories)",
	notTime:       "is not a date or time; " + missingAdvice + ", or read the column as text with table.Categories (--categories)",
	infinite:      "is infinite; " + missingAdvice,
	eitherMark:    `may have a decimal mark or a thousands separator; name the decimal mark with table.Decimal('.') or table.Decimal(',') (--decimal . or --decimal ,)`,
	otherMark:     "does not use the column's decimal mark; write all its numbers one way, or name the mark with table.Decimal (--decimal)",
	otherUnit:     "is not in the column's unit; write all its numbers, in training and new rows, with the same unit, currency or percent sign",
	eitherOrder:   `can be read as more than one date; name the order with table.Dates("dmy"), "mdy" or "ymd" (--dates dmy, mdy or ymd)`,
	otherOrder:    "does not follow the column's order of day, month and year; write all its dates one way, or name the order with table.Dates (--dates)",
	eitherEpoch:   `may count days from 1900, as a spreadsheet does, or from 1970; say which with table.Dates("excel") or "unix" (--dates excel or unix)`,
	dateNotNumber: `is a date, in a column of numbers; if those stand for dates, as a spreadsheet's do, end the column's name in "date" in both files`,
	zoneStated:    "states its offset from UTC, but the training times did not; name the zone that they were in with " + zoneAdvice,
	zoneUnstated:  "states no offset from UTC, but the training times did; name the zone that it is in with table.Zone (--new-zone, as in --new-zone Europe/Paris)",
	zoneUnknown:   "cannot be put on the training rows' clock, since their offsets do not settle what that showed at the time; name their zone with " + zoneAdvice,
}

// Err says why the column cannot be used as its kind: stray text or an
// infinity among numbers, or a form that can be read in two ways. It is nil or
// a [*CellError] for the first such cell. Reading a file does not fail for
// these, since the column may never be used.
func (c *Column) Err() error {
	row := slices.IndexFunc(c.flaws, func(f flaw) bool { return f != sound })
	if row < 0 {
		return nil
	}
	err := &CellError{Where: c.origin.where(row), Column: c.Name(), Value: c.Text(row), Reason: reasons[c.flaws[row]]}
	for _, f := range c.flaws[row+1:] {
		if f != sound {
			err.Others++
		}
	}
	return err
}

func (c *Column) flag(row int, f flaw) {
	if c.flaws == nil {
		c.flaws = make([]flaw, c.Len())
	}
	c.flaws[row] = f
}

func (c *Column) flagInfinities() {
	for row, value := range c.floats {
		if math.IsInf(value, 0) {
			c.flag(row, infinite)
		}
	}
}

// subject names a table at the start of a message.
func subject(name string) string {
	if name == "" {
		return "the table"
	}
	return name
}

func quote(s string) string { return strconv.Quote(shorten(s)) }

// shorten keeps a user's text to a length that fits in a message.
func shorten(s string) string { return clip(s, 80) }

func clip(s string, runes int) string {
	for at := range s {
		if runes--; runes < 0 {
			return s[:at] + "…"
		}
	}
	return s
}
