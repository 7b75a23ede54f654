package main

import "github.com/tds-learning/tds/tdsnb/internal/lab"

type labCommand struct {
	Notebooks []string `arg:"" optional:"" help:"A notebook to open in place of the quickstart, or the notebooks to refresh."`
	Source    string   `placeholder:"DIR" help:"A clone of tdsnb, if its source cannot be found."`
	Dir       string   `placeholder:"DIR" help:"Where to put the course. Edited notebooks there are never overwritten."`
	Port      int      `default:"8888" help:"The first port to try on 127.0.0.1."`
	NoBrowser bool     `help:"Print the link without opening it."`
	Refresh   bool     `help:"Run notebooks (all by default) and store their outputs, in place of opening JupyterLab."`
}

func (c *labCommand) Run(s *session) error {
	return lab.Run(s.ctx, lab.Options{
		Source: c.Source, Dir: c.Dir, Port: c.Port, NoBrowser: c.NoBrowser, Refresh: c.Refresh, Notebooks: c.Notebooks, Log: s.stderr,
	})
}
