package risk

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
)

// A levelCost is what hiding each of a category's levels added to the loss of its rows.
//
// Where errors grow with the label, as prices' do, a new level costs less among cheap rows than
// among dear ones. So the cost may go as a power of the row's usual loss, if the levels show that.
type levelCost struct {
	typical           float64 // whatever the row
	middle, costliest float64 // at a usual loss of 1
	power             float64
	least, most       float64 // of the levels' usual losses, beyond which the power is not followed
}

// at returns the likely and the greatest cost for a row of some usual loss.
func (c levelCost) at(usual float64) (likely, greatest float64) {
	factor := math.Pow(stats.Clamp(usual, c.least, c.most), c.power)
	return c.middle * factor, c.costliest * factor
}

// levelCostOf stages a new level on first use. The cost is infinite if too few levels can be hidden.
func (m *Measure) levelCostOf(column int) levelCost {
	return m.levelCosts.get(column, func() levelCost {
		if m.Encoder.Columns[column].LevelMeans != nil { // a hidden level's rows would have taught its mean
			loss := m.replaceColumn(column, encode.Novel)
			return levelCost{typical: loss, middle: loss, costliest: loss}
		}
		return m.hideLevels(column)
	})
}

// hideLevels hides each of the commonest levels in turn, and shows the rest of the fit its rows as those of a new one.
func (m *Measure) hideLevels(column int) levelCost {
	const mostLevels, judgedRows = 12, 256
	var added, usual []float64
	for level := range min(mostLevels, len(m.Encoder.Columns[column].Levels)) {
		rows := dense.Where(len(m.Labels), func(i int) bool { return m.Cells[column][i] == float64(level) })
		if len(rows) == 0 || len(rows) == len(m.Labels) || m.rehearsal() == nil {
			continue
		}
		judged := rows[:min(len(rows), judgedRows)]
		x, labels := m.withFlag(dense.Take(m.X, judged), column, encode.Novel), dense.Pick(m.Labels, judged)
		predictions := m.rehearsal().Without(rows, x)
		added = append(added, max(0, m.Metric.Mean(labels, predictions)-m.Metric.Mean(labels, dense.Pick(m.rehearsal().Seen, judged))))
		usual = append(usual, stats.Mean(m.usualAt(x, predictions)))
	}
	if len(added) < 2 {
		return levelCost{typical: math.Inf(1), middle: math.Inf(1), costliest: math.Inf(1)}
	}
	c := levelCost{typical: stats.Quantile(added, 0.5+1e-9), power: powerOf(added, usual), least: slices.Min(usual), most: slices.Max(usual)}
	for e := range added {
		added[e] /= math.Pow(usual[e], c.power)
	}
	c.middle, c.costliest = stats.Quantile(added, 0.5+1e-9), slices.Max(added)
	return c
}

// powerOf returns the power of the usual losses that the added ones go as, from 0 to 1, less its standard error's share.
func powerOf(added, usual []float64) float64 {
	k := float64(len(added))
	x, y := dense.Map(usual, math.Log), make([]float64, len(added))
	for e := range y {
		y[e] = math.Log(added[e] + stats.Mean(added)/100 + leastLoss) // a level may cost nothing
	}
	_, slope := stat.LinearRegression(x, y, nil, false)
	explained := stats.Square(stat.Correlation(x, y, nil))
	if shrunk := slope * (1 - (1-explained)/explained/(k-2)); k > 3 && slope > 0 && shrunk > 0 {
		return min(1, shrunk)
	}
	return 0
}

// usualAt returns the loss to expect on encoded rows, had the user's model and ours agreed on them.
func (m *Measure) usualAt(x *mat.Dense, predictions []float64) []float64 {
	return m.lossModel.Predict(m.lossInputs(x, predictions, make([]float64, len(predictions))))
}
