package lab

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/tds-learning/tds/tdsnb/internal/browsertest"
)

const slidersCell = `import "` + modulePath + `/tdsnb/chart"
%%
err := chart.Explore(func(at ...float64) *chart.Figure {
	return chart.New(fmt.Sprint("at ", at)).HorizontalBars("", []string{"product"}, []float64{at[0] * at[1]}, chart.Batch)
}, chart.Slider{Name: "a", Values: []float64{1, 2, 40}, Start: 1}, chart.Slider{Name: "b", Values: []float64{1, 2}, Start: 2})
if err != nil {
	panic(err)
}`

func TestSlidersFollowKeysAndOutliveAReload(t *testing.T) {
	path := newNotebook(t, slidersCell, "%%\nfmt.Println(6 * 7)")
	page := browsertest.Open(t, serve(t, path))
	press := func(key, want string) (bar float64) {
		t.Helper()
		page.Do(chromedp.KeyEvent(key))
		page.Wait(fmt.Sprintf(`document.querySelector(".tdsnb-sliders .tdsnb-figure b").textContent == %q`, want))
		return browsertest.Eval[float64](page, `document.querySelector(".tdsnb-sliders [style*='0,114,178']").getBoundingClientRect().width`)
	}
	slide := func() {
		t.Helper()
		page.Wait(labReady + ` && document.querySelector(".tdsnb-sliders input")`)
		page.Do(chromedp.Click(chromedp.CSS(".tdsnb-sliders input"))) // its middle
		long, short := press(kb.ArrowRight, "at [40 2]"), press(kb.ArrowDown, "at [2 2]")
		if long/short < 19 || long/short > 21 {
			t.Errorf("bars of 80 and 4 are %g and %g pixels long", long, short)
		}
		press(kb.ArrowLeft, "at [1 2]")
		press(kb.ArrowUp, "at [2 2]")
	}
	runCell(page, 0)
	slide()

	page.Do(chromedp.Click(chromedp.CSS(`[data-command="docmanager:save"]`)))
	for deadline := time.Now().Add(time.Minute); !strings.Contains(read(t, path), "addSliders"); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("the notebook was not saved")
		}
	}
	page.Wait(`!document.querySelector(".jp-mod-dirty")`)
	page.Do(chromedp.Reload())
	slide()
	runCell(page, 1)
	page.Wait(`[...document.querySelectorAll(".jp-OutputArea-output")].some(e => e.textContent.trim() == "42")`)

	t.Run("an untrusted copy has a picture and no dead slider", func(t *testing.T) {
		untrusted := write(t, tempDir(t), "copy.ipynb", strings.Replace(read(t, path), "6 * 7", "7 * 6", 1))
		page := browsertest.Open(t, serve(t, untrusted))
		page.Wait(`document.querySelector(".tdsnb-sliders img")?.naturalWidth > 0`)
		said := browsertest.Eval[string](page, `document.querySelector(".tdsnb-sliders").innerText`)
		if got := strings.Join(strings.Fields(said), " "); got != "a: 1. b: 2. Run this cell to get sliders. at [1 2]" || len(page.Texts(".tdsnb-sliders input")) > 0 {
			t.Errorf("it reads %.300q", got)
		}
	})
}
