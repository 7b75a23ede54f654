package lab

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/tds-learning/tds/tdsnb/internal/browsertest"
)

// markup means something to HTML, a script, MathJax, ECharts' templates and rich
// text, and JavaScript's replace. Each text of the test figure is a letter and this.
const markup = `</script><u class=hit>"'&lt; {a}{@[0]}{b|c} $&x$`

var chartCell = fmt.Sprintf(`import "%s/tdsnb/chart"
%%%%
m := %q
err := chart.Show(chart.New("T"+m).Subtitle("U"+m).Axes("X"+m, "Y"+m).
	Bars("S"+m, []string{"C"+m}, []float64{2}, chart.Batch, chart.Labels("L"+m)).
	Line("other", nil, []float64{1}).Mark("M"+m, 0, 3).HLine("R"+m, 4))
if err != nil {
	panic(err)
}`, modulePath, markup)

// checkTexts checks the texts in a drawing, and the caption above it.
func checkTexts(t *testing.T, page *browsertest.Page, drawn []string) {
	t.Helper()
	drawn = append(drawn, page.Texts(".tdsnb-figure > div")...)
	for _, letter := range "TUXYSCLMR" {
		if want := string(letter) + markup; !slices.Contains(drawn, want) {
			t.Errorf("%q is not among %q", want, drawn)
		}
	}
	if made := page.Texts(".hit, .tdsnb-figure mjx-container"); len(made) > 0 {
		t.Errorf("text became elements: %q", made)
	}
}

// checkLive checks the interactive chart, with the tooltip of its bar showing.
func checkLive(t *testing.T, page *browsertest.Page) {
	t.Helper()
	const bar = `document.querySelectorAll('.tdsnb-chart path[fill="#0072B2"]')[1]` // the first is in the legend
	page.Wait(bar)
	page.Wait(`(() => {
		const bar = ` + bar + `;
		bar?.scrollIntoView({block: "center"});
		const box = bar?.getBoundingClientRect();
		bar?.dispatchEvent(new MouseEvent("mousemove", {bubbles: true, clientX: box.x + box.width/2, clientY: box.bottom - 5}));
		return document.querySelector(".tdsnb-tooltip");
	})()`)
	want := "S" + markup + ": C" + markup + ", Y" + markup + " 2"
	if rows := page.Texts(".tdsnb-tooltip div"); !slices.Contains(rows, want) {
		t.Errorf("the tooltip reads %q, want %q", rows, want)
	}
	checkTexts(t, page, page.Texts(".tdsnb-chart svg text"))
}

// checkPicture checks the still picture, and that no script replaced it.
func checkPicture(t *testing.T, page *browsertest.Page) {
	t.Helper()
	const picture = `document.querySelector(".tdsnb-chart img")`
	page.Wait(picture + `?.naturalWidth > 0 && ` + picture + `.clientHeight > 300`)
	checkTexts(t, page, browsertest.Eval[[]string](page, `[...new DOMParser().
		parseFromString(new TextDecoder().decode(Uint8Array.from(atob(`+picture+`.src.split(",")[1]), c => c.charCodeAt())), "image/svg+xml").
		querySelectorAll("text")].map(e => e.textContent)`))
}

// serve starts JupyterLab on a notebook until the test ends, and returns its link.
func serve(t *testing.T, path string) string {
	t.Helper()
	e := realEnvironment(t)
	ctx, cancel := context.WithCancel(t.Context())
	links, stopped := make(chan string, 1), make(chan error, 1)
	go func() {
		defer close(links)
		stopped <- e.Serve(ctx, Server{
			Root: filepath.Dir(path), Notebook: path, Port: 28888, Ready: func(link string) { links <- link },
		})
	}()
	t.Cleanup(func() {
		cancel()
		check(t, <-stopped)
	})
	link, ok := <-links
	if !ok {
		t.Fatal("JupyterLab did not start")
	}
	return link
}

// nbconvert runs on the notebook at path as a user's would, scripts and all.
func nbconvert(t *testing.T, e *Environment, path string, args ...string) []byte {
	t.Helper()
	s, err := e.newSession(t.Context(), "jupyter-nbconvert", append(args, "--stdout", path)...)
	check(t, err)
	defer s.close()
	out, err := output(s.Cmd)
	check(t, err)
	return out
}

const labReady = `document.querySelector(".jp-Toolbar-kernelName")?.textContent.includes("gonb") && !document.querySelector("#jupyterlab-splash")`

// runCell runs the notebook's cell at a place, from 0, and waits for its end.
func runCell(page *browsertest.Page, place int) {
	cell := fmt.Sprintf(`.jp-CodeCell[data-windowed-list-index="%d"] `, place)
	page.Wait(labReady)
	page.Do(chromedp.Click(chromedp.CSS(cell + ".cm-content")))
	// JupyterLab ignores Ctrl-Enter until it has heard from the kernel.
	prompt := func() string { return page.Texts(cell + ".jp-InputPrompt")[0] }
	for tries, before := 0, prompt(); prompt() == before && tries < 120; tries++ {
		page.Do(chromedp.KeyEvent("\r", chromedp.KeyModifiers(chromedp.ModifierCtrl)), chromedp.Sleep(time.Second))
	}
	page.Wait(`/\d/.test(document.querySelector('` + cell + `.jp-InputPrompt').textContent)`)
}

func TestChartInLiveJupyterLab(t *testing.T) {
	link := serve(t, newNotebook(t, chartCell))
	page := browsertest.Open(t, link)
	runCell(page, 0)
	checkLive(t, page)

	t.Run("is on loopback behind its token", func(t *testing.T) {
		api, err := url.Parse(link)
		check(t, err)
		if api.Hostname() != "127.0.0.1" {
			t.Fatalf("the link is %s", link)
		}
		api.Path = "/api/contents"
		for query, want := range map[string]int{api.RawQuery: http.StatusOK, "": http.StatusForbidden} {
			api.RawQuery = query
			response, err := http.Get(api.String())
			check(t, err)
			check(t, response.Body.Close())
			if response.StatusCode != want {
				t.Errorf("%s: status %d, want %d", api, response.StatusCode, want)
			}
		}
	})
}

func TestChartInASavedNotebook(t *testing.T) {
	e := realEnvironment(t)
	saved := nbconvert(t, e, newNotebook(t, chartCell), "--execute", "--to=notebook")
	path := write(t, tempDir(t), "saved #1.ipynb", string(saved))

	t.Run("reopened untrusted", func(t *testing.T) {
		checkPicture(t, browsertest.Open(t, serve(t, path)))
	})
	t.Run("exported", func(t *testing.T) {
		// An export loads require.js from the network. This stands in for the part
		// of it that would swallow a library loaded as a plain script.
		loader := write(t, t.TempDir(), "require.js", "window.define = Object.assign(() => {}, {amd: {}})")
		page := browsertest.OpenHTML(t, nbconvert(t, e, path, "--to=html", "--HTMLExporter.require_js_url=file://"+loader))
		page.Wait("window.define?.amd")
		checkLive(t, page)
	})
}
