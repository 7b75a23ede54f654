package chart

import (
	"bytes"
	"context"
	"errors"
	"html"
	"html/template"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"

	"github.com/tds-learning/tds/tdsnb/internal/browsertest"
	"github.com/tds-learning/tds/tdsnb/internal/lab"
	"github.com/tds-learning/tds/tdsnb/internal/notebook"
)

// report is the gallery, and a table of nine columns with a cell marked in the last.
func report(t *testing.T) []byte {
	t.Helper()
	names := slices.Concat([]string{"row", "expected_error", longName, strings.Repeat("W", 90)}, awkward)
	var table strings.Builder
	table.WriteString(`<h2>Rows at fault</h2><p>The worst.</p><div class="tdsnb-table"><table><tr>`)
	for _, name := range names {
		table.WriteString("<th>" + html.EscapeString(name) + "</th>")
	}
	row := "<tr>" + strings.Repeat("<td>1,234,567</td>", 7) + "<td>" + longName + "</td><td><mark>2013-07-04 12:30:00</mark></td></tr>"
	table.WriteString("</tr>" + strings.Repeat(row, 10) + "</table></div>")
	var page bytes.Buffer
	if err := WritePage(&page, awkward[0], Section{Figures: gallery()}, Section{HTML: template.HTML(table.String())}); err != nil {
		t.Fatal(err)
	}
	return page.Bytes()
}

func checkLegible(t *testing.T, page *browsertest.Page) {
	t.Helper()
	if got := len(page.Texts(".tdsnb-figure")); got != len(gallery()) {
		t.Errorf("%d figures show", got)
	}
	for _, fault := range page.Illegible() {
		t.Error(fault)
	}
}

func checkTrue(t *testing.T, page *browsertest.Page, claims ...string) {
	t.Helper()
	for _, claim := range claims {
		if !browsertest.Eval[bool](page, "{ const all = s => [...document.querySelectorAll(s)]; Boolean("+claim+") }") {
			t.Errorf("not so: %s", claim)
		}
	}
}

func TestPageOnAPhoneAndOnWiderScreens(t *testing.T) {
	page := browsertest.OpenHTML(t, report(t))
	for _, width := range []int64{1200, 660, 620, 340, browsertest.Phone} {
		page.Resize(width)
		checkLegible(t, page)
	}
	checkTrue(t, page,
		`all(".tdsnb-table").every(box => (box.scrollLeft = 50, box.scrollLeft == 50))`,
		// The verdict's longest bar has most of the width, and its axis runs left to right.
		`all(".tdsnb-chart svg + svg")[0].querySelector("[style*='fill:rgb(213,94,0)']").getBoundingClientRect().width > 300`,
		`(([zero, ten]) => zero.getBBox().x < ten.getBBox().x)(["0", "10"].map(n => all("svg + svg text").find(e => e.textContent == n)))`)
}

func TestPageInPrint(t *testing.T) {
	page := browsertest.OpenHTML(t, report(t))
	page.Print()
	checkLegible(t, page)
	checkTrue(t, page,
		`all("th").length == 9 && all("th, td, mark").every(e => e.getBoundingClientRect().right <= innerWidth)`,
		`all("td:first-child").every(e => { const r = new Range(); r.selectNodeContents(e); return r.getClientRects().length == 1 })`,
		`all("mark").map(e => getComputedStyle(e)).every(s => s.printColorAdjust == "exact" && s.borderBottomStyle == "solid")`,
		// A4 leaves 1,016 pixels between the margins.
		`all(".tdsnb-figure").every(e => getComputedStyle(e).breakInside == "avoid" && e.clientHeight < 1016)`)
}

func TestPageNeedsNothingButItself(t *testing.T) {
	usual := report(t)
	var bare []byte
	t.Run("written with no ECharts and no Node", func(t *testing.T) {
		t.Setenv("PATH", "")
		t.Setenv(notebook.HomeEnv, t.TempDir())
		if bare = report(t); !bytes.Equal(bare, usual) {
			t.Error("the page depends on the machine")
		}
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(bare) }))
	defer server.Close()

	page := browsertest.Open(t, "about:blank")
	var requests sync.Map
	page.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetScriptExecutionDisabled, emulation.SetScriptExecutionDisabledParams{Value: true})
		if err != nil {
			return err
		}
		return chromedp.Listen(ctx, func(event any) {
			if sent, ok := event.(*network.EventRequestWillBeSent); ok && !strings.HasPrefix(sent.Request.URL, "data:") {
				requests.Store(sent.Request.URL, true)
			}
		})
	}), chromedp.Navigate(server.URL+"/"))
	checkLegible(t, page)
	if _, seen := requests.LoadAndDelete(server.URL + "/"); !seen {
		t.Error("requests are not being watched")
	}
	for url := range requests.Range {
		t.Errorf("the page asked for %s", url)
	}
	checkTrue(t, page,
		`all("script, .hit").length == 0`,
		`all(".tdsnb-chart").every(c => c.role == "img" && c.querySelector("svg path").getTotalLength() > 0)`,
		`all(".tdsnb-chart")[0].ariaLabel.includes("9.84 at ceiling")`)
	drawn := strings.Join(page.Texts("svg text"), "")
	for _, name := range append(awkward, "長: 7") {
		if !strings.Contains(drawn, name) {
			t.Errorf("%q is not drawn", name)
		}
	}
	if got := page.Texts("title, h1"); !slices.Equal(got, []string{awkward[0], awkward[0]}) {
		t.Errorf("the page's titles are %q", got)
	}
}

// Two bars and a reference line beyond them are measured on the page.
func TestLengthsOnThePageMatchTheValues(t *testing.T) {
	figure := func(name string, a, b, limit float64) *Figure {
		return New(name).HorizontalBars("", []string{"a", "b"}, []float64{a, b}, Roles(Batch, Good)).VLine("", limit, Bad)
	}
	figures := []*Figure{
		figure("plain", 1, 2, 5), figure("small", 0.001, 0.002, 0.005), figure("tiny", 1e-30, 2e-30, 5e-30), figure("huge", 1e200, 2e200, 5e200),
		figure("log", 1e-20, 1e-19, 1e-16).LogX(), figure("narrow log", 2, 4, 32).LogX(),
	}
	var written bytes.Buffer
	if err := WritePage(&written, "", Section{Figures: figures}); err != nil {
		t.Fatal(err)
	}
	measured := browsertest.Eval[[][3]float64](browsertest.OpenHTML(t, written.Bytes()), `[...document.querySelectorAll(".tdsnb-figure")].map(figure => {
		const [a, b, limit] = ["0,114,178", "0,158,115", "213,94,0"].map(rgb => figure.querySelector("[style*='" + rgb + "']").getBoundingClientRect());
		return [a.width, b.width, limit.x + limit.width / 2 - a.x];
	})`)
	for i, f := range figures {
		if m := measured[i]; m[0] < 30 || math.Abs(m[1]/m[0]-2) > 0.05 || math.Abs(m[2]/m[0]-5) > 0.1 {
			t.Errorf("%s: lengths of %v pixels are not as 1 to 2 to 5", f.title, m)
		}
	}
}

func TestLiveChartsAreAsLegible(t *testing.T) {
	if testing.Short() {
		t.Skip("-short leaves out installs")
	}
	source, err := lab.FindSource(t.Context(), "")
	if err == nil {
		_, err = lab.Prepare(t.Context(), source, t.Output()) // installs ECharts
	}
	if errors.Is(err, lab.ErrMissingTool) {
		browsertest.Missing(t, err)
	}
	echarts, missing := notebook.ECharts()
	if err := errors.Join(err, missing); err != nil {
		t.Fatal(err)
	}
	cell, err := cellHTML(gallery(), echarts)
	if err != nil {
		t.Fatal(err)
	}
	page := browsertest.OpenHTML(t, []byte("<!DOCTYPE html><meta charset=utf-8><body>"+cell))
	page.Wait(`!document.querySelector(".tdsnb-chart img") && document.querySelector(".tdsnb-figure:last-of-type text")`)
	for _, width := range []int64{browsertest.Phone, 340, 660, 1200} {
		page.Resize(width)
		checkLegible(t, page)
	}

	const bars = `document.querySelectorAll(".tdsnb-figure:nth-of-type(3) [fill='#999999']").length`
	page.Wait(bars + " == 13") // and the legend's key
	at := browsertest.Eval[[2]float64](page, `{
		const name = document.querySelector(".tdsnb-figure:nth-of-type(3) text");
		name.scrollIntoView({block: "center"});
		const box = name.getBoundingClientRect();
		[box.x + 5, box.y + 5];
	}`)
	page.Do(chromedp.MouseClickXY(at[0], at[1]))
	page.Wait(bars + " == 1")
}
