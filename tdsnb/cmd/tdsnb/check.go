package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/outfile"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

type checkCommand struct {
	New   string `required:"" placeholder:"FILE" help:"The new rows. They need no labels, but any that they have are used."`
	Model string `placeholder:"FILE" help:"A model from 'tdsnb learn', in place of --train and --target."`
	Seed  uint64 `help:"The seed of all random choices."`

	Learning learnFlags  `embed:"" group:"Learning"`
	Testing  testFlags   `embed:"" group:"Testing"`
	Windows  windowFlags `embed:"" group:"Over time and by group"`

	JSON bool   `name:"json" group:"Output" help:"Print JSON in place of sentences."`
	Rows string `group:"Output" placeholder:"OUT.csv" help:"Write the new rows, each with its prediction, whether it is trusted, and the reason if not."`
	HTML string `name:"html" group:"Output" placeholder:"OUT.html" help:"Write a report with charts, as one page that needs no other file."`

	Files fileFlags `embed:"" group:"Reading files"`
}

func (c *checkCommand) Validate() error {
	switch {
	case c.Model != "" && !reflect.ValueOf(c.Learning).IsZero():
		return errors.New("--model is already learned: leave out --train, --target and the other flags for learning")
	case c.Model == "" && (c.Learning.Train == "" || c.Learning.Target == ""):
		return errors.New("give --train and --target, or --model")
	case c.Learning.Train == "-" && c.New == "-":
		return errors.New("only one of --train and --new can be standard input")
	}
	_, err := c.Windows.by()
	return err
}

func (c *checkCommand) Run(s *session) error {
	if err := outfile.Check([]string{c.Rows, c.HTML}, c.New, c.Model, c.Learning.Train); err != nil {
		return err
	}
	if kind := strings.ToLower(filepath.Ext(c.Rows)); kind == ".xlsx" || kind == ".parquet" || kind == ".gz" {
		return fmt.Errorf("--rows writes plain CSV, so its name should not end in %s", kind)
	}
	if c.New == c.Learning.Train && c.Files.New.Sheet == c.Files.Train.Sheet {
		fmt.Fprintln(s.stderr, "tdsnb: the new rows are the training rows; --new-sheet names another sheet of a workbook")
	}
	reading, err := c.Files.options()
	if err != nil {
		return err
	}
	batch, err := untilInterrupted(s, func() (*table.File, error) { return table.Open(c.New, reading...) })
	if err != nil {
		return err
	}
	defer batch.Close()
	var model *tdsnb.Model
	if c.Model != "" {
		model, err = tdsnb.Load(c.Model)
	} else {
		model, err = c.Learning.learn(s, &c.Files, c.Seed)
	}
	if err != nil {
		return err
	}
	found, err := c.test(s, model, interruptible{batch, s})
	if err != nil {
		return err
	}
	if err := outfile.Write(outfile.File{Path: c.Rows, Write: found.writeRows}, outfile.File{Path: c.HTML, Write: found.writeReport}); err != nil {
		return err
	}
	if err := c.print(s, model, found); err != nil || found.accepted {
		return err
	}
	return errNotAccepted
}

// An outcome is what a check found, on the whole batch or window by window.
type outcome struct {
	accepted               bool
	text                   string
	notes                  []string
	json                   any
	writeRows, writeReport func(io.Writer) error
}

func (c *checkCommand) test(s *session, model *tdsnb.Model, batch table.Source) (*outcome, error) {
	options := c.Testing.options(s, c.Seed)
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
		writeRows: verdict.WriteResults, writeReport: why.WriteReport,
		json: struct {
			*tdsnb.Verdict
			*tdsnb.Explanation
			Summary string       `json:"summary"`
			Model   *tdsnb.Model `json:"model"`
		}{verdict, why, verdict.String(), model},
	}, nil
}

func (c *checkCommand) print(s *session, model *tdsnb.Model, found *outcome) error {
	if c.JSON {
		encoder := json.NewEncoder(s.stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(found.json)
	}
	text := fmt.Sprintf("%s\n\n%v\n", found.text, model)
	for _, note := range found.notes {
		text += words.Printable(note) + "\n"
	}
	_, err := fmt.Fprint(s.stdout, text)
	return err
}
