// Package lab sets up JupyterLab with the GoNB kernel, opens the course in it,
// and executes notebooks unattended.
package lab

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
)

// quickstart is the notebook that opens first.
const quickstart = "01-quickstart.ipynb"

// Options says what [Run] does. The zero value opens the course.
type Options struct {
	// Source is the path of a clone. By default it is the clone around the
	// working directory, or else the source that this program was built from.
	Source string
	// Dir is the folder to copy the course into. By default the course stays in
	// the clone around the working directory, or else goes to ./tdsnb-course.
	Dir string
	// Port is the first port to try on 127.0.0.1; 8888 by default.
	Port int
	// NoBrowser prints the link without opening it.
	NoBrowser bool
	// Refresh executes notebooks and stores their outputs, and opens nothing.
	Refresh bool
	// Notebooks are paths, or names in the course such as "01-quickstart". Refresh
	// takes any number, and all of the course by default; otherwise there may be
	// one, to open in place of the quickstart.
	Notebooks []string
	// Log receives progress and the link; os.Stderr by default.
	Log io.Writer
}

// Run sets up whatever is missing, then refreshes notebooks or serves JupyterLab.
// Cancelling ctx stops the server and its kernels, and is not an error then.
func Run(ctx context.Context, o Options) error {
	if o.Log == nil {
		o.Log = os.Stderr
	}
	if !o.Refresh && len(o.Notebooks) > 1 {
		return fmt.Errorf("%d notebooks are named, but only one can be opened; name one, or add --refresh", len(o.Notebooks))
	}
	if o.Port < 0 || o.Port > 65535 {
		return fmt.Errorf("port %d is not between 1 and 65535", o.Port)
	}
	source, err := FindSource(ctx, o.Source)
	if err != nil {
		return err
	}
	// Refreshing the user's own files is no reason to copy the course beside them.
	var root, course string
	if !o.Refresh || len(o.Notebooks) == 0 || slices.ContainsFunc(o.Notebooks, func(name string) bool { return !exists(fileName(name)) }) {
		if root, course, err = placeCourse(source, o.Dir, o.Log); err != nil {
			return err
		}
	}
	if !o.Refresh && len(o.Notebooks) == 0 {
		o.Notebooks = []string{quickstart}
	}
	notebooks, err := findNotebooks(source, course, o.Notebooks)
	if err != nil {
		return err
	}
	env, err := Prepare(ctx, source, o.Log)
	if err != nil {
		return err
	}
	if o.Refresh {
		return env.refreshAll(ctx, notebooks)
	}
	if !within(root, notebooks[0]) {
		root = filepath.Dir(notebooks[0])
	}
	return env.Serve(ctx, Server{
		Root: root, Notebook: notebooks[0], Port: o.Port, Browser: !o.NoBrowser,
		Ready: func(link string) { fmt.Fprintf(o.Log, "JupyterLab is at %s\nPress Ctrl-C to stop it.\n", link) },
	})
}

// ErrMissingTool marks a set-up that cannot work until the user installs
// something. The error's text says what.
var ErrMissingTool = errors.New("the notebooks need a tool that is missing")

// within reports whether the absolute path is dir or lies below it.
func within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
