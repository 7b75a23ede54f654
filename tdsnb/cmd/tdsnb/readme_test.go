package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// TestTheReadmeIsTrue runs what the README shows. The lab and the installs have tests of their own.
func TestTheReadmeIsTrue(t *testing.T) {
	root, err := filepath.Abs("../../..")
	installMust(t, err)
	text, err := os.ReadFile(filepath.Join(root, "README.md"))
	installMust(t, err)
	find := func(pattern string) []string {
		match := regexp.MustCompile(pattern).FindStringSubmatch(string(text))
		if match == nil {
			t.Fatalf("the README has nothing like %s", pattern)
		}
		return match[1:]
	}

	// The last digits may differ between kinds of processor.
	digits := regexp.MustCompile(`(\d)\.\d+`)
	demo := digits.ReplaceAllString(installRun(t, root, "go", strings.Fields(find(`(?m)^go (tool tdsnb demo)$`)[0])...), "$1")
	for sentence := range strings.SplitSeq(digits.ReplaceAllString(strings.ReplaceAll(find(`(?m)^> (.*)$`)[0], "*", ""), "$1"), ". ") {
		if !strings.Contains(demo, sentence) {
			t.Errorf("the demo does not say %q:\n%s", sentence, demo)
		}
	}

	program := find("(?s)```go\n(.*?)```\n\n```\n(.*?)\n```")
	source := filepath.Join(t.TempDir(), "main.go")
	mustWrite(t, source, program[0])
	if got := installRun(t, root, "go", "run", source); digits.ReplaceAllString(got, "$1") != digits.ReplaceAllString(program[1], "$1") {
		t.Errorf("the program prints %q", got)
	}

	for _, link := range regexp.MustCompile(`\]\(([^)# ]+)[)#]`).FindAllStringSubmatch(string(text), -1) {
		if _, err := os.Stat(filepath.Join(root, link[1])); err != nil {
			t.Error(err)
		}
	}

	inHomes(t)
	installMust(t, os.Rename("same.csv", "new.csv"))
	if exit, _, stderr := command(t.Context(), find(`(?m)^tdsnb (check .*)$`)[0]); exit != exitAccepted {
		t.Errorf("check exits with %d: %s", exit, stderr)
	}
}
