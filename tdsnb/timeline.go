package tdsnb

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/stats"
	"github.com/tds-learning/tds/tdsnb/table"
)

// A Timeline holds a verdict on each window of a batch. It prints as a summary and a table.
type Timeline struct {
	// Accepted reports whether every window is. Status is Rejected if any window is.
	Accepted bool   `json:"accepted"`
	Status   Status `json:"status"`
	Target   string `json:"target"`
	Rows     int    `json:"rows"`
	// By is "day", "week", "month", "rows" or "value", and Column is what was divided.
	By     string `json:"by"`
	Column string `json:"column,omitempty"`

	Baseline float64 `json:"baseline_rmse"`
	Limit    float64 `json:"limit_rmse"`
	// Confidence holds for each window alone, not for all at once.
	Confidence float64 `json:"confidence"`

	// Windows come in order of time, rows or number. Groups by text come worst first.
	Windows []*Window `json:"windows"`
	// Notes says what was passed over in the batch's file.
	Notes []string `json:"notes,omitempty"`

	divider *divider
}

// A Window is a part of a batch, with the figures of its [Verdict].
type Window struct {
	// Label is a day or a week's Monday as 2013-07-01, a month as 2013-07, a run of
	// rows as 1–500, a value as it was written, or "(blank)".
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

	divider  *divider
	key      windowKey
	position float64  // on a chart's axis; NaN for a blank or a text
	verdict  *Verdict // with just what its rows' results need
}

var errNoTimeline = errors.New("there is no timeline: get one from TestBy")

// TestBy divides a batch into windows, and gives each the verdict that [Test] would
// give it alone. The rows may come in any order, and every row is in one window.
//
// Memory does not grow with the batch's length. More than 1,000 windows are refused
// before any is tested.
func TestBy(model *Model, batch table.Source, by By, options ...TestOption) (*Timeline, error) {
	s, err := newTestSettings(options)
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(checkArguments(model, batch), by.validate()); err != nil {
		return nil, err
	}
	d, report := &divider{By: by, model: model, batch: batch, settings: s}, startProgress(s.progress)
	defer report.finish()
	windows, err := d.survey(s.ctx, report)
	if err != nil {
		return nil, err
	}
	if len(windows) == 0 {
		return nil, errEmpty(batch)
	}
	for done := 0; done < len(windows); {
		sources, err := d.sources(s.ctx, windows[done:])
		if err != nil {
			return nil, err
		}
		for _, rows := range sources {
			report.step("testing", done, len(windows))
			if err := windows[done].test(rows); err != nil {
				return nil, err
			}
			done++
		}
	}
	return newTimeline(d, windows), nil
}

// test keeps the figures of a verdict, and lets go of its megabytes of rows and moments.
func (w *Window) test(rows table.Source) error {
	quiet := *w.divider.settings
	quiet.progress = func(Progress) {}
	v, err := testRemembered(w.divider.model, rows, &quiet)
	if err != nil {
		return err
	}
	v.batch, v.found = nil, findings{Cut: v.found.Cut}
	w.verdict, w.Status, w.Estimate, w.Ceiling, w.TrustedShare, w.Observed = v, v.Status, v.Estimate, v.Ceiling, v.TrustedShare, v.Observed
	return nil
}

func newTimeline(d *divider, windows []*Window) *Timeline {
	t := &Timeline{
		Status: Accepted, Target: d.model.Target, Rows: d.total, By: d.unit, Column: d.column, Windows: windows, Notes: d.notes,
		Baseline: d.model.Baseline, Limit: d.settings.limit(d.model.Baseline), Confidence: d.settings.Confidence, divider: d,
	}
	sizes := make([]float64, len(windows))
	for i, w := range windows {
		if sizes[i] = float64(w.Rows); w.Status != Accepted && t.Status != Rejected {
			t.Status = w.Status
		}
	}
	usual := stats.Quantile(sizes, 0.5)
	if d.unit == "rows" {
		usual = sizes[0]
	}
	for _, w := range windows {
		w.Short = float64(w.Rows) < usual/2
	}
	if t.Accepted = t.Status == Accepted; !t.ordered() {
		slices.SortStableFunc(windows, func(a, b *Window) int { return cmp.Compare(b.Ceiling, a.Ceiling) })
	}
	return t
}

// ordered reports whether the windows have an order of their own.
func (t *Timeline) ordered() bool {
	placed := func(w *Window) bool { return !math.IsNaN(w.position) }
	return slices.ContainsFunc(t.Windows, placed) && !slices.ContainsFunc(t.Windows, func(w *Window) bool { return !placed(w) && !w.key.blank })
}

func (t *Timeline) withStatus(status Status) []*Window {
	return dense.Pick(t.Windows, dense.Where(len(t.Windows), func(i int) bool { return t.Windows[i].Status == status }))
}

// FirstRejected returns the first window that is rejected, or nil if none is.
func (t *Timeline) FirstRejected() *Window {
	if t == nil || t.Status != Rejected {
		return nil
	}
	return t.withStatus(Rejected)[0]
}

// Verdict returns the window's whole verdict, to print or to plot. It tests the
// window again, so a file must still be open.
func (w *Window) Verdict() (*Verdict, error) {
	if w == nil || w.divider == nil {
		return nil, errors.New("there is no window: get one from a Timeline, whose FirstRejected is nil if none was rejected")
	}
	d := w.divider
	sources, err := d.sources(d.settings.ctx, []*Window{w})
	if err != nil {
		return nil, err
	}
	return testRemembered(d.model, sources[0], d.settings)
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
	if t == nil || t.divider == nil {
		return errNoTimeline
	}
	d, out := t.divider, table.NewWriter(w)
	report, done := startProgress(d.settings.progress), 0
	defer report.finish()
	return d.scanParts(d.settings.ctx, t.Windows, func(chunk *table.Table, members [][]int) error {
		report.step("writing", done, t.Rows)
		done += chunk.Len()
		results, err := t.results(chunk, members)
		if err != nil {
			return err
		}
		return out.Write(results)
	})
}

// results judges a chunk, given its rows in each window.
func (t *Timeline) results(chunk *table.Table, members [][]int) (*table.Table, error) {
	encoded, err := t.divider.model.encode(chunk)
	if err != nil {
		return nil, err
	}
	var parts []*table.Table
	places, labels, placed := make([]int, chunk.Len()), make([]string, chunk.Len()), 0
	for i, rows := range members {
		if len(rows) == 0 {
			continue
		}
		window := t.Windows[i]
		cut, err := window.verdict.faultCut()
		if err != nil {
			return nil, err
		}
		part, err := window.verdict.result(chunk.Take(rows), encoded.Take(rows), cut)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", window.name(), err)
		}
		parts = append(parts, part)
		for _, row := range rows {
			places[row], labels[row] = placed, window.Label
			placed++
		}
	}
	if placed != chunk.Len() {
		return nil, errChanged(t.divider.batch)
	}
	joined, err := table.Concat(parts...)
	if err != nil {
		return nil, err
	}
	added := []*table.Column{table.Texts("window", labels)}
	return table.New(append(renamedBeside(joined.Take(places), added), added...)...)
}
