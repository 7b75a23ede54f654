package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
)

type checkCommand struct {
	New   string `required:"" placeholder:"FILE" help:"The new rows. They need no labels, but any that they have are used."`
	Model string `placeholder:"FILE" help:"A model from 'tdsnb learn', in place of --train and --target."`
	Seed  uint64 `help:"The seed of all random choices."`

	Learning learnFlags `embed:"" group:"Learning"`
	Testing  testFlags  `embed:"" group:"Testing"`

	JSON bool   `name:"json" group:"Output" help:"Print JSON in place of sentences."`
	Rows string `group:"Output" placeholder:"OUT.csv" help:"Write the new rows, each with its prediction, whether it is trusted, and the reason if not."`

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
	return nil
}

func (c *checkCommand) Run(s *session) error {
	if err := checkOutputs([]string{c.Rows}, c.New, c.Model, c.Learning.Train); err != nil {
		return err
	}
	reading, err := c.Files.options()
	if err != nil {
		return err
	}
	batch, err := table.Open(c.New, reading...)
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
	verdict, err := tdsnb.Test(model, batch, c.Testing.options(s, c.Seed)...)
	if err != nil {
		return err
	}
	why, err := tdsnb.Explain(verdict)
	if err != nil {
		return err
	}
	if err := writeOutput(c.Rows, verdict.WriteResults); err != nil {
		return err
	}
	if err := c.print(s, model, verdict, why); err != nil || verdict.Accepted {
		return err
	}
	return errNotAccepted
}

func (c *checkCommand) print(s *session, model *tdsnb.Model, verdict *tdsnb.Verdict, why *tdsnb.Explanation) error {
	if c.JSON {
		encoder := json.NewEncoder(s.stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		return encoder.Encode(struct {
			*tdsnb.Verdict
			*tdsnb.Explanation
			Summary string       `json:"summary"`
			Model   *tdsnb.Model `json:"model"`
		}{verdict, why, verdict.String(), model})
	}
	text := fmt.Sprintf("%v\n\n%v\n\n%v\n", verdict, why, model)
	for _, note := range verdict.Notes {
		text += words.Printable(note) + "\n"
	}
	_, err := fmt.Fprint(s.stdout, text)
	return err
}
