package main

import (
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"
)

// checked runs a check that must work, and returns its JSON.
func checked(t *testing.T, args string) (got map[string]any) {
	t.Helper()
	_, stdout, stderr := command(t.Context(), "check --train train.csv --target price --json "+args)
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || stderr != "" {
		t.Fatalf("%s: %v, %s", args, err, stderr)
	}
	return got
}

func TestAnAuditGoesOutAndComesBack(t *testing.T) {
	inHomes(t)
	truth := homes(300, 2, 1)
	before := checked(t, "--new same.csv --to-label sheet.csv --budget 40")
	sheet, _ := os.ReadFile("sheet.csv")
	lines := strings.Split(strings.TrimSpace(string(sheet)), "\n")
	if lines[0] != "row,chance,area,town,price" || len(lines) != 41 || before["accepted"] != true {
		t.Fatalf("%v\n%s", before, sheet)
	}
	for i, line := range lines[1:] { // prices have risen, which the inputs do not show
		row, _ := strconv.Atoi(strings.Split(line, ",")[0])
		lines[1+i] += fmt.Sprint(truth[row-1].Price + 40)
	}
	mustWrite(t, "sheet.csv", strings.Join(lines, "\n"))
	after := checked(t, "--new same.csv --labels sheet.csv --to-label second.csv")
	if after["status"] != "rejected" || !strings.Contains(after["summary"].(string), "under-predicts by") || after["estimate_rmse"].(float64) < 35 {
		t.Error(after)
	}
	for args, want := range map[string]string{
		"--new feet.csv --labels sheet.csv":                      "another batch",
		"--new same.csv --labels sheet.csv --to-label sheet.csv": "sheet.csv",
		"--new same.csv --to-label small.csv --budget 5":         "at least 30",
		"--new same.csv --key area":                              "--key needs --labels",
	} {
		if exit, _, stderr := command(t.Context(), "check --train train.csv --target price "+args); exit != exitError || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d, %s", args, exit, stderr)
		}
	}
	if kept, _ := os.ReadFile("sheet.csv"); string(kept) != strings.Join(lines, "\n") {
		t.Error("the filled sheet was changed")
	}
}

func TestKeysEndInTheMetric(t *testing.T) {
	inHomes(t)
	whole, windows := checked(t, "--new same.csv --metric MAE --limit 12"), checked(t, "--new feet.csv --metric mape --by value --on town")
	if whole["limit_mae"] != 12.0 || whole["ceiling_rmse"] != nil || whole["model"].(map[string]any)["baseline_mae"] != whole["baseline_mae"] || whole["causes"] == nil {
		t.Error(whole)
	}
	if worst := windows["worst"].(map[string]any); worst["ceiling_mape"] == nil || worst["causes"] == nil || windows["first_rejected"] == nil {
		t.Error(windows)
	}
}

func TestAnErrorIsJSONToo(t *testing.T) {
	inHomes(t)
	for _, args := range []string{"--new absent.csv --train train.csv --target price", "--no-such-flag"} {
		var got struct{ Status, Error string }
		exit, stdout, stderr := command(t.Context(), "check --json "+args)
		if err := json.Unmarshal([]byte(stdout), &got); err != nil || exit != exitError || got.Status != "error" || got.Error == "" || !strings.Contains(stderr, got.Error) {
			t.Errorf("%s: exit %d, %v: %s", args, exit, err, stdout)
		}
	}
}
