package lab

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/natefinch/atomic"

	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// cellSeconds is how long a cell may run unattended. The first cell on a new
// machine compiles the whole library.
const cellSeconds = "300"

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
		"--ExecutePreprocessor.record_timing=False", "--allow-errors") // tidy reports them more clearly
	if err != nil {
		return nil, err
	}
	defer s.close()
	s.Dir, s.Stdin, s.Env = dir, bytes.NewReader(input), append(s.Env, notebook.StaticEnv+"=1")
	s.Cancel = func() error { return s.Process.Kill() } // nbconvert can hang on a gentler signal
	executed, err := output(s.Cmd)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if err != nil {
		// The cell that ran too long follows the kernel's log and Python's traceback.
		if _, cell, ok := strings.Cut(err.Error(), "nbclient.exceptions.CellTimeoutError: "); ok {
			return nil, errors.New(cell)
		}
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
