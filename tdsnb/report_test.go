package tdsnb

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/tds-learning/tds/tdsnb/internal/browsertest"
	"github.com/tds-learning/tds/tdsnb/table"
)

// shopMarkup would make an element of class hit, or end a script, if it were not escaped.
const shopMarkup = `</script><u class=hit>{a}`

// shopMarkedUp puts markup in every column's name and every category.
func shopMarkedUp(n int, seed uint64, edits ...func(int, *shopSale)) *table.Table {
	var columns []*table.Column
	for _, column := range shopSales(n, seed, append(edits, func(_ int, s *shopSale) { s.kind += shopMarkup })...).Columns() {
		columns = append(columns, column.Renamed(column.Name()+shopMarkup))
	}
	return shopMust(table.New(columns...))
}

func TestReportsDrawOfflineAndKeepMarkupAsText(t *testing.T) {
	model := shopMust(Learn(shopMarkedUp(400, 1), "price"+shopMarkup))
	batch := shopMust(shopMarkedUp(400, 2, func(row int, s *shopSale) {
		if row%4 == 0 {
			s.kind, s.size = "odd", s.size+100 // a new kind alone costs too little to be rejected
		}
	}).Drop(model.Target))
	for name, write := range map[string]func(io.Writer) error{
		"verdict":  shopMust(Explain(shopMust(Test(model, batch)))).WriteReport,
		"timeline": shopMust(TestBy(model, batch, ByValue("kind"+shopMarkup))).WriteReport,
	} {
		t.Run(name, func(t *testing.T) {
			var report bytes.Buffer
			if err := write(&report); err != nil {
				t.Fatal(err)
			}
			page := browsertest.OpenHTML(t, report.Bytes())
			page.Wait(`document.querySelectorAll(".tdsnb-chart").length >= 6 && [...document.querySelectorAll(".tdsnb-chart")].every(c => c.querySelector("svg path"))`)
			if made := page.Texts(".hit"); len(made) > 0 {
				t.Errorf("text became elements: %q", made)
			}
			// The cards are the only boxes with a border.
			for selector, want := range map[string]string{"h1": "price", "[style*=border-left]": "odd", "svg text": "kind", "th": "size", "td": "odd"} {
				if texts := page.Texts(selector); !slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, want+shopMarkup) }) {
					t.Errorf("no %s holds %q: %q", selector, want+shopMarkup, texts)
				}
			}
			shopWant(t, page.Texts("h2"), "What changed", "Rows at fault", "Rows to label", "The model")
		})
	}
}

func TestReportOfAnAcceptedBatchAsksForNoLabels(t *testing.T) {
	var report strings.Builder
	if err := shopExplained().WriteReport(&report); err != nil {
		t.Fatal(err)
	}
	shopWant(t, report.String(), "Accepted", "No column moved", "same inputs still give the same outcomes")
	if strings.Contains(report.String(), "Rows to label") {
		t.Error("the report lists rows to label")
	}
	shopWant(t, (*Explanation)(nil).WriteReport(io.Discard), "no verdict")
	shopWant(t, (*Timeline)(nil).WriteReport(io.Discard), "no timeline")
}
