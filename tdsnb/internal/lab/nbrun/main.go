// Nbrun executes the notebooks named as its arguments, with their folded answers,
// and leaves them unchanged. With none, it only sets up the environment. It
// exits with 3 if a tool is missing.
//
// It serves the tests in notebooks/, which cannot import an internal package of tdsnb/.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/tds-learning/tds/tdsnb/internal/lab"
)

func main() {
	err := run(os.Args[1:])
	if err == nil {
		return
	}
	fmt.Fprintln(os.Stderr, err)
	if errors.Is(err, lab.ErrMissingTool) {
		os.Exit(3)
	}
	os.Exit(1)
}

func run(paths []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	source, err := lab.FindSource(ctx, "")
	if err != nil {
		return err
	}
	env, err := lab.Prepare(ctx, source, os.Stdout)
	if err != nil {
		return err
	}
	for _, path := range paths {
		if err := env.Check(ctx, path); err != nil {
			return err
		}
	}
	return nil
}
