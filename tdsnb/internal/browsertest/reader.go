package browsertest

import (
	"context"
	_ "embed"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
)

// Widths in pixels.
const (
	Phone = 390
	a4    = 687 // between margins of 14 mm
)

// Resize gives the page a width, and returns once it has been laid out again.
func (p *Page) Resize(width int64) {
	p.t.Helper()
	p.Do(chromedp.EmulateViewport(width, 900))
	Eval[bool](p, "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(() => done(true))))")
}

// Print lays the page out as it is printed on A4.
func (p *Page) Print() {
	p.t.Helper()
	p.Do(chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Media: "print"})
		return err
	}))
	p.Resize(a4)
}

//go:embed illegible.js
var illegibleJS string

// Illegible lists what a reader could not read: anything that widens the page, and
// texts in charts that overprint, are cut off or are too small.
func (p *Page) Illegible() []string {
	p.t.Helper()
	const digit = `{ const c = new OffscreenCanvas(1, 1).getContext("2d"); c.font = "100px Arial, Helvetica, sans-serif"; c.measureText("0").width }`
	if Eval[float64](p, digit) > 58 { // Arial's is 56, and DejaVu's 64
		Missing(p.t, "install Arial or a font of its widths (apt-get install fonts-liberation)")
	}
	return Eval[[]string](p, illegibleJS)
}
