package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// cellSeconds is how long a cell may run unattended. The first cell on a new
// machine compiles the whole library.
const cellSeconds = "600"

var terminalColours = regexp.MustCompile("\x1b\\[[0-9;]*m")

// Execute runs the notebook at path, and returns it with its new outputs in the
// form that is committed. It fails if any cell does.
func (e *Environment) Execute(ctx context.Context, path string) ([]byte, error) {
	original, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	executed, err := e.execute(ctx, filepath.Dir(path), original)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return executed, nil
}

func (e *Environment) execute(ctx context.Context, dir string, original []byte) ([]byte, error) {
	input, err := withCellIDs(original)
	if err != nil {
		return nil, err
	}
	s, err := e.newSession(ctx, "jupyter-nbconvert", "--stdin", "--stdout", "--to=notebook", "--execute",
		"--ExecutePreprocessor.kernel_name="+kernelName, "--ExecutePreprocessor.timeout="+cellSeconds,
		"--ExecutePreprocessor.record_timing=False")
	if err != nil {
		return nil, err
	}
	defer s.close()
	s.Dir, s.Stdin, s.Env = dir, bytes.NewReader(input), append(s.Env, notebook.StaticEnv+"=1")
	executed, err := output(s.Cmd)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if failure, ok := errors.AsType[*commandError](err); ok {
		// The cell and its error follow the kernel's log and Python's own traceback.
		if _, cell, ok := strings.Cut(failure.stderr, "nbclient.exceptions.Cell"); ok {
			return nil, errors.New("Cell" + strings.TrimSpace(terminalColours.ReplaceAllString(cell, "")))
		}
	}
	if err != nil {
		return nil, err
	}
	return tidy(executed, strings.NewReplacer(s.scratch, "$TMPDIR", e.source, "$TDS"))
}

// refreshAll carries on past a notebook that fails, and leaves that one as it was.
func (e *Environment) refreshAll(ctx context.Context, paths []string) error {
	var failures []error
	for _, path := range paths {
		start := time.Now()
		if err := e.refresh(ctx, path); ctx.Err() != nil {
			return ctx.Err()
		} else if err != nil {
			failures = append(failures, err)
			continue
		}
		fmt.Fprintf(e.log, "Refreshed %s in %.0f s\n", filepath.Base(path), time.Since(start).Seconds())
	}
	return errors.Join(failures...)
}

func (e *Environment) refresh(ctx context.Context, path string) error {
	before, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	executed, err := e.Execute(ctx, path)
	if err != nil {
		return err
	}
	if after, err := os.ReadFile(path); err != nil || !bytes.Equal(before, after) {
		return fmt.Errorf("%s was changed while it ran, so its outputs were not stored; refresh it again", path)
	}
	return atomic.WriteFile(path, bytes.NewReader(executed))
}
