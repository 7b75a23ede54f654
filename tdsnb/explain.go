package tdsnb

import (
	"context"
	"io"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/audit"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/present"
	"github.com/tds-learning/tds/tdsnb/internal/sheet"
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
	report  *explain.Report
}

// A Cause is what happened to a Column, in a Text, with its Share of the ceiling's rise from 0
// to 1. Its Kind is "beyond range", "new category", "blanks", "unit", "stuck", "relation", "weak
// region" or "moved"; or that of a [Term]: "prediction", "site", "period", "trend" or "labels".
// For a change of unit, the new values are likely Factor times the old, plus Offset.
type Cause = explain.Cause

// A Pair is two Columns whose relation broke, while each looks the same alone, and a Text that says so.
type Pair = explain.Pair

// A Segment is the part of a batch with the highest expected error: a Rule, its Share of the
// rows, and how many Times the batch's that error is. It is Unfamiliar if training rows are
// few or none there, so that the error is a guess; it Strays if your own model's predictions do.
type Segment = explain.Segment

// Explain finds the columns and rows behind a verdict. It reads the batch again, so
// a file must still be open.
func Explain(verdict *Verdict) (*Explanation, error) {
	if err := verdict.live(); err != nil {
		return nil, err
	}
	r, err := verdict.tested.Explain(context.Background())
	if err != nil {
		return nil, err
	}
	return &Explanation{r.Causes, r.Harmless, r.Pairs, r.Segment, verdict, r}, nil
}

func (e *Explanation) live() error {
	if e == nil {
		return errNoVerdict
	} else if e.report == nil {
		return errNoRows
	}
	return nil
}

func (e *Explanation) plain() *present.Explanation {
	if e.report == nil { // it was decoded
		return &present.Explanation{Report: explain.Report{Causes: e.Causes, Harmless: e.Harmless, Pairs: e.Pairs, Segment: e.Segment}, Verdict: &present.Verdict{}}
	}
	return &present.Explanation{Report: *e.report, Verdict: e.verdict.plain()}
}

// String lists the causes, the worst segment, and what moved without harm.
func (e *Explanation) String() string {
	if e == nil || e.Causes == nil {
		return errNoVerdict.Error()
	}
	return e.plain().String()
}

// Show draws the explanation as a card in a notebook, and prints it elsewhere.
func (e *Explanation) Show() error {
	if e == nil || e.Causes == nil {
		return errNoVerdict
	}
	return present.Show(e.plain())
}

// AtFault returns the rows that are untrusted for something in the row itself, or in a corrupt
// column, the worst first. Two columns lead the batch's own: "where" each row is, and its "reason".
func (e *Explanation) AtFault() (*table.Table, error) {
	if err := e.live(); err != nil {
		return nil, err
	}
	return e.report.AtFault()
}

// ToLabel returns the rows of an audit of count rows, the highest expected error first, with
// "where" each is. For the sheet that [WithAudit] takes back, call [Verdict.ToLabel].
func (e *Explanation) ToLabel(count int) (*table.Table, error) {
	if err := e.live(); err != nil {
		return nil, err
	}
	return sheet.List(context.Background(), &e.verdict.job.Test, e.verdict.tested.Batch, count)
}

// Figures draws the causes, and training against new for the first of them. With no
// cause it draws the first column that moved or, if none did, the [Explanation.Map].
func (e *Explanation) Figures() []*chart.Figure {
	if e.live() != nil {
		return nil
	}
	return e.plain().Figures()
}

// Compare draws how one of the model's inputs is spread, in the training rows and in
// the new ones. Blanks, new categories and values beyond the training range get bars
// of their own. A date is shown by its hour, weekday or month, whichever moved most; or
// by its lateness, where that is a cause.
func (e *Explanation) Compare(column string) (*chart.Figure, error) {
	if err := e.live(); err != nil {
		return nil, err
	}
	return e.plain().Compare(column)
}

// Map draws samples of the training rows and of the new ones, and marks the rows at
// fault. It is a flat view of the space in which [Test] measures distance, so rows
// that overlap on it may still differ. Each axis is named by the columns that it follows.
func (e *Explanation) Map() (*chart.Figure, error) {
	if err := e.live(); err != nil {
		return nil, err
	}
	return e.plain().Map(), nil
}

// WriteReport writes one HTML page with the verdict, its explanation and charts, the first
// rows at fault and to label, and the model. The page needs no other file. It holds rows
// of the batch, so share it as you would them.
func (e *Explanation) WriteReport(w io.Writer) error {
	closer, err := e.closer()
	if err != nil {
		return err
	}
	return closer.WriteReport(w, newModel(e.verdict.job.Model).plain(), e.verdict.tested.Batch.Name())
}

func (e *Explanation) closer() (c *present.Closer, err error) {
	if err := e.live(); err != nil {
		return nil, err
	}
	c = &present.Closer{Explanation: e.plain()}
	if !e.verdict.Accepted {
		c.Tradeoff, err = e.verdict.Tradeoff()
	}
	if err == nil && e.verdict.LabelsNeeded > 0 && e.verdict.job.filled == nil {
		c.ToLabel, err = e.ToLabel(audit.Fewest)
	}
	return c, err
}
