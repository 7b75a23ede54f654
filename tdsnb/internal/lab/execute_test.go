package lab

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tds-learning/tds/tdsnb/internal/browsertest"
)

// realEnvironment returns this clone's environment, set up if need be.
func realEnvironment(t *testing.T) *Environment {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the kernel")
	}
	source, err := FindSource(t.Context(), "")
	check(t, err)
	e, err := Prepare(t.Context(), source, t.Output())
	if errors.Is(err, ErrMissingTool) {
		browsertest.Missing(t, err)
	}
	check(t, err)
	return e
}

// newNotebook writes a notebook of code cells into a folder of its own.
func newNotebook(t *testing.T, sources ...string) string {
	t.Helper()
	var cells []object
	for _, source := range sources {
		cells = append(cells, object{
			"cell_type": "code", "source": source, "metadata": object{}, "outputs": []any{}, "execution_count": nil,
		})
	}
	path := filepath.Join(tempDir(t), "trial.ipynb")
	check(t, writeJSON(path, object{"nbformat": 4, "nbformat_minor": 4, "cells": cells, "metadata": object{
		"kernelspec": object{"name": kernelName, "display_name": kernelDisplayName},
	}}))
	return path
}

// printed returns what each cell of a notebook printed.
func printed(t *testing.T, data []byte) []string {
	t.Helper()
	_, cells, err := decodeNotebook(data)
	check(t, err)
	all := make([]string, len(cells))
	for i, cell := range cells {
		all[i] = printedBy(cell)
	}
	return all
}

func TestRefreshStoresTheSameStaticOutputsEachTime(t *testing.T) {
	e := realEnvironment(t)
	t.Setenv("GOPROXY", "off")
	path := newNotebook(t,
		// A cell that imports a dependency and not the module needs no network either.
		"import \"gonum.org/v1/gonum/floats\"\n%%\nfmt.Println(floats.Sum([]float64{1, 2}), os.TempDir())",
		chartCell)
	t.Chdir(filepath.Dir(path))
	refresh := func() string {
		check(t, Run(t.Context(), Options{Refresh: true, Notebooks: []string{path}, Log: io.Discard}))
		return read(t, path)
	}
	first := refresh()
	if exists(defaultCourseDir) {
		t.Error("the course was copied")
	}
	if got := printed(t, []byte(first))[0]; got != "3 $TMPDIR\n" {
		t.Errorf("the first cell printed %q", got)
	}
	if !strings.Contains(first, "data:image/svg") || len(first) > 30_000 {
		t.Errorf("want a picture in a small file, got %d bytes:\n%.2000s", len(first), first)
	}
	for _, unwanted := range []string{"drawAll", "data-scenes", e.source, e.home, "iopub."} {
		if strings.Contains(first, unwanted) {
			t.Errorf("the notebook holds %q", unwanted)
		}
	}
	if diff := cmp.Diff(first, refresh()); diff != "" {
		t.Errorf("a second run differs:\n%s", diff)
	}
}

func TestRefreshNamesAFailingCellAndLeavesItsNotebook(t *testing.T) {
	e := realEnvironment(t)
	for source, want := range map[string]string{
		"%%\npanic(\"out of \" + \"range\")": "panic: out of range",
		"%%\nmisspelt()":                     "undefined: misspelt",
		"%nonsense":                          `"%nonsense" unknown`,
	} {
		path := newNotebook(t, source)
		before := read(t, path)
		err := e.refreshAll(t.Context(), []string{path})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), path) {
			t.Errorf("got %v, want %q", err, want)
		}
		if read(t, path) != before {
			t.Errorf("%q was rewritten", source)
		}
	}
}

func TestCancellingEndsTheCellAndRemovesItsFiles(t *testing.T) {
	e := realEnvironment(t)
	path := newNotebook(t, `%%
os.WriteFile("starting", fmt.Append(nil, os.Getpid(), " ", os.Getenv("GONB_TMP_DIR")), 0o600)
os.Rename("starting", "started")
time.Sleep(time.Hour)`)
	started := filepath.Join(filepath.Dir(path), "started")
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for !exists(started) && ctx.Err() == nil {
			time.Sleep(20 * time.Millisecond)
		}
		cancel()
	}()
	if _, err := e.Execute(ctx, path); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	pidText, kernelDir, _ := strings.Cut(read(t, started), " ")
	if exists(kernelDir) {
		t.Errorf("%s is still there", kernelDir)
	}
	pid, err := strconv.Atoi(pidText)
	check(t, err)
	cell, err := os.FindProcess(pid)
	check(t, err)
	for deadline := time.Now().Add(time.Minute); cell.Signal(syscall.Signal(0)) == nil; time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the cell is still running")
		}
	}
}

func TestCellsShareTheStoreUntilTheLibraryIsEdited(t *testing.T) {
	realEnvironment(t)
	// A clone with a public door to the store, in a folder with an awkward name.
	clone := fakeClone(t, filepath.Join(tempDir(t), "my $clone"))
	check(t, os.CopyFS(filepath.Join(clone, "tdsnb/internal/notebook"), os.DirFS("../notebook")))
	door := write(t, clone, "tdsnb/door.go", `package tdsnb
import "`+modulePath+`/tdsnb/internal/notebook"
var Recall, Remember = notebook.Recall, notebook.Remember
`)
	e, err := Prepare(t.Context(), clone, t.Output())
	check(t, err)
	t.Cleanup(func() { check(t, os.RemoveAll(e.jupyter)) })
	const recall = "%%\nvalue, ok := tdsnb.Recall([]byte(\"key\"))\nfmt.Print(string(value), ok)\n"
	executed, err := e.Execute(t.Context(), newNotebook(t,
		`import "`+modulePath+"/tdsnb\"\n"+recall+`tdsnb.Remember([]byte("key"), []byte("value "))`,
		recall+`os.WriteFile(`+strconv.Quote(door)+`, []byte(`+strconv.Quote(read(t, door)+"// Edited.")+`), 0o600)`,
		recall))
	check(t, err)
	if diff := cmp.Diff([]string{"false", "value true", "false"}, printed(t, executed)); diff != "" {
		t.Error(diff)
	}
}

func TestTidyJoinsStreamsAndDropsScripts(t *testing.T) {
	got, err := tidy([]byte(`{"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "outputs": [
		{"output_type": "stream", "name": "stdout", "text": ["in /cl"]},
		{"output_type": "stream", "name": "stdout", "text": "one/a\nb\n"},
		{"output_type": "display_data", "data": {"text/html": ["<script>\n", "x()</script>"]}},
		{"output_type": "display_data", "data": {"text/html": "<b>kept</b><script>y()</script>"}},
		{"output_type": "stream", "name": "stdout", "text": "c"}]}]}`), strings.NewReplacer("/clone", "$TDS"))
	check(t, err)
	_, cells, err := decodeNotebook(got)
	check(t, err)
	want := []object{
		{"output_type": "stream", "name": "stdout", "text": []any{"in $TDS/a\n", "b\n"}},
		{"output_type": "display_data", "data": object{"text/html": []any{"<b>kept</b>"}}},
		{"output_type": "stream", "name": "stdout", "text": []any{"c"}},
	}
	if diff := cmp.Diff(want, objects(cells[0]["outputs"])); diff != "" {
		t.Error(diff)
	}
}
