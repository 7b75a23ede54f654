package lab

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/natefinch/atomic"
)

const (
	courseDir        = "notebooks"
	defaultCourseDir = "tdsnb-course"
	// listFile names the course's files, since a user's own may lie among them.
	listFile = "course.txt"
	// manifestFile records each file as it was copied, which tells a user's edit
	// from an older edition.
	manifestFile = ".tdsnb-course.json"
)

// placeCourse returns the folder for JupyterLab to show and the one with the
// notebooks in it, copying them there unless the user works in the clone.
func placeCourse(source, dir string, log io.Writer) (root, course string, err error) {
	original := filepath.Join(source, courseDir)
	if around, _ := sourceAround("."); dir == "" && around == source {
		return source, original, nil
	}
	dir = cmp.Or(dir, defaultCourseDir)
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return "", "", fmt.Errorf("cannot make a folder for the course (%w); choose another with --dir", err)
	}
	if dir, err = realPath(dir); err != nil {
		return "", "", err
	}
	if dir != original {
		fmt.Fprintln(log, "The course is in", dir)
		err = copyCourse(original, dir, log)
	}
	return dir, dir, err
}

func courseFiles(original string) (names []string, err error) {
	list, err := os.ReadFile(filepath.Join(original, listFile))
	for line := range strings.Lines(string(list)) {
		if name := strings.TrimSpace(line); name != "" && name[0] != '#' {
			names = append(names, name)
		}
	}
	return names, err
}

// copyCourse brings dir up to date with the course, but leaves alone any file
// there that is not exactly as an earlier call wrote it.
func copyCourse(original, dir string, log io.Writer) error {
	names, err := courseFiles(original)
	if err != nil {
		return err
	}
	copied := map[string]string{}
	manifest := filepath.Join(dir, manifestFile)
	if data, err := os.ReadFile(manifest); err == nil {
		if json.Unmarshal(data, &copied) != nil || copied == nil {
			copied = map[string]string{} // then every file counts as edited
		}
	}
	for _, name := range names {
		latest, err := os.ReadFile(filepath.Join(original, name))
		if err != nil {
			return err
		}
		path := filepath.Join(dir, name)
		present, err := os.ReadFile(path)
		switch {
		case errors.Is(err, fs.ErrNotExist), err == nil && digest(string(present)) == copied[name]:
			if !bytes.Equal(present, latest) {
				if err := atomic.WriteFile(path, bytes.NewReader(latest)); err != nil {
					return err
				}
			}
		case err != nil:
			return err
		case !bytes.Equal(present, latest):
			if copied[name] != digest(string(latest)) {
				fmt.Fprintf(log, "Kept your %s. Rename it to get the course's own as well.\n", name)
			}
			continue
		}
		copied[name] = digest(string(latest))
	}
	return writeJSON(manifest, copied)
}

// findNotebooks returns the absolute path of each named notebook, or of all of
// the course if none is named.
func findNotebooks(source, course string, names []string) (paths []string, err error) {
	if len(names) == 0 {
		all, err := courseFiles(filepath.Join(source, courseDir))
		for _, name := range all {
			if name == fileName(name) {
				paths = append(paths, filepath.Join(course, name))
			}
		}
		return paths, err
	}
	for _, name := range names {
		file := fileName(name)
		if !exists(file) {
			file = filepath.Join(course, file)
		}
		path, err := realPath(file)
		if err != nil {
			return nil, fmt.Errorf("there is no notebook %s, here or in %s", name, course)
		}
		paths = append(paths, path)
	}
	return paths, nil
}

func fileName(notebook string) string { return strings.TrimSuffix(notebook, ".ipynb") + ".ipynb" }
