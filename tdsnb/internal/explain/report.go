package explain

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/sample"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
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
	Faults []int // rows of the sample, the most unusual first
}

// A Cause is what happened to a column.
type Cause struct {
	Column string `json:"column"`
	// Kind is "beyond range", "new category", "blanks", "unit", "relation", "weak
	// region" or "moved"; or "prediction" for your own model's column, or "labels".
	Kind string `json:"kind"`
	Text string `json:"text"`
	// Share is the column's part in the ceiling's rise, from 0 to 1.
	Share float64 `json:"share"`
	// Factor is the likely one, for a change of unit.
	Factor float64 `json:"factor,omitempty"`
}

// A Segment is the part of a batch where the model is least to be trusted.
type Segment struct {
	Rule  string  `json:"rule"`
	Share float64 `json:"share"` // of the rows
}

// String reads like "distance > 2,100 and origin = EWR: 14% of rows".
func (s Segment) String() string { return s.Rule + ": " + words.Percent(s.Share) + " of rows" }

// Explain finds the columns and rows behind a verdict.
func (t Tested) Explain(ctx context.Context) (*Report, error) {
	c, err := t.sampleCase(ctx)
	if err != nil {
		return nil, err
	}
	v, r := t.Verdict, &Report{Causes: []Cause{}, Harmless: []Cause{}, Pairs: []Pair{}, Sample: c}
	rose := v.Status == ceiling.Rejected && (v.Shifted || v.Far > 0) && v.Terms.Loss()-v.Terms.Loss(ceiling.Labels) > t.Settings.Limit*t.Settings.Limit
	causes, harmless, pairs, err := c.columns(rose, v.Terms)
	if err != nil {
		return nil, err
	}
	cause := func(f Finding) Cause { return Cause{c.name(f.Column), string(f.Kind), f.Text, f.Share, f.Factor} }
	r.Causes, r.Harmless = append(r.Causes, dense.Map(causes, cause)...), append(r.Harmless, dense.Map(harmless, cause)...)
	for _, p := range pairs {
		r.Pairs = append(r.Pairs, Pair{[2]string{c.name(p.Columns[0]), c.name(p.Columns[1])}, p.Text})
	}
	t.addOutsideCauses(r)
	if err := r.findFaults(v.Trusted); err != nil || !rose {
		return r, err
	}
	rule, rows, err := c.WorstSegment(r.Faults, dense.Map(causes, func(f Finding) int { return f.Column }))
	if rule != "" {
		r.Segment = &Segment{rule, c.Share(rows)}
	}
	return r, err
}

// addOutsideCauses adds the causes that are no input: the user's predictions, and the labels.
func (t Tested) addOutsideCauses(r *Report) {
	v, target := t.Verdict, t.Model.Target
	add := func(kind ceiling.Kind, column, text string) {
		cause := Cause{Column: column, Kind: string(kind), Text: text, Share: v.Terms.Loss(kind) / v.Terms.Rise()}
		if len(r.Causes) == 0 {
			cause.Share = 1
		}
		for i := range r.Causes {
			r.Causes[i].Share *= 1 - cause.Share
		}
		r.Causes = append(r.Causes, cause)
		slices.SortStableFunc(r.Causes, func(a, b Cause) int { return cmp.Compare(b.Share, a.Share) })
	}
	if gap := v.Terms.Loss(ceiling.Prediction); v.Status == ceiling.Rejected && gap > notableShare*v.Terms.Rise() {
		name := "the prediction"
		if t.Model.Prediction != nil {
			name = t.Model.Prediction.Name
		}
		add(ceiling.Prediction, name, fmt.Sprintf("%s strays from what the labelled rows suggest for such inputs, by %s more than it did on them.", name, words.Number(math.Sqrt(gap))))
	}
	if v.Refuted() {
		add(ceiling.Labels, target, fmt.Sprintf(
			"%s is off by %s on the labelled rows, more than the inputs explain: the same inputs may now give other outcomes.", target, words.Number(v.Observed.RMSE)))
	}
}

// sampleCase fetches the rows of the test's sample from the batch.
func (t Tested) sampleCase(ctx context.Context) (*Case, error) {
	positions := dense.Map(t.Sample.Tags, func(tag sample.Tag) int { return tag.Position })
	for _, position := range t.Verdict.FarRows {
		if t.Sample.Len() < t.Rows && !slices.Contains(positions, position) {
			positions = append(positions, position)
		}
	}
	rows, err := t.Model.Fetch(ctx, t.Batch, t.Rows, positions)
	if err != nil {
		return nil, err
	}
	encoded, err := t.Model.Encode(rows, 0)
	if err != nil {
		return nil, err
	}
	c, err := t.caseOf(rows, encoded)
	c.Drawn, c.Total = t.Sample.Len(), t.Rows
	return c, err
}

func (t Tested) caseOf(rows *table.Table, encoded sample.Rows) (*Case, error) {
	m := t.Model
	cells, err := m.Encoder.Cells(rows)
	return &Case{Encoder: m.Encoder, Ref: m.Judge, Training: m.Cells, Batch: cells, Table: rows, Rows: encoded, Settings: t.Settings}, err
}

func (r *Report) findFaults(trusted ceiling.Trusted) error {
	ref, rows := r.Sample.Ref, r.Sample.Rows
	cut, err := ref.FaultCut(trusted)
	if err != nil {
		return err
	}
	ordinary, err := ref.Ordinary(rows, cut)
	if odd := dense.Where(len(ordinary), func(i int) bool { return !ordinary[i] }); len(odd) > 0 {
		r.Faults = dense.Pick(odd, stats.Descending(ref.Distances(ref.Place(dense.Take(rows.X, odd)))))
	}
	return err
}

// AtFault returns the rows that are unlike the training rows, the most unusual
// first. Two columns lead the batch's own: "where" each row is, and its "reason".
func (r *Report) AtFault() (*table.Table, error) {
	rows := r.Sample.Distinct(r.Faults)
	return r.listed(rows, table.Texts("reason", r.Sample.Reasons(rows)))
}

// ToLabel returns up to count rows whose labels would help most, best first. Add
// them to the training rows and call [Learn] again. They are no random sample.
func (r *Report) ToLabel(count int) (*table.Table, error) {
	if count < 1 {
		return nil, fmt.Errorf("the number of rows to label must be at least 1, not %d", count)
	}
	return r.listed(r.Sample.Distinct(r.Sample.ToLabel(count)))
}

func (r *Report) listed(rows []int, columns ...*table.Column) (*table.Table, error) {
	places := make([]string, len(rows))
	for i, row := range rows {
		places[i] = r.Sample.Table.Where(row)
	}
	columns = append([]*table.Column{table.Texts("where", places)}, columns...)
	return table.New(append(columns, renamedBeside(r.Sample.Table.Take(rows), columns)...)...)
}
