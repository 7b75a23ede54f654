package table

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// stdinName stands for "-" in messages.
const stdinName = "standard input"

// An input is one of the files that a table is read from.
type input struct {
	path string
	keys []partitionKey
	info os.FileInfo // when it was listed; nil for standard input

	file   *os.File  // if it is kept open
	stream io.Reader // if it is no file at all
}

// A partitionKey is a column that a folder's name stands for, as in year=2024.
type partitionKey struct{ name, value string }

func (in *input) name() string {
	if in.path == "-" {
		return stdinName
	}
	return in.path
}

// ListFiles returns the files that [ReadFiles] and [OpenFiles] would read.
func ListFiles(paths ...string) ([]string, error) {
	inputs, err := list(paths)
	return pathsOf(inputs), err
}

func pathsOf(inputs []input) (paths []string) {
	for _, in := range inputs {
		if in.stream == nil {
			paths = append(paths, in.path)
		}
	}
	return paths
}

// sourceName is what messages call some paths.
func sourceName(paths []string) string {
	first := (&input{path: paths[0]}).name()
	if len(paths) > 1 {
		return fmt.Sprintf("%s and %d more", first, len(paths)-1)
	}
	return first
}

// list finds the files that some paths stand for. A file that is named twice is read once.
func list(paths []string) (inputs []input, err error) {
	if len(paths) == 0 {
		return nil, errors.New("no file was named")
	}
	seen := map[string]bool{}
	for _, path := range paths {
		found, err := expand(path)
		if err != nil {
			return nil, err
		}
		for _, in := range found {
			key := in.path
			if resolved, err := filepath.EvalSymlinks(in.path); err == nil {
				key, _ = filepath.Abs(resolved)
			}
			if len(paths) > 1 || in.path != path {
				in.keys = partitionKeys(in.path)
			}
			if !seen[key] {
				seen[key], inputs = true, append(inputs, in)
			}
		}
	}
	return inputs, nil
}

// expand returns a file itself, or those in a folder or matching a pattern, by name.
func expand(path string) (inputs []input, err error) {
	if path == "-" {
		return []input{{path: path}}, nil
	}
	info, err := os.Stat(path)
	matches := []string{path}
	switch {
	case err == nil && !info.IsDir():
		return []input{{path: path, info: info}}, nil
	case err == nil:
	case !strings.ContainsAny(path, "*?["):
		_, err = os.Open(path) // for the usual message
		return nil, err
	default:
		if matches, err = filepath.Glob(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if !passedOver(filepath.Base(path)) {
			matches = slices.DeleteFunc(matches, func(match string) bool { return passedOver(filepath.Base(match)) })
		}
	}
	for _, match := range matches {
		if inputs, err = walk(match, inputs, nil); err != nil {
			return nil, err
		}
	}
	if len(inputs) == 0 {
		return nil, fmt.Errorf("%s has no file with rows: %w", path, fs.ErrNotExist)
	}
	return inputs, nil
}

// walk appends the files at or below a path. It follows links, but not back to a folder above.
func walk(path string, inputs []input, above []os.FileInfo) ([]input, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case info.Mode().IsRegular() && info.Size() > 0: // Spark leaves empty files for empty partitions
		return append(inputs, input{path: path, info: info}), nil
	case !info.IsDir() || slices.ContainsFunc(above, func(other os.FileInfo) bool { return os.SameFile(info, other) }):
		return inputs, nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if entry.Name() == "_delta_log" || entry.Name() == ".hoodie" {
			return nil, fmt.Errorf("%s is a Delta or Hudi table, whose files also hold rows that were replaced or deleted; export it as plain Parquet", path)
		}
		if err == nil && !passedOver(entry.Name()) {
			inputs, err = walk(filepath.Join(path, entry.Name()), inputs, append(above, info))
		}
	}
	return inputs, err
}

// passedOver reports whether a name is hidden, or is a marker, checksum or lock that stands beside data.
func passedOver(name string) bool {
	return name[0] == '.' || name[0] == '_' && !strings.Contains(name, "=") || strings.HasPrefix(name, "~$") ||
		strings.HasSuffix(name, ".crc") || slices.Contains([]string{"Thumbs.db", "desktop.ini"}, name)
}

// partitionKeys reads the folders that a file is in, as Hive names them.
func partitionKeys(path string) (keys []partitionKey) {
	unescape := func(s string) string {
		if plain, err := url.PathUnescape(s); err == nil {
			return plain
		}
		return s
	}
	folders := strings.Split(filepath.ToSlash(filepath.Dir(path)), "/")
	for _, folder := range slices.Backward(folders) {
		name, value, ok := strings.Cut(folder, "=")
		if !ok || name == "" {
			break
		}
		if value == "__HIVE_DEFAULT_PARTITION__" {
			value = ""
		}
		keys = slices.Insert(keys, 0, partitionKey{unescape(name), unescape(value)})
	}
	return keys
}

// open returns the content, and a function to call when it has been read. That
// fails if the file is no longer as it was listed, so that every scan sees the same rows.
func (in *input) open() (content io.Reader, done func() error, err error) {
	file, release := in.file, func() error { return nil }
	switch {
	case in.stream != nil:
		return in.stream, release, nil
	case file != nil:
	case in.path == "-":
		return os.Stdin, release, nil
	default:
		if file, err = os.Open(in.path); err != nil {
			return nil, nil, err
		}
		if release = file.Close; !in.info.Mode().IsRegular() {
			return file, release, nil
		}
	}
	unchanged := func() error {
		info, err := file.Stat()
		if err == nil && (info.Size() != in.info.Size() || !info.ModTime().Equal(in.info.ModTime())) {
			err = fmt.Errorf("%s changed while it was being read; try again once it is complete", in.name())
		}
		return err
	}
	if err := unchanged(); err != nil {
		return nil, nil, errors.Join(err, release())
	}
	return io.NewSectionReader(file, 0, in.info.Size()), func() error { return errors.Join(unchanged(), release()) }, nil
}
