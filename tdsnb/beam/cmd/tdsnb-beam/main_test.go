package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/apache/beam/sdks/v2/go/pkg/beam"

	"github.com/tds-learning/tds/tdsnb"
	tdsbeam "github.com/tds-learning/tds/tdsnb/beam"
	"github.com/tds-learning/tds/tdsnb/table"
)

func TestWritesAVerdictForEachKey(t *testing.T) {
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	rng := rand.New(rand.NewPCG(1, 1))
	rows := func(shop string, shift float64) string {
		text := "x,y,shop\n"
		for range 500 {
			x := 4*rng.Float64() + shift
			text += fmt.Sprintf("%g,%g,%s\n", x, x+rng.NormFloat64()/4, shop)
		}
		return text
	}
	t.Chdir(t.TempDir())
	train, err := table.ReadCSV(strings.NewReader(rows("", 0)))
	check(err)
	model, err := tdsnb.Learn(train, "y", tdsnb.WithIgnored("shop"))
	check(err)
	check(model.Save("model.tdsnb"))
	for shop, shift := range []float64{0, 20} {
		check(os.WriteFile(fmt.Sprint(shop, ".csv"), []byte(strings.ReplaceAll(rows(fmt.Sprint(shop), shift), ",", "~")), 0o600))
	}

	j := declareFlags()
	check(flag.CommandLine.Parse(strings.Fields("--model model.tdsnb --output out.jsonl --key shop --max-rmse 0.5 --separator ~ *.csv")))
	beam.Init()
	check(j.run(t.Context(), flag.Args()))

	output, err := os.ReadFile("out.jsonl")
	check(err)
	statuses := map[string]tdsnb.Status{}
	for line := range strings.Lines(string(output)) {
		var result tdsbeam.Result
		check(json.Unmarshal([]byte(line), &result))
		if statuses[result.Key] = result.Verdict.Status; result.Verdict.Limit != 0.5 || result.Text == "" {
			t.Errorf("want a limit of 0.5 and sentences: %s", line)
		}
	}
	if len(statuses) != 2 || statuses["0"] != tdsnb.Accepted || statuses["1"] != tdsnb.Rejected {
		t.Errorf("got:\n%s", output)
	}

	check(os.WriteFile("bad.txt", []byte("x~shop\n1~a\noops~a\n"), 0o600))
	if err := j.run(t.Context(), []string{"bad.txt"}); err == nil || !strings.HasPrefix(err.Error(), `bad.txt, line 3, column "x"`) {
		t.Errorf("want the bad cell's place first, got: %v", err)
	}
	if kept, _ := os.ReadFile("out.jsonl"); string(kept) != string(output) {
		t.Errorf("a failed job left the output as %q", kept)
	}
	for _, input := range []string{"./1.csv", "model.tdsnb"} {
		j.output = input
		if err := j.run(t.Context(), []string{"*.csv"}); err == nil || !strings.Contains(err.Error(), "is an input") {
			t.Errorf("--output %s: %v", input, err)
		}
	}
}
