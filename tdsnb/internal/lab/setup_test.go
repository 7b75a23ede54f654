package lab

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func read(t *testing.T, path ...string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(path...))
	check(t, err)
	return string(data)
}

func tempDir(t *testing.T) string {
	t.Helper()
	dir, err := realPath(t.TempDir())
	check(t, err)
	return dir
}

// fakeClone fills dir with what marks a clone, and a course of one notebook.
func fakeClone(t *testing.T, dir string) string {
	t.Helper()
	for _, name := range []string{"go.mod", "go.sum", environmentFile} {
		write(t, dir, name, read(t, "../../..", name))
	}
	write(t, dir, "notebooks/"+quickstart, "first edition")
	write(t, dir, "notebooks/"+listFile, "# A comment\n"+quickstart+"\n")
	return dir
}

func TestConcurrentSetUpsBuildOnce(t *testing.T) {
	home := t.TempDir()
	var builds atomic.Int32
	p := part{dir: filepath.Join(home, "part")}
	p.build = func(context.Context) error {
		builds.Add(1)
		time.Sleep(50 * time.Millisecond)
		return os.Mkdir(p.dir, 0o700)
	}
	var group errgroup.Group
	for range 4 {
		group.Go(func() error { return setUp(t.Context(), home, io.Discard, []part{p}) })
	}
	check(t, group.Wait())
	if builds.Load() != 1 || !p.ready() {
		t.Errorf("built %d times; ready: %v", builds.Load(), p.ready())
	}
}

func TestInterruptedSetUpResumes(t *testing.T) {
	home := t.TempDir()
	var built []string
	interrupt := true
	newPart := func(name string) part {
		dir := filepath.Join(home, name)
		return part{dir: dir, build: func(context.Context) error {
			built = append(built, name)
			err := os.Mkdir(dir, 0o700) // fails on the remains of an earlier try
			if name == "second" && interrupt {
				return context.Canceled
			}
			return err
		}}
	}
	parts := []part{newPart("first"), newPart("second"), newPart("third")}
	if err := setUp(t.Context(), home, io.Discard, parts); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	interrupt = false
	check(t, setUp(t.Context(), home, io.Discard, parts))
	if got := strings.Join(built, " "); got != "first second second third" {
		t.Errorf("built %s", got)
	}
}

func TestPackagesIn(t *testing.T) {
	got := packagesIn("channels:\n  - conda-forge\ndependencies:\r\n  - a >=1,<2 # why\r\n  # - b\n  - c")
	if strings.Join(got, "|") != "a >=1,<2|c" {
		t.Errorf("got %q", got)
	}
}

func TestMissingManagerSaysWhatToInstall(t *testing.T) {
	for _, name := range []string{"PATH", "MAMBA_EXE", "CONDA_EXE"} {
		t.Setenv(name, "")
	}
	if _, err := findManager(); !errors.Is(err, ErrMissingTool) || !strings.Contains(err.Error(), "install micromamba") {
		t.Errorf("got %v", err)
	}
}

func TestClonesShareTheEnvironmentButNotTheKernel(t *testing.T) {
	t.Setenv("TDSNB_HOME", t.TempDir())
	var all []*Environment
	for range 2 {
		e, err := locate(t.Context(), fakeClone(t, tempDir(t)), io.Discard)
		if errors.Is(err, ErrMissingTool) {
			t.Skip(err)
		}
		check(t, err)
		check(t, e.writeKernel())
		all = append(all, e)
	}
	if all[0].conda != all[1].conda || all[0].tools != all[1].tools {
		t.Errorf("nothing is shared: %+v and %+v", all[0], all[1])
	}
	for _, e := range all {
		if spec := read(t, e.jupyter, "kernels/gonb/kernel.json"); !strings.Contains(spec, `"-go_work=`+e.source+`"`) {
			t.Errorf("the kernel for %s is %s", e.source, spec)
		}
	}
}

func TestFindSource(t *testing.T) {
	builtFrom, err := realPath("../../..")
	check(t, err)
	clone, other, elsewhere := fakeClone(t, tempDir(t)), fakeClone(t, tempDir(t)), tempDir(t)
	write(t, elsewhere, "go.mod", "module "+modulePath+"-fork\n")
	write(t, elsewhere, environmentFile, "")
	for _, c := range []struct{ workingDir, given, want string }{
		{filepath.Join(clone, "notebooks"), "", clone},
		{clone, other, other},
		{elsewhere, "", builtFrom},
		{clone, elsewhere, ""},
	} {
		t.Chdir(c.workingDir)
		if got, err := FindSource(t.Context(), c.given); got != c.want || (err != nil) != (c.want == "") {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
}

func TestSourceIsFoundInTheModuleCache(t *testing.T) {
	cache := tempDir(t)
	t.Setenv("GOMODCACHE", cache)
	source := fakeClone(t, filepath.Join(cache, modulePath+"@v0.1.0"))
	for version, want := range map[string]string{"v0.1.0": source, "v0.2.0": "", "(devel)": ""} {
		got, _ := cachedSource(t.Context(), &debug.BuildInfo{Main: debug.Module{Path: modulePath, Version: version}})
		if got != want {
			t.Errorf("%s: got %q, want %q", version, got, want)
		}
	}
}

func TestCourseStaysInAClone(t *testing.T) {
	clone := fakeClone(t, tempDir(t))
	t.Chdir(clone)
	root, course, err := placeCourse(clone, "", io.Discard)
	if err != nil || root != clone || course != filepath.Join(clone, "notebooks") || exists(defaultCourseDir) {
		t.Errorf("got %s, %s, %v", root, course, err)
	}
}

func TestCopiedCourseIsUpdatedButNeverOverwritten(t *testing.T) {
	clone, user := fakeClone(t, tempDir(t)), tempDir(t)
	t.Chdir(user)
	course := filepath.Join(user, defaultCourseDir)
	edition := func(text string) {
		for _, name := range []string{quickstart, "edited.ipynb", "clash.ipynb"} {
			write(t, clone, "notebooks/"+name, text)
		}
		_, got, err := placeCourse(clone, "", io.Discard)
		if err != nil || got != course {
			t.Fatalf("got %s, %v", got, err)
		}
	}
	write(t, clone, "notebooks/"+listFile, quickstart+"\nedited.ipynb\r\nclash.ipynb")
	write(t, course, "clash.ipynb", "mine")
	edition("first")
	write(t, course, "edited.ipynb", "mine")
	edition("second")
	edition("third")
	write(t, course, manifestFile, "damaged")
	edition("fourth")
	for name, want := range map[string]string{quickstart: "third", "edited.ipynb": "mine", "clash.ipynb": "mine"} {
		if got := read(t, course, name); got != want {
			t.Errorf("%s holds %q, want %q", name, got, want)
		}
	}
}

func TestAUsersFilesInTheCloneAreNotPartOfTheCourse(t *testing.T) {
	clone, dir := fakeClone(t, tempDir(t)), tempDir(t)
	for _, name := range []string{"01-salaries.csv", "01-quickstart-Copy1.ipynb", "new.csv.report.html"} {
		write(t, clone, "notebooks/"+name, "private")
	}
	_, _, err := placeCourse(clone, dir, io.Discard)
	check(t, err)
	if copied, _ := fs.Glob(os.DirFS(dir), "*"); !slices.Equal(copied, []string{manifestFile, quickstart}) {
		t.Errorf("the copy holds %q", copied)
	}
	original := filepath.Join(clone, courseDir)
	if all, err := findNotebooks(clone, original, nil); err != nil || !slices.Equal(all, []string{filepath.Join(original, quickstart)}) {
		t.Errorf("a refresh would run %q (%v)", all, err)
	}
}

func TestBadOptionsAreRefusedBeforeAnySetUp(t *testing.T) {
	home := filepath.Join(t.TempDir(), "home")
	t.Setenv("TDSNB_HOME", home)
	t.Chdir(fakeClone(t, tempDir(t)))
	for want, o := range map[string]Options{
		"no notebook 99-none": {Refresh: true, Notebooks: []string{"01-quickstart", "99-none"}},
		"only one":            {Notebooks: []string{"a", "b"}},
		"port 70000":          {Port: 70000},
		"not a clone":         {Source: t.TempDir()},
	} {
		if err := Run(t.Context(), o); err == nil || !strings.Contains(err.Error(), want) || exists(home) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
}
