package tdsnb

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/cellstore"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/pass"
	"github.com/tds-learning/tds/tdsnb/internal/present"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Timeline holds a verdict on each window of a batch. It prints as a summary and a table.
type Timeline struct {
	// Accepted reports whether every window is. Status is Rejected if any window is.
	Accepted bool   `json:"accepted"`
	Status   Status `json:"status"`
	Target   string `json:"target"`
	Metric   Metric `json:"metric"`
	Rows     int    `json:"rows"`
	// By is "hour", "day", "week", "month", "quarter", "year", "rows" or "value", and Column is what was divided.
	By     string `json:"by"`
	Column string `json:"column,omitempty"`

	Baseline float64 `json:"baseline_rmse"`
	Limit    float64 `json:"limit_rmse"`
	// Confidence holds for each window alone, not for all at once.
	Confidence float64 `json:"confidence"`

	// Windows come in order of time, rows or number. Groups by text come worst first.
	Windows []*Window `json:"windows"`
	// Notes says what was passed over in the batch's file.
	Notes      []string    `json:"notes,omitempty"`
	LateLabels *LateLabels `json:"late_labels,omitempty"`

	// MeanRMSE, Own, Trend and Cautions are as in the [Model].
	MeanRMSE float64  `json:"mean_rmse"`
	Own      bool     `json:"own_model"`
	Trend    string   `json:"trend,omitempty"`
	Cautions []string `json:"cautions,omitempty"`

	job      *Job
	batch    table.Source
	division pass.Division
	outcomes map[string]*pass.Outcome // by key, with just what the rows' results need
}

// A Window is a part of a batch, with the figures of its [Verdict].
type Window struct {
	// Label is a day or a week's Monday as 2013-07-01, a month as 2013-07, a quarter as
	// 2013-Q3, a run of rows as 1–500, a value as it was written, or "(blank)".
	Label string `json:"label"`
	Rows  int    `json:"rows"`
	// Short reports that it has under half of the usual rows. It is tested alone all
	// the same: joined to its neighbour, a shift in it would be watered down.
	Short bool `json:"short"`

	Status       Status    `json:"status"`
	Estimate     float64   `json:"estimate_rmse"`
	Ceiling      float64   `json:"ceiling_rmse"`
	TrustedShare float64   `json:"trusted_share"`
	Observed     *Observed `json:"observed,omitempty"`
	Vetoes       []Veto    `json:"vetoes,omitempty"`
	// Cause is the first of a rejected window's, if it has any.
	Cause *Cause `json:"cause,omitempty"`

	timeline *Timeline
	key      pass.Key
}

var errNoTimeline = errors.New("there is no timeline: get one from TestBy")

// TestBy divides a batch into windows, and gives each the verdict that [Test] would give it
// alone, except that labels in earlier windows correct the ceilings of later ones. The rows
// may come in any order, and every row is in one window.
//
// Memory does not grow with the batch's length. More than 1,000 windows are refused
// before any is tested.
func TestBy(model *Model, batch table.Source, by By, options ...TestOption) (*Timeline, error) {
	job, s, err := newJob(model, options)
	if err := cmp.Or(err, checkSource(batch, "batch"), by.validate()); err != nil {
		return nil, err
	}
	if s.sheet != nil {
		return nil, errors.New("an audit is of a whole batch, not of its windows: join those labels by a key, with WithLateLabels or --key")
	}
	if batch, err = job.takeLabels(s, batch); err != nil {
		return nil, err
	}
	report, d := s.reporter(), by.division
	defer report.Finish()
	found, err := cellstore.Tested(&job.Test, batch, d, func() (*explain.Divided, error) { return explain.RunBy(s.ctx, &job.Test, batch, d, report) })
	if err != nil {
		return nil, err
	}
	t := &Timeline{
		Status: Accepted, Target: model.Target, Metric: s.Metric, By: string(d.Unit), Column: d.Column, Notes: found.Notes, LateLabels: lateLabels(batch),
		Baseline: job.Model.Reference.Baseline(s.Metric), Limit: s.Limit, Confidence: s.Confidence, MeanRMSE: job.Model.MeanError(s.Metric),
		Own: model.Own, Trend: model.Trend, Cautions: slices.Clone(job.Model.Cautions), job: job, batch: batch, division: found.Ready(d), outcomes: found.Outcomes,
	}
	for _, key := range found.Keys {
		v := found.Outcomes[key.Name].Verdict
		t.Windows = append(t.Windows, &Window{
			Label: key.Label, Rows: key.Rows, Short: key.Short, Status: v.Status, Estimate: s.Metric.Error(v.Expected), Ceiling: v.Value(),
			TrustedShare: float64(v.Trusted.Rows) / float64(key.Rows), Observed: v.Observed, Vetoes: job.vetoes(v), Cause: found.Causes[key.Name], timeline: t, key: key,
		})
		if t.Rows += key.Rows; v.Status != Accepted && t.Status != Rejected {
			t.Status = v.Status
		}
	}
	t.Accepted = t.Status == Accepted
	return t, nil
}

// FirstRejected returns the first window that is rejected, or nil if none is.
func (t *Timeline) FirstRejected() *Window {
	if t == nil || t.Status != Rejected {
		return nil
	}
	return t.Windows[slices.IndexFunc(t.Windows, func(w *Window) bool { return w.Status == Rejected })]
}

// Worst returns the rejected window with a veto, or else with the highest ceiling. It is nil if none is rejected.
func (t *Timeline) Worst() *Window {
	if t == nil || t.Status != Rejected {
		return nil
	}
	return t.Windows[t.plain().Worst()]
}

// Verdict returns the window's whole verdict, to print or to plot. It tests the
// window again, so a file must still be open.
func (w *Window) Verdict() (*Verdict, error) {
	if w == nil {
		return nil, errors.New("there is no window: get one from a Timeline, whose FirstRejected and Worst are nil if none was rejected")
	}
	t := w.timeline
	if t == nil {
		return nil, errNoRows
	}
	rows, err := t.job.Select(context.Background(), t.batch, t.division, w.key, t.Rows)
	if err != nil {
		return nil, err
	}
	job := *t.job
	job.Earlier = t.outcomes[w.key.Name].Verdict.Findings.Earlier
	return job.run(context.Background(), rows)
}

// Explain is [Explain] on the window's [Window.Verdict].
func (w *Window) Explain() (*Explanation, error) {
	verdict, err := w.Verdict()
	if err != nil {
		return nil, err
	}
	return Explain(verdict)
}

// WriteResults writes the batch as [Verdict.WriteResults] does, in its own order. Each
// row is judged by its window's verdict, and a last column names that "window".
func (t *Timeline) WriteResults(w io.Writer) error {
	if t == nil || t.job == nil {
		return errNoTimeline
	}
	return t.job.eachResult(t.batch, t.division, t.outcomes, writerFor(w).Write)
}

// WriteReport writes a page as [Explanation.WriteReport] does. It lists every window,
// and explains the worst and the first that is rejected, so a file must still be open.
func (t *Timeline) WriteReport(w io.Writer) error {
	if t == nil || t.job == nil {
		return errNoTimeline
	}
	closer, first, worst := map[int]*present.Closer{}, t.FirstRejected(), t.Worst()
	for place, window := range t.Windows {
		if window != first && window != worst {
			continue
		}
		why, err := window.Explain()
		if err == nil {
			closer[place], err = why.closer()
		}
		if err != nil {
			return err
		}
	}
	return t.plain().WriteReport(w, newModel(t.job.Model).plain(), t.batch.Name(), closer)
}

func (t *Timeline) missing() bool { return t == nil || len(t.Windows) == 0 }

func (t *Timeline) plain() *present.Timeline {
	plain := &present.Timeline{
		Division: pass.Division{Unit: pass.Unit(t.By), Column: t.Column},
		Verdict: present.Verdict{
			Status: t.Status, Metric: t.Metric, Target: t.Target, Rows: t.Rows, Baseline: t.Baseline, MeanError: t.MeanRMSE, Limit: t.Limit,
			Confidence: t.Confidence, Own: t.Own, Late: t.LateLabels, Notes: t.Notes, Cautions: t.Cautions,
		},
	}
	for _, w := range t.Windows {
		plain.Windows = append(plain.Windows, &present.Window{
			Label: w.Label, Rows: w.Rows, Short: w.Short, Status: w.Status, Estimate: w.Estimate, Ceiling: w.Ceiling, TrustedShare: w.TrustedShare,
			Observed: w.Observed, Vetoes: w.Vetoes, Cause: w.Cause,
		})
	}
	return plain
}

// String sums up the timeline, and lists its windows.
func (t *Timeline) String() string {
	if t.missing() {
		return errNoTimeline.Error()
	}
	return t.plain().String()
}

// Show draws the timeline's summary as a card in a notebook, and prints the timeline elsewhere.
func (t *Timeline) Show() error {
	if t.missing() {
		return errNoTimeline
	}
	return present.Show(t.plain())
}

// Figures draws each window's ceiling against the limit, and marks the first
// rejection. Groups by value are drawn as bars, the worst first.
func (t *Timeline) Figures() []*chart.Figure {
	if t.missing() {
		return nil
	}
	return t.plain().Figures()
}
