package tdsnb

import (
	"github.com/tds-learning/tds/tdsnb/internal/certify"
	"github.com/tds-learning/tds/tdsnb/table"
)

// Status is the decision on a batch.
type Status string

// The statuses.
const (
	// Accepted means that the ceiling is within the limit.
	Accepted Status = "accepted"
	// Rejected means that it is not, for a reason that [Explain] can show.
	Rejected Status = "rejected"
	// Undecided means that it is not, only because rows are too few to be sure.
	Undecided Status = "undecided"
)

// A Verdict is the answer to "can I trust the model on these rows?". It prints as
// a few sentences. Errors are root mean squares, in the target's units.
type Verdict struct {
	Accepted bool   `json:"accepted"`
	Status   Status `json:"status"`
	Target   string `json:"target"`
	Rows     int    `json:"rows"`

	// Baseline is the error on held-out training rows, and MeanRMSE that of always
	// predicting their mean.
	Baseline float64 `json:"baseline_rmse"`
	MeanRMSE float64 `json:"mean_rmse"`
	// Estimate is the error on the held-out rows that are most like the batch. It is
	// too low for a batch that has left the training rows behind.
	Estimate float64 `json:"estimate_rmse"`
	// Ceiling bounds the error on the batch, under the assumptions that [Test] lists.
	Ceiling float64 `json:"ceiling_rmse"`
	// Limit is the greatest ceiling that is accepted.
	Limit      float64 `json:"limit_rmse"`
	Confidence float64 `json:"confidence"`

	// Shifted reports whether the inputs differ from the training rows by more than chance.
	Shifted bool `json:"shifted"`
	// Rho is the largest ratio of the batch's second moments to those of the
	// training rows that are like it.
	Rho float64 `json:"rho"`
	// FarRows are far from every training row, and never trusted.
	FarRows int `json:"far_rows"`

	// TrustedRows are an accepted batch's rows that are not far, or a part of a
	// rejected batch that passes alone, with a TrustedCeiling of its own.
	TrustedRows    int     `json:"trusted_rows"`
	TrustedShare   float64 `json:"trusted_share"`
	TrustedCeiling float64 `json:"trusted_ceiling_rmse,omitempty"`

	// Observed is nil unless some rows of the batch have labels.
	Observed *Observed `json:"observed,omitempty"`
	// Moments lists, under the moments method, those that moved by more than chance.
	Moments []Moment `json:"moments,omitempty"`
	// Notes says what was passed over in the batch's file, such as a title or a total.
	Notes []string `json:"notes,omitempty"`

	model    *Model
	batch    table.Source
	settings *testSettings
	found    findings
}

// findings are what a verdict keeps of its test, for Explain and for its rows.
type findings struct {
	Certificate *certify.Certificate
	Sample      *certify.Sample
	Cut         float64 // on the leverage of a trusted row
}

// Observed is the error on the rows of a batch that have labels.
type Observed struct {
	Rows int     `json:"rows"`
	RMSE float64 `json:"rmse"`
	// Low and High bound the error on rows like these, at the verdict's confidence.
	Low  float64 `json:"low"`
	High float64 `json:"high"`
	// Refutes reports that the error is credibly above the ceiling that the inputs
	// gave. The batch is then rejected, and its ceiling is at least High.
	Refutes bool `json:"refutes"`
	// Lowers reports that the ceiling comes from these labels; see [WithRandomLabels].
	Lowers bool `json:"lowers"`
}

func (v *Verdict) refuted() bool { return v.Observed != nil && v.Observed.Refutes }

func (v *Verdict) trust(cut float64, rows int, ceiling float64) {
	v.found.Cut, v.TrustedRows, v.TrustedShare, v.TrustedCeiling = cut, rows, float64(rows)/float64(v.Rows), ceiling
}
