package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/internal/browsertest"
)

// TestTheNightlyPageRuns runs each block of the page as it stands.
func TestTheNightlyPageRuns(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the command")
	}
	for _, tool := range []string{"sh", "python3"} {
		if _, err := exec.LookPath(tool); err != nil {
			browsertest.Missing(t, "install "+tool)
		}
	}
	page, err := os.ReadFile("../../../docs/nightly.md")
	installMust(t, err)
	blocks := regexp.MustCompile("(?s)```\\w+\n(.*?)```").FindAllStringSubmatch(string(page), -1)
	if len(blocks) != 3 {
		t.Fatalf("the page has %d blocks", len(blocks))
	}
	learn, job, notebook := blocks[0][1], blocks[1][1], blocks[2][1]

	bin, dir := t.TempDir(), t.TempDir()
	installRun(t, ".", "go", "build", "-o", bin, ".")
	t.Setenv("PATH", bin+string(os.PathListSeparator)+os.Getenv("PATH"))
	for name, text := range map[string]string{
		"history/2025.csv": homesCSV(homes(200, 1, 1), true), "history/2026.csv": homesCSV(homes(200, 3, 1), true),
		"days/2026-03-01.csv": homesCSV(homes(300, 2, 1), false), "days/2026-03-02.csv": homesCSV(homes(300, 2, 10.76), false),
		"nightly.sh": job,
	} {
		installWrite(t, filepath.Join(dir, name), []byte(text))
	}
	installRun(t, dir, "sh", "-c", learn)

	for exit, c := range []struct{ day, status, says string }{
		{"2026-03-01", "accepted", ""}, {"2026-03-02", "rejected", "is not accepted"}, {"2026-03-03", "error", "could not be tested"},
	} {
		got, stdout, stderr := installTry(t, dir, "sh", "nightly.sh", c.day)
		if got != exit || !strings.Contains(stderr, c.says) || c.says == "" && stdout+stderr != "" {
			t.Errorf("%s: exit %d: %s%s", c.day, got, stdout, stderr)
		}
		verdict, _ := os.ReadFile(filepath.Join(dir, "out", c.day, "verdict.json"))
		files, _ := os.ReadDir(filepath.Join(dir, "out", c.day))
		if !strings.Contains(string(verdict), `"status": "`+c.status+`"`) || (len(files) == 3) != (exit != exitError) {
			t.Errorf("%s left %v: %s", c.day, files, verdict)
		}
	}

	if got := installRun(t, dir, "python3", "-c", notebook); !strings.HasPrefix(got, "rejected 0\narea is about") {
		t.Errorf("the notebook prints %q", got)
	}
	installMust(t, os.Remove(filepath.Join(dir, "sales.tdsnb")))
	if _, _, stderr := installTry(t, dir, "python3", "-c", notebook); !regexp.MustCompile(`RuntimeError: tdsnb: .*sales\.tdsnb`).MatchString(stderr) {
		t.Errorf("with no model, the notebook says %s", stderr)
	}
}
