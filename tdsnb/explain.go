package tdsnb

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

// An Explanation says why a batch got its verdict. It prints as a short list.
//
// A batch of more than 4,096 rows is explained by a random sample of that size,
// with a few of its far rows. [Verdict.Results] gives a reason for every row.
type Explanation struct {
	// Causes are the columns that account for the ceiling's rise, worst first. An
	// accepted batch has none.
	Causes []Cause `json:"causes"`
	// Harmless are the columns that moved and account for little or none of it.
	Harmless []Cause `json:"harmless"`
	Pairs    []Pair  `json:"pairs"`
	// Segment is nil for an accepted batch, or if no part of the batch stands out.
	Segment *Segment `json:"segment"`

	verdict *Verdict
	sample  *explain.Case
	atFault []int // rows of the sample, the most unusual first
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

// A Pair is two columns whose relation broke, while each looks the same alone.
type Pair struct {
	Columns [2]string `json:"columns"`
	Text    string    `json:"text"`
}

// A Segment is the part of a batch where the model is least to be trusted.
type Segment struct {
	Rule  string  `json:"rule"`
	Share float64 `json:"share"` // of the rows
}

// String reads like "distance > 2,100 and origin = EWR: 14% of rows".
func (s Segment) String() string { return s.Rule + ": " + words.Percent(s.Share) + " of rows" }

var errNoVerdict = errors.New("there is no verdict: get one from Test")

// Explain finds the columns and rows behind a verdict. It reads the batch again, so
// a file must still be open.
func Explain(verdict *Verdict) (*Explanation, error) {
	if verdict == nil || verdict.model == nil {
		return nil, errNoVerdict
	}
	sample, err := verdict.sampleCase()
	if err != nil {
		return nil, err
	}
	e := &Explanation{Causes: []Cause{}, Harmless: []Cause{}, Pairs: []Pair{}, verdict: verdict, sample: sample}
	rose := verdict.Status == Rejected && (verdict.Shifted || verdict.FarRows > 0) && verdict.found.Certificate.Ceiling > verdict.Limit
	causes, harmless, pairs, err := sample.Columns(rose, verdict.found.Certificate)
	if err != nil {
		return nil, err
	}
	var suspects []int
	for _, f := range causes {
		e.Causes, suspects = append(e.Causes, e.cause(f)), append(suspects, f.Column)
	}
	for _, f := range harmless {
		e.Harmless = append(e.Harmless, e.cause(f))
	}
	for _, p := range pairs {
		e.Pairs = append(e.Pairs, Pair{[2]string{e.columnName(p.Columns[0]), e.columnName(p.Columns[1])}, p.Text})
	}
	e.addOutsideCauses()
	if err := e.findRows(); err != nil {
		return nil, err
	}
	if rose {
		rule, rows, err := sample.WorstSegment(e.atFault, suspects)
		if err != nil {
			return nil, err
		}
		if rule != "" {
			e.Segment = &Segment{rule, sample.Share(rows)}
		}
	}
	return e, verdict.settings.ctx.Err()
}

func (e *Explanation) columnName(column int) string {
	return e.sample.Encoder.Columns[column].Field.Name
}

func (e *Explanation) cause(f explain.Finding) Cause {
	return Cause{Column: e.columnName(f.Column), Kind: string(f.Kind), Text: f.Text, Share: f.Share, Factor: f.Factor}
}

// addOutsideCauses adds the causes that are no input: the user's predictions, and the labels.
func (e *Explanation) addOutsideCauses() {
	v, c := e.verdict, e.verdict.found.Certificate
	add := func(cause Cause) {
		if len(e.Causes) == 0 {
			cause.Share = 1
		}
		for i := range e.Causes {
			e.Causes[i].Share *= 1 - cause.Share
		}
		after := slices.IndexFunc(e.Causes, func(other Cause) bool { return other.Share < cause.Share })
		if after < 0 {
			after = len(e.Causes)
		}
		e.Causes = slices.Insert(e.Causes, after, cause)
	}
	if share := c.Gap / (c.Ceiling*c.Ceiling - c.Bound); v.Status == Rejected && share > 0.25 && c.Gap > 0.1*c.Bound {
		name := "the prediction"
		if v.model.prediction != nil {
			name = v.model.prediction.Name
		}
		if c.Growth() > 2 {
			share = min(share, 0.2) // where the inputs are new, any two models part
		}
		add(Cause{Column: name, Kind: "prediction", Share: min(1, share), Text: fmt.Sprintf(
			"%s strays from what the labelled rows suggest for such inputs, by %s more than it did on them.", name, words.Number(math.Sqrt(c.Gap)))})
	}
	if v.refuted() {
		add(Cause{Column: v.Target, Kind: "labels", Share: stats.Clamp((v.Ceiling-c.Ceiling)/(v.Ceiling-v.Baseline), 0, 1), Text: fmt.Sprintf(
			"%s is off by %s on the labelled rows, more than the inputs explain: the same inputs may now give other outcomes.", v.Target, words.Number(v.Observed.RMSE))})
	}
}

// sampleCase fetches the rows of the test's sample from the batch.
func (v *Verdict) sampleCase() (*explain.Case, error) {
	_, positions := v.found.Sample.Draw(v.Rows)
	drawn := len(positions)
	for _, position := range v.found.Certificate.FarRows {
		if !slices.Contains(positions[:drawn], position) {
			positions = append(positions, position)
		}
	}
	wanted := slices.Compact(slices.Sorted(slices.Values(positions)))
	var parts []*table.Table
	first, next := 0, 0
	err := v.batch.Scan(v.settings.ctx, v.model.fields(), func(chunk *table.Table) error {
		var rows []int
		for ; next < len(wanted) && wanted[next] < first+chunk.Len(); next++ {
			rows = append(rows, wanted[next]-first)
		}
		if first += chunk.Len(); len(rows) > 0 {
			parts = append(parts, chunk.Take(rows))
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if first != v.Rows {
		return nil, errChanged(v.batch)
	}
	rows, err := table.Concat(parts...)
	if err != nil {
		return nil, err
	}
	for i, position := range positions {
		positions[i], _ = slices.BinarySearch(wanted, position)
	}
	rows = rows.Take(positions)
	encoded, err := v.model.encode(rows)
	if err != nil {
		return nil, err
	}
	sample, err := v.caseOf(rows, encoded)
	if err == nil {
		sample.Drawn, sample.Total = drawn, v.Rows
	}
	return sample, err
}

func (v *Verdict) caseOf(rows *table.Table, encoded certify.Rows) (*explain.Case, error) {
	m := v.model
	cells, err := m.encoder.Cells(rows)
	return &explain.Case{Encoder: m.encoder, Ref: m.ref, Training: m.cells, Batch: cells, Table: rows, Rows: encoded, Seed: v.settings.Seed}, err
}

// faultCut returns the leverage beyond which a row is at fault.
func (v *Verdict) faultCut() (float64, error) {
	if v.TrustedRows > 0 {
		return v.found.Cut, nil
	}
	return v.model.ref.UsualCut()
}

func (e *Explanation) findRows() error {
	ref := e.verdict.model.ref
	cut, err := e.verdict.faultCut()
	if err != nil {
		return err
	}
	ordinary, err := ref.Ordinary(e.sample.Rows, cut)
	if err != nil {
		return err
	}
	if odd := dense.Where(len(ordinary), func(i int) bool { return !ordinary[i] }); len(odd) > 0 {
		e.atFault = dense.Pick(odd, stats.Order(ref.Distances(ref.Place(dense.Take(e.sample.Rows.X, odd)))))
		slices.Reverse(e.atFault)
	}
	return nil
}

// AtFault returns the rows that are unlike the training rows, the most unusual
// first. Two columns lead the batch's own: "where" each row is, and its "reason".
func (e *Explanation) AtFault() (*table.Table, error) {
	rows := e.sample.Distinct(e.atFault)
	return e.listed(rows, table.Texts("reason", e.sample.Reasons(rows)))
}

// ToLabel returns up to count rows whose labels would help most, best first. Add
// them to the training rows and call [Learn] again. They are no random sample.
func (e *Explanation) ToLabel(count int) (*table.Table, error) {
	if count < 1 {
		return nil, fmt.Errorf("the number of rows to label must be at least 1, not %d", count)
	}
	return e.listed(e.sample.Distinct(e.sample.ToLabel(count)))
}

func (e *Explanation) listed(rows []int, columns ...*table.Column) (*table.Table, error) {
	places := make([]string, len(rows))
	for i, row := range rows {
		places[i] = e.sample.Table.Where(row)
	}
	columns = append([]*table.Column{table.Texts("where", places)}, columns...)
	return table.New(append(columns, renamedBeside(e.sample.Table.Take(rows), columns)...)...)
}
