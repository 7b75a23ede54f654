// Package outfile writes a run's output files: all of them whole, or none, and never
// over an input. A symbolic link is followed, and a new file is its owner's alone.
package outfile

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/natefinch/atomic"
)

// Check refuses, before any work, outputs that would replace an input or each other,
// or that cannot be written. Empty paths are passed over, and the input "-" is standard input.
func Check(outputs []string, inputs ...string) error {
	var targets []string
	for _, output := range outputs {
		if output == "" {
			continue
		}
		target, err := resolve(output)
		if err != nil {
			return err
		}
		if output == "-" || slices.ContainsFunc(targets, func(other string) bool { return other == target || sameFile(other, target) }) {
			return fmt.Errorf("each output needs a file of its own, and %s is not one", output)
		}
		if slices.ContainsFunc(inputs, func(input string) bool { return sameFile(input, target) }) {
			return fmt.Errorf("%s is an input, and would be overwritten: choose another name", output)
		}
		targets = append(targets, target)
	}
	return nil
}

func sameFile(path, target string) bool {
	a, err := os.Stat(path)
	if path == "-" {
		a, err = os.Stdin.Stat()
	}
	b, targetErr := os.Stat(target)
	return err == nil && targetErr == nil && os.SameFile(a, b)
}

// resolve returns the ordinary file that a path leads to, which need not exist yet.
func resolve(output string) (string, error) {
	const mostLinks = 40 // as in Linux
	path := output
	for range mostLinks {
		// Split, unlike Dir, leaves "link/.." for EvalSymlinks to follow.
		folder, name := filepath.Split(path)
		folder, err := filepath.EvalSymlinks(folder + ".")
		if err != nil {
			return "", fmt.Errorf("cannot write %s: its folder does not exist", output)
		}
		path = filepath.Join(folder, name)
		if link, err := os.Readlink(path); err == nil {
			if path = link; !filepath.IsAbs(link) {
				path = folder + string(filepath.Separator) + link
			}
			continue
		}
		if existing, err := os.Stat(output); err == nil && !existing.Mode().IsRegular() {
			return "", fmt.Errorf("cannot write %s: it is not an ordinary file", output)
		}
		return filepath.Abs(path)
	}
	return "", fmt.Errorf("cannot write %s: its links go round in a circle", output)
}

// A File is a path and what writes its content. One with an empty path is passed over.
type File struct {
	Path  string
	Write func(io.Writer) error
}

// Write writes each file beside its place, and moves them in only once all are complete.
func Write(files ...File) error {
	var drafts, targets []string
	defer func() {
		for _, draft := range drafts {
			_ = os.Remove(draft) // gone already if it was moved in
		}
	}()
	for _, file := range files {
		if file.Path == "" {
			continue
		}
		target, err := resolve(file.Path)
		if err != nil {
			return err
		}
		draft, err := os.CreateTemp(filepath.Dir(target), ".tdsnb-")
		if err == nil {
			drafts, targets = append(drafts, draft.Name()), append(targets, target)
			err = errors.Join(file.Write(draft), keepMode(draft, target), draft.Sync(), draft.Close())
		}
		if err != nil {
			return fmt.Errorf("cannot write %s: %w", file.Path, err)
		}
	}
	for i, draft := range drafts {
		if err := atomic.ReplaceFile(draft, targets[i]); err != nil {
			return fmt.Errorf("cannot write %s: %w", targets[i], err)
		}
	}
	return nil
}

func keepMode(draft *os.File, target string) error {
	if existing, err := os.Stat(target); err == nil {
		return draft.Chmod(existing.Mode())
	}
	return nil
}

// Bytes returns what writes some bytes, for a [File].
func Bytes(data []byte) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := w.Write(data)
		return err
	}
}
