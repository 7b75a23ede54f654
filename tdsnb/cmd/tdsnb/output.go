package main

import (
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"
)

// checkOutputs refuses, before any work, outputs that would replace an input or each
// other, or that cannot be written. Empty paths are passed over.
func checkOutputs(outputs []string, inputs ...string) error {
	seen := map[string]bool{}
	for _, output := range outputs {
		if output == "" {
			continue
		}
		path, err := filepath.Abs(output)
		if err != nil {
			return err
		}
		if output == "-" || seen[path] {
			return fmt.Errorf("each output needs a file of its own, and %s is not one", output)
		}
		seen[path] = true
		if folder, err := os.Stat(filepath.Dir(path)); err != nil || !folder.IsDir() {
			return fmt.Errorf("cannot write %s: its folder does not exist", output)
		}
		existing, err := os.Stat(path)
		if err != nil {
			continue
		}
		if !existing.Mode().IsRegular() {
			return fmt.Errorf("cannot write %s: it is not an ordinary file", output)
		}
		for _, input := range inputs {
			read, err := os.Stat(input)
			if input == "-" {
				read, err = os.Stdin.Stat()
			}
			if err == nil && os.SameFile(read, existing) {
				return fmt.Errorf("%s is an input, and would be overwritten: choose another name", output)
			}
		}
	}
	return nil
}

// writeOutput writes a file whole or not at all. It does nothing for an empty path.
func writeOutput(path string, write func(io.Writer) error) error {
	if path == "" {
		return nil
	}
	reader, writer := io.Pipe()
	written := make(chan error, 1)
	go func() {
		err := write(writer)
		written <- err
		writer.CloseWithError(err)
	}()
	saved := atomic.WriteFile(path, reader)
	reader.CloseWithError(saved)
	if err := <-written; err != nil {
		return fmt.Errorf("cannot write %s: %w", path, err)
	}
	return saved
}
