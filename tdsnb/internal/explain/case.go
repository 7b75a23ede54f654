package explain

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/encode"
	"github.com/tds-learning/tds/tdsnb/internal/model"
	"github.com/tds-learning/tds/tdsnb/internal/parallel"
	"github.com/tds-learning/tds/tdsnb/internal/risk"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/veto"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Case is some rows of a batch, beside the reference rows that it was tested against.
type Case struct {
	*risk.Measure
	Table    *table.Table
	Batch    [][]float64 // the rows' cells, by column
	Rows     sample.Rows
	Measured []risk.Row
	// Drawn is how many of the rows, the first, are a fair sample of the batch's
	// Total. The rest are far rows that the sample missed.
	Drawn, Total int

	tested    Tested
	marginals []marginal
	pairs     []brokenPair
	units     []veto.Veto
}

// sampled returns the positions of the test's sample, and then of the far rows that it missed.
func (t Tested) sampled() []int {
	positions := dense.Map(t.Sample.Tags, func(tag sample.Tag) int { return tag.Position })
	for _, position := range t.Verdict.FarRows {
		if t.Sample.Len() < t.Verdict.Rows && !slices.Contains(positions, position) {
			positions = append(positions, position)
		}
	}
	return positions
}

// sampleCase fetches the rows of the test's sample from the batch.
func (t Tested) sampleCase(ctx context.Context) (*Case, error) {
	positions := t.sampled()
	if t.Sample.Len() == t.Verdict.Rows { // every copy of a row can then be named
		positions = rand.New(rand.NewPCG(t.Settings.Seed, 8<<32)).Perm(t.Rows)
	}
	rows, err := t.Model.Fetch(ctx, t.Batch, t.Rows, positions)
	if err != nil {
		return nil, err
	}
	return t.caseAt(rows, positions)
}

func (t Tested) caseAt(rows *table.Table, positions []int) (*Case, error) {
	encoded, err := t.Model.Encode(rows, 0)
	if err != nil {
		return nil, err
	}
	for i, position := range positions {
		encoded.Tags[i].Position = position
	}
	testable := t.Model.Testable(encoded)
	if len(testable) < t.Sample.Len() {
		return nil, model.Changed(t.Batch)
	}
	c, err := t.caseOf(rows.Take(testable), encoded.Take(testable))
	c.Drawn, c.Total = t.Sample.Len(), t.Verdict.Rows
	return c, err
}

func (t Tested) caseOf(rows *table.Table, encoded sample.Rows) (*Case, error) {
	cells, err := t.Model.Encoder.Cells(rows)
	return &Case{Measure: t.Measure(), Table: rows, Batch: cells, Rows: encoded, Measured: t.Measure().Rows(encoded), tested: t}, err
}

// Share returns the share of the batch that some of the rows stand for.
func (c *Case) Share(rows []int) float64 {
	drawn := len(dense.Where(len(rows), func(i int) bool { return rows[i] < c.Drawn }))
	return min(1, float64(drawn)/float64(c.Drawn)+float64(len(rows)-drawn)/float64(c.Total))
}

func (c *Case) shareWhere(holds func(row int) bool) float64 {
	return c.Share(dense.Where(c.Rows.Len(), holds))
}

func (c *Case) name(column int) string { return c.Encoder.Columns[column].Field.Name }

func (c *Case) columnNamed(name string) int {
	return slices.IndexFunc(c.Encoder.Columns, func(column encode.Column) bool { return column.Field.Name == name })
}

func (c *Case) compareColumns() {
	c.marginals = make([]marginal, len(c.Encoder.Columns))
	parallel.For(len(c.marginals), func(column int) { c.marginals[column] = c.compare(column) })
	c.pairs = c.brokenPairs()
	c.units = veto.Units(c.Reference, c.tested.Sample.X)
}

// covering returns the veto that covers every row, or nil.
func (c *Case) covering() *veto.Veto {
	if vetoes := c.tested.Verdict.Vetoes; len(vetoes) > 0 && vetoes[0].Kind != veto.Untested {
		return &vetoes[0]
	}
	return nil
}

func (c *Case) corrupt() bool { return c.covering() != nil }

// faults returns the rows that stand between the batch and trust, the worst first: those that
// are not trusted where others are, and otherwise those that are far or over the limit alone.
func (c *Case) faults() []int {
	v := c.tested.Verdict
	rows := dense.Where(len(c.Measured), func(i int) bool {
		r := &c.Measured[i]
		if v.Trusted.Rows > 0 {
			return !v.Trusted.Holds(r)
		}
		return c.corrupt() || r.Far || v.Status == ceiling.Rejected && c.Metric.Error(r.Expected()) > c.tested.Settings.Limit
	})
	slices.SortStableFunc(rows, func(a, b int) int {
		return cmp.Or(cmp.Compare(one(c.Measured[b].Far), one(c.Measured[a].Far)), cmp.Compare(c.Measured[b].Expected()+c.Measured[b].Unsure, c.Measured[a].Expected()+c.Measured[a].Unsure))
	})
	return rows
}

func one(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}
