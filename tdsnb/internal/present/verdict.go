// Package present turns results into sentences, cards, figures and the report. It
// decides nothing: each says what plain values already hold.
package present

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A Verdict holds what is said of a batch. Package tdsnb describes its fields.
type Verdict struct {
	Status                                       ceiling.Status
	Target, Trend                                string
	Rows, HeldOutRows, FarRows, TrustedRows      int
	Baseline, MeanRMSE, Estimate, Ceiling, Limit float64
	Confidence, TrustedShare, TrustedCeiling     float64
	Shifted, Own                                 bool
	Terms                                        []ceiling.Item
	Observed                                     *ceiling.Observed
	Moments                                      []explain.Moment
	Notes                                        []string
}

func (v *Verdict) accepted() bool { return v.Status == ceiling.Accepted }

func (v *Verdict) refuted() bool { return v.Observed != nil && v.Observed.Refutes }

// reasons word the largest term of a rejected batch's ceiling.
var reasons = map[ceiling.Kind]string{
	ceiling.Mix:         "The inputs moved to where the model's error is higher.",
	ceiling.Sampling:    "The inputs moved to where few training rows show the model's error.",
	ceiling.Spectral:    "The inputs moved to where the model has seen little or no data.",
	ceiling.Sparseness:  "The new rows lie farther from the training rows than those do from each other. If the training rows come in groups, such as visits of one patient, name the column with WithGroup or --group.",
	ceiling.Far:         "Some rows are unlike any that the model has seen.",
	ceiling.BeyondRange: "Some values are beyond the training range.",
	ceiling.Late:        "The rows are later than a model with a trend can be vouched for.",
	ceiling.Shuffled:    "Each column looks as before, but they no longer go together as they did.",
	ceiling.Prediction:  "The predictions stray from what the labelled rows suggest for such inputs.",
	ceiling.Labels:      "The labels show a larger error than the inputs suggest.",
}

func (v *Verdict) reason() string {
	if len(v.Terms) < 2 { // as in the JSON of an earlier release
		return "The ceiling is too high."
	}
	return reasons[slices.MaxFunc(v.Terms[1:], func(a, b ceiling.Item) int { return cmp.Compare(a.Amount, b.Amount) }).Kind]
}

// String gives the verdict in a few sentences.
func (v *Verdict) String() string {
	return words.Printable(v.headline() + ". " + strings.Join(append(v.findings(), v.caveats()...), " "))
}

func (v *Verdict) headline() string {
	return strings.ToUpper(string(v.Status[:1])) + string(v.Status[1:])
}

// findings says what the test found.
func (v *Verdict) findings() []string {
	bound, limit := words.Apart(v.Ceiling, v.Limit)
	estimate, baseline := words.Number(v.Estimate), words.Number(v.Baseline)
	over := fmt.Sprintf("The RMSE could be as high as %s, over the limit of %s (%s on held-out training rows).", bound, limit, baseline)
	var said []string
	switch {
	case v.accepted():
		opening := "The inputs look like the training rows."
		if v.Observed != nil && v.Observed.Lowers {
			opening = "The ceiling comes from the labelled rows, taken as a random sample."
		} else if v.Shifted {
			opening = "The inputs moved, but stayed where the model has seen data."
		}
		said = append(said, opening, fmt.Sprintf("Expect an RMSE near %s, at most %s (%s on held-out training rows; the limit is %s).", estimate, bound, baseline, limit))
	case v.refuted():
		said = append(said, "The labels show a larger error than the inputs allow, so the same inputs may now give other outcomes.")
		if v.Observed.RMSE > 2*v.MeanRMSE {
			said = append(said, "If the labels are placeholders, pass over them with WithoutLabels or --no-labels.")
		}
	case v.Status == ceiling.Undecided:
		opening := "No shift is visible"
		if v.Shifted {
			opening = "The inputs stayed where the model has seen data"
		}
		said = append(said, fmt.Sprintf("%s, but %s and %s are too few to be sure.", opening,
			words.Count(v.Rows, "new row"), words.Count(v.HeldOutRows, "held-out row")), over, "More rows would narrow that.")
	case v.Baseline > v.Limit && !v.Shifted:
		said = append(said, "No shift is visible, but the model is not accurate enough for this limit.", over)
	default:
		said = append(said, v.reason(), over)
	}
	if len(v.Moments) > 0 {
		var moved []string
		for _, moment := range v.Moments[:min(3, len(v.Moments))] {
			moved = append(moved, moment.String())
		}
		said = append(said, "The moments that moved most are the "+strings.Join(moved, "; ")+".")
	}
	if o := v.Observed; o != nil {
		said = append(said, fmt.Sprintf("On %s the RMSE is %s (%s to %s at %s%% confidence).", words.Count(o.Rows, "labelled row"),
			words.Number(o.RMSE), words.Number(o.Low), words.Number(o.High), words.Digits(100*v.Confidence, 6)))
	}
	if far := words.Count(v.FarRows, "row"); v.FarRows > 0 && v.accepted() {
		said = append(said, "Not trusted, for being far from all training rows: "+far+".")
	} else if v.FarRows > 0 {
		said = append(said, "Far from all training rows: "+far+".")
	}
	if !v.accepted() && v.TrustedRows > 0 {
		said = append(said, fmt.Sprintf("%s (%s) can still be trusted, with an RMSE of at most %s.",
			words.Count(v.TrustedRows, "row"), words.Percent(v.TrustedShare), words.Number(v.TrustedCeiling)))
	}
	return said
}

// caveats says what every verdict must: what the model is worth, and what a test cannot see.
func (v *Verdict) caveats() []string {
	blind := "This assumes that the same inputs still give the same outcomes; only new labels can check that."
	if v.Observed != nil {
		blind = "Whether the same inputs still give the same outcomes shows only in labelled rows."
	}
	said := []string{blind, againstMean(v.Baseline, v.MeanRMSE)}
	if v.Trend != "" {
		said = append(said, "The baseline comes from the latest training rows, and the error may grow the later a batch is.")
	}
	return append(said, ownCaveat(v.Own)...)
}

func againstMean(baseline, mean float64) string {
	if gain := 1 - baseline/mean; gain >= 0.02 {
		return fmt.Sprintf("On held-out rows the model's error is %s below that of predicting the mean (%s).", words.Percent(gain), words.Number(mean))
	}
	return fmt.Sprintf("The model is no better than predicting the mean, whose RMSE is %s.", words.Number(mean))
}

func ownCaveat(own bool) []string {
	if !own {
		return nil
	}
	return []string{"If your model was trained on the labelled rows given here, the baseline and every ceiling are too low."}
}

func (v *Verdict) card() card {
	bound, limit := words.Apart(v.Ceiling, v.Limit)
	estimate := "estimate"
	if v.Status == ceiling.Rejected && !v.refuted() {
		estimate = "estimate (may be too low)"
	}
	return card{
		colour: statusColours[v.Status], title: v.headline(), subtitle: v.Target + " on " + words.Count(v.Rows, "new row"),
		figures: []item{
			{words.Number(v.Baseline), "baseline RMSE"}, {words.Number(v.Estimate), estimate}, {bound, "ceiling"}, {limit, "limit"},
			{words.Percent(v.TrustedShare), "of rows trusted"},
		},
		body: v.findings(), small: append(v.caveats(), v.Notes...),
	}
}
