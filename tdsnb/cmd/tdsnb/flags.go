package main

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/alecthomas/kong"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

// learnFlags say how to fit a model.
type learnFlags struct {
	Train       paths    `placeholder:"FILES" help:"Labelled rows: files, a pattern or a folder, of CSV or TSV (perhaps compressed), Parquet or xlsx; - for standard input."`
	Target      string   `placeholder:"COLUMN" help:"The numeric column to predict."`
	Method      string   `placeholder:"kernel|moments" help:"How to fit and test (default: kernel)."`
	Prediction  string   `placeholder:"COLUMN" help:"Test your own model, whose predictions are in this column of both files. It must not have been trained on the labelled rows."`
	HeldOut     bool     `help:"Vouch that your model never saw the labelled rows, so that its errors are believed however small."`
	Ignore      []string `placeholder:"C1,C2" help:"Columns to leave out."`
	Keep        []string `placeholder:"C1,C2" help:"Columns to learn from though they look like IDs or free text; or the target, if a label such as -999 is real."`
	Categories  []string `placeholder:"C1,C2" help:"Columns whose numbers are codes for categories."`
	Group       string   `placeholder:"COLUMN" help:"The column of sites, such as shops or patients. A batch from a new one is allowed the difference that they show."`
	Time        string   `placeholder:"COLUMN" help:"The clock. A batch from a later period is allowed the difference that periods show."`
	Independent bool     `help:"Hold rows out one at a time, with no search for near-duplicates or a trend."`
}

// sharedFlags bear on both learning and testing.
type sharedFlags struct {
	Metric string `placeholder:"rmse|mae|rmsle|mape" help:"How errors are measured (default: rmse, or what the model was learned with)."`
	Seed   uint64 `help:"The seed of all random choices."`
}

func (f *sharedFlags) metric() tdsnb.Option {
	return tdsnb.WithMetric(tdsnb.Metric(strings.ToLower(f.Metric)))
}

func (f *learnFlags) learn(s *session, files *fileFlags, shared *sharedFlags) (*tdsnb.Model, error) {
	reading, err := files.with(&files.Train)
	if err != nil {
		return nil, err
	}
	if len(f.Categories) > 0 {
		reading = append(reading, table.Categories(f.Categories...))
	}
	train, err := untilInterrupted(s, func() (*table.File, error) { return table.OpenFiles(f.Train, reading...) })
	if err != nil {
		return nil, err
	}
	defer train.Close()
	options := []tdsnb.LearnOption{
		tdsnb.WithContext(s.ctx), tdsnb.WithProgress(s.progress()), tdsnb.WithSeed(shared.Seed), shared.metric(),
		tdsnb.WithIgnored(f.Ignore...), tdsnb.WithKept(f.Keep...), tdsnb.WithCategories(f.Categories...),
		tdsnb.WithGroup(f.Group), tdsnb.WithTime(f.Time), tdsnb.WithPrediction(f.Prediction),
	}
	if f.Method != "" {
		options = append(options, tdsnb.WithMethod(tdsnb.Method(f.Method)))
	}
	if f.HeldOut {
		options = append(options, tdsnb.WithHeldOutPredictions())
	}
	if f.Independent {
		options = append(options, tdsnb.WithIndependentRows())
	}
	return tdsnb.Learn(train, f.Target, options...)
}

// testFlags say how to judge a batch.
type testFlags struct {
	Tolerance  *float64 `placeholder:"TIMES" help:"Accept a ceiling of up to so many times the baseline (default: 1.5)."`
	Limit      *float64 `placeholder:"E" xor:"limit" help:"Accept a ceiling of up to E, in the metric's units, instead. A MAPE of 10% is 0.1."`
	MaxRMSE    *float64 `name:"max-rmse" placeholder:"E" xor:"limit" help:"The same, for RMSE alone."`
	Confidence float64  `default:"0.95" help:"How often the ceiling is meant to hold."`
	Coverage   float64  `default:"0.9" help:"The share of labels that the intervals in --rows are meant to hold."`
}

func (f *testFlags) options(s *session, shared *sharedFlags) []tdsnb.TestOption {
	options := []tdsnb.TestOption{
		tdsnb.WithContext(s.ctx), tdsnb.WithProgress(s.progress()), tdsnb.WithSeed(shared.Seed), shared.metric(),
		tdsnb.WithConfidence(f.Confidence), tdsnb.WithCoverage(f.Coverage),
	}
	if f.Tolerance != nil {
		options = append(options, tdsnb.WithTolerance(*f.Tolerance))
	}
	if f.MaxRMSE != nil {
		options = append(options, tdsnb.WithMaxRMSE(*f.MaxRMSE))
	}
	if f.Limit != nil {
		options = append(options, tdsnb.WithLimit(*f.Limit))
	}
	return options
}

// fileFlags settle what the files leave open, for both or for one.
type fileFlags struct {
	Both   formFlags `embed:""`
	Train  formFlags `embed:"" prefix:"train-"`
	New    formFlags `embed:"" prefix:"new-"`
	Labels formFlags `embed:"" prefix:"labels-"`
}

// filesGroup heads those flags in the help, where the prefixed ones are not listed.
var filesGroup = kong.Group{
	Key: "Reading files", Title: "Reading files",
	Description: "Each applies to --train and --new. With a prefix, as in --train-sheet, --new-encoding or --labels-decimal, it applies to that one.",
}

func hidePrefixed(node kong.Visitable, next kong.Next) error {
	if flag, ok := node.(*kong.Flag); ok && (strings.HasPrefix(flag.Name, "train-") || strings.HasPrefix(flag.Name, "new-") || strings.HasPrefix(flag.Name, "labels-")) {
		flag.Hidden = true
	}
	return next(nil)
}

// options returns those for reading the new rows.
func (f *fileFlags) options() ([]table.Option, error) { return f.with(&f.New) }

func (f *fileFlags) with(own *formFlags) ([]table.Option, error) {
	shared, err := f.Both.options()
	if err != nil {
		return nil, err
	}
	overrides, err := own.options()
	return append(shared, overrides...), err
}

type formFlags struct {
	Separator  string   `placeholder:"CHAR" help:"The character between cells, or \"tab\"."`
	Decimal    string   `placeholder:".|," help:"The decimal mark."`
	Dates      string   `placeholder:"dmy|mdy|ymd" help:"The order in dates such as 01/02/03; for counts of days, excel or unix."`
	Zone       string   `placeholder:"NAME" help:"The time zone, such as Europe/Paris or UTC: that of times with no offset, to which the others are moved."`
	Encoding   string   `placeholder:"NAME" help:"The text encoding, such as windows-1252 (default: UTF-8)."`
	HeaderLine *int     `placeholder:"N" help:"The line that holds the columns' names, from 1."`
	Sheet      string   `placeholder:"NAME" help:"The sheet of a workbook."`
	Missing    []string `placeholder:"TEXT" help:"More spellings of a blank, such as -999."`
}

func (f *formFlags) options() ([]table.Option, error) {
	var options []table.Option
	for _, flag := range []struct {
		name, value string
		option      func(rune) table.Option
	}{{"separator", f.Separator, table.Separator}, {"decimal", f.Decimal, table.Decimal}} {
		if flag.value == "tab" || flag.value == `\t` {
			flag.value = "\t"
		}
		if char, size := utf8.DecodeRuneInString(flag.value); size != len(flag.value) {
			return nil, fmt.Errorf("--%s takes one character, not %q", flag.name, flag.value)
		} else if size > 0 {
			options = append(options, flag.option(char))
		}
	}
	for _, flag := range []struct {
		value  string
		option func(string) table.Option
	}{{f.Dates, table.Dates}, {f.Zone, table.Zone}, {f.Encoding, table.Encoding}, {f.Sheet, table.Sheet}} {
		if flag.value != "" {
			options = append(options, flag.option(flag.value))
		}
	}
	if f.HeaderLine != nil {
		options = append(options, table.HeaderLine(*f.HeaderLine))
	}
	return append(options, table.Missing(f.Missing...)), nil
}
