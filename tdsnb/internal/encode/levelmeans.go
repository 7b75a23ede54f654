package encode

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"
	"gonum.org/v1/gonum/stat"

	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

const (
	// meanFolds is the number of parts that take their level means from the others.
	meanFolds = 10
	// priorRows pulls a level's mean towards the overall one, as so many rows would.
	priorRows = 2
)

// LearnLevelMeans gives each level of the large categories its mean label, and
// writes those means into x, the encoding of the training inputs.
//
// A training row gets the mean of other folds, and counts as unseen if they lack
// its level. It then looks as a new row will, and its own label does not leak.
// Each of the groups, which come in random order, stays in one fold.
func (e *Encoder) LearnLevelMeans(x *mat.Dense, inputs *table.Table, labels []float64, groups [][]int) error {
	if !slices.ContainsFunc(e.Coordinates, func(c Coordinate) bool { return c.Role == LevelMean }) {
		return nil
	}
	cells, err := e.Cells(inputs)
	if err != nil {
		return err
	}
	folds := make([]int, len(labels))
	for place, group := range groups {
		for _, row := range group {
			folds[row] = place % meanFolds
		}
	}
	scores := stats.Clip(labels, 0.001)
	mean, spread := stat.PopMeanStdDev(scores, nil)
	for i, y := range scores {
		if scores[i] = 0; spread > 0 {
			scores[i] = (y - mean) / spread
		}
	}
	for j, c := range e.Coordinates {
		if c.Role == LevelMean {
			novel := slices.Index(e.Coordinates, Coordinate{Column: c.Column, Role: Novel})
			means, unseen := e.Columns[c.Column].learnMeans(cells[c.Column], scores, folds)
			x.SetCol(j, means)
			x.SetCol(novel, unseen)
		}
	}
	return nil
}

type tally struct{ sum, rows float64 }

func (t tally) mean() float64 { return t.sum / (t.rows + priorRows) }

func (c *Column) learnMeans(cells, scores []float64, folds []int) (means, unseen []float64) {
	all, within := make([]tally, len(c.Levels)), make([][meanFolds]tally, len(c.Levels))
	for row, cell := range cells {
		if !math.IsNaN(cell) {
			for _, t := range []*tally{&all[int(cell)], &within[int(cell)][folds[row]]} {
				t.sum, t.rows = t.sum+scores[row], t.rows+1
			}
		}
	}
	means, unseen = make([]float64, len(cells)), make([]float64, len(cells))
	for row, cell := range cells {
		if !math.IsNaN(cell) {
			whole, own := all[int(cell)], within[int(cell)][folds[row]]
			others := tally{whole.sum - own.sum, whole.rows - own.rows}
			means[row], unseen[row] = others.mean(), indicator(others.rows == 0)
		}
	}
	scale := max(stats.RMS(means), 0.1)
	for row := range means {
		means[row] = compress(means[row] / scale)
	}
	for level, t := range all {
		c.LevelMeans[level] = compress(t.mean() / scale)
	}
	return means, unseen
}
