package notebook

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"strings"
	"time"
)

// libraryBuild identifies the library that this cell was linked with. The cell's
// own build ID will not do, because it differs from cell to cell.
func libraryBuild() (id [sha256.Size]byte, err error) {
	_, file, _, _ := runtime.Caller(0)
	info, ok := debug.ReadBuildInfo()
	if !ok || !filepath.IsAbs(file) {
		return id, errors.New("the build does not say where the library's source is")
	}
	executable, err := os.Executable()
	if err != nil {
		return id, err
	}
	// GoNB writes the cell's main.go beside the program just before compiling it.
	cell, err := os.Stat(filepath.Join(filepath.Dir(executable), "main.go"))
	if err != nil {
		return id, err
	}
	hash := sha256.New()
	fmt.Fprintln(hash, info.GoVersion, info.Settings)
	library := filepath.Join(filepath.Dir(file), "..", "..")
	err = describeSource(hash, os.DirFS(filepath.Dir(library)), filepath.Base(library), cell.ModTime())
	return [sha256.Size]byte(hash.Sum(nil)), err
}

// describeSource writes the name, size and time of the module's go.mod and of
// each source file below dir. It fails if one was changed after compiling
// began: what that program computes must not pass for the newer source's work.
func describeSource(w io.Writer, module fs.FS, dir string, compiled time.Time) error {
	describe := func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !isSource(path) {
			return err
		}
		info, err := fs.Stat(module, path)
		if err != nil {
			return err
		}
		if info.ModTime().After(compiled) {
			return fmt.Errorf("%s is newer than this program", path)
		}
		_, err = fmt.Fprintln(w, path, info.Size(), info.ModTime().UnixNano())
		return err
	}
	return errors.Join(fs.WalkDir(module, "go.mod", describe), fs.WalkDir(module, dir, describe))
}

func isSource(path string) bool {
	switch filepath.Ext(path) {
	case ".go", ".s", ".h", ".mod":
		return !strings.HasSuffix(path, "_test.go")
	default:
		return false
	}
}
