package main

import (
	"errors"
	"io"
	"slices"

	"github.com/alecthomas/kong"

	"github.com/tds-learning/tds/tdsnb/internal/outfile"
	"github.com/tds-learning/tds/tdsnb/table"
)

// paths are files, folders or patterns that make one table.
type paths []string

// Decode takes every value up to the next flag, since a shell may have expanded a pattern.
func (p *paths) Decode(ctx *kong.DecodeContext) error {
	for more := true; more; {
		var path string
		if err := ctx.Scan.PopValueInto("file", &path); err != nil {
			return err
		}
		*p, more = append(*p, path), ctx.Scan.Peek().IsValue()
	}
	return nil
}

// checkOutputs refuses outputs that would replace any file of the inputs, or a table that its name would belie.
func checkOutputs(tables []string, other string, inputs ...paths) error {
	var files []string
	for _, path := range slices.Concat(inputs...) {
		listed, _ := table.ListFiles(path) // the reading reports what is wrong with it
		files = append(append(files, path), listed...)
	}
	err := outfile.Check(append(tables, other), files...)
	for _, name := range tables {
		_, belied := table.NewWriterFor(io.Discard, name)
		err = errors.Join(err, belied)
	}
	return err
}

// tableFile tells write the file's name, which decides between commas and tabs.
func tableFile(path string, write func(io.Writer) error) outfile.File {
	return outfile.File{Path: path, Write: func(w io.Writer) error { return write(namedWriter{w, path}) }}
}

type namedWriter struct {
	io.Writer
	name string
}

func (w namedWriter) Name() string { return w.name }
