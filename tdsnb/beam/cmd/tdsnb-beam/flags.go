package main

import (
	"errors"
	"flag"
	"strconv"
	"strings"

	"github.com/tds-learning/tds/tdsnb"
	tdsbeam "github.com/tds-learning/tds/tdsnb/beam"
)

type job struct {
	model, output string
	batch         tdsbeam.Batch
	options       []tdsnb.TestOption
	seed          uint64
	randomLabels  bool
	noLabels      bool
}

// declareFlags uses package flag, since Beam's own flags are there.
func declareFlags() *job {
	j := &job{}
	flag.StringVar(&j.model, "model", "", "A local `file` from 'tdsnb learn' (required).")
	flag.StringVar(&j.output, "output", "", "The `file` for the verdicts, one line of JSON each (required).")
	flag.StringVar(&j.batch.Key, "key", "", "Give a verdict for each value of this `column`.")

	flag.Func("tolerance", "Accept a ceiling of up to so many `times` the baseline (default 1.5).", j.number(tdsnb.WithTolerance))
	flag.Func("metric", "The `name` of the error: rmse, mae, rmsle or mape (default: the model's).", func(name string) error {
		j.options = append(j.options, tdsnb.WithMetric(tdsnb.Metric(strings.ToLower(name))))
		return nil
	})
	flag.Func("limit", "Accept a ceiling of up to this `error`, in the metric's units, instead.", j.number(tdsnb.WithLimit))
	flag.Func("max-rmse", "The same, for an RMSE `error` alone.", j.number(tdsnb.WithMaxRMSE))
	flag.Func("confidence", "The `share` of the time that the ceiling is meant to hold (default 0.95).", j.number(tdsnb.WithConfidence))
	flag.BoolVar(&j.randomLabels, "random-labels", false, "The rows that have a label are a random sample, so they may decide the verdict.")
	flag.BoolVar(&j.noLabels, "no-labels", false, "Pass over the target column, as when it holds placeholders.")
	flag.Uint64Var(&j.seed, "seed", 0, "The seed of all random choices.")

	format := &j.batch.Format
	flag.Func("separator", "The `character` between cells, or \"tab\".", character(&format.Separator))
	flag.Func("decimal", "The decimal `mark`.", character(&format.Decimal))
	flag.StringVar(&format.Dates, "dates", "", "The `order` in dates such as 01/02/03: dmy, mdy or ymd.")
	flag.StringVar(&format.Zone, "time-zone", "", "The `name` of the time zone, such as Europe/Paris or UTC.") // Dataflow has taken "zone"
	flag.StringVar(&format.Encoding, "encoding", "", "The `name` of the text encoding (default UTF-8).")
	flag.IntVar(&format.HeaderLine, "header-line", 0, "The `line` that holds the columns' names, from 1.")
	flag.Func("missing", "One more `spelling` of a blank, such as -999. It may be repeated.", func(text string) error {
		format.Missing = append(format.Missing, text)
		return nil
	})
	return j
}

func (j *job) number(option func(float64) tdsnb.TestOption) func(string) error {
	return func(text string) error {
		value, err := strconv.ParseFloat(text, 64)
		j.options = append(j.options, option(value))
		return err
	}
}

func character(into *rune) func(string) error {
	return func(text string) error {
		switch runes := []rune(text); {
		case text == "tab":
			*into = '\t'
		case len(runes) == 1:
			*into = runes[0]
		default:
			return errors.New("give one character")
		}
		return nil
	}
}
