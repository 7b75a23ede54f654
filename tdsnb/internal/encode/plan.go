package encode

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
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
	caveats       map[string]string // by column
	trend         string            // the date that checkTrend has let pass
}

// NewPlan decides how to use each column of the training inputs. Keep holds the names of
// columns to use even if they look like keys: folded, or as they are. Watched are any other
// columns that a test will heed, such as the group or the time; nil ones are passed over.
func NewPlan(inputs *table.Table, labels []float64, keep map[string]bool, watched ...*table.Column) (*Plan, error) {
	p := &Plan{Encoder: &Encoder{}, caveats: map[string]string{}}
	columns := inputs.Columns()
	kept := func(c *table.Column) bool { return keep[c.Name()] || keep[table.Fold(c.Name())] && !c.Field().Exact }
	looks := make([]look, len(columns))
	others := slices.DeleteFunc(slices.Clone(watched), func(c *table.Column) bool { return c == nil })
	parallel.For(len(columns), func(i int) {
		if columns[i].Err() == nil && !kept(columns[i]) {
			looks[i] = lookOf(columns[i])
		}
	})
	for i, column := range columns {
		if err := column.Err(); err != nil {
			return nil, err
		}
		if looks[i] == measurement {
			others = append(others, column)
		}
	}
	rest := sync.OnceValue(func() *leftover { return newLeftover(others, labels) })
	for i, column := range columns {
		var why string
		var err error
		if looks[i] != measurement {
			why, err = p.leaveOut(column, looks[i], rest())
		} else if column.Kind() == table.Time {
			err = p.checkTrend(column, rest(), kept(column))
		}
		switch {
		case err != nil && inputs.Name() != "":
			return nil, fmt.Errorf("%s: %w", inputs.Name(), err)
		case err != nil:
			return nil, err
		case why == "":
			p.add(column)
			continue
		case column.Kind() == table.Number:
			p.Clocks = append(p.Clocks, column)
		}
		p.Decisions = append(p.Decisions, Decision{Column: column.Name(), Use: why, Dropped: true})
	}
	p.Coordinates, p.Known = slices.Concat(p.known, p.silent), len(p.known)
	p.indexLevels()
	return p, nil
}

// Caveats says, in sentences, which columns bear on the label in a way that no test will
// see. A verdict must pass them on. It takes the name of the clock that is watched, if any.
func (p *Plan) Caveats(clock string) (caveats []string) {
	for _, d := range p.Decisions {
		if caveat := p.caveats[d.Column]; caveat != "" && d.Column != clock {
			caveats = append(caveats, caveat)
		}
	}
	return caveats
}

// checkTrend notes a date with which the label moves. One such date can be watched as the clock.
func (p *Plan) checkTrend(date *table.Column, rest *leftover, keep bool) error {
	if rest.explainedByTrend(date) < telling {
		return nil
	}
	p.caveats[date.Name()] = fmt.Sprintf("The label moves with %s, beyond any cycle, and that is not watched. A batch from other dates may be worse than it looks.", date.Name())
	if keep {
		return nil
	}
	if p.trend != "" {
		return fmt.Errorf("the dates %q and %q each predict the label, and only one can be watched as the time; "+
			"turn the other into a number, such as an age, or %s", p.trend, date.Name(), ignoreAdvice)
	}
	p.trend = date.Name()
	return nil
}

func (p *Plan) add(column *table.Column) {
	blanks := len(dense.Where(column.Len(), column.Blank))
	record := Column{Field: column.Field()}
	var use string
	used := true
	switch {
	case blanks == column.Len():
		// Its kind is unknown, and any value at all can be read as text.
		record.Field = table.Field{Name: column.Name(), Kind: table.Text, Exact: record.Field.Exact}
		p.place(Coordinate{Role: Novel}, false)
		p.Columns = append(p.Columns, record)
		p.Decisions = append(p.Decisions, Decision{Column: column.Name(), Use: "always blank: any value counts as a shift"})
		return
	case column.Kind() == table.Text:
		use = p.addCategory(&record, column)
	case column.Kind() == table.Time:
		use, used = p.addDate(&record, column)
	default:
		use = p.addNumber(&record, column)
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

func (p *Plan) addNumber(record *Column, column *table.Column) (use string) {
	sorted := stats.Sorted(column.Floats())
	record.Low, record.High = sorted[0], sorted[len(sorted)-1]
	if record.Low == record.High {
		p.place(Coordinate{Role: Novel, Center: record.Low}, false)
		return fmt.Sprintf("always %g: any other value counts as a shift", record.Low)
	}
	center, scale := standardise(sorted)
	p.place(Coordinate{Role: Value, Center: center, Scale: scale}, true)
	return "number"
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

func (p *Plan) addCategory(record *Column, column *table.Column) (use string) {
	levels, counts := countLevels(column)
	present := dense.Where(len(levels), func(code int) bool { return counts[code] > 0 })
	slices.SortFunc(present, func(a, b int) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(table.Fold(levels[a]), table.Fold(levels[b])))
	})
	record.Levels = dense.Pick(levels, present)
	// Beside a rare level's indicator, its mean would give away the labels of the rows that it leaves out.
	const fewestRows = 20
	many := len(present) > mostIndicators
	for level, code := range present[:min(len(present), mostIndicators)] {
		if counts[code] < column.Len() && (!many || counts[code] >= fewestRows) {
			p.place(Coordinate{Role: Level, Index: level}, true)
		}
	}
	p.place(Coordinate{Role: Novel}, many)
	switch {
	case many:
		record.LevelMeans = make([]float64, len(present))
		p.place(Coordinate{Role: LevelMean}, true)
		return fmt.Sprintf("category with %d levels, through their mean labels", len(present))
	case len(present) == 1:
		return fmt.Sprintf("always %s: any other value counts as a shift", words.Quote(record.Levels[0]))
	}
	return fmt.Sprintf("category with %d levels", len(present))
}
