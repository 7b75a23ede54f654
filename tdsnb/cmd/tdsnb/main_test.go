package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
	"github.com/xuri/excelize/v2"
)

type home struct {
	Area  float64 `parquet:"area"`
	Town  string  `parquet:"town"`
	Price float64 `parquet:"price"`
}

func homes(n int, seed uint64, unit float64) []home {
	rng := rand.New(rand.NewPCG(seed, 0))
	rows := make([]home, n)
	for i := range rows {
		area := float64(4000+rng.IntN(16000)) / 100
		rows[i] = home{area * unit, []string{"Alby", "Öre"}[i%2], float64(int(3*area + 40*float64(i%2) + 10*rng.NormFloat64()))}
	}
	return rows
}

func homesCSV(rows []home, labelled bool) string {
	text := "area,town,price\n"
	for _, h := range rows {
		text += fmt.Sprintf("%.2f,%s,%g\n", h.Area, h.Town, h.Price)
	}
	if !labelled {
		return regexp.MustCompile(`,[^,\n]*\n`).ReplaceAllString(text, "\n")
	}
	return text
}

func mustWrite(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// inHomes moves to a folder with train.csv, same.csv and feet.csv.
func inHomes(t *testing.T) {
	t.Chdir(t.TempDir())
	mustWrite(t, "train.csv", homesCSV(homes(400, 1, 1), true))
	mustWrite(t, "same.csv", homesCSV(homes(300, 2, 1), false))
	mustWrite(t, "feet.csv", homesCSV(homes(300, 2, 10.76), false))
}

func command(ctx context.Context, line string) (status int, stdout, stderr string) {
	var out, errs strings.Builder
	status = run(&session{ctx, &out, &errs}, strings.Fields(line))
	return status, out.String(), errs.String()
}

const checkHomes = "check --train train.csv --target price "

func TestCheckKeepsItsContract(t *testing.T) {
	inHomes(t)
	for _, c := range []struct {
		file, status, trusted string
		exit, causes          int
	}{{"same.csv", "accepted", "true", 0, 0}, {"feet.csv", "rejected", "false", 1, 1}} {
		exit, stdout, stderr := command(t.Context(), checkHomes+"--json --rows out.csv --new "+c.file)
		var got struct {
			Accepted bool
			Status   string
			Baseline float64 `json:"baseline_rmse"`
			Estimate float64 `json:"estimate_rmse"`
			Ceiling  float64 `json:"ceiling_rmse"`
			Trusted  float64 `json:"trusted_share"`
			Causes   []struct{ Column string }
		}
		if err := json.Unmarshal([]byte(stdout), &got); err != nil || exit != c.exit || stderr != "" {
			t.Fatalf("%s: exit %d, %v, %s", c.file, exit, err, stderr)
		}
		if got.Accepted != (exit == 0) || got.Status != c.status || got.Baseline < 9 || got.Baseline > 11.5 || got.Ceiling < got.Estimate ||
			got.Trusted != float64(1-exit) || got.Causes == nil || len(got.Causes) != c.causes || c.causes > 0 && got.Causes[0].Column != "area" {
			t.Errorf("%s: %+v", c.file, got)
		}
		input, _ := os.ReadFile(c.file)
		output, _ := os.ReadFile("out.csv")
		in, out := strings.Split(string(input), "\n"), strings.Split(string(output), "\n")
		if len(out) != len(in) || out[0] != "area,town,prediction,trusted,reason,expected_error,low,high" {
			t.Fatalf("%s: %d lines, under %s", c.file, len(out), out[0])
		}
		for i := 1; i < len(in)-1; i++ {
			cells := strings.Split(out[i], ",")
			if _, err := strconv.ParseFloat(cells[2], 64); err != nil || !strings.HasPrefix(out[i], in[i]+",") || cells[3] != c.trusted {
				t.Fatalf("%s: %s became %s", c.file, in[i], out[i])
			}
		}
	}
}

func TestEveryFormOfTheTrainingFileGivesTheSameVerdict(t *testing.T) {
	inHomes(t)
	rows := homes(400, 1, 1)
	clean := homesCSV(rows, true)
	mustWrite(t, "tabs.tsv", strings.ReplaceAll(clean, ",", "\t"))
	mustWrite(t, "german.csv", "\ufeffHomes sold\r\n\r\n"+strings.NewReplacer(",", ";", ".", ",", "\n", "\r\n", "Alby", " ALBY", "price", "Price").Replace(clean))
	mustWrite(t, "latin.csv", strings.ReplaceAll(clean, "Ö", "\xd6"))

	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, err := io.WriteString(zipper, clean)
	book := excelize.NewFile()
	err = errors.Join(err, zipper.Close(), parquet.WriteFile("homes.parquet", rows), book.SetSheetRow("Sheet1", "A1", &[]any{"area", "town", "price"}))
	for i, h := range rows {
		err = errors.Join(err, book.SetSheetRow("Sheet1", fmt.Sprint("A", i+2), &[]any{h.Area, h.Town, h.Price}))
	}
	stdin, openErr := os.Open("train.csv")
	if err = errors.Join(err, openErr, book.SaveAs("homes.xlsx")); err != nil {
		t.Fatal(err)
	}
	mustWrite(t, "homes.csv.gz", zipped.String())
	defer func(old *os.File) { os.Stdin = old }(os.Stdin)
	defer stdin.Close()
	os.Stdin = stdin

	ceiling := func(source string) string {
		_, stdout, stderr := command(t.Context(), "check --json --new same.csv "+source)
		return regexp.MustCompile(`"ceiling_rmse": \S+`).FindString(stdout) + stderr
	}
	want := ceiling("--target price --train train.csv")
	for _, file := range []string{"tabs.tsv", "german.csv", "latin.csv --train-encoding latin1", "homes.csv.gz", "homes.parquet", "homes.xlsx", "-"} {
		if got := ceiling("--target price --train " + file); got != want || want == "" {
			t.Errorf("%s: %s, want %s", file, got, want)
		}
	}
	command(t.Context(), "learn --train train.csv --target price --out homes.tdsnb")
	if got := ceiling("--model homes.tdsnb"); got != want {
		t.Errorf("a saved model: %s, want %s", got, want)
	}
}

func TestErrorsExitWithTwoAndTouchNoFile(t *testing.T) {
	inHomes(t)
	mustWrite(t, "empty.csv", "area,town\n")
	mustWrite(t, "stray.csv", homesCSV(homes(50, 2, 1), false)+"large,Alby\n")
	mustWrite(t, "out.csv", "earlier")
	if err := os.Link("same.csv", "alias.csv"); err != nil {
		t.Fatal(err)
	}
	before, _ := os.ReadDir(".")
	for _, c := range [][2]string{
		{"check --new same.csv", "--train and --target, or --model"},
		{checkHomes + "--new same.csv --model m", "already learned"},
		{checkHomes + "--new absent.csv", "absent.csv"},
		{checkHomes + "--new empty.csv --rows out.csv", "empty.csv: the batch is empty"},
		{checkHomes + "--new stray.csv --rows out.csv", "stray.csv, line 52"},
		{checkHomes + "--new same.csv --rows ./train.csv", "would be overwritten"},
		{checkHomes + "--new same.csv --rows alias.csv", "would be overwritten"},
		{checkHomes + "--new same.csv --rows nowhere/out.csv", "folder does not exist"},
		{checkHomes + "--new same.csv --rows out.xlsx", "CSV or TSV"},
		{checkHomes + "--new same.csv --tolerance 0", "at least 1"},
		{checkHomes + "--new same.csv --separator ab", "one character"},
		{"check --train train.csv --target prize --new same.csv", `did you mean "price"`},
		{"check --model train.csv --new same.csv", "not a tdsnb model"},
		{"learn --train train.csv --target price --out train.csv", "would be overwritten"},
		{"chek", "check"},
	} {
		if exit, stdout, stderr := command(t.Context(), c[0]); exit != 2 || stdout != "" || !strings.Contains(stderr, c[1]) {
			t.Errorf("%s: exit %d, %s%s; want %q", c[0], exit, stdout, stderr, c[1])
		}
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if exit, _, stderr := command(cancelled, checkHomes+"--new same.csv --rows out.csv"); exit != 2 || !strings.Contains(stderr, "interrupted") {
		t.Errorf("cancelled: exit %d, %s", exit, stderr)
	}
	after, _ := os.ReadDir(".")
	if kept, _ := os.ReadFile("out.csv"); string(kept) != "earlier" || len(after) != len(before) {
		t.Errorf("out.csv holds %q, among %v", kept, after)
	}
}

func TestDemoShowsBothVerdicts(t *testing.T) {
	t.Chdir(t.TempDir())
	exit, stdout, stderr := command(t.Context(), "demo")
	if !regexp.MustCompile(`(?s)Accepted\..*Rejected\..*distance is beyond`).MatchString(stdout) || exit != 0 {
		t.Errorf("exit %d: %s%s", exit, stdout, stderr)
	}
}

func TestHelpAndVersion(t *testing.T) {
	for line, want := range map[string]string{
		"": "demo", "--version": "tdsnb ", "check --help": "--max-rmse", "learn --help": "--out", "lab --help": "--no-browser", "demo --help": "flights",
	} {
		if exit, stdout, stderr := command(t.Context(), line); exit != 0 || stderr != "" || !strings.Contains(stdout, want) {
			t.Errorf("%q: exit %d: %s%s", line, exit, stdout, stderr)
		}
	}
}
