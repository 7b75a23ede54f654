package main

import (
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/table"
)

// labelFlags say which labels the new rows have, and ask for more.
type labelFlags struct {
	ToLabel      string `placeholder:"SHEET.csv" help:"Write a sheet of rows to label, for an audit. With --labels, it is a second round."`
	Budget       *int   `placeholder:"N" help:"How many labels that sheet asks for (default: 50)."`
	Labels       paths  `placeholder:"FILES" help:"That sheet, filled in; or, with --key, any files of late labels."`
	Key          string `placeholder:"COLUMN" help:"The column by which late labels join the new rows."`
	RandomLabels bool   `help:"The new rows that have a label are a random sample, so they may decide the verdict."`
	NoLabels     bool   `help:"Pass over the new rows' target column, as when it holds placeholders."`
}

func (f *labelFlags) validate() error {
	switch {
	case f.Key != "" && f.Labels == nil:
		return errors.New("--key needs --labels, with the file of late labels")
	case f.Budget != nil && f.ToLabel == "":
		return errors.New("--budget needs --to-label, with the sheet to write")
	}
	return nil
}

func (f *labelFlags) options(s *session, files *fileFlags) (options []tdsnb.TestOption, err error) {
	if f.NoLabels {
		options = append(options, tdsnb.WithoutLabels())
	}
	if f.RandomLabels {
		options = append(options, tdsnb.WithRandomLabels())
	}
	if f.Labels == nil {
		return options, nil
	}
	// A sheet is saved by another program than the batch was, so it has flags of its own.
	reading, err := files.Labels.options()
	if err != nil {
		return nil, err
	}
	labels, err := untilInterrupted(s, func() (*table.Table, error) { return table.ReadFiles(f.Labels, reading...) })
	if f.Key != "" {
		return append(options, tdsnb.WithLateLabels(labels, f.Key)), err
	}
	return append(options, tdsnb.WithAudit(labels)), err
}

var formFlag = regexp.MustCompile(`--(separator|decimal|dates|zone|encoding|header-line|sheet|missing)\b`)

// advise makes an error in a file of labels name the flags that apply to that file.
func (f *labelFlags) advise(err error) error {
	for _, path := range f.Labels {
		files, _ := table.ListFiles(path)
		if formFlag.MatchString(err.Error()) && slices.ContainsFunc(files, func(file string) bool { return strings.HasPrefix(err.Error(), file) }) {
			return errors.New(formFlag.ReplaceAllString(err.Error(), "--labels-$1"))
		}
	}
	return err
}

func (f *labelFlags) writeSheet(verdict *tdsnb.Verdict) func(io.Writer) error {
	return func(w io.Writer) error {
		budget := 50
		if f.Budget != nil {
			budget = *f.Budget
		}
		sheet, err := verdict.ToLabel(budget)
		if err != nil {
			return err
		}
		writer, err := table.NewWriterFor(w, f.ToLabel)
		if err != nil {
			return err
		}
		return writer.Write(sheet)
	}
}
