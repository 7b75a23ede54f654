package main

import (
	"errors"
	"fmt"
)

type learnCommand struct {
	Out    string      `required:"" placeholder:"FILE" help:"Where to save the model. It holds many of the training rows."`
	Shared sharedFlags `embed:""`

	Learning learnFlags `embed:"" group:"Learning"`
	Files    fileFlags  `embed:"" group:"Reading files"`
}

func (c *learnCommand) Validate() error {
	if c.Learning.Train == nil || c.Learning.Target == "" {
		return errors.New("give --train and --target")
	}
	return nil
}

func (c *learnCommand) Run(s *session) error {
	if err := checkOutputs(nil, c.Out, c.Learning.Train); err != nil {
		return err
	}
	model, err := c.Learning.learn(s, &c.Files, &c.Shared)
	if err != nil {
		return err
	}
	if err := model.Save(c.Out); err != nil {
		return err
	}
	_, err = fmt.Fprintf(s.stdout, "%v\n\nSaved as %s.\n", model, c.Out)
	return err
}
