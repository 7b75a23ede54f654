// Package explain says why a batch has the ceiling that it has, and why a row is not trusted.
//
// It works on a fair sample of the batch. Most of the ceiling's terms name their column. The
// rest is shared out by counterfactuals: the ceiling is worked out again with a column
// repaired, and with only that column left as it is. The sentences then come from the cells.
package explain

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Tested is a batch and what its test found.
type Tested struct {
	*pass.Test
	*pass.Outcome
	Batch table.Source
}

// A Report says why a batch got its verdict. Package tdsnb describes its lists.
type Report struct {
	Causes, Harmless []Cause
	Pairs            []Pair
	Segment          *Segment

	Sample *Case
	Faults []int // rows of the sample, the worst first
}

// A Cause is what happened to a column.
type Cause struct {
	Column string  `json:"column"`
	Kind   string  `json:"kind"`
	Text   string  `json:"text"`
	Share  float64 `json:"share"`
	Factor float64 `json:"factor,omitempty"`
	Offset float64 `json:"offset,omitempty"`
}

// The kinds of cause, besides those that are a term's kind.
const (
	unit       = "unit"
	relation   = "relation"
	weakRegion = "weak region"
	stuck      = "stuck"
	moved      = "moved"
)

// notableShare of the ceiling's rise is the least that makes a cause.
const notableShare = 0.05

// Explain finds the columns and rows behind a verdict.
func (t Tested) Explain(ctx context.Context) (*Report, error) {
	c, err := t.sampleCase(ctx)
	if err != nil {
		return nil, err
	}
	return c.report()
}

func (c *Case) report() (*Report, error) {
	c.compareColumns()
	r := &Report{Causes: []Cause{}, Harmless: []Cause{}, Pairs: []Pair{}, Sample: c, Faults: c.faults()}
	shares, err := c.shares()
	if err != nil {
		return nil, err
	}
	for _, column := range stats.Descending(dense.Map(c.marginals, func(m marginal) float64 { return m.distance })) {
		if share := shares[c.name(column)]; share > 0 {
			r.Causes = append(r.Causes, c.describe(column, share))
			delete(shares, c.name(column))
		} else if c.marginals[column].moved() {
			r.Harmless = append(r.Harmless, c.describe(column, 0))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(shares)) {
		r.Causes = append(r.Causes, c.describeOutside(name, shares[name]))
	}
	slices.SortStableFunc(r.Causes, func(a, b Cause) int { return cmp.Compare(b.Share, a.Share) })
	for _, p := range c.pairs {
		a, b := p.columns[0], p.columns[1]
		r.Pairs = append(r.Pairs, Pair{[2]string{c.name(a), c.name(b)}, fmt.Sprintf("%s and %s each look as before, but their relation changed%s.", c.name(a), c.name(b), c.correlations(a, b))})
	}
	if c.tested.Verdict.Status == ceiling.Rejected && !c.corrupt() {
		r.Segment = c.worstSegment(r.Causes)
	}
	return r, nil
}

// AtFault lists the rows at fault, the worst first, each with where it is and its reason.
func (r *Report) AtFault() (*table.Table, error) {
	rows, reasons := r.Worst(len(r.Faults))
	return Listed(rows, table.Texts("reason", dense.Map(reasons, func(reason Reason) string { return reason.Text })))
}

// Worst returns the first few rows at fault, as the batch has them, and their reasons.
func (r *Report) Worst(most int) (*table.Table, []Reason) {
	rows := r.distinctFaults()
	rows = rows[:min(most, len(rows))]
	return r.Sample.Table.Take(rows), r.Sample.reasons(rows)
}

func (r *Report) distinctFaults() []int {
	c, seen := r.Sample, map[int]bool{}
	// In a long batch's sample, the first copy of a row stands for the others.
	return slices.DeleteFunc(slices.Clone(r.Faults), func(row int) bool {
		position := c.Rows.Tags[row].Position
		repeat := seen[position]
		seen[position] = true
		return repeat
	})
}

// Listed puts where each row is, and any more columns, before a table's own.
func Listed(rows *table.Table, columns ...*table.Column) (*table.Table, error) {
	columns = append([]*table.Column{table.Texts("where", dense.Map(dense.Range(rows.Len()), rows.Where))}, columns...)
	return table.New(append(columns, RenamedBeside(rows, columns)...)...)
}
