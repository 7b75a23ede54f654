package main

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/beam/sdks/v2/go/pkg/beam/io/filesystem"

	"github.com/tds-learning/tds/tdsnb/internal/outfile"
)

// checkOutput refuses an output that would replace an input, or that cannot be written.
func (j *job) checkOutput(ctx context.Context, patterns []string) error {
	inputs := []string{j.model}
	for _, pattern := range patterns {
		system, err := filesystem.New(ctx, pattern)
		if err != nil {
			return err
		}
		matches, err := system.List(ctx, pattern)
		if err := errors.Join(err, system.Close()); err != nil {
			return err
		}
		inputs = append(inputs, matches...)
	}
	if isLocal(j.output) {
		return outfile.Check([]string{j.output}, inputs...)
	}
	if slices.Contains(inputs, j.output) {
		return fmt.Errorf("%s is an input, and would be overwritten: choose another name", j.output)
	}
	system, err := filesystem.New(ctx, j.output) // textio would panic on an unknown scheme
	if err != nil {
		return err
	}
	return system.Close()
}

func isLocal(path string) bool { return !strings.Contains(path, "://") }

// withDraft has a job write its output whole or not at all. A store of objects does that
// by itself. A local file would be cut short in place, so the job writes one beside it.
func withDraft(output string, write func(path string) error) error {
	if !isLocal(output) {
		return write(output)
	}
	draft := filepath.Join(filepath.Dir(output), ".tdsnb-"+rand.Text())
	defer os.Remove(draft)
	if err := write(draft); err != nil {
		return err
	}
	verdicts, err := os.ReadFile(draft)
	if err != nil {
		return err
	}
	return outfile.Write(outfile.File{Path: output, Write: outfile.Bytes(verdicts)})
}
