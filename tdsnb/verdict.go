package tdsnb

import (
	"cmp"
	"errors"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/present"
)

// Status is the decision on a batch.
type Status = ceiling.Status

// The statuses.
const (
	// Accepted means that the ceiling is within the limit, and that there is no veto.
	Accepted = ceiling.Accepted
	// Rejected means otherwise, for a reason that [Explain] can show.
	Rejected = ceiling.Rejected
	// Undecided means that the ceiling is over the limit only because rows or labels are too few to be sure.
	Undecided = ceiling.Undecided
)

// A Verdict is the answer to "can I trust the model on these rows?". It prints as
// a few lines. Its errors are in its Metric.
//
// One that was decoded from JSON prints and plots, but has no rows to explain or list.
type Verdict struct {
	Accepted bool   `json:"accepted"`
	Status   Status `json:"status"`
	Target   string `json:"target"`
	Metric   Metric `json:"metric"`
	Rows     int    `json:"rows"`

	// Baseline is the error on held-out training rows, and MeanRMSE that of always
	// predicting their mean.
	Baseline float64 `json:"baseline_rmse"`
	MeanRMSE float64 `json:"mean_rmse"`
	// Estimate is the likeliest error on the batch.
	Estimate float64 `json:"estimate_rmse"`
	// Ceiling bounds the error on the batch, under the assumptions that [Test] lists.
	Ceiling float64 `json:"ceiling_rmse"`
	// Terms add up to the ceiling. The first is the baseline.
	Terms []Term `json:"terms"`
	// Vetoes reject a batch whatever its ceiling, which then means nothing.
	Vetoes []Veto `json:"vetoes,omitempty"`
	// Limit is the greatest ceiling that is accepted.
	Limit      float64 `json:"limit_rmse"`
	Confidence float64 `json:"confidence"`

	// Shifted reports whether the inputs differ from the training rows by more than chance.
	Shifted bool `json:"shifted"`
	// Rho is the largest ratio of the batch's second moments to those of the
	// training rows that are like it.
	Rho float64 `json:"rho"`
	// FarRows are far from every training row, and not trusted, unless they are most of a batch that its labels accept.
	FarRows int `json:"far_rows"`
	// UntestedRows have no inputs or no prediction. They are in no figure, and never trusted.
	UntestedRows int `json:"untested_rows"`

	// TrustedRows are an accepted batch's rows that are not far, or else the largest
	// part, safest first, that passes alone, with a TrustedCeiling of its own.
	TrustedRows    int     `json:"trusted_rows"`
	TrustedShare   float64 `json:"trusted_share"`
	TrustedCeiling float64 `json:"trusted_ceiling_rmse,omitempty"`

	// Observed is nil unless some rows of the batch have labels.
	Observed *Observed `json:"observed,omitempty"`
	// LabelsNeeded is about how large an audit would settle the verdict, or 0 if none is called for.
	LabelsNeeded int         `json:"labels_needed"`
	LateLabels   *LateLabels `json:"late_labels,omitempty"`
	// Moments lists, under the moments method, those that moved by more than chance.
	Moments []Moment `json:"moments,omitempty"`
	// Notes says what was passed over in the batch's file, such as a title or a total.
	Notes []string `json:"notes,omitempty"`

	// HeldOutRows gave the baseline. Own, Trend and Cautions are as in the [Model].
	HeldOutRows int      `json:"held_out_rows"`
	Own         bool     `json:"own_model"`
	Trend       string   `json:"trend,omitempty"`
	Cautions    []string `json:"cautions,omitempty"`

	job    *Job
	tested explain.Tested
}

// A Term is one part of a ceiling: its Kind, its Column if it has one, and its Amount in
// the metric's units, which is negative if it lowers the ceiling.
type Term = ceiling.Item

// A Veto is evidence that a batch's cells are corrupt. Its Kind is "unit" or "shuffled column",
// with a Column; or "constant predictions"; or "untested rows", if those are over a tenth.
type Veto = present.Veto

// A Moment is the mean of a product of Factors, in their own units, on the Training rows
// and on the Batch. A category's level counts as 1 where a row has it, and a blank number
// as the usual one. It prints like "mean of area × rooms: +38%".
type Moment = explain.Moment

var (
	errNoVerdict = errors.New("there is no verdict: get one from Test")
	errNoRows    = errors.New("the verdict holds only figures, and neither its model nor its rows: test the batch again")
)

func (v *Verdict) missing() bool { return v == nil || v.Status == "" }

// live fails unless the verdict has its model and its batch.
func (v *Verdict) live() error {
	switch {
	case v.missing():
		return errNoVerdict
	case v.job == nil:
		return errNoRows
	}
	return nil
}

func (v *Verdict) plain() *present.Verdict {
	return &present.Verdict{
		Status: v.Status, Metric: cmp.Or(v.Metric, RMSE), Target: v.Target, Rows: v.Rows, HeldOutRows: v.HeldOutRows, FarRows: v.FarRows, UntestedRows: v.UntestedRows,
		TrustedRows: v.TrustedRows, LabelsNeeded: v.LabelsNeeded, Baseline: v.Baseline, MeanError: v.MeanRMSE, Estimate: v.Estimate, Ceiling: v.Ceiling, Limit: v.Limit,
		Confidence: v.Confidence, TrustedCeiling: v.TrustedCeiling, Shifted: v.Shifted, Own: v.Own, Terms: v.Terms, Vetoes: v.Vetoes,
		Observed: v.Observed, Late: v.LateLabels, Moments: v.Moments, Notes: v.Notes, Cautions: v.Cautions,
	}
}

// String gives the decision and its figures, the reason, the next step and the assumption, a line each.
func (v *Verdict) String() string {
	if v.missing() {
		return errNoVerdict.Error()
	}
	return v.plain().String()
}

// Show draws the verdict as a card in a notebook, and prints it elsewhere.
func (v *Verdict) Show() error {
	if v.missing() {
		return errNoVerdict
	}
	return present.Show(v.plain())
}

// Figures draws the baseline, the estimate, the ceiling and the limit on one scale, and then the terms.
func (v *Verdict) Figures() []*chart.Figure {
	if v.missing() {
		return nil
	}
	return v.plain().Figures()
}

// Tradeoff draws the error against the share of rows that are kept, the safest first, with
// the limit. To cut elsewhere than the trusted rows do, sort the [Verdict.Results] by expected_error.
func (v *Verdict) Tradeoff() (*chart.Figure, error) {
	if err := v.live(); err != nil {
		return nil, err
	}
	curve, err := v.tested.Verdict.Tradeoff(v.job.Measure(), v.tested.Sample, v.job.Settings)
	if err != nil {
		return nil, err
	}
	return v.plain().Tradeoff(curve), nil
}

// Spectrum draws the largest ratios of the batch's second moments to those of the
// training rows that are like it, one for each direction. The first is [Verdict.Rho].
func (v *Verdict) Spectrum() (*chart.Figure, error) {
	if err := v.live(); err != nil {
		return nil, err
	}
	comparison, err := v.job.Compare(v.tested.Outcome)
	if err != nil {
		return nil, err
	}
	return present.Spectrum(comparison)
}
