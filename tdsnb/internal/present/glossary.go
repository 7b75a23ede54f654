package present

import (
	"regexp"
	"strings"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/internal/ceiling"
	"github.com/tds-learning/tds/tdsnb/internal/metric"
)

var metricMeanings = map[metric.Metric]string{
	metric.RMSE:  "The root mean squared error: the size of a typical miss, in the target's units, where large misses count most.",
	metric.MAE:   "The mean absolute error: the average size of a miss, in the target's units.",
	metric.RMSLE: "The root mean squared error of log(1 + value): about the size of a typical miss as a share of the label.",
	metric.MAPE:  "The mean absolute percentage error: the average size of a miss, as a share of its label.",
}

// glossary has the words that a report may use, in the order in which a reader meets them.
// One in brackets is also an everyday word, and counts only where it labels a cause or a term.
var glossary = [][]string{
	{"ceiling", "How high the error on the new rows could be, at the stated confidence, if the same inputs still give the same outcomes."},
	{"limit", "The greatest ceiling that is accepted."},
	{"estimate", "The likeliest error on the new rows."},
	{"baseline", "The error on labelled rows that the model was not fitted to."},
	{"held-out", "Labelled, and kept from the model while it was fitted."},
	{"trusted", "Among the safest rows, which pass the test as a batch of their own."},
	{"undecided", "Over the limit only for the margin that few rows need."},
	{"observed", "The error on the rows that have labels."},
	{"before labels", "The ceiling that a window had before its own labels were counted."},
	{"(short)", "With under half of the usual rows."},
	{"corrupt", "With a column in another unit or shuffled, or with constant predictions. Such rows are rejected whatever their ceiling."},
	{"at fault", "Not trusted for something in the row itself, or in a column that is corrupt."},
	{"unlike all training rows", "Far: with a category that training never had, or values that nothing in it speaks for. Such a row is never trusted."},
	{"Causes", "The columns that account for the ceiling's rise above the baseline, each with its share of the blame."},
	{"Broken relations", "Pairs of columns that each look as before, and no longer go together as they did."},
	{"expected error", "The likely size of one row's miss, from the held-out rows like it and from what is new in it."},
	{"Highest expected error", "The segment of the batch, given as a rule, on which the model is expected to do worst."},
	{"unfamiliar", "Lying where training rows are few or none, so that the error is a guess."},
	{"audit", "Labels on rows that tdsnb drew by known chances."},
	{"(unit)", "The column is a multiple of what it was, and the others did not follow."},
	{"(relation)", "The column looks as before alone, but not beside the others."},
	{"(weak region)", "More rows lie where the model did badly."},
	{"(moved)", "The column's values are spread otherwise than in training."},
	{"(stuck)", "Every row has one value."},
	{string(ceiling.Mix), "What the error on held-out rows like these adds, or takes off."},
	{string(ceiling.BeyondRange), "What values beyond the training range add, as measured by hiding the end of that range."},
	{string(ceiling.NewCategory), "What categories that training never had add, as measured by hiding known ones."},
	{string(ceiling.Blanks), "What new blanks add, as measured by blanking the column."},
	{string(ceiling.Combination), "What rows add whose values are ordinary alone, and far from any training row together."},
	{string(ceiling.Sparseness), "What lying farther from the training rows than those do from each other adds."},
	{"(" + string(ceiling.Prediction) + ")", "What your model's parting from a second opinion adds."},
	{string(ceiling.Trend), "What a bias that grew with time in the training rows adds, if it goes on."},
	{"(" + string(ceiling.Site) + ")", "The margin for how much the error differs between groups."},
	{string(ceiling.Period), "The margin for how much the error differs between periods."},
	{string(ceiling.Spectral), "The margin for directions in which the new rows outweigh the training rows that are like them."},
	{string(ceiling.Sampling), "The margin for the luck of so many new and held-out rows."},
	{string(ceiling.LabelRange), "What comes off because no label within the training range allows more."},
	{string(ceiling.Earlier), "What the labels of earlier windows add, or take off."},
	{"(" + string(ceiling.Labels) + ")", "What the new rows' own labels add, or take off."},
	{"left out in turn", "The backtest: each of the training rows' sites or periods is tested as if it were new."},
}

// reportTerms defines the words that some sections use.
func reportTerms(of metric.Metric, sections []chart.Section) [][]string {
	var text strings.Builder
	for _, section := range sections {
		text.WriteString(string(section.HTML))
		for _, figure := range section.Figures {
			text.WriteString(figure.Text())
		}
	}
	rows := [][]string{{"term", "meaning"}, {of.Name(), metricMeanings[of]}}
	for _, entry := range glossary {
		word := strings.Trim(entry[0], "()")
		// A term's bar reads "site: +2" or "site (shop): +2".
		if regexp.MustCompile(regexp.QuoteMeta(entry[0]) + `|\b` + word + `( \(.*\))?: [+−]`).MatchString(text.String()) {
			rows = append(rows, []string{word, entry[1]})
		}
	}
	return rows
}
