package tdsnb

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tds-learning/tds/tdsnb/table"
)

// shopBreaksInWeek3 gives sizes another unit from 15 January on, and the first 100 rows no date.
func shopBreaksInWeek3(row int, s *shopSale) {
	if row < 100 {
		s.sold = time.Time{}
	} else if s.sold.Day() >= 15 {
		s.size *= 12
	}
}

func shopOutline(t *Timeline) (outline []string) {
	for _, w := range t.Windows {
		outline = append(outline, w.Label+" "+string(w.Status))
	}
	return outline
}

func shopFile(t testing.TB, rows *table.Table) *table.File {
	t.Helper()
	path := filepath.Join(t.TempDir(), "sales.csv")
	if err := rows.Save(path); err != nil {
		t.Fatal(err)
	}
	file := shopMust(table.Open(path))
	t.Cleanup(func() { file.Close() })
	return file
}

func TestEachWindowGetsTheVerdictOfItsRowsAlone(t *testing.T) {
	batch := shopBatch(1600, shopBreaksInWeek3)
	timeline := shopMust(TestBy(shopModel(), shopFile(t, batch), ByWeek("Sold"), WithTolerance(2), WithSeed(3)))
	want := []string{"2024-01-01 accepted", "2024-01-08 accepted", "2024-01-15 rejected", "2024-01-22 rejected", "(blank) undecided"}
	if diff := cmp.Diff(want, shopOutline(timeline)); diff != "" {
		t.Fatal(diff, timeline)
	}
	for i, w := range timeline.Windows {
		rows := shopMust(batch.Filter(func(r table.Row) bool {
			_, week := r.Time("sold").ISOWeek()
			return r.Time("sold").IsZero() == (i == 4) && (i == 4 || week == i+1)
		}))
		alone, again := shopMust(Test(shopModel(), rows, WithTolerance(2), WithSeed(3))), shopMust(w.Verdict())
		if w.Rows != alone.Rows || w.Ceiling != alone.Ceiling || again.String() != alone.String() {
			t.Errorf("the window is %+v, and its rows alone give: %v", w, alone)
		}
	}
	if cause := shopMust(timeline.FirstRejected().Explain()).Causes[0]; cause.Column != "size" || timeline.Accepted {
		t.Errorf("the first cause is %+v, in: %v", cause, timeline)
	}
	shopWant(t, timeline, "2 of 5 weeks rejected, starting with the week of 2024-01-15", "is blank in 100 rows", "same inputs")
	shopWant(t, shopDrawn(t, timeline.Figures()...), "first rejected", "Not drawn: 100 rows")
	shopWant(t, string(shopMust(json.Marshal(timeline))), `"accepted":false,"status":"rejected"`, `"by":"week"`, `{"label":"(blank)","rows":100,"short":true`)
}

func TestAShortLastWindowIsTestedAlone(t *testing.T) {
	timeline := shopMust(TestBy(shopModel(), shopBatch(1002), ByRows(500)))
	if diff := cmp.Diff([]string{"1–500 accepted", "501–1,000 accepted", "1,001–1,002 undecided"}, shopOutline(timeline)); diff != "" {
		t.Fatal(diff)
	}
	if timeline.Accepted || timeline.Status != Undecided || timeline.FirstRejected() != nil || timeline.Windows[1].Short {
		t.Error(timeline)
	}
	shopWant(t, timeline, "1 of 3 windows undecided", "The last window is short, with 2 rows")
	_, err := timeline.FirstRejected().Explain()
	shopWant(t, err, "nil if none was rejected")

	faulty := shopMust(TestBy(shopModel(), shopBatch(502, func(row int, s *shopSale) { s.size += float64(row / 500 * 100) }), ByRows(500)))
	shopWant(t, faulty, "1 of 2 windows rejected: rows 501–502")
}

func TestGroupsComeByNumberOrWorstFirst(t *testing.T) {
	batch := shopBatch(900, func(row int, s *shopSale) { s.size += float64(row % 3 / 2 * 100) })
	for _, c := range []struct{ values, want []string }{
		{[]string{"10", "9", "11"}, []string{"9 accepted", "10 accepted", "11 rejected"}},
		{[]string{"North", " north", "south"}, []string{"south rejected", "North accepted"}},
	} {
		timeline := shopMust(TestBy(shopModel(), shopMust(batch.With(table.Texts("shop", slices.Repeat(c.values, 300)))), ByValue("shop")))
		if diff := cmp.Diff(c.want, shopOutline(timeline)); diff != "" {
			t.Error(diff)
		}
		shopWant(t, shopDrawn(t, timeline.Figures()...), "rejected: shop = "+c.values[2])
	}
}

func TestAWindowTooLargeToHoldGetsTheSameVerdict(t *testing.T) {
	timeline := shopMust(TestBy(shopModel(), shopBatch(400_000, shopOversized), ByRows(399_000)))
	w := timeline.Windows[0]
	streamed := shopMust(w.Verdict())
	if _, held := streamed.tested.Batch.(*table.Table); held || streamed.Rows != w.Rows || math.Abs(streamed.Ceiling/w.Ceiling-1) > 1e-6 {
		t.Errorf("the window is %+v, and a %T gives: %v", w, streamed.tested.Batch, streamed)
	}
	shopWant(t, shopMust(Explain(streamed)), "size is beyond")
}

func TestTimelineResultsKeepTheBatchsOrder(t *testing.T) {
	batch := shopBatch(table.ChunkRows+100, shopBreaksInWeek3)
	var csv bytes.Buffer
	if err := shopMust(TestBy(shopModel(), batch, ByWeek("sold"))).WriteResults(&csv); err != nil {
		t.Fatal(err)
	}
	results, sold := shopMust(table.ReadCSV(&csv, table.Categories("window"))), shopMust(batch.Column("sold"))
	predictions, trusted, windows := shopMust(results.Column("prediction")), shopMust(results.Column("trusted")), shopMust(results.Column("window"))
	for row, want := range shopMust(shopModel().Predict(batch)) {
		window, trust := "(blank)", false
		if !sold.Blank(row) {
			day := time.Unix(int64(sold.Floats()[row]), 0).UTC().Day()
			window, trust = fmt.Sprintf("2024-01-%02d", day-(day-1)%7), day < 15
		}
		if math.Abs(predictions.Floats()[row]-want) > 1e-6 || trusted.Text(row) != fmt.Sprint(trust) || windows.Text(row) != window {
			t.Fatalf("want %g, %v and %s, got %v", want, trust, window, results.Take([]int{row}))
		}
	}
}

func TestTestByRefusesBeforeItTests(t *testing.T) {
	batch := shopBatch(1001)
	untested := WithProgress(func(p Progress) {
		if p.Stage == "testing" {
			t.Error("a window was tested")
		}
	})
	for want, by := range map[string]By{
		"more than 1,000 windows": ByRows(1), "more than 1,000 groups": ByValue("size"), "at least 1 row": ByRows(0), "say how to divide": {},
		`did you mean "sold"`: ByDay("solid"), "these windows need dates": ByMonth("kind"),
	} {
		_, err := TestBy(shopModel(), batch, by, untested)
		shopWant(t, err, want)
	}
	_, err := TestBy(shopModel(), batch.Head(0), ByRows(5))
	shopWant(t, err, "the batch is empty")
	_, err = TestBy(nil, batch, ByRows(5))
	shopWant(t, err, "no model")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err = TestBy(shopModel(), batch, ByRows(500), WithContext(ctx)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled test gave %v", err)
	}
}

func TestTimelineNoticesAChangedBatch(t *testing.T) {
	timeline := shopMust(TestBy(shopModel(), shopBatch(200), ByValue("kind")))
	for _, changed := range []*table.Table{shopBatch(199), shopBatch(200, func(_ int, s *shopSale) { s.kind = "other" })} {
		timeline.batch = changed
		_, err := timeline.Windows[0].Verdict()
		shopWant(t, err, "the batch changed")
		shopWant(t, timeline.WriteResults(new(bytes.Buffer)), "the batch changed")
	}
}

func BenchmarkTestBy(b *testing.B) {
	model, file := shopModel(), shopFile(b, shopBatch(200_000))
	b.Run("whole", func(b *testing.B) {
		for b.Loop() {
			shopMust(Test(model, file))
		}
	})
	for _, by := range []By{ByWeek("sold"), ByDay("sold")} {
		b.Run(by.division.Noun(), func(b *testing.B) {
			for b.Loop() {
				shopMust(TestBy(model, file, by))
			}
		})
	}
}
