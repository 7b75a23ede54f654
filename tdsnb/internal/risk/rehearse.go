package risk

import (
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A stage is a novelty that can be rehearsed on the reference rows.
type stage int

const (
	above stage = iota // cut off the top of a number's range
	below
	blank
)

type costKey struct {
	column int
	stage  stage
}

// A cost is what a novelty added to the loss at a few sizes, the largest first. The size of
// a step beyond a range is a share of that range. Any other novelty has the size 1.
type cost struct {
	sizes, losses []float64
	power         float64
}

// at grows as the loss of a straight line's overshoot would. It is infinite where nothing was
// rehearsed, or a whole range beyond.
func (c cost) at(size float64) (loss float64) {
	if len(c.sizes) == 0 || size > 1 {
		return math.Inf(1)
	}
	for k, rehearsed := range c.sizes {
		ratio := size / rehearsed
		if k > 0 {
			ratio = min(ratio, 2) // a larger cut speaks for longer steps
		}
		loss = max(loss, c.losses[k]*math.Pow(ratio, c.power))
	}
	return loss
}

// costOf stages a novelty on first use.
func (m *Measure) costOf(column int, s stage) cost {
	return m.costs.get(costKey{column, s}, func() cost {
		c := cost{power: m.Metric.Power()}
		if s == blank {
			c.sizes, c.losses = []float64{1}, []float64{m.replaceColumn(column, encode.Blank)}
		} else {
			m.cutRange(&c, column, s)
		}
		return c
	})
}

// fewestHidden rows give a cost that is more than noise.
const fewestHidden = 5

func (m *Measure) added(rows []int) float64 {
	without, seen := m.rehearse(rows, rows)
	return max(0, without-seen)
}

// cutRange hides a fifth of the rows at one end, and then ever fewer, for the cost of short steps.
func (m *Measure) cutRange(c *cost, column int, end stage) {
	record, values := &m.Encoder.Columns[column], slices.Clone(m.Cells[column])
	if end == below {
		floats.Scale(-1, values)
	}
	sorted := stats.Sorted(values)
	if len(sorted) == 0 {
		return
	}
	// With ties at the end, the cut falls just inside them.
	inside := sorted[max(0, sort.SearchFloat64s(sorted, sorted[len(sorted)-1])-1)]
	for _, share := range []float64{1.0 / 5, 1.0 / 20, 1.0 / 80} {
		cut := min(stats.At(sorted, 1-share), inside)
		rows := dense.Where(len(values), func(i int) bool { return values[i] > cut })
		if len(rows) == 0 || len(rows) < fewestHidden && len(c.sizes) > 0 {
			return
		}
		var size float64
		for _, row := range rows {
			size += m.Metric.LossOf((values[row]-cut)/(record.High-record.Low)) / float64(len(rows))
		}
		c.sizes, c.losses = append(c.sizes, m.Metric.Error(size)), append(c.losses, rehearsalMargin*m.added(rows))
	}
}

// replaceColumn returns how far predictions move when the column has only a flag, for a blank or an
// unseen category. That is no smaller model's guess, so it needs no margin.
func (m *Measure) replaceColumn(column int, flag encode.Role) (loss float64) {
	const enoughRows = 512
	x := dense.Head(m.X, enoughRows)
	moved := m.Model.Predict(m.withFlag(x, column, flag))
	for i, prediction := range m.Model.Predict(x) {
		loss += m.gapLoss(prediction, moved[i]) / float64(len(moved))
	}
	return loss
}

// withFlag returns a copy of encoded rows, in which a column has only that flag.
func (m *Measure) withFlag(x *mat.Dense, column int, flag encode.Role) *mat.Dense {
	flagged := mat.DenseCopyOf(x)
	for j, coordinate := range m.Encoder.Coordinates {
		if values := make([]float64, dense.Len(x)); coordinate.Column == column {
			if coordinate.Role == flag {
				floats.AddConst(1, values)
			}
			flagged.SetCol(j, values)
		}
	}
	return flagged
}
