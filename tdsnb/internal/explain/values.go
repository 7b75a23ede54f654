package explain

import (
	"math"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// write writes one of a column's values to so many digits. Whole numbers under a million
// keep all of theirs, and years have no separator.
func write(record *encode.Column, value float64, digits int) string {
	size := math.Abs(value)
	if size >= 1000 && size < 1e6 {
		digits = max(digits, 1+int(math.Log10(size)))
	}
	if text := words.Digits(value, digits); !record.HoldsYears() || size >= 1e4 {
		return text
	}
	return strings.ReplaceAll(words.Digits(value, digits), ",", "")
}

// digitsApart returns how many digits it takes to tell each of some values from the next.
func digitsApart(record *encode.Column, values ...float64) int {
	digits := 3
	for i, value := range values[1:] {
		for digits < 15 && value != values[i] && write(record, value, digits) == write(record, values[i], digits) {
			digits++
		}
	}
	return digits
}

func between(record *encode.Column, low, high float64) string {
	digits := digitsApart(record, low, high)
	if low == high {
		return write(record, low, digits)
	}
	return write(record, low, digits) + " to " + write(record, high, digits)
}

// beyond writes a value and the range that it is outside, to the same digits, so that it reads as outside.
func beyond(record *encode.Column, value float64) (text, span string) {
	digits := digitsApart(record, slices.Sorted(slices.Values([]float64{record.Low, record.High, value}))...)
	if record.Low == record.High {
		return write(record, value, max(digits, 7)), "always " + write(record, record.Low, max(digits, 7))
	}
	return write(record, value, digits), write(record, record.Low, digits) + " to " + write(record, record.High, digits)
}

// cellText writes a row's cell of an input.
func (c *Case) cellText(column, row int) string {
	if record := &c.Encoder.Columns[column]; record.Field.Kind == table.Number {
		return write(record, c.Batch[column][row], 7)
	}
	texts, _ := c.Table.Column(c.name(column)) // the rows were read by these fields
	return words.Quote(strings.TrimSpace(texts.Text(row)))
}
