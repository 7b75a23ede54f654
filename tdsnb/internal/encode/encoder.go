// Package encode decides how each column of a training table is used, and turns
// any table with those columns into a matrix.
//
// A number becomes a standardised value, a category a set of indicators, and a
// date the sines and cosines of its cycles. Every column also has flags for what
// training may never have shown: a blank, an unseen category, a changed constant.
package encode

import (
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Role says what a coordinate measures. The values are stored in saved models.
type Role int

// The roles.
const (
	Value     Role = iota // the number, standardised
	Level                 // 1 where the category is level Index
	LevelMean             // the mean label of the row's category, standardised
	Sine                  // of the phase in cycle Index
	Cosine                // likewise
	Blank                 // 1 where the cell is blank
	Novel                 // 1 for an unseen category, or where a constant is not Center
)

// Continuous reports whether the coordinate takes more values than 0 and 1.
func (r Role) Continuous() bool { return r != Level && r != Blank && r != Novel }

// A Coordinate is one column of the encoded matrix.
type Coordinate struct {
	Column        int
	Role          Role
	Index         int
	Center, Scale float64
}

// A Column is an input, with what the training rows showed of it.
type Column struct {
	Field      table.Field
	Low, High  float64   // of a number or a time
	Levels     []string  // of a category, the most frequent first
	LevelMeans []float64 // for each level, where there are too many for indicators
}

// Outside reports whether a cell is a number beyond the training range, or an unseen category.
func (c *Column) Outside(cell float64) bool {
	if c.Field.Kind == table.Number {
		return cell < c.Low && !sameNumber(cell, c.Low) || cell > c.High && !sameNumber(cell, c.High)
	}
	return c.Field.Kind == table.Text && cell == Unseen
}

// HoldsYears reports whether the column's numbers look like years, which are written with no separator.
func (c *Column) HoldsYears() bool {
	return c.Field.Kind == table.Number && c.Low >= 1800 && c.High <= 2100
}

// An Encoder turns tables into matrices.
type Encoder struct {
	Columns     []Column
	Coordinates []Coordinate
	// Known is how many of the coordinates, the first ones, vary in the training
	// rows. The rest are flags that are 0 in all of them.
	Known int

	levels []levelIndex // for each column
}

// Fields returns the columns that a table must have.
func (e *Encoder) Fields() []table.Field {
	fields := make([]table.Field, len(e.Columns))
	for i, c := range e.Columns {
		fields[i] = c.Field
	}
	return fields
}

// Owners returns the column of each coordinate.
func (e *Encoder) Owners() []int {
	owners := make([]int, len(e.Coordinates))
	for j, c := range e.Coordinates {
		owners[j] = c.Column
	}
	return owners
}

// Cycles returns the cycles of a date that are used, the shortest first.
func (e *Encoder) Cycles(column int) []Cycle {
	var used []Cycle
	for _, c := range e.Coordinates {
		if c.Column == column && c.Role == Sine {
			used = append(used, Cycle(c.Index))
		}
	}
	return used
}

// ValueOf returns the coordinate that holds a column's number, or -1.
func (e *Encoder) ValueOf(column int) int {
	return slices.IndexFunc(e.Coordinates, func(c Coordinate) bool { return c.Column == column && c.Role == Value })
}

// Numbers returns the cells of a column that has a value, from encoded rows.
func (e *Encoder) Numbers(column int, x *mat.Dense) []float64 {
	j, blank := e.ValueOf(column), slices.Index(e.Coordinates, Coordinate{Column: column, Role: Blank})
	cells := mat.Col(nil, j, x)
	for i, z := range cells {
		if cells[i] = e.Decode(j, z); blank >= 0 && x.At(i, blank) > 0 {
			cells[i] = math.NaN()
		}
	}
	return cells
}

// Blanks counts an encoded row's blank inputs.
func (e *Encoder) Blanks(row []float64) int {
	return len(dense.Where(len(row), func(j int) bool { return e.Coordinates[j].Role == Blank && row[j] > 0 }))
}

// Empty reports whether an encoded row is blank in every input, as no training row is.
func (e *Encoder) Empty(row []float64) bool {
	var novel bool
	for j := len(row) - 1; j >= 0; j-- {
		if e.Coordinates[j].Role == Blank {
			if row[j] == 0 {
				return false
			}
			novel = novel || j >= e.Known
		}
	}
	return novel
}

// At returns coordinate j of a cell.
func (e *Encoder) At(j int, cell float64) float64 { return e.coordinate(&e.Coordinates[j], cell) }

// Name says what coordinate j measures.
func (e *Encoder) Name(j int) string {
	c := e.Coordinates[j]
	column := &e.Columns[c.Column]
	switch name := column.Field.Name; c.Role {
	case Level:
		return fmt.Sprintf("[%s = %s]", name, column.Levels[c.Index])
	case LevelMean:
		return fmt.Sprintf("[%s's score]", name)
	case Sine:
		return fmt.Sprintf("sin(%s's %s)", name, Cycle(c.Index))
	case Cosine:
		return fmt.Sprintf("cos(%s's %s)", name, Cycle(c.Index))
	case Blank:
		return fmt.Sprintf("[%s is blank]", name)
	case Novel:
		return fmt.Sprintf("[%s is new]", name)
	default:
		return name
	}
}

func (e *Encoder) indexLevels() {
	e.levels = make([]levelIndex, len(e.Columns))
	for i, c := range e.Columns {
		e.levels[i] = newLevelIndex(c.Levels)
	}
}

// Unseen is the cell of a category that is not among a column's Levels.
const Unseen = -1

// Cells returns each input of t as numbers, with NaN for a blank. A category is
// its place among the column's Levels, or Unseen.
func (e *Encoder) Cells(t *table.Table) ([][]float64, error) {
	inputs, err := t.Conform(e.Fields())
	if err != nil {
		return nil, err
	}
	cells := make([][]float64, len(e.Columns))
	for i, column := range inputs.Columns() {
		if err := column.Err(); err != nil {
			return nil, err
		}
		if cells[i] = column.Floats(); column.Kind() == table.Text {
			cells[i] = levelCells(column, e.levels[i])
		}
	}
	return cells, nil
}

func levelCells(column *table.Column, known levelIndex) []float64 {
	codes, levels := column.Codes()
	places := make([]float64, len(levels))
	for code, name := range levels {
		places[code] = float64(known.find(name))
	}
	cells := make([]float64, len(codes))
	for row, code := range codes {
		if cells[row] = math.NaN(); code >= 0 {
			cells[row] = places[code]
		}
	}
	return cells
}

// Encode returns a row of coordinates for each row of t, which must not be empty.
func (e *Encoder) Encode(t *table.Table) (*mat.Dense, error) {
	cells, err := e.Cells(t)
	if err != nil {
		return nil, err
	}
	width := len(e.Coordinates)
	data := make([]float64, t.Len()*width)
	parallel.Blocks(t.Len(), 512, func(lo, hi int) {
		for j, c := range e.Coordinates {
			for i, cell := range cells[c.Column][lo:hi] {
				data[(lo+i)*width+j] = e.coordinate(&c, cell)
			}
		}
	})
	return mat.NewDense(t.Len(), width, data), nil
}

func (e *Encoder) coordinate(c *Coordinate, cell float64) float64 {
	if blank := math.IsNaN(cell); blank || c.Role == Blank {
		return indicator(blank && c.Role == Blank)
	}
	switch c.Role {
	case Value:
		return compress((cell - c.Center) / c.Scale)
	case Level:
		return indicator(int(cell) == c.Index)
	case LevelMean:
		if cell == Unseen {
			return 0
		}
		return e.Columns[c.Column].LevelMeans[int(cell)]
	case Sine:
		return math.Sqrt2 * math.Sin(2*math.Pi*Cycle(c.Index).Phase(cell))
	case Cosine:
		return math.Sqrt2 * math.Cos(2*math.Pi*Cycle(c.Index).Phase(cell))
	default:
		if e.Columns[c.Column].Field.Kind == table.Text {
			return indicator(cell == Unseen)
		}
		return indicator(!sameNumber(cell, c.Center))
	}
}

func indicator(on bool) float64 {
	if on {
		return 1
	}
	return 0
}
