package tdsnb_test

import (
	"bytes"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tds-learning/tds/datasets"
	"github.com/tds-learning/tds/tdsnb"
	"github.com/tds-learning/tds/tdsnb/internal/browsertest"
	"github.com/tds-learning/tds/tdsnb/table"
)

// The column at fault is the last of thirty, and has a long name.
const farColumn = "distance_from_the_restaurant_in_miles"

var wideRows = sync.OnceValues(func() (*tdsnb.Model, *table.Table) {
	rows := datasets.Deliveries().Sample(2400, 1)
	rows = must(must(rows.Drop("distance")).With(must(rows.Column("distance")).Renamed(farColumn)))
	train, rest := rows.Split(0.5, 1)
	// Every third row is from March and from store 407, and half of those are far away.
	batch := withNumbers(must(rest.Drop("delivery_time")), farColumn, func(row int, miles float64) float64 { return miles + 30*float64(one(row%6 == 2)) })
	batch = withNumbers(batch, "store", func(row int, _ float64) float64 { return []float64{12, 99871, 407}[row%3] })
	batch = withTexts(batch, "ordered", func(row int) string { return fmt.Sprintf("2024-%02d-%02d", 1+row%3, 1+row%28) })
	return must(tdsnb.Learn(train, "delivery_time")), batch
})

func openReport(t *testing.T, write func(io.Writer) error) *browsertest.Page {
	t.Helper()
	var report bytes.Buffer
	if err := write(&report); err != nil {
		t.Fatal(err)
	}
	return browsertest.OpenHTML(t, report.Bytes())
}

func TestReportsReadOnAPhoneAndOnPaper(t *testing.T) {
	model, batch := wideRows()
	for name, c := range map[string]struct {
		write func(io.Writer) error
		first string // the texts of the first chart
	}{
		"verdict":  {must(tdsnb.Explain(must(tdsnb.Test(model, batch)))).WriteReport, `baseline: .*estimate: .*ceiling: `},
		"by month": {must(tdsnb.TestBy(model, batch, tdsnb.ByMonth("ordered"))).WriteReport, `\|Jan\|(2024\|)?Feb\|Mar\|`},
		"by store": {must(tdsnb.TestBy(model, batch, tdsnb.ByValue("store"))).WriteReport, `407 \(rejected\).*(12|99871) \(accepted\).*(12|99871) \(accepted\)`},
	} {
		t.Run(name, func(t *testing.T) {
			page := openReport(t, c.write)
			if texts := strings.Join(page.Texts(".tdsnb-figure:nth-child(1 of .tdsnb-figure) svg:first-of-type text"), "|"); !regexp.MustCompile(c.first).MatchString("|" + texts + "|") {
				t.Errorf("the first chart says %s", texts)
			}
			if heads := page.Texts("table:has(mark) th"); len(heads) < 3 || !slices.Equal(heads[:3], []string{farColumn, "reason", "where"}) {
				t.Errorf("the rows at fault have the columns %q", heads)
			}
			if marks := page.Texts("td:first-child mark"); len(marks) != 10 || len(page.Texts("mark")) != 10 {
				t.Errorf("the marked cells are %q", page.Texts("mark"))
			}
			wantTerms(t, page)

			page.Resize(browsertest.Phone)
			wantInView(t, page, "mark")
			page.Print()
			wantInView(t, page, "th, td") // paper does not scroll
		})
	}
}

func wantInView(t *testing.T, page *browsertest.Page, selector string) {
	t.Helper()
	if faults := page.Illegible(); len(faults) > 0 {
		t.Error(faults)
	}
	if hidden := browsertest.Eval[[]string](page, `[...document.querySelectorAll("`+selector+`")]
		.filter(e => e.getBoundingClientRect().right > document.documentElement.clientWidth + 1).map(e => e.textContent)`); len(hidden) > 0 {
		t.Errorf("out of view: %q", hidden)
	}
}

// wantTerms looks up the cards' main words, and the label of every term and cause that is drawn.
func wantTerms(t *testing.T, page *browsertest.Page) {
	t.Helper()
	terms, used := page.Texts("body > :last-child td:first-child"), []string{"RMSE", "ceiling", "limit", "estimate", "baseline", "trusted", "at fault", "unlike all training rows"}
	bars := regexp.MustCompile(`(?m)^([a-z ]+?)(?: \(.*\))?: [+−]`).FindAllStringSubmatch(strings.Join(page.Texts("svg:first-of-type text"), "\n"), -1)
	for _, match := range bars {
		used = append(used, match[1])
	}
	for _, word := range used {
		if !slices.Contains(terms, word) || len(bars) == 0 {
			t.Errorf("%q is not among the terms %q, or none is drawn", word, terms)
		}
	}
}

func TestReportMarksEachRowsOwnCell(t *testing.T) {
	// The batch's column has the name of one of the report's, and x3 follows x1 but for a few rows.
	rows := func(n int, seed uint64, edit func(row int, x []float64)) *table.Table {
		drawn := plain.draw(n, seed, func(_ int, x []float64) { x[2] = x[0] + x[2]/20 }, edit)
		return must(must(drawn.Drop("x2")).With(must(drawn.Column("x2")).Renamed("reason")))
	}
	model := must(tdsnb.Learn(rows(1500, 1, func(int, []float64) {}), "y"))
	why := explained(model, rows(60, 2, func(row int, x []float64) {
		if row < 2 {
			x[1] = 40
		} else if row < 5 {
			x[0], x[2] = 2.6, -2.6
		}
	}))
	marked := browsertest.Eval[[]string](openReport(t, why.WriteReport), `[...document.querySelectorAll("mark")].map(m => m.closest("tr").textContent + "=" + m.textContent)`)
	for pattern, want := range map[string]int{`reason is 40, beyond.*=40$`: 2, `most of all in x1.*=2\.6$|most of all in x3.*=-2\.6$`: 3} {
		if got := len(regexp.MustCompile("(?m)"+pattern).FindAllString(strings.Join(marked, "\n"), -1)); got != want {
			t.Errorf("%d marked rows are like %s, not %d: %q", got, pattern, want, marked)
		}
	}
}
