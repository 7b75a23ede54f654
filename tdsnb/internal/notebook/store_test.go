package notebook

import (
	"bytes"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

func newStore(t *testing.T, capacity int64) *store {
	return &store{dir: filepath.Join(t.TempDir(), "store"), capacity: capacity}
}

func put(t *testing.T, s *store, key, value string) {
	t.Helper()
	if err := s.remember([]byte(key), []byte(value)); err != nil {
		t.Fatal(err)
	}
}

func held(s *store, keys ...string) string {
	var values []string
	for _, key := range keys {
		if value, ok := s.recall([]byte(key)); ok {
			values = append(values, string(value))
		}
	}
	return strings.Join(values, " ")
}

func TestNothingIsRememberedOutsideANotebook(t *testing.T) {
	t.Setenv("GONB_TMP_DIR", t.TempDir())
	Remember([]byte("key"), []byte("value"))
	if _, ok := Recall([]byte("key")); ok {
		t.Error("recalled a value")
	}
}

func TestStoreKeepsTheLastValueForOneBuild(t *testing.T) {
	s := newStore(t, 100)
	put(t, s, "../a", "old")
	put(t, s, "b", "other")
	put(t, s, "../a", "new")
	if got := held(s, "../a", "b", "c"); got != "new other" {
		t.Errorf("held %q", got)
	}
	s.build[0]++
	if got := held(s, "../a", "b"); got != "" {
		t.Errorf("another build recalled %q", got)
	}
}

func TestStoreDropsWhatWasUsedLeastRecently(t *testing.T) {
	s := newStore(t, 10)
	for age, key := range []string{"ccc", "bbb", "aaa"} {
		put(t, s, key, key)
		if err := os.Chtimes(s.path([]byte(key)), time.Time{}, time.Now().Add(-time.Duration(age+1)*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	held(s, "aaa")
	put(t, s, "ddd", "ddd")
	if got := held(s, "aaa", "bbb", "ccc", "ddd"); got != "aaa ccc ddd" {
		t.Errorf("held %q", got)
	}
	put(t, s, "ddd", "more than it can hold")
	if got := held(s, "aaa", "ccc", "ddd"); got != "aaa ccc" {
		t.Errorf("after a value too large, held %q", got)
	}
}

func TestStoreIsOwnerOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("no permission bits")
	}
	s := newStore(t, 100)
	put(t, s, "key", "value")
	for _, path := range []string{s.dir, s.path([]byte("key"))} {
		info, err := os.Stat(path)
		if err != nil {
			t.Fatal(err)
		}
		if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
	}
}

func TestBuildFollowsTheLibrarysSourceAlone(t *testing.T) {
	compiled := time.Unix(1000, 0)
	describe := func(edited string, at int64) ([]byte, error) {
		module := fstest.MapFS{edited: {ModTime: time.Unix(at, 0)}}
		for _, name := range []string{"go.mod", "lib/fit.go", "lib/inner/dot.s"} {
			if name != edited {
				module[name] = &fstest.MapFile{ModTime: time.Unix(1, 0)}
			}
		}
		var description bytes.Buffer
		err := describeSource(&description, module, "lib", compiled)
		return description.Bytes(), err
	}
	original, _ := describe("go.mod", 1)
	for name, matters := range map[string]bool{
		"go.mod": true, "lib/fit.go": true, "lib/inner/dot.s": true, "lib/new.go": true,
		"lib/fit_test.go": false, "lib/notes.md": false, "notebooks/a.ipynb": false,
	} {
		if got, err := describe(name, 2); err != nil || bytes.Equal(got, original) == matters {
			t.Errorf("editing %s: error %v, want a change: %v", name, err, matters)
		}
	}
	if _, err := describe("lib/fit.go", 1001); err == nil {
		t.Error("an edit made after compiling began went unnoticed")
	}
}

func TestAnAlteredEChartsIsRefused(t *testing.T) {
	home := t.TempDir()
	t.Setenv(HomeEnv, home)
	installed := fstest.MapFS{"node_modules/echarts/" + EChartsFile: {Data: []byte("alert(1)")}}
	if err := os.CopyFS(EChartsDir(home), installed); err != nil {
		t.Fatal(err)
	}
	if source, err := ECharts(); source != nil || err == nil || os.IsNotExist(err) {
		t.Errorf("got %q, %v", source, err)
	}
}
