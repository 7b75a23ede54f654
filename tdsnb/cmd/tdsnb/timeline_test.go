package main

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
)

func wantInFile(t *testing.T, path string, phrases ...string) {
	t.Helper()
	data, err := os.ReadFile(path)
	for _, phrase := range phrases {
		if !strings.Contains(string(data), phrase) {
			t.Errorf("%q is not in %s (error: %v)", phrase, path, err)
		}
	}
}

func TestCheckByWindowAcceptsOnlyIfEveryWindowIs(t *testing.T) {
	inHomes(t)
	mustWrite(t, "both.csv", homesCSV(slices.Concat(homes(300, 2, 1), homes(300, 3, 10.76)), false))
	exit, stdout, stderr := command(t.Context(), checkHomes+"--new both.csv --by 300 --json --rows out.csv --html out.html")
	var got struct {
		Accepted bool
		Windows  []struct{ Status string }
		First    struct {
			Label  string
			Causes []struct{ Column string }
		} `json:"first_rejected"`
	}
	if err := json.Unmarshal([]byte(stdout), &got); err != nil || exit != exitNotAccepted {
		t.Fatalf("exit %d, %v, %s", exit, err, stderr)
	}
	if got.Accepted || len(got.Windows) != 2 || got.Windows[0].Status != "accepted" || got.First.Label != "301–600" || got.First.Causes[0].Column != "area" {
		t.Errorf("%+v", got)
	}
	wantInFile(t, "out.csv", "area,town,prediction,trusted,reason,expected_error,low,high,window\n", ",true,,", ",1–300\n", ",false,")
	wantInFile(t, "out.html", "1 of 2 windows rejected", "A closer look at rows 301–600")

	if exit, stdout, stderr := command(t.Context(), checkHomes+"--new same.csv --by value --on town"); exit != exitAccepted || !strings.HasPrefix(stdout, "All 2 groups accepted.") {
		t.Errorf("exit %d: %s%s", exit, stdout, stderr)
	}
}

func TestCheckWritesAReport(t *testing.T) {
	inHomes(t)
	if exit, _, stderr := command(t.Context(), checkHomes+"--new feet.csv --html out.html"); exit != exitNotAccepted {
		t.Fatalf("exit %d: %s", exit, stderr)
	}
	wantInFile(t, "out.html", "trusted on feet.csv?", "Rejected", "feet.csv, line ")
}

func TestWindowAndReportFlagsAreChecked(t *testing.T) {
	inHomes(t)
	for flags, want := range map[string]string{
		"--by day": "needs --on", "--on town": "needs --by", "--by town": "--by value --on COLUMN", "--by 0": "above 0", "--by 5 --on town": "need dates",
		"--by week --on town": "need dates", "--html same.csv": "is an input", "--html out --rows out": "a file of its own",
	} {
		if exit, stdout, stderr := command(t.Context(), checkHomes+"--new same.csv "+flags); exit != exitError || stdout != "" || !strings.Contains(stderr, want) {
			t.Errorf("%s: exit %d: %s", flags, exit, stderr)
		}
	}
}
