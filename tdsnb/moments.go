package tdsnb

import (
	"fmt"
	"math"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A Moment is the mean of a product of inputs, in their own units. A category's
// level counts as 1 where a row has it, and a blank number as the usual one.
type Moment struct {
	Factors  []string `json:"factors"`
	Training float64  `json:"training"`
	Batch    float64  `json:"batch"`
}

// String reads like "mean of area × rooms: +38%".
func (m Moment) String() string {
	name := "mean of " + strings.Join(m.Factors, " × ")
	if ratio := m.Batch / m.Training; m.Training > 0 && ratio > 0 && ratio < 5 && math.Abs(ratio-1) >= 0.01 {
		return fmt.Sprintf("%s: %+.0f%%", name, 100*(ratio-1))
	}
	from, to := words.Apart(m.Training, m.Batch)
	return fmt.Sprintf("%s: %s → %s", name, from, to)
}

func (m *Model) movedMoments(sample *certify.Sample) []Moment {
	rows, _ := sample.Draw(sample.Total)
	var moved []Moment
	for _, moment := range explain.MovedMoments(m.encoder, m.ref, rows.X) {
		moved = append(moved, Moment(moment))
	}
	return moved
}
