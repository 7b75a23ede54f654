package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"

	"golang.org/x/mod/modfile"
)

const modulePath = "github.com/tds-learning/tds"

// FindSource returns the absolute path of this module's source, which every cell
// is compiled against: the given folder if there is one, else the clone around
// the working directory, else the source that this program was built from.
func FindSource(ctx context.Context, given string) (string, error) {
	if given != "" {
		if source, ok := sourceAround(given); ok {
			return source, nil
		}
		return "", fmt.Errorf("%s is not a clone of %s; give the folder that holds its go.mod and environment.yml", given, modulePath)
	}
	if source, ok := sourceAround("."); ok {
		return source, nil
	}
	if _, file, _, _ := runtime.Caller(0); filepath.IsAbs(file) { // not so under -trimpath
		if source, ok := sourceAround(filepath.Dir(file)); ok {
			return source, nil
		}
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		if source, ok := cachedSource(ctx, info); ok {
			return source, nil
		}
	}
	return "", errors.New("the notebooks need tdsnb's source, which is neither around this folder nor in Go's module cache; " +
		"give the path of a clone with --source")
}

// cachedSource looks in the module cache for the version that a build used.
func cachedSource(ctx context.Context, info *debug.BuildInfo) (string, bool) {
	cache, err := askGo(ctx, "", "env", "GOMODCACHE")
	if err != nil {
		return "", false
	}
	for _, module := range append([]*debug.Module{&info.Main}, info.Deps...) {
		if module.Path == modulePath {
			return sourceAround(filepath.Join(cache, modulePath+"@"+module.Version))
		}
	}
	return "", false
}

// sourceAround returns the root of this module, if dir is in it.
func sourceAround(dir string) (string, bool) {
	dir, err := realPath(dir)
	if err != nil {
		return "", false
	}
	for {
		mod, err := os.ReadFile(filepath.Join(dir, "go.mod"))
		if err == nil && modfile.ModulePath(mod) == modulePath {
			return dir, exists(filepath.Join(dir, environmentFile))
		}
		if dir == filepath.Dir(dir) {
			return "", false
		}
		dir = filepath.Dir(dir)
	}
}

// realPath gives one name to a file, however it was reached.
func realPath(path string) (string, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(path)
}
