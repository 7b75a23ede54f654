package tdsnb_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/kernel"
	"github.com/tds-learning/tds/tdsnb/table"
)

// retyped returns the rows as read from a CSV file, in which line 12's last cell is replaced.
func retyped(rows *table.Table, cell string) *table.Table {
	var text strings.Builder
	if err := rows.WriteCSV(&text); err != nil {
		panic(err)
	}
	lines := strings.Split(text.String(), "\n")
	lines[11] = lines[11][:strings.LastIndex(lines[11], ",")+1] + cell
	return must(table.ReadCSV(strings.NewReader(strings.Join(lines, "\n"))))
}

func TestLearnNamesTheCauseOfAnError(t *testing.T) {
	rows := plain.draw(100, 1)
	constant := func(int, float64) float64 { return 7 }
	for _, c := range []struct {
		rows   *table.Table
		target string
		option tdsnb.LearnOption
		want   []string
	}{
		{nil, "y", nil, []string{"nil"}},
		{rows, "x11", nil, []string{"target is missing", `"x11"`, `"x1"`}},
		{withNumbers(rows, "y", constant), "y", nil, []string{`"y" is constant`}},
		{withTexts(rows, "y", func(int) string { return "high" }), "y", nil, []string{`"y" holds text`, `"high"`}},
		{withNumbers(rows, "y", func(int, float64) float64 { return 1e200 }), "y", nil, []string{"beyond the limit"}},
		{rows.Head(29), "y", nil, []string{"too few rows: 29"}},
		{rows.Head(0), "y", nil, []string{"too few rows: 0"}},
		{must(rows.Select("y")), "y", nil, []string{"no column"}},
		{withNumbers(must(rows.Select("y")), "x", constant), "y", nil, []string{"no column can be learned from", "always 7"}},
		{retyped(rows, "twelve"), "y", nil, []string{"line 12", `"x6"`, "twelve"}},
		{retyped(rows, "inf"), "y", nil, []string{"line 12", `"x6"`, "inf"}},
		{rows, "y", tdsnb.WithIgnored("x7"), []string{`"x7"`}},
		{rows, "y", tdsnb.WithKept("x7"), []string{`"x7"`}},
		{rows, "y", tdsnb.WithIgnored("y"), []string{"cannot also be ignored"}},
		{rows, "y", tdsnb.WithMethod("trees"), []string{`no method "trees"`}},
		{withNumbers(rows, "shop", constant), "y", tdsnb.WithGroup("shop"), []string{"too few groups"}},
		{withTexts(rows, "day", func(int) string { return "soon" }), "y", tdsnb.WithTime("day"), []string{"dates or numbers"}},
		{withNumbers(rows, "p", func(int, float64) float64 { return math.NaN() }), "y", tdsnb.WithPrediction("p"), []string{`"p"`, "every labelled row needs one"}},
		{rows, "y", tdsnb.WithPredictor(func(*table.Table) ([]float64, error) { return nil, nil }), []string{"0 predictions for 100 rows"}},
		{rows, "y", tdsnb.WithKernel(kernel.Func(func(_, _ []float64) float64 { return math.NaN() })), []string{"positive semidefinite"}},
	} {
		if c.option == nil {
			c.option = tdsnb.WithSeed(0)
		}
		_, err := tdsnb.Learn(c.rows, c.target, c.option)
		wantWords(t, err, c.want...)
	}
}

func TestTestNamesTheCauseOfAnError(t *testing.T) {
	rows := plain.draw(100, 2)
	for _, c := range []struct {
		rows    *table.Table
		options []tdsnb.TestOption
		want    []string
	}{
		{nil, nil, []string{"batch is nil"}},
		{rows.Head(0), nil, []string{"batch is empty"}},
		{must(must(rows.Drop("x3")).With(must(rows.Column("x3")).Renamed("x_3"))), nil, []string{`no column "x3"`, "did you mean"}},
		{retyped(rows, "twelve"), nil, []string{"line 12", `"x6"`, "twelve"}},
		{retyped(rows, "-Infinity"), nil, []string{"line 12", `"x6"`, "Infinity"}},
		{rows, []tdsnb.TestOption{tdsnb.WithTolerance(0.2)}, []string{"at least 1"}},
		{rows, []tdsnb.TestOption{tdsnb.WithMaxRMSE(math.NaN())}, []string{"above 0"}},
		{rows, []tdsnb.TestOption{tdsnb.WithConfidence(95)}, []string{"such as 0.95"}},
		{rows, []tdsnb.TestOption{tdsnb.WithTolerance(2), tdsnb.WithMaxRMSE(2)}, []string{"not both"}},
	} {
		_, err := tdsnb.Test(plainModel(), c.rows, c.options...)
		wantWords(t, err, c.want...)
	}
	_, err := tdsnb.Test(&tdsnb.Model{}, rows)
	wantWords(t, err, "no model")
	_, err = tdsnb.Explain(nil)
	wantWords(t, err, "no verdict")
}

func TestCancellingStopsTheWork(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	reports := 0
	_, err := tdsnb.Test(plainModel(), plain.draw(3*table.ChunkRows, 2), tdsnb.WithContext(ctx), tdsnb.WithProgress(func(tdsnb.Progress) {
		reports++
		cancel()
	}))
	if !errors.Is(err, context.Canceled) || reports > 2 {
		t.Errorf("Test gave %v after %d reports", err, reports)
	}
	if _, err := tdsnb.Learn(plainRows(), "y", tdsnb.WithContext(ctx)); !errors.Is(err, context.Canceled) {
		t.Errorf("Learn gave %v", err)
	}
}

func TestResultsOutliveTheirContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	batch := plain.draw(300, 2)
	v := must(tdsnb.Test(plainModel(), batch, tdsnb.WithContext(ctx)))
	timeline := must(tdsnb.TestBy(plainModel(), batch, tdsnb.ByRows(150), tdsnb.WithContext(ctx)))
	cancel()
	_, explainErr := tdsnb.Explain(v)
	_, windowErr := timeline.Windows[1].Explain()
	if err := errors.Join(explainErr, windowErr, v.WriteResults(io.Discard), timeline.WriteResults(io.Discard)); err != nil {
		t.Error(err)
	}
}

func TestANilOptionChangesNothing(t *testing.T) {
	rows := plain.draw(100, 1)
	got, want := must(tdsnb.Test(must(tdsnb.Learn(rows, "y", nil)), rows, nil)), must(tdsnb.Test(must(tdsnb.Learn(rows, "y")), rows))
	if got.String() != want.String() {
		t.Errorf("got %v\nwant %v", got, want)
	}
}

func TestDecodedResultsPrintAsTheyDid(t *testing.T) {
	batch := plain.draw(400, 2, func(row int, x []float64) { x[1] += 9 * float64(one(row < 40)) })
	v := must(tdsnb.Test(plainModel(), batch))
	decoded := &tdsnb.Verdict{}
	for original, into := range map[fmt.Stringer]fmt.Stringer{
		v: decoded, plainModel(): &tdsnb.Model{}, must(tdsnb.Explain(v)): &tdsnb.Explanation{}, must(tdsnb.TestBy(plainModel(), batch, tdsnb.ByRows(200))): &tdsnb.Timeline{},
	} {
		if err := json.Unmarshal(must(json.Marshal(original)), into); err != nil || into.String() != original.String() {
			t.Errorf("%v\ngot %v\nwant %v", err, into, original)
		}
	}
	_, err := tdsnb.Explain(decoded)
	wantWords(t, err, "holds only figures")
}
