package encode

import (
	"errors"
	"math"

	"github.com/tds-learning/tds/tdsnb/table"
)

var errMisfit = errors.New("the encoding does not fit its columns")

// Restore checks an encoder that was stored, and readies it.
func (e *Encoder) Restore() error {
	if e.Known < 1 || e.Known > len(e.Coordinates) {
		return errMisfit
	}
	for _, c := range e.Coordinates {
		if c.Column < 0 || c.Column >= len(e.Columns) || c.Index < 0 || !c.fits(&e.Columns[c.Column]) {
			return errMisfit
		}
	}
	e.indexLevels()
	return nil
}

func (c *Coordinate) fits(column *Column) bool {
	switch kind := column.Field.Kind; c.Role {
	case Value:
		return kind == table.Number && c.Scale > 0
	case Level:
		return kind == table.Text && c.Index < len(column.Levels)
	case LevelMean:
		return kind == table.Text && len(column.LevelMeans) == len(column.Levels)
	case Sine, Cosine:
		return kind == table.Time && c.Index < int(cycleCount)
	default:
		return c.Role == Blank || c.Role == Novel
	}
}

// CheckCells reports whether stored cells could be the [Encoder.Cells] of so many training rows.
func (e *Encoder) CheckCells(cells [][]float64, rows int) error {
	if len(cells) != len(e.Columns) {
		return errMisfit
	}
	for i, column := range e.Columns {
		if len(cells[i]) != rows {
			return errMisfit
		}
		for _, cell := range cells[i] {
			if math.IsInf(cell, 0) || column.Field.Kind == table.Text && (cell < 0 || cell >= float64(len(column.Levels))) {
				return errMisfit
			}
		}
	}
	return nil
}
