package risk

import (
	"math"
	"sync"

	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Novelty is something in a row that training never had.
type Novelty int

// The novelties.
const (
	None Novelty = iota
	BeyondRange
	NewCategory
	NewBlank
	Combination // each cell is ordinary, and the row is far from every training row
	Novelties   // how many there are
)

// NoColumn is the column of what no single one accounts for.
const NoColumn = -1

// A Charge is the loss that a row is given for its costliest novelty.
type Charge struct {
	Novelty Novelty
	Column  int
	Below   bool // which end of its range a cell is beyond
	Loss    float64
	// Unsure is how much more it may be, where it rests on a guess at the target. A blank's does not.
	Unsure float64
	// Gap is the loss of the user's prediction, were ours the label.
	Gap float64
	// Far reports that nothing in training speaks for the row, so it is never trusted.
	Far bool
}

const (
	// rehearsalMargin multiplies what a staged cut cost, since the metric has seen the hidden rows. It is calibrated; see docs/method.md.
	rehearsalMargin = 2
	// A row is far once its charge alone is so many times the usual error, or its distance so many reaches.
	farError, farReaches = 3, 1.5
)

// Charges returns the charge on each of some rows, given their places.
func (m *Measure) Charges(rows sample.Rows, placed *mat.Dense) []Charge {
	return m.charges(rows.X, placed, m.gaps(rows), func(novel []int) []float64 { return m.Predict(rows.Take(novel)) })
}

// charges asks only for the predictions that it needs.
func (m *Measure) charges(x, placed *mat.Dense, gaps []float64, predict func(rows []int) []float64) []Charge {
	charges, reach := make([]Charge, dense.Len(x)), m.Reach*m.Reach
	m.chargeCells(charges, x)
	for i, gap := range gaps {
		charges[i].Gap, charges[i].Far = gap, charges[i].Far || m.Wild(gap)
	}
	squared := m.neighbors().Closest(placed, reach)
	novel := dense.Where(len(charges), func(i int) bool { return charges[i].Novelty != None || squared[i] > reach })
	if len(novel) == 0 {
		return charges
	}
	predictions := predict(novel)
	usual := sync.OnceValue(func() []float64 { return m.usualAt(dense.Take(x, novel), predictions) })
	for k, prediction := range predictions {
		c, blind, costliest := &charges[novel[k]], m.blind(prediction), math.Inf(1)
		if c.Novelty == NewCategory {
			c.Loss, costliest = m.levelCostOf(c.Column).at(usual()[k])
		}
		if math.IsInf(c.Loss, 1) { // nothing like it was rehearsed
			c.Loss, c.Far = min(rehearsalMargin*blind, m.Worst(prediction)), true
			c.Unsure = m.Worst(prediction) - c.Loss
			continue
		}
		c.Loss = min(c.Loss, rehearsalMargin*blind, m.Worst(prediction))
		if c.Novelty == None {
			c.Novelty, c.Column, c.Loss = Combination, NoColumn, m.adrift(prediction, squared[novel[k]])
			if squared[novel[k]] > farReaches*farReaches*reach { // which few staged rows are
				c.Far = true
			} else {
				c.Loss *= m.regionShare()
			}
		}
		most := min(m.Metric.LossOf(2)*c.Loss, m.Worst(prediction), costliest) // twice the error
		corrupt := min(c.Unsure, rehearsalMargin*blind, m.Worst(prediction))
		if c.Novelty != NewBlank {
			c.Unsure = max(0, max(most, corrupt)-c.Loss)
		}
		c.Far = c.Far || max(c.Loss, corrupt) > m.Metric.LossOf(farError)*m.Mean
	}
	return charges
}

// findNovelFlags marks the flags for a blank or an unseen category that too few reference rows have for the loss model to learn.
func (m *Measure) findNovelFlags() []bool {
	const learnable = 30
	novel := make([]bool, len(m.Encoder.Coordinates))
	for j, c := range m.Encoder.Coordinates {
		novel[j] = (c.Role == encode.Blank || c.Role == encode.Novel) && mat.Sum(m.X.ColView(j)) < learnable
	}
	return novel
}

// chargeCells charges each row for its costliest cell: infinitely, if that is beyond anything rehearsed.
func (m *Measure) chargeCells(charges []Charge, x *mat.Dense) {
	for j, c := range m.Encoder.Coordinates {
		column := &m.Encoder.Columns[c.Column]
		if c.Role != encode.Value && !m.novelFlags[j] {
			continue
		}
		low, high := 0.0, 0.0
		if c.Role == encode.Value {
			low, high = m.Encoder.Span(j)
		}
		for i := range charges {
			z := x.RawRowView(i)[j]
			if low <= z && z <= high {
				continue
			}
			charge := Charge{Column: c.Column}
			switch value := m.Encoder.Decode(j, z); {
			case c.Role == encode.Blank:
				charge.Novelty, charge.Loss = NewBlank, m.costOf(c.Column, blank).at(1)
			case c.Role == encode.Novel && column.Field.Kind == table.Text:
				charge.Novelty, charge.Loss, charge.Far = NewCategory, m.levelCostOf(c.Column).typical, true
			case c.Role == encode.Novel: // a constant has changed
				charge.Novelty, charge.Loss = BeyondRange, math.Inf(1)
			case z == 0 || !column.Outside(value): // a blank, or rounding
				continue
			case value > column.High:
				charge = m.beyondRange(c.Column, above, (value-column.High)/(column.High-column.Low), z)
			default:
				charge = m.beyondRange(c.Column, below, (column.Low-value)/(column.High-column.Low), z)
			}
			far := charge.Far || charges[i].Far
			if charges[i].Novelty == None || charge.Loss+charge.Unsure > charges[i].Loss+charges[i].Unsure {
				charges[i] = charge
			}
			charges[i].Far = far
		}
	}
}

// beyondRange charges a step past one end of a column's range, to a value so many standard deviations from its mean.
//
// A step much longer than the column's own tail takes may be a corrupt cell. The prediction is then
// off by as much as the column moves it, however well the model would follow a true value.
func (m *Measure) beyondRange(column int, end stage, step, deviations float64) Charge {
	cost := m.costOf(column, end)
	charge := Charge{Novelty: BeyondRange, Column: column, Below: end == below, Loss: cost.at(step)}
	if len(cost.sizes) > 0 {
		// An exponential tail's next record goes three of its steps once in 70. A bounded column's
		// steps are tiny, so it gets a fiftieth of its range. Suspicion is full at twice that.
		suspicion := stats.Clamp(step/max(3*cost.sizes[len(cost.sizes)-1], 0.02)-1, 0, 1)
		charge.Unsure = suspicion * rehearsalMargin * m.costOf(column, blank).at(1) * m.Metric.LossOf(math.Hypot(1, deviations))
	}
	return charge
}
