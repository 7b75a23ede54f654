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
	defaultCourseDir = "tdsnb-course"
	// manifestFile records each file as it was copied, which tells a user's edit
	// from an older edition.
	manifestFile = ".tdsnb-course.json"
)

// placeCourse returns the folder for JupyterLab to show and the one with the
// notebooks in it, copying them there unless the user works in the clone.
func placeCourse(source, dir string, log io.Writer) (root, course string, err error) {
	original := filepath.Join(source, "notebooks")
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

// copyCourse brings dir up to date with the course, but leaves alone any file
// there that is not exactly as an earlier call wrote it.
func copyCourse(original, dir string, log io.Writer) error {
	entries, err := os.ReadDir(original)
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
	for _, entry := range entries {
		name := entry.Name()
		if entry.IsDir() || strings.HasPrefix(name, ".") || filepath.Ext(name) == ".go" {
			continue
		}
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
func findNotebooks(course string, names []string) ([]string, error) {
	if len(names) == 0 {
		all, err := fs.Glob(os.DirFS(course), "*.ipynb")
		if err != nil || len(all) == 0 {
			return nil, fmt.Errorf("%s holds no notebook", course)
		}
		for i, name := range all {
			all[i] = filepath.Join(course, name)
		}
		return all, nil
	}
	paths := make([]string, len(names))
	for i, name := range names {
		file := fileName(name)
		if !exists(file) {
			file = filepath.Join(course, file)
		}
		path, err := realPath(file)
		if err != nil {
			return nil, fmt.Errorf("there is no notebook %s, here or in %s", name, course)
		}
		paths[i] = path
	}
	return paths, nil
}

func fileName(notebook string) string { return strings.TrimSuffix(notebook, ".ipynb") + ".ipynb" }
