package encode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// mostIndicators is how many levels of a category get an indicator each. Where
// there are more, the mean label of each level stands in for the rest.
const mostIndicators = 24

// A Decision says in words how a column is used.
type Decision struct {
	Column, Use string
	Dropped     bool
}

// A Plan is an encoder, with the reasons for it.
type Plan struct {
	*Encoder
	Decisions []Decision
	// Clocks are the columns that may order the rows in time: dates, and keys
	// that are numbers.
	Clocks []*table.Column

	known, silent []Coordinate
}

// NewPlan decides how to use each column of the training inputs. Keep holds the
// folded names of columns to use even if they look like keys.
func NewPlan(inputs *table.Table, labels []float64, keep map[string]bool) (*Plan, error) {
	p := &Plan{Encoder: &Encoder{}}
	for _, column := range inputs.Columns() {
		if err := column.Err(); err != nil {
			return nil, err
		}
		p.add(column, labels, keep[table.Fold(column.Name())])
	}
	p.Coordinates, p.Known = slices.Concat(p.known, p.silent), len(p.known)
	p.indexLevels()
	return p, nil
}

func (p *Plan) add(column *table.Column, labels []float64, keep bool) {
	blanks := len(dense.Where(column.Len(), column.Blank))
	record := Column{Field: column.Field()}
	var use string
	var used bool
	switch {
	case blanks == column.Len():
		// Its kind is unknown, and any value at all can be read as text.
		record.Field = table.Field{Name: column.Name(), Kind: table.Text}
		p.place(Coordinate{Role: Novel}, false)
		p.Columns = append(p.Columns, record)
		p.Decisions = append(p.Decisions, Decision{Column: column.Name(), Use: "always blank: any value counts as a shift"})
		return
	case column.Kind() == table.Text:
		use, used = p.addCategory(&record, column, keep)
	case column.Kind() == table.Time:
		use, used = p.addDate(&record, column)
	default:
		use, used = p.addNumber(&record, column, labels, keep)
	}
	if used {
		p.place(Coordinate{Role: Blank}, blanks > 0)
		p.Columns = append(p.Columns, record)
		if blanks > 0 {
			use += fmt.Sprintf("; %d blank", blanks)
		}
	}
	p.Decisions = append(p.Decisions, Decision{Column: column.Name(), Use: use, Dropped: !used})
}

// place gives a coordinate to the column that is being added.
func (p *Plan) place(c Coordinate, varies bool) {
	c.Column = len(p.Columns)
	if varies {
		p.known = append(p.known, c)
	} else {
		p.silent = append(p.silent, c)
	}
}

func (p *Plan) addNumber(record *Column, column *table.Column, labels []float64, keep bool) (use string, used bool) {
	sorted := stats.Sorted(column.Floats())
	record.Low, record.High = sorted[0], sorted[len(sorted)-1]
	if record.Low == record.High {
		p.place(Coordinate{Role: Novel, Center: record.Low}, false)
		return fmt.Sprintf("always %g: any other value counts as a shift", record.Low), true
	}
	if !keep && numbersIdentify(column.Name(), column.Floats(), sorted, labels) {
		p.Clocks = append(p.Clocks, column)
		return "left out: looks like a row number or an ID", false
	}
	center, scale := standardise(sorted)
	p.place(Coordinate{Role: Value, Center: center, Scale: scale}, true)
	return "number", true
}

func (p *Plan) addDate(record *Column, column *table.Column) (use string, used bool) {
	p.Clocks = append(p.Clocks, column)
	sorted := stats.Sorted(column.Floats())
	record.Low, record.High = sorted[0], sorted[len(sorted)-1]
	var parts []string
	for _, cycle := range coveredCycles(sorted) {
		p.place(Coordinate{Role: Sine, Index: int(cycle)}, true)
		p.place(Coordinate{Role: Cosine, Index: int(cycle)}, true)
		parts = append(parts, cycle.String())
	}
	if len(parts) == 0 {
		return "left out: a date that goes round no day, week or year twice", false
	}
	return "date, as " + strings.Join(parts, ", "), true
}

func (p *Plan) addCategory(record *Column, column *table.Column, keep bool) (use string, used bool) {
	codes, levels := column.Codes()
	counts := make([]int, len(levels))
	for _, code := range codes {
		if code >= 0 {
			counts[code]++
		}
	}
	present := dense.Where(len(levels), func(code int) bool { return counts[code] > 0 })
	if !keep && textsIdentify(dense.Pick(counts, present)) {
		return "left out: looks like an ID or free text", false
	}
	slices.SortFunc(present, func(a, b int) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(table.Fold(levels[a]), table.Fold(levels[b])))
	})
	record.Levels = dense.Pick(levels, present)
	for level, code := range present[:min(len(present), mostIndicators)] {
		if counts[code] < column.Len() {
			p.place(Coordinate{Role: Level, Index: level}, true)
		}
	}
	many := len(present) > mostIndicators
	p.place(Coordinate{Role: Novel}, many)
	switch {
	case many:
		record.LevelMeans = make([]float64, len(present))
		p.place(Coordinate{Role: LevelMean}, true)
		return fmt.Sprintf("category with %d levels, through their mean labels", len(present)), true
	case len(present) == 1:
		return fmt.Sprintf("always %q: any other value counts as a shift", record.Levels[0]), true
	}
	return fmt.Sprintf("category with %d levels", len(present)), true
}
