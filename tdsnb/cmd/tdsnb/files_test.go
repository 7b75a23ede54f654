package main

import (
	"os"
	"strings"
	"testing"
)

func TestSeveralFilesAPatternAndAFolderAreOneTable(t *testing.T) {
	inHomes(t)
	installMust(t, os.Mkdir("history", 0o700))
	all := homes(400, 1, 1)
	mustWrite(t, "history/a.csv", homesCSV(all[:150], true))
	mustWrite(t, "history/b.csv", homesCSV(all[150:], true))
	_, want, _ := command(t.Context(), checkHomes+"--new same.csv")
	for _, train := range []string{"history", "history/*.csv", "history/a.csv history/b.csv", "history/a.csv --train=history/b.csv"} {
		if exit, got, stderr := command(t.Context(), "check --train "+train+" --target price --new same.csv"); exit != exitAccepted || got != want {
			t.Errorf("%s: exit %d, %s%s", train, exit, got, stderr)
		}
	}
	if exit, _, stderr := command(t.Context(), checkHomes+"--new history --rows history/b.csv"); exit != exitError || !strings.Contains(stderr, "is an input") {
		t.Errorf("exit %d: %s", exit, stderr)
	}
	command(t.Context(), checkHomes+"--new history --rows out.tsv")
	wantInFile(t, "out.tsv", "area\ttown\tprice\tprediction")
}
