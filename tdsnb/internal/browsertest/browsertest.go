// Package browsertest lets tests look at pages in a headless Chromium that
// reaches nothing but 127.0.0.1 and local files.
package browsertest

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
)

// patience is how long a page may take to reach a state, on a busy machine.
const patience = 2 * time.Minute

// Missing skips a test for want of a tool, or fails it under CI=true. The advice
// says what to install.
func Missing(t testing.TB, advice any) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatal(advice)
	}
	t.Skip(advice)
}

// Page is a browser's tab. Its methods fail the test on any error.
type Page struct {
	t   testing.TB
	ctx context.Context
}

// Open starts a browser on the URL, and closes it when the test ends. Under
// -short it skips the test.
func Open(t testing.TB, url string) *Page {
	t.Helper()
	if testing.Short() {
		t.Skip("-short leaves out the browser")
	}
	options := slices.Concat(chromedp.DefaultExecAllocatorOptions[:], []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(findChromium(t)),
		chromedp.WindowSize(1200, 2400),
		chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), // root cannot start it otherwise
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	})
	ctx, stopBrowser := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	t.Cleanup(stopBrowser)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	p := &Page{t: t, ctx: ctx}
	p.Do(chromedp.Navigate(url))
	return p
}

// OpenHTML is [Open] on a file with the given content.
func OpenHTML(t testing.TB, html []byte) *Page {
	t.Helper()
	path := filepath.Join(t.TempDir(), "page.html")
	if err := os.WriteFile(path, html, 0o600); err != nil {
		t.Fatal(err)
	}
	return Open(t, "file://"+filepath.ToSlash(path))
}

func findChromium(t testing.TB) string {
	t.Helper()
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	Missing(t, "install Chromium (apt-get install chromium), or set CHROMIUM to its path")
	return ""
}

// Do runs actions in the page.
func (p *Page) Do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	if err := chromedp.Do(p.ctx, actions...); err != nil {
		p.t.Fatal(err)
	}
}

// Wait returns once a JavaScript expression is true. It asks afresh each time, since
// chromedp.Poll holds on to a document that a reload may have just replaced.
func (p *Page) Wait(expression string) {
	p.t.Helper()
	for start := time.Now(); ; time.Sleep(50 * time.Millisecond) {
		holds, err := chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))
		if err == nil && holds {
			return
		}
		if time.Since(start) > patience {
			p.t.Fatalf("waiting for %s (last error: %v)\nThe page reads:\n%.2000s", expression, err, Eval[string](p, "document.body.innerText"))
		}
	}
}

// Texts returns the text of each element that matches a CSS selector.
func (p *Page) Texts(selector string) []string {
	p.t.Helper()
	quoted, _ := json.Marshal(selector) // a string always has an encoding
	return Eval[[]string](p, "[...document.querySelectorAll("+string(quoted)+")].map(e => e.textContent)")
}

// Eval returns the value of a JavaScript expression, or of the promise it gives.
func Eval[T any](p *Page, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	if err != nil {
		p.t.Fatalf("evaluating %s: %v", expression, err)
	}
	return value
}
