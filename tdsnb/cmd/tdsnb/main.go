// Command tdsnb says whether a regression model can be trusted on a batch of new
// rows. Run `tdsnb --help` for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/tds-learning/tds/tdsnb/internal/words"
	"github.com/tds-learning/tds/tdsnb/table"
	_ "github.com/tds-learning/tds/tdsnb/table/parquet"
	_ "github.com/tds-learning/tds/tdsnb/table/xlsx"
)

// The exit statuses.
const (
	exitAccepted    = 0
	exitNotAccepted = 1
	exitError       = 2
)

// errNotAccepted ends a check that worked, and whose answer was no.
var errNotAccepted = errors.New("not accepted")

type commands struct {
	Check   checkCommand     `cmd:"" help:"Bound a model's error on new rows. Exits with 0 if accepted, 1 if not, 2 on an error."`
	Learn   learnCommand     `cmd:"" help:"Fit a model, and save it for later checks."`
	Demo    demoCommand      `cmd:"" help:"Show an accepted and a rejected batch of real flights."`
	Lab     labCommand       `cmd:"" help:"Set up JupyterLab with the Go kernel, and open the course."`
	Version kong.VersionFlag `help:"Print the version."`
}

// A session is what a command runs in.
type session struct {
	ctx            context.Context
	stdout, stderr io.Writer
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // so that a second Ctrl-C ends the process at once
	os.Exit(run(&session{ctx, os.Stdout, os.Stderr}, os.Args[1:]))
}

func run(s *session, args []string) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	helped := false
	parser := kong.Must(&commands{}, kong.Name("tdsnb"), kong.Writers(s.stdout, s.stderr),
		kong.Description("Can I trust the model on these rows? A ceiling on its error, without labels."),
		kong.Vars{"version": "tdsnb " + version()}, kong.Exit(func(int) { helped = true }), kong.WithHyphenPrefixedParameters(true),
		kong.ExplicitGroups([]kong.Group{filesGroup}), kong.PostBuild(func(k *kong.Kong) error { return kong.Visit(k.Model, hidePrefixed) }))
	command, err := parser.Parse(args)
	switch {
	case helped:
		return exitAccepted
	case err != nil:
		err = fmt.Errorf("%w (see --help)", err)
	default:
		err = command.Run(s)
	}
	switch {
	case err == nil:
		return exitAccepted
	case errors.Is(err, errNotAccepted):
		return exitNotAccepted
	case errors.Is(err, context.Canceled):
		err = errors.New("interrupted")
	}
	fmt.Fprintln(s.stderr, "tdsnb:", words.Printable(err.Error()))
	if slices.Contains(args, "--json") || slices.Contains(args, "--json=true") { // as given, since they may not have parsed
		_ = printJSON(s.stdout, map[string]any{"accepted": false, "status": "error", "error": err.Error()})
	}
	return exitError
}

// untilInterrupted abandons a read, which may be waiting on a pipe, when the session is interrupted.
func untilInterrupted[T any](s *session, read func() (*T, error)) (*T, error) {
	var value *T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-s.ctx.Done():
		return nil, s.ctx.Err()
	}
}

// An interruptible source stops any scan when the session is interrupted, also those of
// Explain and WriteResults, which take no context.
type interruptible struct {
	table.Source
	session *session
}

func (i interruptible) Scan(_ context.Context, fields []table.Field, visit func(*table.Table) error) error {
	return i.Source.Scan(i.session.ctx, fields, visit)
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
