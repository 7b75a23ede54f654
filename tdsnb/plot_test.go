package tdsnb

import (
	"bytes"
	"fmt"
	"html"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tds-learning/tds/tdsnb/chart"
	"github.com/tds-learning/tds/tdsnb/table"
)

func shopMust[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// A shopSale is a row of the tables in these tests. Its price follows from the rest.
type shopSale struct {
	size, idle float64
	kind       string
	sold       time.Time
}

// shopOpening is a Monday.
var shopOpening = time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)

// shopSales draws sales over four weeks, each passed through any edit.
func shopSales(n int, seed uint64, edits ...func(row int, s *shopSale)) *table.Table {
	rng := rand.New(rand.NewPCG(seed, 7))
	sizes, idles, prices, kinds, times := make([]float64, n), make([]float64, n), make([]float64, n), make([]string, n), make([]time.Time, n)
	for row := range n {
		s := shopSale{10 * rng.Float64(), rng.Float64(), []string{"new", "used"}[rng.IntN(2)], shopOpening.Add(time.Duration(rng.IntN(28*24*60)) * time.Minute)}
		for _, edit := range edits {
			edit(row, &s)
		}
		sizes[row], idles[row], kinds[row], times[row] = s.size, s.idle, s.kind, s.sold
		prices[row] = 3*s.size + 2*float64(len(s.kind)) + 2*math.Sin(float64(s.sold.Hour())*math.Pi/12) + rng.NormFloat64()
	}
	return shopMust(table.New(table.Numbers("size", sizes), table.Numbers("idle", idles), table.Texts("kind", kinds), table.Times("sold", times), table.Numbers("price", prices)))
}

func shopBatch(n int, edits ...func(row int, s *shopSale)) *table.Table {
	return shopMust(shopSales(n, 2, edits...).Drop("price"))
}

var shopModel = sync.OnceValue(func() *Model { return shopMust(Learn(shopSales(1000, 1), "price")) })

func shopExplained(edits ...func(row int, s *shopSale)) *Explanation {
	return shopMust(Explain(shopMust(Test(shopModel(), shopBatch(400, edits...)))))
}

func shopOversized(row int, s *shopSale) {
	if row%4 == 0 {
		s.size += 100
	}
}

// shopDrawn returns a page of figures with its text unescaped, so that it holds their titles and data.
func shopDrawn(t *testing.T, figures ...*chart.Figure) string {
	t.Helper()
	var page bytes.Buffer
	if err := chart.WritePage(&page, "", chart.Section{Figures: figures}); err != nil {
		t.Fatal(err)
	}
	return html.UnescapeString(page.String())
}

func shopWant(t *testing.T, text any, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(fmt.Sprint(text), phrase) {
			t.Errorf("%q is not in: %.1500v", phrase, fmt.Sprint(text))
		}
	}
}

func TestPlotNamesANilArgument(t *testing.T) {
	for _, item := range []chart.Plottable{nil, (*Model)(nil), (*Verdict)(nil), (*Explanation)(nil), (*Timeline)(nil), (*chart.Figure)(nil), &Verdict{}} {
		shopWant(t, Plot(shopModel(), item), "argument 2 of Plot is nil")
	}
}

func TestPlotWritesAPageOutsideANotebook(t *testing.T) {
	folder := t.TempDir()
	t.Setenv("TMPDIR", folder)
	t.Setenv("TMP", folder)
	why := shopExplained(shopOversized)
	if err := Plot(shopModel(), why.verdict, why); err != nil {
		t.Fatal(err)
	}
	pages := shopMust(filepath.Glob(filepath.Join(folder, "*.html")))
	if len(pages) != 1 {
		t.Fatalf("the pages are %q", pages)
	}
	shopWant(t, html.UnescapeString(string(shopMust(os.ReadFile(pages[0])))),
		"price is predicted with", "depend most on size", "Rejected: the ceiling", "size is beyond its training range")
}

func TestVerdictFigureTakesALogScaleOnlyForAHugeCeiling(t *testing.T) {
	v := *shopExplained().verdict
	for times, want := range map[float64]bool{1.2: false, 100: true} {
		v.Ceiling = times * v.Baseline
		if got := strings.Contains(shopDrawn(t, v.Figures()...), "(log scale)"); got != want {
			t.Errorf("a ceiling of %g times the baseline: log scale is %v", times, got)
		}
	}
}

func TestVerdictFigureSaysWhenLabelsReject(t *testing.T) {
	v := shopMust(Test(shopModel(), shopMust(shopBatch(400).With(table.Numbers("price", slices.Repeat([]float64{0, math.NaN()}, 200))))))
	shopWant(t, shopDrawn(t, v.Figures()...), "Rejected: the labels show", "on 200 labelled rows")
}

func TestSpectrumStatesItsFinding(t *testing.T) {
	shopWant(t, shopDrawn(t, shopMust(shopExplained().verdict.Spectrum())), "No direction")
	shopWant(t, shopDrawn(t, shopMust(shopExplained(shopOversized).verdict.Spectrum())), "In its worst direction")
}

func TestCompareDrawsEachKindOfCell(t *testing.T) {
	within := func(_ int, s *shopSale) { s.size = min(s.size, 9) }
	why := shopExplained(within, shopOversized, func(row int, s *shopSale) {
		s.sold = s.sold.Truncate(24 * time.Hour).Add(4 * time.Hour)
		if row%10 == 1 {
			s.size, s.kind = math.NaN(), "broken"
		}
	})
	for column, bin := range map[string]string{"SIZE": "over ", "size": "(blank)", "kind": "new: broken", "sold": "3–6"} {
		shopWant(t, shopDrawn(t, shopMust(why.Compare(column))), bin)
	}
}

func TestCompareRefusesWhatIsNoInput(t *testing.T) {
	why := shopMust(Explain(shopMust(Test(shopModel(), shopSales(100, 3)))))
	_, err := why.Compare("sise")
	shopWant(t, err, `did you mean "size"`)
	_, err = why.Compare("price")
	shopWant(t, err, "not an input")
}

func TestMapMarksTheRowsAtFault(t *testing.T) {
	shopWant(t, shopDrawn(t, shopExplained().Figures()...), "No new row is at fault")
	shopWant(t, shopDrawn(t, shopMust(shopExplained(shopOversized).Map())), "% of the new rows are at fault", "mostly size", "untrusted new rows")
}

func TestChartsOfALargeBatchAreSmall(t *testing.T) {
	why := shopMust(Explain(shopMust(Test(shopModel(), shopBatch(50_000, shopOversized)))))
	if size := len(shopDrawn(t, append(why.Figures(), shopMust(why.Map()))...)); size > 60_000 {
		t.Errorf("the page has %d bytes", size)
	}
}
