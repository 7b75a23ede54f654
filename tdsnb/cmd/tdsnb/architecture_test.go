package main

import (
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func TestTheArchitecturePageListsEveryPackageInOrder(t *testing.T) {
	page, err := os.ReadFile("../../../docs/architecture.md")
	installMust(t, err)
	_, packages, _ := strings.Cut(string(page), "| Package |")
	packages, _, _ = strings.Cut(packages, "\n\n")

	const top = installModule + "/tdsnb"
	var listed []string
	for _, cell := range regexp.MustCompile(`(?m)^\|[^|]*`).FindAllString(packages, -1) {
		for _, name := range regexp.MustCompile("([*`])([\\w./]+)").FindAllStringSubmatch(cell, -1) {
			folder := map[string]string{"*": "internal/", "`": "./"}[name[1]] + name[2]
			if name[2] == "tdsnb" {
				folder = "."
			}
			if _, err := os.Stat(path.Join("../..", folder)); err != nil {
				t.Error(err)
			}
			listed = append(listed, path.Join(top, folder))
		}
	}
	// A package stands for those below it.
	place := func(name string) int {
		return slices.IndexFunc(listed, func(l string) bool { return name == l || l != top && strings.HasPrefix(name, l+"/") })
	}
	for line := range strings.Lines(installRun(t, "../..", "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...", "../datasets")) {
		names := strings.Fields(line)
		if place(names[0]) < 0 {
			t.Errorf("%s is not listed", names[0])
		} else if i := slices.IndexFunc(names, func(name string) bool { return place(name) > place(names[0]) }); i >= 0 {
			t.Errorf("%s imports %s, which comes after it", names[0], names[i])
		}
	}
}
