// Package notebooks_test runs the course on the real kernel.
package notebooks_test

import (
	"encoding/json"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// missingTool is nbrun's exit status when the user must install something.
const missingTool = 3

// listed returns the names of the course's files.
func listed(t *testing.T) []string {
	t.Helper()
	list, err := os.ReadFile("course.txt")
	if err != nil {
		t.Fatal(err)
	}
	return strings.Fields(regexp.MustCompile(`(?m)^#.*`).ReplaceAllString(string(list), ""))
}

// course copies the course to a new folder, and returns the paths of its notebooks.
// One that Jupyter has saved since it was refreshed holds a reader's runs and trials,
// so git's copy is taken in its place.
func course(t *testing.T) (paths []string) {
	t.Helper()
	dir := t.TempDir()
	for _, name := range listed(t) {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		if savedByJupyter(data) {
			if data, err = exec.Command("git", "show", ":./"+name).Output(); err != nil {
				t.Logf("%s was saved in Jupyter and git has no copy, so it is left out", name)
				continue
			}
			t.Logf("%s was saved in Jupyter, so git's copy is tested; refresh it to test yours", name)
		}
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if filepath.Ext(name) == ".ipynb" {
			paths = append(paths, path)
		}
	}
	return paths
}

// savedByJupyter looks for the language's version, which Jupyter notes and a refresh removes.
func savedByJupyter(data []byte) bool {
	var notebook struct {
		Metadata struct {
			Language struct{ Version *string } `json:"language_info"`
		}
	}
	return json.Unmarshal(data, &notebook) == nil && notebook.Metadata.Language.Version != nil
}

func TestEveryCommittedFileIsListed(t *testing.T) {
	tracked, err := exec.Command("git", "ls-files").Output()
	if err != nil {
		t.Skip("needs a git clone")
	}
	for name := range strings.FieldsSeq(string(tracked)) {
		if name != "course.txt" && filepath.Ext(name) != ".go" && !slices.Contains(listed(t), name) {
			t.Errorf("add %s to course.txt", name)
		}
	}
}

// runner builds nbrun, has it set up the environment, and returns its path.
func runner(t *testing.T) string {
	t.Helper()
	nbrun := filepath.Join(t.TempDir(), "nbrun")
	if runtime.GOOS == "windows" {
		nbrun += ".exe"
	}
	if out, err := exec.Command("go", "build", "-o", nbrun, "../tdsnb/internal/lab/nbrun").CombinedOutput(); err != nil {
		t.Fatalf("building nbrun: %v\n%s", err, out)
	}
	setUp := exec.Command(nbrun)
	out, err := setUp.CombinedOutput()
	if setUp.ProcessState.ExitCode() == missingTool && os.Getenv("CI") != "true" {
		t.Skipf("%s", out)
	}
	if err != nil {
		t.Fatalf("setting up: %v\n%s", err, out)
	}
	return nbrun
}

// dependOnModule lists the module's folders. go test then keeps a pass in its cache
// only until one of their files changes; it cannot see what the kernel compiles.
func dependOnModule(t *testing.T) {
	t.Helper()
	err := filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != ".." && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// That includes the code of each exercise's folded answer.
func TestEveryCellRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out the notebooks")
	}
	dependOnModule(t)
	nbrun := runner(t)
	for _, path := range course(t) {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".ipynb"), func(t *testing.T) {
			t.Parallel()
			if out, err := exec.Command(nbrun, path).CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, out)
			}
		})
	}
}

func TestCommittedNotebooksAreRefreshed(t *testing.T) {
	for _, path := range course(t) {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		path = filepath.Base(path)
		var notebook struct {
			Cells []struct {
				Type    string `json:"cell_type"`
				Count   int    `json:"execution_count"`
				Source  []string
				Outputs json.RawMessage
			}
		}
		advice := "run: go tool tdsnb lab --refresh " + path
		if err := json.Unmarshal(data, &notebook); err != nil {
			t.Errorf("%s: %v; %s", path, err, advice)
			continue
		}
		count := 0
		for i, cell := range notebook.Cells {
			source := "\n" + strings.Join(cell.Source, "")
			if cell.Type != "code" || strings.TrimSpace(source) == "" {
				continue
			}
			if count++; cell.Count != count || strings.Contains(string(cell.Outputs), "<script") {
				t.Errorf("%s: the outputs of cell %d are not those of one static run; %s", path, i+1, advice)
				break
			}
			if strings.Contains(source, "/tdsnb/cell\"") && !strings.HasPrefix(source, "\n%reset\n%goworkfix\n") {
				t.Errorf("%s: begin cell %d with %%reset and %%goworkfix, or a mended mistake would outlive Run All", path, i+1)
			}
			if strings.Contains(source, "\n!") {
				t.Errorf("%s: cell %d has a ! line, whose failure no test would notice; write it in Go", path, i+1)
			}
		}
	}
}
