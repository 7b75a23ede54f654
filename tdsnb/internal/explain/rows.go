package explain

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/nearest"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Reasons says what is unusual about each of some rows of the case.
func (c *Case) Reasons(rows []int) []string {
	reasons := make([]string, len(rows))
	var odd []int // the places of rows whose cells are each ordinary
	for i, row := range rows {
		if reasons[i] = c.CellReason(row); reasons[i] == "" {
			odd = append(odd, i)
		}
	}
	if len(odd) == 0 {
		return reasons
	}
	x := dense.Take(c.Rows.X, dense.Pick(rows, odd))
	owners, gaps := c.Encoder.Owners(), make([]float64, len(c.Encoder.Columns))
	for k, donor := range c.donors(x, func(int) bool { return true }) {
		clear(gaps)
		for j, v := range x.RawRowView(k) {
			gaps[owners[j]] += math.Pow((v-c.Ref.X.At(donor, j))*c.Ref.Geometry.Plain[j], 2)
		}
		reasons[odd[k]] = "an unusual combination, most of all in " + c.name(floats.MaxIdx(gaps))
	}
	return reasons
}

// CellReason names the row's cell that is farthest from anything in training, if there is one.
func (c *Case) CellReason(row int) string {
	if given := c.Rows.Tags[row].Given; c.Ref.Wild(given) {
		return fmt.Sprintf("the prediction, %s, is far outside the labels' range", words.Number(given))
	}
	worst, most := -1, 0.0
	for j, coordinate := range c.Encoder.Coordinates {
		cell := c.Batch[coordinate.Column][row]
		size := math.Abs(c.Rows.X.At(row, j)) * c.Ref.Geometry.Plain[j]
		if coordinate.Role == encode.Late {
			size = c.Rows.X.At(row, j) // it has no place in the geometry
		}
		if size > most && (coordinate.Role == encode.Blank || c.Encoder.Columns[coordinate.Column].Outside(cell)) {
			worst, most = coordinate.Column, size
		}
	}
	if worst < 0 {
		return ""
	}
	record, cell := &c.Encoder.Columns[worst], c.Batch[worst][row]
	switch {
	case math.IsNaN(cell):
		return c.name(worst) + " is blank"
	case record.Field.Kind == table.Time:
		return fmt.Sprintf("%s is %s, too late for a model with a trend", c.name(worst), encode.Day(cell))
	case record.Field.Kind == table.Text:
		texts, _ := c.Table.Column(c.name(worst))
		return fmt.Sprintf("%s is %s, which training never had", c.name(worst), words.Quote(texts.Text(row)))
	}
	return fmt.Sprintf("%s is %s, beyond its training range (%s)", c.name(worst), beside(cell, record), span(record))
}

// ToLabel returns the rows whose labels would help most, best first.
//
// Each pick is the row that most shortens the batch's squared distances to a labelled
// row. So picks go where new rows are many and training rows are not, and do not crowd.
func (c *Case) ToLabel(count int) []int {
	const mostRows = 1024
	placed := c.Ref.Place(c.Rows.X)
	all := c.Ref.Distances(placed)
	order := stats.Descending(all)
	rows := order[:min(len(order), max(mostRows, count))]
	points, remaining := dense.Take(placed, rows), dense.Pick(all, rows)
	apart := mat.NewDense(len(rows), len(rows), nil)
	nearest.New(points).Squared(apart, points)

	gain := func(candidate int) (sum float64) {
		for i, d := range apart.RawRowView(candidate) {
			if d < remaining[i] {
				sum += remaining[i] - d
			}
		}
		return sum
	}
	gains := make([]float64, len(rows))
	for candidate := range gains {
		gains[candidate] = gain(candidate)
	}
	var picks []int
	for len(picks) < min(count, len(rows)) {
		// Gains only fall, so a stale one that is still the best when renewed is the best.
		best := floats.MaxIdx(gains)
		if gains[best] = gain(best); floats.MaxIdx(gains) != best {
			continue
		}
		picks, gains[best] = append(picks, rows[best]), -1
		for i, d := range apart.RawRowView(best) {
			remaining[i] = min(remaining[i], d)
		}
	}
	return picks
}
