package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"
	"slices"
	"strings"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/outfile"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

type checkCommand struct {
	New    paths       `required:"" placeholder:"FILES" help:"The new rows, as for --train. They need no labels, but any that they have are used."`
	Model  string      `placeholder:"FILE" help:"A model from 'tdsnb learn', in place of --train and --target."`
	Shared sharedFlags `embed:""`

	Learning learnFlags  `embed:"" group:"Learning"`
	Testing  testFlags   `embed:"" group:"Testing"`
	Labels   labelFlags  `embed:"" group:"Labels"`
	Windows  windowFlags `embed:"" group:"Over time and by group"`

	JSON    bool   `name:"json" group:"Output" help:"Print JSON in place of sentences, also for an error."`
	Verbose bool   `short:"v" group:"Output" help:"Print the model's summary too, with how each column was used."`
	Rows    string `group:"Output" placeholder:"OUT.csv" help:"Write the new rows, each with its prediction, expected error and interval, whether it is trusted, and the reason if not."`
	HTML    string `name:"html" group:"Output" placeholder:"OUT.html" help:"Write a report with charts, as one page that needs no other file."`

	Files fileFlags `embed:"" group:"Reading files"`
}

func (c *checkCommand) Validate() error {
	switch {
	case c.Model != "" && !reflect.ValueOf(c.Learning).IsZero():
		return errors.New("--model is already learned: leave out --train, --target and the other flags for learning")
	case c.Model == "" && (c.Learning.Train == nil || c.Learning.Target == ""):
		return errors.New("give --train and --target, or --model")
	case slices.Contains(c.Learning.Train, "-") && slices.Contains(c.New, "-"):
		return errors.New("only one of --train and --new can be standard input")
	case c.Windows.By != "" && c.Labels.ToLabel != "":
		return errors.New("an audit is of a whole batch: give --to-label or --by, not both")
	}
	_, err := c.Windows.by()
	return cmp.Or(err, c.Labels.validate())
}

func (c *checkCommand) Run(s *session) error {
	if err := checkOutputs([]string{c.Rows, c.Labels.ToLabel}, c.HTML, c.New, c.Learning.Train, c.Labels.Labels, paths{c.Model}); err != nil {
		return err
	}
	if slices.Equal(c.New, c.Learning.Train) && c.Files.New.Sheet == c.Files.Train.Sheet {
		fmt.Fprintln(s.stderr, "tdsnb: the new rows are the training rows; --new-sheet names another sheet of a workbook")
	}
	reading, err := c.Files.options()
	if err != nil {
		return err
	}
	batch, err := untilInterrupted(s, func() (*table.File, error) { return table.OpenFiles(c.New, reading...) })
	if err != nil {
		return err
	}
	defer batch.Close()
	labelled, err := c.Labels.options(s, &c.Files)
	if err != nil {
		return c.Labels.advise(err)
	}
	var model *tdsnb.Model
	if c.Model != "" {
		model, err = tdsnb.Load(c.Model)
	} else {
		model, err = c.Learning.learn(s, &c.Files, &c.Shared)
	}
	if err != nil {
		return err
	}
	found, err := c.test(model, interruptible{batch, s}, append(c.Testing.options(s, &c.Shared), labelled...))
	if err != nil {
		return c.Labels.advise(err)
	}
	if err := outfile.Write(tableFile(c.Rows, found.writeRows), outfile.File{Path: c.HTML, Write: found.writeReport}, outfile.File{Path: c.Labels.ToLabel, Write: found.writeSheet}); err != nil {
		return err
	}
	if err := c.print(s, model, found); err != nil || found.accepted {
		return err
	}
	return errNotAccepted
}

// An outcome is what a check found, on the whole batch or window by window.
type outcome struct {
	accepted                           bool
	text                               string
	notes                              []string
	json                               object
	writeRows, writeReport, writeSheet func(io.Writer) error
}

func (c *checkCommand) test(model *tdsnb.Model, batch table.Source, options []tdsnb.TestOption) (*outcome, error) {
	by, err := c.Windows.by()
	if err != nil {
		return nil, err
	}
	if by != nil {
		return testWindows(model, batch, *by, options)
	}
	verdict, err := tdsnb.Test(model, batch, options...)
	if err != nil {
		return nil, err
	}
	why, err := tdsnb.Explain(verdict)
	if err != nil {
		return nil, err
	}
	return &outcome{
		accepted: verdict.Accepted, text: fmt.Sprintf("%v\n\n%v", verdict, why), notes: verdict.Notes,
		writeRows: verdict.WriteResults, writeReport: why.WriteReport, writeSheet: c.Labels.writeSheet(verdict),
		json: object{verdict, why, map[string]string{"summary": verdict.String()}},
	}, nil
}

func (c *checkCommand) print(s *session, model *tdsnb.Model, found *outcome) error {
	if c.JSON {
		return printJSON(s.stdout, append(found.json, map[string]any{"model": model}))
	}
	paragraphs := []string{found.text}
	if c.Verbose {
		paragraphs = append(paragraphs, model.String())
	} else if left := leftOut(model); left != "" {
		found.notes = append(found.notes, left)
	}
	if c.Labels.ToLabel != "" {
		found.notes = append(found.notes, fmt.Sprintf("Fill in the column %s of %s, and run this again with --labels in place of --to-label.", model.Target, c.Labels.ToLabel))
	}
	if len(found.notes) > 0 {
		paragraphs = append(paragraphs, words.Printable(strings.Join(found.notes, "\n")))
	}
	_, err := fmt.Fprintln(s.stdout, strings.Join(paragraphs, "\n\n"))
	return err
}

// leftOut names the columns that the verdict is blind to, unless the user said to leave them out.
func leftOut(model *tdsnb.Model) string {
	var names []string
	for _, d := range model.Columns {
		if strings.HasPrefix(d.Use, "left out") {
			names = append(names, d.Column)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Not used or tested: " + words.List(names) + ". --verbose says why."
}
