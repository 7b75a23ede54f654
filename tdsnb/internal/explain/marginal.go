package explain

import (
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A marginal compares one column on both sides, taken alone.
type marginal struct {
	before, after           []float64 // the cells that are not blank, sorted
	blankBefore, blankAfter float64   // shares of the rows
	// distance is the greatest gap between the two sides' distribution functions or,
	// for a category, between their shares of one level.
	distance float64
	// outside is the share of rows beyond the training range or in an unseen category,
	// and usuallyOutside the share that chance gives.
	outside, usuallyOutside float64
	// stuckBefore is the training rows' share of the value that every new row has, if they all have one.
	stuckBefore float64
	noise       float64 // √(1/n + 1/n′), the scale of chance in a share
}

// stuck reports that every row has one value, where chance would give that once in a million batches.
func (m marginal) stuck() bool {
	return m.stuckBefore > 0 && m.stuckBefore < 1 && math.Log(m.stuckBefore)/(m.noise*m.noise) < math.Log(1e-6)
}

func (m marginal) blanksMoved() bool {
	pooled := (m.blankAfter + m.blankBefore) / 2
	return m.blankBefore == 0 && m.blankAfter > 0 || math.Abs(m.blankAfter-m.blankBefore) > 4*math.Sqrt(pooled*(1-pooled))*m.noise
}

func (m marginal) outsideMoved() bool {
	return m.outside > m.usuallyOutside+5*math.Sqrt(m.usuallyOutside)*m.noise
}

// chance is the distance that an unchanged column passes about once in 3,000 batches.
func (m marginal) chance() float64 { return max(2.1*m.noise, 0.03) }

// moved reports a change beyond chance.
func (m marginal) moved() bool {
	return m.distance > m.chance() || m.blanksMoved() || m.outsideMoved() || m.stuck()
}

// compared returns cells as they are compared. A date is its phase in the first
// cycle that the model uses, since a later date is no shift.
func compared(encoder *encode.Encoder, column int, cells []float64) []float64 {
	cycles := encoder.Cycles(column)
	if len(cycles) == 0 {
		return cells
	}
	return phases(cycles[0], cells)
}

func phases(cycle encode.Cycle, cells []float64) []float64 {
	result := make([]float64, len(cells))
	for i, cell := range cells {
		result[i] = cycle.Phase(cell)
	}
	return result
}

func (c *Case) compare(column int) marginal {
	record, training, batch := &c.Encoder.Columns[column], c.Cells[column], c.Batch[column]
	m := marginal{before: stats.Sorted(training), after: stats.Sorted(batch)}
	m.blankBefore = float64(len(training)-len(m.before)) / float64(len(training))
	m.blankAfter = c.shareWhere(func(row int) bool { return math.IsNaN(batch[row]) })
	m.noise = math.Sqrt(1/float64(len(training)) + 1/float64(len(batch)))
	m.outside = c.shareWhere(func(row int) bool { return record.Outside(batch[row]) })
	if len(m.before) == 0 || len(m.after) == 0 {
		return m
	}
	if value := m.after[0]; record.Field.Kind != table.Time && len(m.after) == len(batch) && value == m.after[len(m.after)-1] {
		m.stuckBefore = float64(len(dense.Where(len(training), func(i int) bool { return training[i] == value }))) / float64(len(training))
	}
	switch record.Field.Kind {
	case table.Text:
		before, after := levelShares(m.before, record), levelShares(m.after, record)
		for level := range before {
			m.distance = max(m.distance, math.Abs(after[level]-before[level]))
			if before[level]*float64(len(m.before)) < 1.5 {
				m.usuallyOutside += before[level] // Good and Turing's estimate
			}
		}
	case table.Time:
		_, m.distance = c.movedCycle(column)
	default:
		m.distance = stat.KolmogorovSmirnov(m.before, nil, m.after, nil)
		if record.Low < record.High {
			m.usuallyOutside = 2 / float64(len(m.before))
		}
	}
	return m
}

// movedCycle returns the cycle of a date in which the two sides differ most.
func (c *Case) movedCycle(column int) (moved encode.Cycle, distance float64) {
	for _, cycle := range c.Encoder.Cycles(column) {
		before, after := stats.Sorted(phases(cycle, c.Cells[column])), stats.Sorted(phases(cycle, c.Batch[column]))
		if d := stat.KolmogorovSmirnov(before, nil, after, nil); d >= distance {
			moved, distance = cycle, d
		}
	}
	return moved, distance
}

// levelShares returns the share of each of a category's levels among some cells.
func levelShares(cells []float64, record *encode.Column) []float64 {
	counts := make([]float64, len(record.Levels))
	for _, cell := range cells {
		if cell >= 0 {
			counts[int(cell)]++
		}
	}
	return dense.Map(counts, func(count float64) float64 { return count / float64(len(cells)) })
}
