// Package present turns results into sentences, cards, figures and the report. It
// decides nothing: each says what plain values already hold.
package present

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/dense"
	"github.com/tds-learning/tds/tdsnb/internal/explain"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
	"github.com/tds-learning/tds/tdsnb/internal/veto"
	"github.com/tds-learning/tds/tdsnb/internal/words"
)

// A Verdict holds what is said of a batch. Package tdsnb describes its fields.
type Verdict struct {
	Status                                   ceiling.Status
	Metric                                   metric.Metric
	Target                                   string
	Rows, HeldOutRows, FarRows, UntestedRows int
	TrustedRows, LabelsNeeded                int
	Baseline, MeanError, Estimate, Ceiling   float64
	Limit, Confidence, TrustedCeiling        float64
	Shifted, Own                             bool
	Terms                                    []ceiling.Item
	Vetoes                                   []Veto
	Observed                                 *ceiling.Observed
	Late                                     *LateLabels
	Moments                                  []explain.Moment
	Notes, Cautions                          []string
}

// A Veto is evidence that cells are corrupt.
type Veto struct {
	Kind   veto.Kind `json:"kind"`
	Column string    `json:"column,omitempty"`
}

// LateLabels counts the labels of a file, and those that found their row.
type LateLabels struct {
	Given   int `json:"given"`
	Matched int `json:"matched"`
}

func (v *Verdict) accepted() bool { return v.Status == ceiling.Accepted }

// decided reports that the ceiling comes from labels, and exact that every row has one.
func (v *Verdict) decided() bool { return v.Observed != nil && v.Observed.Decides }
func (v *Verdict) exact() bool   { return v.decided() && v.Observed.Rows == v.Rows-v.UntestedRows }

// refuted reports that labels of unknown origin show more error than the inputs allow.
func (v *Verdict) refuted() bool { return v.Observed != nil && v.Observed.Refutes && !v.decided() }

// corrupt reports that a veto covers every row.
func (v *Verdict) corrupt() bool { return corrupt(v.Vetoes) }

func corrupt(vetoes []Veto) bool { return len(vetoes) > 0 && vetoes[0].Kind != veto.Untested }

func (v *Verdict) trustedShare() float64 { return float64(v.TrustedRows) / float64(v.Rows) }

func headline(status ceiling.Status) string { return capital(string(status)) }

func capital(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func (v *Verdict) confidence() string { return words.Digits(100*v.Confidence, 6) + "% confidence" }

// String gives the decision and its figures, the reason, the next step and the assumption, a line each.
func (v *Verdict) String() string {
	lines := slices.Concat([]string{headline(v.Status) + ". " + strings.TrimSpace(v.bias()+" "+v.decision()), v.why(), v.next()}, v.cautions(), []string{v.assumption()})
	return words.Printable(strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "" }), "\n"))
}

func (v *Verdict) card() card {
	bound, limit := v.Metric.WriteApart(v.Ceiling, v.Limit)
	figures := []item{{bound, "ceiling, with " + v.confidence()}, {limit, "limit"}, {v.Metric.Write(v.Estimate), "estimate"}}
	switch {
	case v.exact():
		figures = []item{{bound, "from the labels"}, {limit, "limit"}}
	case v.corrupt():
		figures = []item{{"none", "ceiling"}, {limit, "limit"}}
	}
	return card{
		colour: statusColours[v.Status], title: headline(v.Status), subtitle: v.Metric.Name() + " of " + v.Target + " on " + words.Count(v.Rows, "new row"),
		figures: append(figures, item{v.Metric.Write(v.Baseline), "baseline"}, item{words.Percent(v.trustedShare()), "of rows trusted"}),
		body:    slices.Concat([]string{strings.TrimSpace(v.bias() + " " + v.vetoed() + " " + v.why()), v.next()}, v.cautions()), small: append([]string{v.assumption()}, v.Notes...),
	}
}

// decision compares the ceiling with the limit.
func (v *Verdict) decision() string {
	name, baseline := v.Metric.Name(), v.Metric.Write(v.Baseline)
	bound, limit := v.Metric.WriteApart(v.Ceiling, v.Limit)
	side := "over"
	if v.Ceiling <= v.Limit {
		side = "within"
	}
	switch {
	case v.corrupt():
		return v.vetoed()
	case v.exact():
		return strings.TrimSpace(fmt.Sprintf("The %s is %s, %s the limit of %s; the baseline is %s. %s", name, bound, side, limit, baseline, v.vetoed()))
	}
	return strings.TrimSpace(fmt.Sprintf("With %s the %s is at most %s, which is %s the limit of %s. The estimate is %s, and the baseline %s. %s",
		v.confidence(), name, bound, side, limit, v.Metric.Write(v.Estimate), baseline, v.vetoed()))
}

func (v *Verdict) vetoed() string {
	var faults []string
	for _, found := range v.Vetoes {
		switch found.Kind {
		case veto.Unit:
			faults = append(faults, found.Column+" seems to be in another unit")
		case veto.Shuffled:
			faults = append(faults, found.Column+" seems to have been shuffled")
		case veto.Constant:
			faults = append(faults, "the predictions have gone constant")
		}
	}
	switch {
	case len(faults) > 0:
		return "No ceiling can be given, because " + words.List(faults) + "."
	case len(v.Vetoes) > 0:
		return "Too much of the batch could not be tested."
	}
	return ""
}

// bias is said where it is credible, and a fifth of the error or more.
func (v *Verdict) bias() string {
	o := v.Observed
	if o == nil || o.Rows < 2 || o.BiasLow <= 0 && o.BiasHigh >= 0 || math.Abs(o.Bias) < o.RMSE/5 {
		return ""
	}
	way, size, low, high := "over", o.Bias, o.BiasLow, o.BiasHigh
	if o.Bias < 0 {
		way, size, low, high = "under", -o.Bias, -o.BiasHigh, -o.BiasLow
	}
	text := fmt.Sprintf("The model %s-predicts by %s on average (%s to %s)", way, words.Number(size), words.Number(low), words.Number(high))
	if !o.Decides {
		text = "On the labelled rows, t" + text[1:]
	}
	if o.MeanLabel > o.RMSE { // or else a share of it means little
		text += fmt.Sprintf(", which is %s of the mean label", words.Percent(size/o.MeanLabel))
	}
	return text + "."
}

// reasons word the largest term of a rejected batch's ceiling. Each takes the term's column.
var reasons = map[ceiling.Kind]string{
	ceiling.Mix:         "More of the rows are of kinds on which the model did badly.",
	ceiling.BeyondRange: "Some values of %s are beyond its training range.",
	ceiling.NewCategory: "Some rows have a value of %s that training never had.",
	ceiling.Blanks:      "Some rows are blank in %s, as few or no training rows were.",
	ceiling.Combination: "Some rows have combinations of values that training never had.",
	ceiling.Prediction:  "The predictions stray from what the labelled rows suggest for such inputs.",
	ceiling.Sparseness:  "The new rows lie farther from the training rows than those do from each other.",
	ceiling.Trend:       "The training rows' errors have a trend, which may have gone on.",
	ceiling.Site:        "The error may differ from one %s to another.",
	ceiling.Period:      "The error may differ from one period to another.",
	ceiling.Spectral:    "The inputs moved to where the model has seen little or no data.",
	ceiling.Earlier:     "Labels in earlier windows showed more error than their inputs suggested.",
	ceiling.Labels:      "The labelled rows have large errors.",
}

// largest returns the term that adds most, apart from the luck of sampling, which only magnifies the others.
func (v *Verdict) largest() (largest ceiling.Item) {
	for _, term := range v.Terms {
		if reasons[term.Kind] != "" && term.Amount > largest.Amount {
			largest = term
		}
	}
	return largest
}

// why gives the reason, and then what was seen of single rows.
func (v *Verdict) why() string {
	said := []string{v.reason()}
	if len(v.Moments) > 0 {
		said = append(said, "The moments that moved most are the "+strings.Join(dense.Map(v.Moments[:min(3, len(v.Moments))], explain.Moment.String), "; ")+".")
	}
	if o := v.Observed; o != nil && !v.exact() {
		if !o.Decides {
			said = append(said, fmt.Sprintf("On %s the %s is %s.", words.Count(o.Rows, "labelled row"), v.Metric.Name(), v.Metric.Write(o.Error)))
		} else if o.Blank > 0 {
			said = append(said, fmt.Sprintf("The sheet has no label for %s, counted at the worst that the labels' range allows.", words.Count(o.Blank, "row")))
		}
	}
	if v.Late != nil {
		said = append(said, v.Late.sentence())
	}
	if v.FarRows > 0 && v.TrustedRows+v.FarRows <= v.Rows && !v.corrupt() {
		unlike := "Not trusted, for being unlike all training rows"
		if v.Own {
			unlike += " in inputs or prediction"
		}
		said = append(said, unlike+": "+words.Count(v.FarRows, "row")+".")
	}
	if v.UntestedRows > 0 {
		said = append(said, "Not tested, for having no inputs or no prediction: "+words.Count(v.UntestedRows, "row")+".")
	}
	return strings.TrimSpace(strings.Join(said, " "))
}

func (l *LateLabels) sentence() string {
	return fmt.Sprintf("Of %s, %s matched a row.", words.Count(l.Given, "late label"), words.Whole(l.Matched))
}

func (v *Verdict) reason() string {
	const noShift = "No shift that matters to the model is visible"
	switch o, largest := v.Observed, v.largest(); {
	case v.corrupt():
		return ""
	case v.exact():
		return "Every row has a label, so that is exact."
	case v.decided() && o.Round > 0:
		return fmt.Sprintf("The ceiling comes from an audit of %s, on which the %s is %s.", words.Count(o.Rows, "row"), v.Metric.Name(), v.Metric.Write(o.Error))
	case v.decided():
		return fmt.Sprintf("On %s, taken as a random sample, the %s is %s.", words.Count(o.Rows, "labelled row"), v.Metric.Name(), v.Metric.Write(o.Error))
	case v.refuted():
		return "The labels show a larger error than the inputs allow, so the same inputs may now give other outcomes."
	case v.Ceiling <= v.Limit && v.Shifted:
		return "The inputs moved, but not so as to take the error past the limit."
	case v.Ceiling <= v.Limit:
		return noShift + "."
	case v.Status == ceiling.Undecided:
		return fmt.Sprintf("The excess is the margin for luck: %s and %s are too few to be sure, for errors as uneven as these.", words.Count(v.Rows-v.UntestedRows, "new row"), words.Count(v.HeldOutRows, "held-out row"))
	case v.Baseline > v.Limit && !v.Shifted:
		return noShift + ", but the model is not accurate enough for this limit."
	case strings.Contains(reasons[largest.Kind], "%s"):
		return fmt.Sprintf(reasons[largest.Kind], largest.Column)
	default:
		return reasons[largest.Kind]
	}
}

// next says what the user can do about a batch that is not accepted.
func (v *Verdict) next() string {
	var steps []string
	switch {
	case v.accepted():
		return ""
	case v.corrupt():
		steps = append(steps, "mend that and test again")
	case v.TrustedRows > 0:
		steps = append(steps, fmt.Sprintf("use the %s (%s), whose %s is at most %s", words.Count(v.TrustedRows, "trusted row"), words.Percent(v.trustedShare()), v.Metric.Name(), v.Metric.Write(v.TrustedCeiling)))
	}
	switch o := v.Observed; {
	case o != nil && o.Refutes && o.RMSE > 2*v.MeanError && v.Metric == metric.RMSE:
		steps = append(steps, "pass over the labels if they are placeholders (WithoutLabels, --no-labels)")
	case v.largest().Kind == ceiling.Sparseness && !v.decided() && !v.corrupt():
		steps = append(steps, "name the column if the training rows come in groups, such as one patient's visits (WithGroup, --group)")
	}
	switch o := v.Observed; {
	case o != nil && o.Blank > 0:
		steps = append(steps, "fill in the blank labels")
	case v.LabelsNeeded > 0 && o != nil && o.Round > 0:
		steps = append(steps, fmt.Sprintf("label about %s more in a second round to settle it (ToLabel, --to-label)", words.Whole(v.LabelsNeeded-o.Rows)))
	case v.LabelsNeeded >= v.Rows-v.UntestedRows:
		steps = append(steps, "label every row to settle it")
	case v.LabelsNeeded > 0:
		steps = append(steps, fmt.Sprintf("label about %s to settle it (ToLabel, --to-label)", words.Count(v.LabelsNeeded, "row")))
	case v.decided() && v.Own: // no row may be in both
		steps = append(steps, "retrain your model with half of these labels, and learn again here with the other half")
	case v.decided():
		steps = append(steps, "if the inputs are sound, learn again with these labels among the training rows")
	}
	if len(steps) == 0 {
		return ""
	}
	return "Next: " + strings.Join(steps, ", or ") + "."
}

// cautions are what the model knows that bears on any verdict.
func (v *Verdict) cautions() []string {
	if v.Baseline > 0.98*v.MeanError {
		return append(slices.Clip(v.Cautions), againstMean(v.Metric, v.Baseline, v.MeanError))
	}
	return v.Cautions
}

func (v *Verdict) assumption() string {
	switch {
	case v.exact() || v.corrupt():
		return ""
	case v.decided() && v.Observed.Round > 0:
		return "This holds whatever the shift, unless a few unlabelled rows have errors far beyond any that were seen."
	case v.decided():
		return "This assumes that the labelled rows were chosen at random, and that no few others have errors far beyond theirs."
	case v.Own:
		return "This assumes that the same inputs still give the same outcomes, which only labels can check, and that your model was not trained on the labelled rows."
	}
	return "This assumes that the same inputs still give the same outcomes, which only labels can check."
}

func againstMean(of metric.Metric, baseline, mean float64) string {
	if gain := 1 - baseline/mean; gain >= 0.02 {
		return fmt.Sprintf("On held-out rows the model's error is %s below that of predicting the mean (%s).", words.Percent(gain), of.Write(mean))
	}
	return fmt.Sprintf("The model is no better than predicting the mean, whose %s is %s.", of.Name(), of.Write(mean))
}
